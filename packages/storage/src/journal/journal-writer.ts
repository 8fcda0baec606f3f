import { compareStrings, forEachInSteps, pauseOrStop, sortDistinctInSteps } from '@coppice/core';
import { concurrencyOf, inParallel } from '../concurrency.ts';
import { isUndecided } from '../failures.ts';
import { childPath, parentPath } from '../paths.ts';
import type { WritableStorage } from '../storage.ts';
import { corruptJournal, formatEntry, type JournalEntry } from './entry.ts';
import { Journal, type JournalContents } from './journal.ts';

export const SUCCESS_FILE = '_SUCCESS';

/** In a staging folder: the entry before it is published, and the empty file that replaces it in the end. */
const DRAFT = 'entry';
const MARKER = 'marker';
/** It goes just before the marker is moved, because on an object store a move leaves both names for a while. */
const UNAPPLIED = 'unapplied';
const SYNCS_AT_ONCE = 16;

/**
 * Publishes and applies entries. There is no lock: any number of writers may apply one entry at once, or late,
 * because every step names a file that only this entry can name, and does nothing the second time.
 *
 * The exception is a copy on an object store, which can land after another writer has moved the same file and a later
 * commit has removed it. So whoever copies has the entry as a draft meanwhile, and a removal leaves it a notice.
 */
export class JournalWriter extends Journal {
  readonly #storage: WritableStorage;

  constructor(storage: WritableStorage, table: string, signal?: AbortSignal) {
    super(storage, table, signal);
    this.#storage = storage;
  }

  /** Applies the last commit if its writer has not, and gives its number. */
  async settle(newWriteId: () => string): Promise<number> {
    const { number, pending } = await this.head();
    if (pending && this.#storage.remote) await this.#applyAs(newWriteId(), number, pending);
    else if (pending) await this.apply(number, pending, true);
    return number;
  }

  async #applyAs(copier: string, number: number, entry: JournalEntry): Promise<void> {
    const draft = this.stagedPath(copier, DRAFT);
    try {
      await this.#storage.finish(draft, [await this.#format(entry)]);
      await this.apply(number, entry, true);
    } finally {
      await this.#storage.delete(draft);
    }
    await this.#clearNotices(await this.contents());
  }

