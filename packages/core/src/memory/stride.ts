import type { Steps } from './steps.ts';

export const BATCH_MILLISECONDS = 10;
/** Each batch has at most so many times the rows of the longest that was timed. */
const MOST_GROWTH = 8;
/** A batch that a step makes this many times too long goes on whole, which saves copying it. */
const GROWTH_AT_ONCE = { timed: 2, fixed: 4 } as const;

/** How slow a registered function has lately been. */
export interface CallCost {
  readonly millisecondsPerCall: number;
}

/** Learns how many rows take one turn, since a plan cannot tell how long its values or how slow its functions are. */
export class Stride {
  readonly #least: number;
  readonly #most: number;
  readonly #calls: readonly CallCost[];
  #learnt: number;
  #taken = 0;

  /** `calls` are those that a row may make. */
  constructor({ first, least, most }: Record<'first' | 'least' | 'most', number>, calls: readonly CallCost[]) {
    this.#least = least;
    this.#most = most;
    this.#calls = calls;
    this.#learnt = Math.min(most, first);
  }

  /** Visits so many rows a batch at a time, for as long as `visit` says to go on. */
  *over(length: number, visit: (start: number, end: number) => Steps<boolean>): Steps<void> {
    for (let start = 0, end = 0, goesOn = true; goesOn && start < length; start = end) {
      end = start + this.take(length - start);
      const began = performance.now();
      goesOn = yield* visit(start, end);
      this.learn(performance.now() - began);
      yield;
    }
  }

  /** How many of these rows make the next batch. */
  take(available: number): number {
    this.#taken = Math.min(available, this.#rows);
    return this.#taken;
  }

  /** Whether all of these rows make the next batch. */
  takesAll(available: number): boolean {
    const growth = this.#least < this.#most ? GROWTH_AT_ONCE.timed : GROWTH_AT_ONCE.fixed;
    if (available > growth * this.#rows) return false;
    this.#taken = available;
    return true;
  }

  /** The work since the latest pause took this long. */
  learn(milliseconds: number): void {
    if (this.#taken === 0) return;
    const affordable = this.#taken * Math.min(MOST_GROWTH, BATCH_MILLISECONDS / milliseconds);
    const rows = milliseconds > BATCH_MILLISECONDS ? affordable : Math.max(affordable, this.#learnt);
    this.#learnt = Math.min(this.#most, Math.max(this.#least, Math.floor(rows)));
    this.#taken = 0;
  }

  /** Quick batches prove nothing about a function that NULLs or a CASE kept their rows from. */
  get #rows(): number {
    const perRow = this.#calls.reduce((sum, call) => sum + call.millisecondsPerCall, 0);
    return Math.min(this.#learnt, Math.ceil(BATCH_MILLISECONDS / perRow));
  }
}
