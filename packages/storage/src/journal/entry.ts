import { CoppiceError, filterInSteps, inTurns, type Steps } from '@coppice/core';
import { joinBytes } from '../join-bytes.ts';
import { jsonPieces } from '../json/format.ts';

const VERSION = 1;

/** One commit. Its paths are relative to the table, with `/` between names. */
export interface JournalEntry {
  /** The name of the write's staging folder. */
  readonly write: string;
  /** `staged` is a name in that folder. */
  readonly add: readonly { readonly staged: string; readonly path: string }[];
  readonly remove: readonly string[];
}

export function* formatEntry({ write, add, remove }: JournalEntry): Steps<Uint8Array> {
  const pieces = yield* jsonPieces({ version: VERSION, write, add, remove }, JSON.stringify);
  return yield* joinBytes([...pieces, Buffer.from('\n')]);
}

export async function parseEntry(bytes: Uint8Array, path: string, signal?: AbortSignal): Promise<JournalEntry> {
  // Most processes never meet a commit that is yet to be applied.
  const { parseJson } = await import('../json/index.ts');
  const json = await inTurns(parseJson(bytes), signal).catch((error: unknown) => {
    throw error instanceof SyntaxError ? corruptJournal(path, error.message) : error;
  });
  return inTurns(checkedEntry(json, path), signal);
}

/** An entry moves and deletes files, so one that names anything outside its table is refused. */
function* checkedEntry(json: unknown, path: string): Steps<JournalEntry> {
  const { version, write, add, remove } = fieldsOf(json);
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
