import { findInSteps, forEachRunInSteps, inTurns, pauseOrStop, type Steps, sortInSteps } from '@coppice/core';
import { byName, childPath, concurrencyOf, type Entry, JOURNAL_FOLDER } from '@coppice/storage';
import { type FormatFolder, formatAbove, formatSignIn, SINK_SIGN, TableFormatFound } from '../formats/recognize.ts';
import { SinkLog } from '../formats/sink-log.ts';
import { NOTHING, type Scope, unitedScope, WHOLE } from './scope.ts';
import { isHiddenName, parseSegment, type Segment } from './segments.ts';
import type { LakeEnvironment } from './types.ts';

/** A directory of a table. */
export interface Folder {
  readonly path: string;
  readonly scope: Scope;
  /** Whether it is in scope because the folder that holds it is whole. The layout then says what it is to the table. */
  readonly isInherited?: boolean;
  /** An inherited one, confined to what other paths name in it. */
  readonly namedPart?: Folder;
  /** Absent for the root, and for a folder with a plain name. */
  readonly segment?: Segment;
  /** For the root of a table that is one folder: that folder, which `basePath` may put below the root. */
  readonly onlyFolder?: string;
  /** For a table that is one file, whose directory is never listed. */
  readonly onlyFile?: string;
  /** What it holds, if it lies above the roots of a table that has several, and so is never listed. */
  readonly roots?: readonly Folder[];
  /** Whether it is one of those roots. */
  readonly isOneOfSeveral?: boolean;
  /** The table in a format that it lies in. Only that table's records can say which of its files count. */
  readonly within?: FormatFolder;
}

/** What the folders in one directory share. */
interface Parent extends Pick<Folder, 'scope' | 'within'> {
  readonly prefix: string;
}

/** It keeps only its name, and works out the rest when asked, since a directory may hold a million. */
class Subfolder implements Folder {
  readonly #parent: Parent;
  readonly #name: string;

  constructor(parent: Parent, name: string) {
    this.#parent = parent;
    this.#name = name;
  }

  get path(): string {
    return this.#parent.prefix + this.#name;
  }

  get scope(): Scope {
    const named = this.#parent.scope.enter(this.#name);
    if (!this.isInherited) return named;
    return named === NOTHING ? WHOLE : unitedScope([WHOLE, named]);
  }

