import { cancelled } from '@coppice/core';
import { Shelf } from './shelf.ts';
import { collectYoungSoon } from './young-garbage.ts';

/** Data whose arrays lie in shared memory, so that it reaches any thread without a copy. */
export interface Shared<Data extends object = object> {
  readonly bytes: number;
  /** On the calling thread, read it afresh for each use: a `Vault` cannot free what something else refers to. */
  readonly contents: Data;
}

const LEAST_SEALED_BYTES = 64 << 10;
/** More would make a shelf slow to search. Fewer would make more shelves, and the event loop polls each. */
const MOST_ON_A_SHELF = 32;
const LEAST_COLLECTED_BYTES = 8 << 20;

/** V8 does not count shared memory. It counts these buffers, which are never touched and so take no real memory. */
const ballasts = new WeakMap<object, Buffer>();

/**
 * Holds shared memory for the calling thread, so that it can be freed at once. An object that has lived a while is freed
 * only by a full collection, which takes as long as the program's own heap is large. So what is sealed has no object on
 * this thread: each reading makes one, as does sending it to a worker, and those die young.
 */
export class Vault {
  readonly #shelves = new Map<Shared, Shelf<Shared>>();
  #newest: Shelf<Shared> | undefined;
  #uncollectedBytes = 0;

  seal(shared: Shared): void {
    if (shared.bytes < LEAST_SEALED_BYTES) return;
    // An empty shelf has been closed.
    if (!this.#newest?.size || this.#newest.size >= MOST_ON_A_SHELF) this.#newest = new Shelf();
    this.#newest.put(shared, shared.contents);
    this.#shelves.set(shared, this.#newest);
    Object.defineProperty(shared, 'contents', { get: () => this.#read(shared) });
  }

  /** Leaves it to the garbage collector, so that it can be read for as long as it is needed. */
  unseal(shared: Shared): void {
    if (!this.#shelves.has(shared)) return;
    const { contents, bytes } = shared;
    this.#remove(shared);
    Object.defineProperty(shared, 'contents', { value: contents });
    ballasts.set(contents, Buffer.allocUnsafeSlow(bytes));
  }

  /** It must not be read again. */
  discard(shared: Shared): void {
    if (!this.#shelves.has(shared)) return;
    this.#remove(shared);
    this.#uncollectedBytes += shared.bytes;
    if (this.#uncollectedBytes < LEAST_COLLECTED_BYTES) return;
    this.#uncollectedBytes = 0;
    collectYoungSoon();
  }

  close(): void {
    for (const shared of this.#shelves.keys()) this.discard(shared);
  }

  #read(shared: Shared): unknown {
    const shelf = this.#shelves.get(shared);
    if (!shelf) throw cancelled(undefined);
    const contents = shelf.take(shared);
    shelf.put(shared, contents);
    return contents;
  }

  /** Closing a full shelf would free its memory in this turn. What is taken off it, V8 frees in the background. */
  #remove(shared: Shared): void {
    const shelf = this.#shelves.get(shared);
    shelf?.take(shared);
    if (shelf?.size === 0) shelf.close();
    this.#shelves.delete(shared);
  }
}
