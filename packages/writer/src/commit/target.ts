import { CoppiceError, type Field, forEachInSteps, inTurns, pauseOrStop, type Steps, sortInSteps } from '@coppice/core';
import {
  fileColumns,
  formatSignIn,
  isHiddenName,
  parseSegment,
  readFooter,
  type Segment,
  sameName,
  TableFormatFound,
} from '@coppice/scanner';
import {
  ahead,
  baseName,
  byName,
  childPath,
  concurrencyOf,
  type Entry,
  JOURNAL_FOLDER,
  listIfPresent,
  type Storage,
  SUCCESS_FILE,
  TreeLister,
} from '@coppice/storage';
import type { Witness } from '../request.ts';

/** A file that readers would take for data. */
export interface TargetFile {
  /** Relative to the table. */
  readonly path: string;
  /** The `key=value` directories above it. */
  readonly segments: readonly Segment[];
  /** The deepest of them, relative to the table. */
  readonly partition: string;
  /** It lies under a plain folder that is in no partition. */
  readonly outside: boolean;
  /** The names of the plain folders above it, joined. */
  readonly folders: string;
  /** The nearest folder above it that coppice has written to as a table, or `''`. */
  readonly journal: string;
  /** Each `_metadata` above it, with any checksum. That lists a table's files, and is false once one comes or goes. */
  readonly summaries: readonly string[];
  /** The checksum that Hadoop keeps beside it, which goes when it goes. */
  readonly checksum: string | undefined;
}

/** Whether to look inside a partition directory, given the names on the way to it. */
export type PartitionTest = (segments: readonly Segment[]) => boolean;

type Place = Omit<TargetFile, 'checksum'>;

interface Walk {
  readonly enters: PartitionTest;
  list(path: string): Promise<Entry[]>;
}

/** Only names, since there may be a million. */
interface Contents {
  /** Only those to be entered. */
  readonly partitions: string[];
  readonly plainFolders: string[];
  readonly files: string[];
  readonly checksums: Set<string>;
  hasJournal: boolean;
  hasSummary: boolean;
}

const SUMMARY_FILE = '_metadata';
const PARQUET_NAME = /\.(parquet|parq|pq)$/i;

/** What a write's location already holds. */
export class Target {
  readonly location: string;
  readonly #storage: Storage;
  readonly #signal: AbortSignal | undefined;

  constructor(storage: Storage, location: string, signal: AbortSignal | undefined) {
    this.#storage = storage;
    this.location = location;
    this.#signal = signal;
  }

