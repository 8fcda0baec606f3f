import { CoppiceError, filterInSteps, forEachInSteps, inTurns, type Steps, yieldIfDue } from '@coppice/core';
import {
  baseName,
  childPath,
  concurrencyOf,
  type Entry,
  type EntryKind,
  type FileState,
  foldersAmong,
  inParallel,
  isNotFound,
  JOURNAL_FOLDER,
  Journal,
  type JournalEntry,
  listIfPresent,
  parentPath,
  type ReadableFile,
  type Stat,
  type Storage,
  TreeLister,
} from '@coppice/storage';

/**
 * Storage as one walk of a table should see it. A listing that shows a journal has it read, and a commit that is
 * not yet wholly applied is laid over the directories, so that they appear as they will be.
 */
export class Snapshot implements Storage {
  readonly remote: boolean | undefined;
  readonly #storage: Storage;
  /** The last commit's number, by the directory of its table. */
  readonly #numbers = new Map<string, number>();
  /** By directory, the names that a commit adds, and as `undefined` those that it removes. */
  readonly #changes = new Map<string, Map<string, EntryKind | undefined>>();
  /** Where an added file lies until it is moved. */
  readonly #staged = new Map<string, string>();
  readonly #lister: TreeLister;
  /** What listings have told of files, which saves a request for each. */
  readonly #states = new Map<string, FileState>();
  readonly #commitsSeen: Map<string, number>;
  readonly #signal: AbortSignal | undefined;
  /** The directories at which the walk began. */
  readonly #roots = new Set<string>();

  /** The scans of one query share `commitsSeen`, so that all of them read one state of a table. */
  constructor(storage: Storage, signal?: AbortSignal, commitsSeen: Map<string, number> = new Map()) {
    this.#signal = signal;
    this.#commitsSeen = commitsSeen;
    this.#storage = storage;
    this.remote = storage.remote;
    this.#lister = new TreeLister(storage);
  }

  async list(directory: string, entersAll = false): Promise<Entry[]> {
    const isRoot = !this.#roots.has(directory) && !liesInAny(directory, this.#roots);
    // Asking for a journal that may not be there costs less than listing a remote root twice.
    if (this.remote && isRoot) await this.#readJournal(directory);
    const lister = { list: (path: string): Promise<Entry[]> => this.#lister.list(path, entersAll) };
    let entries = await (this.#mayVanish(directory) ? listIfPresent(lister, directory) : lister.list(directory));
    if (!this.#numbers.has(directory) && (await this.#inTurns(foldersAmong(entries, [JOURNAL_FOLDER]))).length > 0) {
      await this.#readJournal(directory);
      // Only a listing made after the number was read is covered by it.
      entries = await this.#lister.relist(directory);
    }
    if (this.remote) await this.#inTurns(this.#keepStates(directory, entries));
    if (isRoot && !this.#numbers.has(directory)) this.#see(directory, 0);
    if (isRoot) this.#roots.add(directory);
    const changes = this.#changes.get(directory);
    return changes === undefined ? entries : this.#inTurns(withChanges(entries, changes));
  }

  /** A write that is given up removes the empty directories that it made. Files go only by a commit, which `change` sees. */
  #mayVanish(directory: string): boolean {
    return this.#changes.has(directory) || liesInAny(directory, this.#numbers);
  }

  #keepStates(directory: string, entries: readonly Entry[]): Steps<void> {
    return forEachInSteps(entries, ({ name, state }) => state && this.#states.set(childPath(directory, name), state));
  }

  #inTurns<T>(steps: Steps<T>): Promise<T> {
    return inTurns(steps, this.#signal);
  }

  async stat(path: string, only?: 'file'): Promise<Stat | undefined> {
    const state = this.#states.get(path);
    if (state) return { kind: 'file', size: state.size, state };
    const staged = this.#staged.get(path);
    const found = (staged && (await this.#storage.stat(staged, 'file'))) || (await this.#storage.stat(path, only));
    if (found?.state) this.#states.set(path, found.state);
    return found;
  }

  open(path: string, known?: FileState): Promise<ReadableFile> {
    const staged = this.#staged.get(path);
    if (staged === undefined || known) return this.#storage.open(path, known ?? this.#states.get(path));
    return this.#storage.open(staged).catch((error: unknown) => {
      if (isNotFound(error)) return this.#storage.open(path);
      throw error;
    });
  }

  readAll(path: string): Promise<Uint8Array> {
    return this.#storage.readAll(path);
  }

  glob(pattern: string): Promise<string[]> {
    return this.#storage.glob(pattern);
  }

  async verify(): Promise<void> {
    const change = await this.change();
    if (change !== undefined) throw change;
  }

  /** The error for a commit that has come since the walk began, after which its listings may mix two states. */
  async change(): Promise<CoppiceError | undefined> {
    let changed: string | undefined;
    await inParallel([...new Set([...this.#roots, ...this.#numbers.keys()])], concurrencyOf(this), async (table) => {
      await yieldIfDue();
      const number = this.#numbers.get(table);
      // A table's first commit can overlap a walk too.
      if (number === undefined && !(await this.#storage.stat(childPath(table, JOURNAL_FOLDER)))) return;
      if ((await new Journal(this.#storage, table).number()) !== (number ?? 0)) changed ??= table;
    });
    return changed === undefined ? undefined : committedMeanwhile(changed);
  }

  async #readJournal(table: string): Promise<void> {
    const journal = new Journal(this.#storage, table);
    const { number, pending, removed } = await journal.view();
    this.#see(table, number);
    await this.#inTurns(this.#overlay(journal, removed, pending));
    this.#numbers.set(table, number);
  }

  #see(table: string, number: number): void {
    if ((this.#commitsSeen.get(table) ?? number) !== number) throw committedMeanwhile(table);
    this.#commitsSeen.set(table, number);
  }

  *#overlay(journal: Journal, removed: readonly string[], pending: JournalEntry | undefined): Steps<void> {
    const { table } = journal;
    const changesIn = (directory: string): Map<string, EntryKind | undefined> => {
      const changes = this.#changes.get(directory) ?? new Map<string, EntryKind | undefined>();
      this.#changes.set(directory, changes);
      return changes;
    };
    // The directories above a removed file may vanish at any moment. Shown always, they are at worst empty.
    const note = (path: string, kind: EntryKind | undefined): void => {
      const directory = parentPath(path);
      changesIn(directory).set(baseName(path), kind);
      if (directory.length > table.length) note(directory, 'directory');
    };
    for (const paths of [removed, pending?.remove ?? []])
      yield* forEachInSteps(paths, (path) => note(childPath(table, path), undefined));
    if (pending === undefined) return;
    yield* forEachInSteps(pending.add, ({ staged, path }) => {
      note(childPath(table, path), 'file');
      this.#staged.set(childPath(table, path), journal.stagedPath(pending.write, staged));
    });
  }
}

function liesInAny(path: string, directories: { has(directory: string): boolean }): boolean {
  const parent = parentPath(path);
  return parent !== path && (directories.has(parent) || liesInAny(parent, directories));
}

function* withChanges(entries: readonly Entry[], changes: ReadonlyMap<string, EntryKind | undefined>): Steps<Entry[]> {
  const shown = yield* filterInSteps(entries, ({ name }) => !changes.has(name));
  for (const [name, kind] of changes) {
    if (kind) shown.push({ name, kind });
    yield;
  }
  return shown;
}

function committedMeanwhile(path: string): CoppiceError {
  const message = `A write to ${path} was committed while the query was reading it.`;
  return new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint: 'Run the query again.' });
}