  /** Puts in the staging folder what `publish` and `apply` need, so that neither needs more room. */
  async draft(entry: JournalEntry, durable: boolean): Promise<void> {
    const storage = this.#storage;
    const draft = this.stagedPath(entry.write, DRAFT);
    await this.#each([MARKER, UNAPPLIED], (name) => storage.finish(this.stagedPath(entry.write, name), []));
    await storage.delete(draft);
    await storage.finish(draft, [await this.#format(entry)]);
    if (durable) await this.sync([draft, this.stagingFolder(entry.write), this.folder, this.table]);
  }

  /** The commit itself, of a write's draft. Gives false if another writer took the number. */
  async publish(number: number, entry: JournalEntry): Promise<boolean> {
    const { write } = entry;
    const bytes = await this.#format(entry);
    try {
      const [path, draft] = [this.entryPath(number), this.stagedPath(write, DRAFT)];
      if (!(await this.#storage.createIfAbsent(path, bytes, draft))) return await this.isCommitted(write);
    } catch (error) {
      // Once the number is taken, a request that is still on its way can change nothing.
      if (!isUndecided(error) || (await this.number().catch(() => 0)) < number) throw error;
      return this.isCommitted(write);
    }
    // The name may have been free only because later commits had cleared it away. Nobody applies such an entry.
    if ((await this.number()) === number || (await this.#isApplied(write))) return true;
    await this.#storage.delete(this.entryPath(number));
    return false;
  }

  /** For a write that has a draft, and does not know whose entry took its number. */
  async isCommitted(write: string): Promise<boolean> {
    return (await this.head()).pending?.write === write || this.#isApplied(write);
  }

  async #isApplied(write: string): Promise<boolean> {
    const has = async (name: string): Promise<boolean> =>
      (await this.#storage.stat(this.stagedPath(write, name), 'file')) !== undefined;
    return !((await has(UNAPPLIED)) && (await has(MARKER))) && has(DRAFT);
  }

  /** No old file goes until every new one is in place. */
  async apply(number: number, entry: JournalEntry, durable: boolean): Promise<void> {
    const storage = this.#storage;
    const flush = async (paths: () => string[] | Promise<string[]>): Promise<void> =>
      this.sync(durable ? await paths() : []);
    await flush(() => [this.folder]);
    await this.#each(entry.add, (file) => this.#moveIntoPlace(number, entry, file));
    await flush(() => this.#directoriesAbove(entry.add.map(({ path }) => path)));

    if (storage.remote && entry.remove.length > 0) await this.#notifyCopiers(number, entry);
    await this.remove(entry.remove);
    await flush(() => this.#directoriesAbove(entry.remove));

    await storage.finish(childPath(this.table, SUCCESS_FILE), []);
    await storage.delete(this.stagedPath(entry.write, UNAPPLIED));
    const marked = await storage.move(this.stagedPath(entry.write, MARKER), this.entryPath(number));
    if (!marked && (await this.#isPending(number)))
      throw corruptJournal(this.entryPath(number), 'its staging folder is gone');
    await flush(() => [this.folder]);
  }

  /** Deletes a write's staging folder, and any directories that it made in vain. It must not be pending. */
  async discard(write: string): Promise<void> {
    // Directories are made only once there is a whole draft.
    const draft = await this.entryAt(this.stagedPath(write, DRAFT)).catch(() => undefined);
    await this.#pruneAbove(draft?.add.map((file) => file.path) ?? []);
    await this.#storage.deleteTree(this.stagingFolder(write));
  }

  /** Deletes the markers and notices that have become needless. */
  async tidy(): Promise<void> {
    const contents = await this.contents();
    await this.#clearNotices(contents);
    const outdated = contents.numbers.toSorted((a, b) => a - b).slice(0, -1);
    for (const number of outdated) await this.#storage.delete(this.entryPath(number));
  }

  async #notifyCopiers(number: number, entry: JournalEntry): Promise<void> {
    const doomed = new Set(entry.remove);
    const others = (await this.contents()).writes.filter((write) => write !== entry.write);
    await this.#each(others, async (write) => {
      const draft = await this.entryAt(this.stagedPath(write, DRAFT));
      const remove = draft?.add.map(({ path }) => path).filter((path) => doomed.has(path)) ?? [];
      if (remove.length === 0) return;
      await this.#storage.finish(this.noticePath(write, number), [await this.#format({ write, add: [], remove })]);
    });
  }

  /** Once a copier's folder has gone its copies have ended, so what is deleted then stays deleted. */
  async #clearNotices({ notices, writes }: JournalContents): Promise<void> {
    for (const { path, copier } of notices) {
      if (writes.includes(copier)) continue;
      const removed = (await this.entryAt(path))?.remove ?? [];
      await this.#each(removed, (file) => this.#storage.delete(childPath(this.table, file)));
      await this.#storage.delete(path);
    }
  }

  /** Deletes those directories above these files, up to the table's own, that hold nothing. */
  async #pruneAbove(paths: readonly string[]): Promise<void> {
    for (const directory of await this.#directoriesAbove(paths)) {
      await pauseOrStop(this.signal);
      if (directory !== this.table) await this.#storage.deleteIfEmpty(directory);
    }
  }

  /** A symbolic link among the directories between the table's own and these files. */
  async linkAbove(paths: readonly string[]): Promise<string | undefined> {
    for (const directory of await this.#directoriesAbove(paths)) {
      await pauseOrStop(this.signal);
      if (directory !== this.table && (await this.#storage.isLink(directory))) return directory;
    }
    return undefined;
  }

  sync(paths: readonly string[]): Promise<void> {
    return this.#each(paths, (path) => this.#storage.sync(path), SYNCS_AT_ONCE);
  }

  /** Deletes files of the table, and the directories that this empties. */
  async remove(paths: readonly string[]): Promise<void> {
    await this.#each(paths, (path) => this.#storage.delete(childPath(this.table, path)));
    await this.#pruneAbove(paths);
  }

  async #moveIntoPlace(number: number, { write }: JournalEntry, file: JournalEntry['add'][number]): Promise<void> {
    const storage = this.#storage;
    const [from, to] = [this.stagedPath(write, file.staged), childPath(this.table, file.path)];
    while (!(await storage.move(from, to))) {
      if ((await storage.stat(from, 'file')) === undefined) {
        if ((await storage.stat(to, 'file')) !== undefined || !(await this.#isPending(number))) return;
        throw corruptJournal(this.entryPath(number), `its file ${from} is gone`);
      }
      await storage.makeDirectory(parentPath(to));
    }
  }

  #each<T>(items: readonly T[], work: (item: T) => Promise<void>, width = concurrencyOf(this.#storage)): Promise<void> {
    return inParallel(items, width, async (item) => {
      await pauseOrStop(this.signal);
      await work(item);
    });
  }

  #format(entry: JournalEntry): Promise<Uint8Array> {
    return this.inTurns(formatEntry(entry));
  }

  async #isPending(number: number): Promise<boolean> {
    const head = await this.head();
    return head.number === number && head.pending !== undefined;
  }

  /** Deepest first. */
  async #directoriesAbove(paths: readonly string[]): Promise<string[]> {
    const directories: string[] = [];
    let previous = '';
    const addAbove = (path: string): void => {
      // Files come a directory at a time, so this leaves few to sort out.
      for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
        if (previous.startsWith(path.slice(0, end + 1))) break;
        directories.push(childPath(this.table, path.slice(0, end)));
      }
      previous = path;
    };
    await this.inTurns(forEachInSteps(paths, addAbove));
    if (paths.length > 0) directories.push(this.table);
    return this.inTurns(sortDistinctInSteps(directories, (a, b) => b.length - a.length || compareStrings(a, b)));
  }
}
