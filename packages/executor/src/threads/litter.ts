import { pool } from './pool.ts';
import type { Thread } from './thread.ts';

/** Less than this on a thread is not worth a collection or a new worker. */
export const LEAST_CLEARED_BYTES = 16 << 20;
/** About what listing a row group's file and reading its footer leave behind, and again what reading it does. */
export const LITTER_PER_ROW_GROUP = 4096;

/** How much a query may have left on each thread that only a full garbage collection would free. */
export class Litter {
  readonly #bytes = new Map<Thread, number>();
  #sharedBytes = 0;

  add(thread: Thread, bytes: number): void {
    this.#bytes.set(thread, (this.#bytes.get(thread) ?? 0) + bytes);
  }

  /**
   * A worker that has seen the least piece of a parcel keeps all of it, so parcels count for every worker.
   * The calling thread has them in a vault.
   */
  addShared(bytes: number): void {
    this.#sharedBytes += bytes;
  }

  /** For a query that is given up. An idle thread collects nothing. */
  clear(): void {
    for (const [thread, bytes] of this.#bytes) {
      const shared = thread === pool.calling ? 0 : this.#sharedBytes;
      if (bytes + shared >= LEAST_CLEARED_BYTES) thread.shed();
    }
  }
}
