import { type Access, DEFAULT_SETTINGS, throwIfCancelled } from '@coppice/core';
import {
  childPath,
  type FileState,
  isAllowed,
  listIfPresent,
  realLocation,
  resolveLocation,
  type Storage,
  storageFor,
  writableStorageFor,
} from '@coppice/storage';
import {
  type CatalogState,
  decodeCatalog,
  EMPTY_CATALOG,
  encodeCatalog,
  type StoredRelation,
  type StoredTable,
} from './format.ts';
import type { QualifiedName } from './names.ts';

/** No table or database can have this name. */
const CATALOG_FOLDER = '_coppice-catalog';
const REVISION_FILE = /^\d{10}\.json$/;

interface Revision {
  readonly number: number;
  readonly state: CatalogState;
}

/** The revision that a connection decoded last. */
export interface RevisionCache {
  decoded?: { readonly identity: string; readonly state: CatalogState };
}

/**
 * The stored catalog, as a series of numbered files of which the last counts.
 * A change creates the next one if that is absent, and the loser of a race starts again from the winner's.
 * An outdated file is emptied but stays, so that a slow process can never take its number a second time.
 */
export class Warehouse {
  readonly location: string;
  readonly #access: Access | undefined;
  readonly #folder: string;
  readonly #signal: AbortSignal | undefined;
  readonly #cache: RevisionCache;

  /** The signal ends reads. A change that has been sent is seen through, so that its outcome is known. */
  constructor(location: string, access: Access | undefined, signal: AbortSignal | undefined, cache: RevisionCache) {
    this.location = resolveLocation(location);
    this.#access = access;
    this.#signal = signal;
    this.#cache = cache;
    this.#folder = childPath(this.location, CATALOG_FOLDER);
  }

  /** What is stored now, by whichever process. Reading creates nothing. */
  async read(): Promise<CatalogState> {
    return (await this.#latest()).state;
  }

  /** Applies a change atomically. `change` may run several times, and gives its argument to change nothing. */
  async update(change: (state: CatalogState) => CatalogState): Promise<void> {
    for (;;) {
      throwIfCancelled(this.#signal);
      const { number, state } = await this.#latest();
      const changed = change(state);
      if (changed === state) return;
      if (!(await this.#publish(number + 1, changed))) continue;
      // The change is made. Failing to save space must not say otherwise.
      if (number > 0) await this.#empty(number).catch(() => undefined);
      return;
    }
  }

  locationOf({ location, managed }: Pick<StoredTable, 'location' | 'managed'>): string {
    return managed ? childPath(this.location, location) : location;
  }

  /** By `realLocation`, so that a link hides no table. Of several in one folder, the oldest counts. */
  async tablesByFolder(): Promise<Map<string, StoredTable>> {
    const tables = (await this.read()).relations.filter((relation) => relation.kind === 'table');
    const byFolder = new Map<string, StoredTable>();
    for (const table of tables.toReversed())
      byFolder.set(await realLocation(this.locationOf(table), this.#access), table);
    return byFolder;
  }

  get #storage(): Storage {
    return storageFor(this.location, this.#access, { signal: this.#signal });
  }

  async #latest(): Promise<Revision> {
    for (let last = await this.#last(); last.number > 0; ) {
      try {
        return { number: last.number, state: await this.#load(this.#pathOf(last.number), last.state) };
      } catch (error) {
        // It may have been emptied since the listing, and then there is a later one.
        const later = await this.#last();
        if (later.number === last.number) throw error;
        last = later;
      }
    }
    return { number: 0, state: EMPTY_CATALOG };
  }

  async #last(): Promise<{ number: number; state?: FileState }> {
    // A connection that never asked for a warehouse, and may not reach the default one, has no stored tables.
    const isDefault = this.location === resolveLocation(DEFAULT_SETTINGS.warehouse);
    if (isDefault && !(await isAllowed(this.location, this.#access))) return { number: 0 };
    const storage = this.#storage;
    // On a disk, a listing that fails costs far more than a look.
    if (!storage.remote && (await storage.stat(this.#folder)) === undefined) return { number: 0 };
    return (await listIfPresent(storage, this.#folder))
      .filter(({ name }) => REVISION_FILE.test(name))
      .map(({ name, state }) => ({ number: Number.parseInt(name, 10), state }))
      .reduce((last, each) => (each.number > last.number ? each : last), { number: 0, state: undefined });
  }

  async #load(path: string, known: FileState | undefined): Promise<CatalogState> {
    const file = await this.#storage.open(path, known);
    try {
      const identity = `${path} ${file.version}`;
      if (this.#cache.decoded?.identity === identity) return this.#cache.decoded.state;
      const bytes = new Uint8Array(file.size);
      await file.read(0, bytes);
      const state = decodeCatalog(bytes, path);
      this.#cache.decoded = { identity, state };
      return state;
    } finally {
      file.close();
    }
  }

  async #publish(number: number, state: CatalogState): Promise<boolean> {
    const storage = writableStorageFor(this.location, this.#access);
    await storage.makeDirectory(this.#folder);
    return storage.createIfAbsent(this.#pathOf(number), encodeCatalog(state));
  }

  async #empty(number: number): Promise<void> {
    const storage = writableStorageFor(this.location, this.#access);
    // Its successor must outlast a power cut first.
    await storage.sync(this.#folder);
    await storage.clear(this.#pathOf(number));
  }

  #pathOf(number: number): string {
    return childPath(this.#folder, `${String(number).padStart(10, '0')}.json`);
  }
}

export function findRelation({ relations }: CatalogState, wanted: QualifiedName): StoredRelation | undefined {
  return relations.find(({ database, name }) => database === wanted.database && name === wanted.name);
}

/** The catalog with this under the name, or with nothing under it. */
export function withRelation(state: CatalogState, name: QualifiedName, relation?: StoredRelation): CatalogState {
  const former = findRelation(state, name);
  const others = state.relations.filter((other) => other !== former);
  return { ...state, relations: relation ? [...others, relation] : others };
}
