import type { Thread } from './thread.ts';

/** Less than this on a thread is not worth a collection or a new worker. */
export const LEAST_CLEARED_BYTES = 16 << 20;

/** How much a query may have left on each thread that only a garbage collection would free. */
export class Litter {
  readonly #bytes = new Map<Thread, number>();

  add(thread: Thread, bytes: number): void {
    this.#bytes.set(thread, (this.#bytes.get(thread) ?? 0) + bytes);
  }

  /** For a query that is given up. An idle thread collects nothing, and a parcel lasts until all that saw it have. */
  clear(): void {
    for (const [thread, bytes] of this.#bytes) if (bytes >= LEAST_CLEARED_BYTES) thread.shed();
  }
}
