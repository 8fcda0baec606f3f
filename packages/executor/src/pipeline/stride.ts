import { BATCH_MILLISECONDS } from './cost.ts';

/** The first batch has this share of the rows that the plan suggests, and each has at most so many times the last's. */
const FIRST_SHARE = 1 / 256;
const MOST_GROWTH = 8;

/** Learns how many rows take one turn, since a plan cannot tell how long its values or how slow its functions are. */
export class Stride {
  readonly #least: number;
  readonly #most: number;
  #rows: number;

  constructor(least: number, most: number) {
    this.#least = least;
    this.#most = most;
    this.#rows = this.#bounded(FIRST_SHARE * most);
  }

  get rows(): number {
    return this.#rows;
  }

  /** The latest batch took this long. */
  learn(milliseconds: number): void {
    this.#rows = this.#bounded(this.#rows * Math.min(MOST_GROWTH, BATCH_MILLISECONDS / milliseconds));
  }

  #bounded(rows: number): number {
    return Math.min(this.#most, Math.max(this.#least, Math.floor(rows)));
  }
}