  get isInherited(): boolean {
    return inherits(this.#parent.scope, this.#name);
  }

  get segment(): Segment | undefined {
    return parseSegment(this.#name);
  }

  get within(): FormatFolder | undefined {
    return this.#parent.within;
  }
}

function inherits(outer: Scope, name: string): boolean {
  return outer.isWhole === true && !isHiddenName(name);
}

/** One that is inherited, and that another path names or leads through. */
class NamedSubfolder extends Subfolder {
  readonly namedPart: Folder;

  constructor(parent: Parent, name: string) {
    super(parent, name);
    this.namedPart = new Subfolder({ ...parent, scope: { ...parent.scope, isWhole: false } }, name);
  }
}

/** What a folder holds, in order of name, less what is hidden or out of scope. */
export interface Contents {
  /** Not paths: a reader may want only one of a million, and making them all at once makes V8 pause. */
  readonly fileNames: readonly string[];
  readonly folders: readonly Folder[];
}

/** Lists the folders of one table, and counts the listings. */
export class FolderReader {
  readonly root: Folder;
  /** How many listings it pays to have under way at once. */
  readonly concurrency: number;
  protected readonly environment: LakeEnvironment;
  protected readonly counters: { directoriesListed: number };
  /** Where the table is a stream's sink, once that is known. As in Spark, no other path to its files heeds its log. */
  sink: SinkLog | undefined;

  constructor(root: Folder, environment: LakeEnvironment, counters: { directoriesListed: number }) {
    this.root = root;
    this.concurrency = concurrencyOf(environment.storage);
    this.environment = environment;
    this.counters = counters;
  }

  /** `prunesNothing` says that the walk will enter every folder under it that is in scope. */
  async read(folder: Folder, prunesNothing = false): Promise<Contents> {
    const { path, scope, onlyFile, roots } = folder;
    if (roots) return { fileNames: [], folders: roots };
    if (onlyFile !== undefined) return { fileNames: [onlyFile], folders: [] };
    const list = (): Promise<Entry[]> => this.#list(path, prunesNothing && scope.entersAll);
    let entries = await list();
    const format = folder.within ?? (await this.#formatOf(folder, entries));
    const within = format?.sign === SINK_SIGN ? undefined : format;
    if (within && this.isRoot(folder) && scope.isWhole) throw new TableFormatFound(within.path, within.sign);
    if (format?.sign === SINK_SIGN && format.path === path && path === this.root.onlyFolder) {
      this.sink = await SinkLog.read(path, this.environment);
      // Only a listing made after the log was read has all of its last batch.
      entries = await list();
    }

    const contents = await this.inTurns(contentsOf(folder, entries, within, this.sink));
    // A pattern may pass through such a table and match nothing there.
    if (within && contents.fileNames.length > 0) throw new TableFormatFound(within.path, within.sign);
    return contents;
  }

  isRoot(folder: Folder): boolean {
    return folder === this.root || folder.isOneOfSeveral === true;
  }

  /** For any work on all of a directory's names, since there may be a million. */
  inTurns<T>(steps: Steps<T>): Promise<T> {
    return inTurns(steps, this.environment.signal);
  }

  pause(): Promise<void> {
    return pauseOrStop(this.environment.signal);
  }

  /** Some data file at any depth, or a table in a format. A folder with neither is no part of the table, whatever its name. */
  async anyFileUnder(folder: Folder, except?: ReadonlySet<string>): Promise<string | undefined> {
    if (except?.has(folder.path)) return undefined;
    const contents = await this.read(folder).catch((error: unknown) => {
      if (!(error instanceof TableFormatFound)) throw error;
    });
    if (!contents) return folder.path;
    const { fileNames, folders } = contents;
    const name = await this.inTurns(findInSteps(fileNames, (each) => !except?.has(childPath(folder.path, each))));
    let file = name === undefined ? undefined : childPath(folder.path, name);
    for (let i = 0; i < folders.length && file === undefined; i++) file = await this.anyFileUnder(folders[i], except);
    return file;
  }

  /** Looking above the root takes requests, so it is done only from a folder that is named as a table's are. */
  async #formatOf(folder: Folder, entries: readonly Entry[]): Promise<FormatFolder | undefined> {
    const { path } = folder;
    const sign = await formatSignIn(path, entries, (inner) => this.#list(inner));
    if (sign) return { path, sign };
    return this.isRoot(folder) ? formatAbove(path, this.environment, holdsFilesOfTable) : undefined;
  }

  async #list(path: string, entersAll = false): Promise<Entry[]> {
    await pauseOrStop(this.environment.signal);
    this.counters.directoriesListed++;
    const entries = await this.environment.storage.list(path, entersAll);
    this.environment.sightings?.listings.push({ directory: path, entersAll, entries });
    return entries;
  }
}

function holdsFilesOfTable(name: string): boolean {
  return name === 'data' || parseSegment(name) !== undefined;
}

function* contentsOf(
  { path, scope }: Folder,
  entries: readonly Entry[],
  within: Folder['within'],
  sink: SinkLog | undefined,
): Steps<Contents> {
  const parent: Parent = { prefix: childPath(path, ''), scope, within };
  const fileNames: string[] = [];
  const folders: Folder[] = [];
  yield* forEachRunInSteps(yield* sortInSteps(entries, byName), (run) => {
    for (const { name, kind } of run) {
      if (kind === 'file') {
        // As in Spark, a hidden file is no data even if it is named, as `_SUCCESS` is in a list of a folder's files.
        if (!isHiddenName(name) && scope.admits(name) && (sink?.admits(path, name) ?? true)) fileNames.push(name);
        continue;
      }
      // What is staged there has not been committed.
      if (name === JOURNAL_FOLDER) continue;
      const isNamed = scope.enter(name) !== NOTHING;
      const isInherited = inherits(scope, name);
      if (isNamed && isInherited) folders.push(new NamedSubfolder(parent, name));
      else if (isNamed || isInherited) folders.push(new Subfolder(parent, name));
    }
  });
  return { fileNames, folders };
}
