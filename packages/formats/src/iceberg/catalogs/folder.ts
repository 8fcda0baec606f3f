import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import {
  CoppiceError,
  filterInSteps,
  forEachInSteps,
  inTurns,
  mapInSteps,
  type Steps,
  sortInSteps,
} from '@coppice/core';
import type { LakeEnvironment } from '@coppice/scanner';
import {
  baseName,
  childPath,
  joinBytes,
  jsonPieces,
  listIfPresent,
  parentPath,
  type Storage,
  type WritableStorage,
} from '@coppice/storage';
import { decodingFailure } from '../errors.ts';
import { formatJson, readJson } from '../metadata/json.ts';
import { Locations } from '../metadata/locations.ts';
import { numberProperty, type TableMetadata, tableMetadata } from '../metadata/table-metadata.ts';
import type { LoadedTable, TableHome } from './home.ts';

export const METADATA_FOLDER = 'metadata';
const HINT_FILE = 'version-hint.text';
const METADATA_FILE = /(?:\.gz)?\.metadata\.json(?:\.gz)?$/;
/** `v5`, where taking the next name is the commit. */
const OWN_NAME = /^v(\d+)\./;
/** `00005-<uuid>`, where the commit happens in a catalog. */
const CATALOG_NAME = /^(\d+)-/;
const KEPT_IN_LOG = 100;

/** A table that is named by its folder, or by one of its metadata files. */
export class FolderHome implements TableHome {
  readonly #location: string;
  readonly #folder: string;

  constructor(location: string) {
    this.#location = location;
    this.#folder = childPath(location, METADATA_FOLDER);
  }