  async isFile(): Promise<boolean> {
    return (await this.#storage.stat(this.location))?.kind === 'file';
  }

  async stillHas({ path }: Witness): Promise<boolean> {
    return path !== undefined && (await this.#storage.stat(path, 'file')) !== undefined;
  }

  /** A table without rows counts, and empty directories do not. */
  async exists(): Promise<boolean> {
    if (await this.isFile()) return true;
    return (
      (await this.#storage.stat(childPath(this.location, SUCCESS_FILE), 'file')) !== undefined ||
      (await this.firstFile()) !== undefined
    );
  }

  async firstFile(): Promise<TargetFile | undefined> {
    for await (const file of this.files(() => true)) return file;
    return undefined;
  }

  /** Files in partitions come before those beside them, as they do when a reader learns the layout. */
  async *files(enters: PartitionTest | 'all'): AsyncGenerator<TargetFile> {
    const lister = new TreeLister(this.#storage);
    const list = (path: string): Promise<Entry[]> => this.#list(path, lister, enters === 'all');
    const walk = { enters: enters === 'all' ? () => true : enters, list };
    const root = {
      path: '',
      segments: [],
      partition: '',
      outside: false,
      folders: '',
      journal: '',
      summaries: [],
    };
    yield* this.#filesIn(root, await list(''), walk);
  }

  async *#filesUnder(parent: Place, folders: readonly string[], walk: Walk): AsyncGenerator<TargetFile> {
    const listings = ahead(folders, { width: concurrencyOf(this.#storage) }, async (name) => {
      const place = placeIn(parent, name);
      return { place, entries: await walk.list(place.path) };
    });
    for await (const { place, entries } of listings) yield* this.#filesIn(place, entries, walk);
  }

  async *#filesIn(entered: Place, entries: readonly Entry[], walk: Walk): AsyncGenerator<TargetFile> {
    const contents = await this.inTurns(contentsOf(entered, entries, walk.enters));
    const { partitions, plainFolders, files, checksums, hasJournal, hasSummary } = contents;
    const journal = hasJournal ? entered.path : entered.journal;
    const summaries = hasSummary ? [...entered.summaries, ...summaryIn(entered, checksums)] : entered.summaries;
    const place = hasJournal || hasSummary ? { ...entered, journal, summaries } : entered;
    if (partitions.length > 0) yield* this.#filesUnder(place, partitions, walk);
    // Spreading `place` would cost each file several times the memory.
    const { segments, partition, outside, folders } = place;
    for (const name of files) {
      await pauseOrStop(this.#signal);
      const checksum = checksums.has(`.${name}.crc`) ? below(place, `.${name}.crc`) : undefined;
      yield { path: below(place, name), segments, partition, outside, folders, journal, summaries, checksum };
    }
    if (plainFolders.length > 0) yield* this.#filesUnder(place, plainFolders, walk);
  }

  /** For any work on all of its files, since there may be a million. */
  inTurns<T>(steps: Steps<T>): Promise<T> {
    return inTurns(steps, this.#signal);
  }

  /** Refuses to add files with these partition columns beside `file`, if that would leave no readable table. */
  checkLayout(file: TargetFile, columns: readonly string[]): void {
    if (file.outside) throw this.notATable(`it holds ${file.path}, in a folder that is not named key=value`);
    if (isLaidOutBy(file, columns)) return;
    const describe = (names: readonly string[]): string =>
      names.length === 0 ? 'not partitioned' : `partitioned by (${names.join(', ')})`;
    throw new CoppiceError({
      code: 'PARTITION_COLUMNS_MISMATCH',
      message: `The write is ${describe(columns)}, but ${file.path} in ${this.location} is ${describe(columnsOfFile(file))}.`,
      path: this.location,
      hint: "Use the table's partition columns, in its order, or overwrite the whole table.",
    });
  }

  /** Refuses to delete a file whose place or kind shows that it is no part of the table to which `first` belongs. */
  async checkRemovable(file: TargetFile, first: TargetFile): Promise<void> {
    if (file.outside) throw this.notATable(`it holds ${file.path}, in a folder that is not named key=value`);
    // A partition may have been written to by its path, but a plain folder only as a table of its own.
    if (file.folders !== '' && !file.journal.split('/').every((name) => name === '' || parseSegment(name)))
      throw this.notATable(`it holds the table ${file.journal}`);
    if (!(await this.#isParquet(file))) throw this.notATable(`it holds ${file.path}, which is not a Parquet file`);
    if (!isLaidOutBy(file, columnsOfFile(first)))
      throw this.notATable(`${first.path} and ${file.path} are partitioned differently`);
  }

  notATable(reason: string): CoppiceError {
    return new CoppiceError({
      code: 'NOT_A_TABLE',
      message: `Refusing to write to ${this.location}: ${reason}.`,
      path: this.location,
      hint: 'Write to a folder that is new or holds only one table, or move the other files away.',
    });
  }

  async columnsIn({ path }: TargetFile): Promise<Field[]> {
    await pauseOrStop(this.#signal);
    const file = await this.#storage.open(childPath(this.location, path));
    try {
      const footer = await readFooter(file, () => undefined);
      return await inTurns(fileColumns(footer, { binaryAsString: false }), undefined);
    } finally {
      file.close();
    }
  }

  async #isParquet({ path }: TargetFile): Promise<boolean> {
    if (PARQUET_NAME.test(baseName(path))) return true;
    // Hive and Trino give their files no extension.
    const file = await this.#storage.open(childPath(this.location, path));
    try {
      const head = Buffer.alloc(Math.min(4, file.size));
      await file.read(0, head);
      return file.size === 0 || head.toString('latin1') === 'PAR1';
    } finally {
      file.close();
    }
  }

  async #list(path: string, lister: TreeLister, entersAll: boolean): Promise<Entry[]> {
    await pauseOrStop(this.#signal);
    const list = (directory: string): Promise<Entry[]> =>
      listIfPresent({ list: () => lister.list(directory, entersAll) }, directory);
    const directory = path === '' ? this.location : childPath(this.location, path);
    const entries = await list(directory);
    const sign = await formatSignIn(directory, entries, list);
    if (sign === undefined) return entries;
    throw path === ''
      ? new TableFormatFound(directory, sign)
      : this.notATable(`it holds the ${sign.title} table ${path}`);
  }
}

function summaryIn(place: Place, checksums: ReadonlySet<string>): string[] {
  const checksum = `.${SUMMARY_FILE}.crc`;
  return [SUMMARY_FILE, ...(checksums.has(checksum) ? [checksum] : [])].map((name) => below(place, name));
}

function* contentsOf(place: Place, entries: readonly Entry[], enters: PartitionTest): Steps<Contents> {
  const contents: Contents = {
    partitions: [],
    plainFolders: [],
    files: [],
    checksums: new Set(),
    hasJournal: false,
    hasSummary: false,
  };
  const addFolder = (name: string): void => {
    const segment = parseSegment(name);
    if (segment === undefined) contents.plainFolders.push(name);
    else if (enters([...place.segments, segment])) contents.partitions.push(name);
  };
  yield* forEachInSteps(yield* sortInSteps(entries, byName), ({ name, kind }) => {
    if (name.endsWith('.crc')) contents.checksums.add(name);
    if (name === JOURNAL_FOLDER) contents.hasJournal = true;
    if (name === SUMMARY_FILE && kind === 'file') contents.hasSummary = true;
    if (isHiddenName(name)) return;
    if (kind === 'file') contents.files.push(name);
    else addFolder(name);
  });
  return contents;
}

function placeIn(parent: Place, name: string): Place {
  const { segments, partition, outside, folders, journal, summaries } = parent;
  const [path, segment] = [below(parent, name), parseSegment(name)];
  if (segment === undefined)
    return {
      path,
      segments,
      partition,
      outside: outside || segments.length === 0,
      folders: `${folders}/${name}`,
      journal,
      summaries,
    };
  // Its files keep the list, and a spread would leave it room for 16 more.
  return { path, segments: segments.concat(segment), partition: path, outside, folders, journal, summaries };
}

function below({ path }: Place, name: string): string {
  return path === '' ? name : `${path}/${name}`;
}

function columnsOfFile({ segments }: TargetFile): string[] {
  return segments.map(({ key }) => key);
}

function isLaidOutBy({ segments }: TargetFile, columns: readonly string[]): boolean {
  return segments.length === columns.length && segments.every(({ key }, level) => sameName(key, columns[level]));
}
