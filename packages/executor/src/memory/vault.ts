import { cancelled } from '@coppice/core';
import { Shelf } from './shelf.ts';
import { collectYoungSoon } from './young-garbage.ts';

/** Data whose arrays lie in shared memory, so that it reaches any thread without a copy. */
export interface Shared<Data = unknown> {
  readonly bytes: number;
  /** On the calling thread, read it afresh for each use: a `Vault` cannot free what something else refers to. */
  readonly contents: Data;
}

interface Deposit {
  readonly shelf: Shelf<Shared>;
  holders: number;
}

const LEAST_SEALED_BYTES = 64 << 10;
/** More would make a shelf slow to search. Fewer would make more shelves, and the event loop polls each. */
const MOST_ON_A_SHELF = 32;
const LEAST_COLLECTED_BYTES = 8 << 20;

/**
 * Holds shared memory for the calling thread, so that it can be freed at once. An object that has lived a while is freed
 * only by a full collection, which takes as long as the program's own heap is large. So what is sealed has no object on
 * this thread: each reading makes one, as does sending it to a worker, and those die young.
 */
export class Vault {
  readonly #deposits = new Map<Shared, Deposit>();
  #newest: Shelf<Shared> | undefined;
  #uncollectedBytes = 0;

  /** It then has one holder, and can be read until the last releases it. */
  seal(shared: Shared): void {
    if (shared.bytes < LEAST_SEALED_BYTES) return;
    // An empty shelf has been closed.
    if (!this.#newest?.size || this.#newest.size >= MOST_ON_A_SHELF) this.#newest = new Shelf();
    this.#newest.put(shared, shared.contents);
    this.#deposits.set(shared, { shelf: this.#newest, holders: 1 });
    Object.defineProperty(shared, 'contents', { get: () => this.#read(shared) });
  }

  hold(shared: Shared): void {
    const deposit = this.#deposits.get(shared);
    if (deposit) deposit.holders++;
  }

  release(shared: Shared): void {
    const deposit = this.#deposits.get(shared);
    if (deposit && --deposit.holders === 0) this.#free(shared, deposit);
  }

  close(): void {
    for (const [shared, deposit] of this.#deposits) this.#free(shared, deposit);
  }

  #read(shared: Shared): unknown {
    const shelf = this.#deposits.get(shared)?.shelf;
    if (!shelf) throw cancelled(undefined);
    const contents = shelf.take(shared);
    shelf.put(shared, contents);
    return contents;
  }

  #free(shared: Shared, { shelf }: Deposit): void {
    this.#deposits.delete(shared);
    // Closing a full shelf would free its memory in this turn. What is taken off it, V8 frees in the background.
    shelf.take(shared);
    if (shelf.size === 0) shelf.close();
    this.#uncollectedBytes += shared.bytes;
    if (this.#uncollectedBytes < LEAST_COLLECTED_BYTES) return;
    this.#uncollectedBytes = 0;
    collectYoungSoon();
  }
}