  /**
   * The hint can lag, and knows nothing of a catalog that has taken the table over, so the listing decides.
   * A table that has had both kinds of name goes on under the one that was written last.
   */
  async load(environment: LakeEnvironment): Promise<LoadedTable | undefined> {
    const { storage, signal } = environment;
    if (METADATA_FILE.test(this.#location)) return readVersion(this.#location, environment);
    const names = await inTurns(
      mapInSteps(await listIfPresent(storage, this.#folder), ({ name }) => name),
      signal,
    );
    const files = await inTurns(
      filterInSteps(names, (name) => METADATA_FILE.test(name)),
      signal,
    );
    const versions: LoadedTable[] = [];
    for (const naming of [OWN_NAME, CATALOG_NAME]) {
      const rivals = await inTurns(lastOf(files, naming), signal);
      const name = rivals.length > 1 ? await this.#hinted(rivals, names.includes(HINT_FILE), storage) : rivals.at(0);
      if (name !== undefined) versions.push(await readVersion(childPath(this.#folder, name), environment));
    }
    if (versions.length === 0 && files.length > 0) throw this.#ambiguous(files);
    const last = versions.sort((a, b) => a.metadata['last-updated-ms'] - b.metadata['last-updated-ms']).at(-1);
    return last && { ...last, cost: { ...last.cost, directoriesListed: 1 } };
  }

  checkWritable({ file = '' }: LoadedTable): void {
    const refuse = (reason: string, hint: string): CoppiceError => {
      const message = `Cannot write to ${this.#location}: ${reason}.`;
      return new CoppiceError({ code: 'UNSUPPORTED_INSERT.NOT_ALLOWED', message, path: this.#location, hint });
    };
    if (file === this.#location) throw refuse('it is one version of a table', "Name the table's folder.");
    if (OWN_NAME.test(baseName(file))) return;
    throw refuse(
      `a catalog made ${baseName(file)}, and would lose a commit that passed it by`,
      'Give connect the REST catalog in its option "catalogs", and name the table there.',
    );
  }

  async swap(base: LoadedTable | undefined, next: TableMetadata, storage: WritableStorage): Promise<boolean> {
    const version = base?.file ? (numberIn(baseName(base.file), OWN_NAME) ?? 0) + 1 : 1;
    const text = await inTurns(textOf(base ? withLog(next, base) : next), undefined);
    // Rivals must race for one name, so the table's own choice of compression is followed.
    const compressed = next.properties['write.metadata.compression-codec']?.toLowerCase() === 'gzip';
    const pathOf = (number: number): string =>
      childPath(this.#folder, `v${number}${compressed ? '.gz' : ''}.metadata.json`);
    const stored = compressed ? await promisify(gzip)(text) : text;
    await storage.makeDirectory(this.#folder);
    // Where old versions are deleted, a free name may be one that was taken long ago.
    if (base?.file && !(await storage.stat(base.file, 'file'))) return false;
    if (!(await storage.createIfAbsent(pathOf(version), stored))) return false;
    // The commit stands, whatever becomes of these.
    await Promise.allSettled([storage.sync(this.#folder), this.#leaveHint(version, pathOf, storage)]);
    return true;
  }

  /** Some readers take the hint at its word, so a writer that was overtaken puts it right. */
  async #leaveHint(own: number, pathOf: (version: number) => string, storage: WritableStorage): Promise<void> {
    let version = own;
    do {
      const draft = childPath(this.#folder, `.${randomUUID()}`);
      await storage.finish(draft, [Buffer.from(String(version))]);
      await storage.move(draft, childPath(this.#folder, HINT_FILE));
    } while (await storage.stat(pathOf(++version), 'file'));
  }

  /** A hint may spell out a file's name, with or without its ending. */
  async #hinted(rivals: readonly string[], hasHint: boolean, storage: Storage): Promise<string> {
    const hint = hasHint ? new TextDecoder().decode(await storage.readAll(childPath(this.#folder, HINT_FILE))) : '';
    const named = rivals.find((name) => [name, name.replace(METADATA_FILE, '')].includes(hint.trim()));
    if (named === undefined) throw this.#ambiguous(rivals);
    return named;
  }

  #ambiguous(rivals: readonly string[]): CoppiceError {
    return new CoppiceError({
      code: 'AMBIGUOUS_ICEBERG_VERSION',
      message: `${this.#folder} does not tell which version is current: it may be ${rivals.slice(0, 4).join(' or ')}.`,
      path: this.#location,
      hint: 'A commit failed, or another table used the folder. Name the metadata file, or read the table through its catalog.',
    });
  }
}

function numberIn(name: string, naming: RegExp): number | undefined {
  const digits = naming.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The files that may be the last. With two first versions there are two tables, and numbers do not compare. */
function* lastOf(files: readonly string[], naming: RegExp): Steps<string[]> {
  const numbered: { readonly name: string; readonly number: number }[] = [];
  yield* forEachInSteps(files, (name) => {
    const number = numberIn(name, naming);
    if (number !== undefined) numbered.push({ name, number });
  });
  const ordered = yield* sortInSteps(numbered, (a, b) => b.number - a.number);
  const isTwoTables = ordered.at(-2)?.number === 0;
  const last = yield* filterInSteps(ordered, ({ number }) => isTwoTables || number === ordered[0].number);
  return last.map(({ name }) => name);
}

async function readVersion(file: string, { storage, signal }: LakeEnvironment): Promise<LoadedTable> {
  const stored = await storage.readAll(file);
  const json = await inTurns(readJson(await unzipped(stored, file), file), signal);
  const metadata = await inTurns(tableMetadata(json, file), signal);
  const folder = parentPath(file);
  // A table can be set to keep its metadata elsewhere, and then the file's place says nothing of the table's.
  const isInTable = baseName(folder) === METADATA_FOLDER && metadata.properties['write.metadata.path'] === undefined;
  const locations = new Locations(metadata.location, isInTable ? parentPath(folder) : undefined);
  return { metadata, file, locations, cost: { filesRead: 1, bytesRead: stored.length } };
}

async function unzipped(stored: Uint8Array, file: string): Promise<Uint8Array> {
  const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
  try {
    return isGzip ? await promisify(gunzip)(stored) : stored;
  } catch (error) {
    throw decodingFailure(file, error);
  }
}

function* textOf(metadata: TableMetadata): Steps<Buffer> {
  return yield* joinBytes(yield* jsonPieces(metadata, formatJson));
}

function withLog(next: TableMetadata, { metadata, file = '', locations }: LoadedTable): TableMetadata {
  const entry = { 'metadata-file': locations.record(file), 'timestamp-ms': metadata['last-updated-ms'] };
  const kept = numberProperty(next, 'write.metadata.previous-versions-max', KEPT_IN_LOG);
  return { ...next, 'metadata-log': [...metadata['metadata-log'], entry].slice(-Math.max(1, kept)) };
}
