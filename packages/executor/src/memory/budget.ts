import { CoppiceError } from '@coppice/core';
import type { MemoryPool } from './pool.ts';
import { SpillFile } from './spill-file.ts';
import { Vault } from './vault.ts';

/** What a thread may use, as plain data. */
export interface Allowance {
  /** The bytes of rows to sort, hash or buffer at once. */
  readonly taskBytes: number;
  /** The bytes of rows that cannot be split, past which the query fails. */
  readonly mostBytes: number;
}

/** Sorting or hashing rows takes about this many times their size, with the copies and the garbage. */
export const WORKING_FACTOR = 4;
const LEAST_TASK_BYTES = 4 << 10;
/** Keeps every column of a task far from the 2 GiB that its offsets can address. */
const MOST_TASK_BYTES = 512 << 20;
/** Less than a thread needs to exist, so refusing it would save nothing. */
const ALWAYS_ALLOWED_BYTES = 16 << 20;
/** With less than this each, more threads would only spill more. */
const LEAST_BYTES_PER_THREAD = 64 << 20;
/** From this limit up, the garbage that V8 allows is small beside it. */
const FRUGAL_BELOW_BYTES = 1 << 30;

/** One query's part of a pool, the vault for what it holds there, and the file for what does not fit. */
export class Budget {
  readonly threads: number;
  readonly vault: Vault = new Vault();
  readonly file: SpillFile;
  readonly #pool: MemoryPool;
  readonly #signal: AbortSignal | undefined;
  #held = 0;
  #isClosed = false;

  constructor(pool: MemoryPool, threads: number, localDirectory: string | undefined, signal: AbortSignal | undefined) {
    this.#pool = pool;
    this.threads = Math.min(threads, Math.max(2, Math.floor(pool.limit / LEAST_BYTES_PER_THREAD)));
    this.file = new SpillFile(localDirectory);
    this.#signal = signal;
    // At once, since the query may be waiting for something before it unwinds.
    signal?.addEventListener('abort', this.close);
  }

  get limit(): number {
    return this.#pool.limit;
  }

  get isFrugal(): boolean {
    return this.limit < FRUGAL_BELOW_BYTES;
  }

  /** It shrinks while other queries of the connection run. */
  allowance(): Allowance {
    if (!this.#isClosed) this.#pool.users.add(this);
    const share = Math.floor(this.#pool.workBytesPerUser / this.threads / WORKING_FACTOR);
    return {
      taskBytes: Math.max(LEAST_TASK_BYTES, Math.min(MOST_TASK_BYTES, share)),
      mostBytes: Math.max(ALWAYS_ALLOWED_BYTES, this.limit),
    };
  }

  /** With `isTrifle`, the bytes are counted but never refused. */
  reserve(bytes: number, isTrifle: boolean): boolean {
    if (!isTrifle && !this.#pool.hasRoomFor(bytes)) return false;
    this.#adjust(bytes);
    return true;
  }

  release(bytes: number): void {
    this.#adjust(-bytes);
  }

  readonly close = (): void => {
    this.#signal?.removeEventListener('abort', this.close);
    this.#adjust(-this.#held);
    this.#isClosed = true;
    this.#pool.users.delete(this);
    this.vault.close();
    this.file.remove();
  };

  #adjust(bytes: number): void {
    if (this.#isClosed) return;
    this.#held += bytes;
    this.#pool.held += bytes;
  }
}

/** `what` is something that has to be in memory all at once. */
export function checkFits(what: string, bytes: number, { mostBytes }: Allowance, remedy: string): void {
  if (bytes <= mostBytes) return;
  throw new CoppiceError({
    code: 'UNABLE_TO_ACQUIRE_MEMORY',
    message: `${what} cannot be spilled to disk, and at ${bytes} bytes or more it does not fit in memoryLimit.`,
    hint: `Raise memoryLimit, or ${remedy}.`,
  });
}
