import { cancelled, internalError, noteFreed } from '@coppice/core';
import type { SharedBlock } from './shared-block.ts';
import { Shelf } from './shelf.ts';

interface Deposit {
  readonly shelf: Shelf<SharedBlock>;
  holders: number;
}

/** A smaller block is not much more than the objects that describe it. */
const LEAST_SEALED_BYTES = 2 << 10;
/** More would make a shelf slow to search. Fewer would make more shelves, and the event loop polls each. */
const MOST_ON_A_SHELF = 32;

/**
 * Holds shared memory for the calling thread, so that it can be freed at once. An object that has lived a while is freed
 * only by a full collection, which takes as long as the program's own heap is large. So a sealed block's buffer has no
 * object on this thread: each reading makes one, as does sending the block to a worker, and those die young.
 */
export class Vault {
  readonly #deposits = new Map<SharedBlock, Deposit>();
  #newest: Shelf<SharedBlock> | undefined;
  #isClosed = false;

  /** It then has one holder, and can be read until the last releases it. */
  seal(block: SharedBlock): void {
    if (this.#isClosed || block.bytes < LEAST_SEALED_BYTES) return;
    // An empty shelf has been closed.
    if (!this.#newest?.size || this.#newest.size >= MOST_ON_A_SHELF) this.#newest = new Shelf();
    this.#newest.put(block, block.buffer);
    this.#deposits.set(block, { shelf: this.#newest, holders: 1 });
    Object.defineProperty(block, 'buffer', { get: () => this.#read(block) });
  }

  hold(block: SharedBlock): void {
    const deposit = this.#deposits.get(block);
    if (deposit) deposit.holders++;
  }

  release(block: SharedBlock): void {
    const deposit = this.#deposits.get(block);
    if (deposit && --deposit.holders === 0) this.#free(block, deposit);
  }

  close(): void {
    this.#isClosed = true;
    for (const [block, deposit] of this.#deposits) this.#free(block, deposit);
  }

  #read(block: SharedBlock): SharedArrayBuffer {
    const shelf = this.#deposits.get(block)?.shelf;
    if (!shelf) throw this.#isClosed ? cancelled(undefined) : internalError('Rows were read after they were released.');
    const buffer = shelf.take(block);
    shelf.put(block, buffer);
    return buffer;
  }

  #free(block: SharedBlock, { shelf }: Deposit): void {
    this.#deposits.delete(block);
    // Closing a full shelf would free its memory in this turn. What is taken off it, V8 frees in the background.
    shelf.take(block);
    if (shelf.size === 0) shelf.close();
    noteFreed(block.bytes);
  }
}
