import { CoppiceError, filterInSteps, type Steps } from '@coppice/core';
import { joinBytes } from '../join-bytes.ts';

const VERSION = 1;

/** One commit. Its paths are relative to the table, with `/` between names. */
export interface JournalEntry {
  /** The name of the write's staging folder. */
  readonly write: string;
  /** `staged` is a name in that folder. */
  readonly add: readonly { readonly staged: string; readonly path: string }[];
  readonly remove: readonly string[];
}

const FILES_PER_PIECE = 256;

/** What `JSON.stringify` would give, a piece at a time, since an overwrite may remove a million files. */
export function* formatEntry({ write, add, remove }: JournalEntry): Steps<Uint8Array> {
  return yield* joinBytes([
    Buffer.from(`{"version":${VERSION},"write":${JSON.stringify(write)},"add":[`),
    ...(yield* formatItems(add)),
    Buffer.from('],"remove":['),
    ...(yield* formatItems(remove)),
    Buffer.from(']}\n'),
  ]);
}

function* formatItems(items: readonly unknown[]): Steps<Buffer[]> {
  const pieces: Buffer[] = [];
  for (let at = 0; at < items.length; at += FILES_PER_PIECE) {
    const text = JSON.stringify(items.slice(at, at + FILES_PER_PIECE)).slice(1, -1);
    pieces.push(Buffer.from(at === 0 ? text : `,${text}`));
    yield;
  }
  return pieces;
}

/** An entry moves and deletes files, so one that names anything outside its table is refused. */
export function* parseEntry(bytes: Uint8Array, path: string): Steps<JournalEntry> {
  const { version, write, add, remove } = fieldsOf(parseJson(bytes));
  if (typeof version === 'number' && version > VERSION) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_JOURNAL_VERSION',
      message: `The commit ${path} is in version ${version} of the journal's format, and this release reads version ${VERSION}.`,
      path,
      hint: 'Upgrade coppice.',
    });
  }
  const hasFiles =
    Array.isArray(add) &&
    Array.isArray(remove) &&
    (yield* areAll(add, isAddition)) &&
    (yield* areAll(remove, isInside));
  if (version === VERSION && isName(write) && hasFiles) return { write, add, remove };
  throw corruptJournal(path, 'it is not a valid entry');
}

export function corruptJournal(path: string, reason: string): CoppiceError {
  return new CoppiceError({
    code: 'CORRUPT_JOURNAL',
    message: `The commit ${path} cannot be used: ${reason}.`,
    path,
    hint: 'Restore the _coppice folder from a copy. Deleting it leaves the data files as they are, perhaps half replaced.',
  });
}

function* areAll(values: readonly unknown[], isValid: (value: unknown) => boolean): Steps<boolean> {
  return (yield* filterInSteps(values, isValid)).length === values.length;
}

function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' ? { ...value } : {};
}

function isAddition(value: unknown): value is JournalEntry['add'][number] {
  const { staged, path } = fieldsOf(value);
  return isName(staged) && isInside(path);
}

function isName(value: unknown): value is string {
  return isInside(value) && !value.includes('/');
}

function isInside(value: unknown): value is string {
  const separator = process.platform === 'win32' ? /[\\/]/ : '/';
  return typeof value === 'string' && value.split(separator).every((name) => !/^\.{0,2}$|\0/.test(name));
}
