import { childPath } from './paths.ts';
import type { Entry, Storage, TreePage } from './storage.ts';

/**
 * Lists the directories of one walk. Where the walk will enter everything under a directory, and the storage has
 * flat listings, one of those answers for all of them.
 */
export class TreeLister {
  readonly #storage: Storage;
  /** The flat listing that covers each directory which has been named and not yet listed. */
  readonly #covering = new Map<string, FlatListing>();

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  list(directory: string, entersAll: boolean): Promise<Entry[]> {
    const { listTree } = this.#storage;
    if (listTree === undefined) return this.#storage.list(directory);
    const begin = (): FlatListing => new FlatListing(directory, (page) => listTree(directory, page));
    const flat = this.#covering.get(directory) ?? (entersAll ? begin() : undefined);
    this.#covering.delete(directory);
    return this.#listFrom(flat, directory);
  }

  async #listFrom(flat: FlatListing | undefined, directory: string): Promise<Entry[]> {
    const entries = (await flat?.take(directory)) ?? (await this.#storage.list(directory));
    for (const { name, kind } of entries) {
      if (flat && kind === 'directory') this.#covering.set(childPath(directory, name), flat);
    }
    return entries;
  }

  /** Lists a directory again. Nothing under it is then answered from what was listed before. */
  relist(directory: string): Promise<Entry[]> {
    for (const path of this.#covering.keys())
      if (path.startsWith(childPath(directory, ''))) this.#covering.delete(path);
    return this.#storage.list(directory);
  }
}

/** A directory whose subdirectories fill more pages than this is listed by itself, so that a LIMIT need not wait. */
const PAGES_AWAITED = 2;

interface Directory {
  readonly path: string;
  readonly entries: Entry[];
  readonly firstPage: number;
  hasSubdirectories: boolean;
}

/** Sorts a flat listing into directories, and fetches its pages only as they are needed. */
class FlatListing {
  readonly #fetchPage: (page: string | undefined) => Promise<TreePage>;
  readonly #root: string;
  readonly #directories = new Map<string, Directory>();
  /** The root and the directories down to the last entry, which later pages may add to. */
  #trail: Directory[] = [];
  #pages = 0;
  #next: string | undefined;
  #fetching: Promise<void> | undefined;

  constructor(root: string, fetchPage: (page: string | undefined) => Promise<TreePage>) {
    this.#root = root;
    this.#fetchPage = fetchPage;
  }

  /** Gives `undefined` for a directory that it does not have, or would take too long to complete. */
  async take(path: string): Promise<Entry[] | undefined> {
    for (;;) {
      const directory = this.#directories.get(path);
      const hasEnded = this.#pages > 0 && this.#next === undefined;
      if (hasEnded || (directory && !this.#trail.includes(directory))) {
        this.#directories.delete(path);
        return directory?.entries;
      }
      if (directory?.hasSubdirectories && this.#pages - directory.firstPage >= PAGES_AWAITED) return undefined;
      this.#fetching ??= this.#fetch();
      await this.#fetching;
    }
  }

  async #fetch(): Promise<void> {
    const { entries, next } = await this.#fetchPage(this.#next);
    for (const entry of entries) this.#add(entry);
    this.#pages++;
    this.#next = next;
    this.#fetching = undefined;
  }

  #add(entry: Entry): void {
    const names = entry.name.split('/');
    const fileName = entry.kind === 'file' ? names.pop() : undefined;
    let directory = this.#trail[0] ?? this.#enter(this.#root, 0);
    for (const [i, name] of names.entries()) {
      const path = childPath(directory.path, name);
      if (this.#trail[i + 1]?.path !== path) {
        directory.entries.push({ name, kind: 'directory' });
        directory.hasSubdirectories = true;
        this.#enter(path, i + 1);
      }
      directory = this.#trail[i + 1];
    }
    if (fileName !== undefined) directory.entries.push({ ...entry, name: fileName });
  }

  #enter(path: string, depth: number): Directory {
    const directory = { path, entries: [], firstPage: this.#pages, hasSubdirectories: false };
    this.#directories.set(path, directory);
    this.#trail = [...this.#trail.slice(0, depth), directory];
    return directory;
  }
}
