import type { CallCost } from '@coppice/core';
import { BATCH_MILLISECONDS } from './batching.ts';
import { callCostsOf } from './cost.ts';
import type { Pipeline } from './pipeline.ts';

/** Each batch has at most so many times the rows of the longest that was timed. */
const MOST_GROWTH = 8;
/** A batch that a step makes this many times too long goes on whole, which saves copying it. */
const GROWTH_AT_ONCE = 2;

/** How many rows a source, or a step that multiplies them, hands on between two pauses. */
export class Stride {
  readonly #least: number;
  readonly #most: number;
  readonly #calls: readonly CallCost[];
  #learnt: number;
  #taken = 0;

  constructor({ settings: { batchRows }, timedRows }: Pipeline, calls: readonly CallCost[]) {
    this.#least = timedRows?.least ?? batchRows;
    this.#most = batchRows;
    this.#calls = calls;
    this.#learnt = Math.min(batchRows, timedRows?.first ?? batchRows);
  }

  /** How many of these rows make the next batch. */
  take(available: number): number {
    this.#taken = Math.min(available, this.#rows);
    return this.#taken;
  }

  /** Whether all of these rows make the next batch. */
  takesAll(available: number): boolean {
    if (available > GROWTH_AT_ONCE * this.#rows) return false;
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

/** The strides of one pipeline. They are learnt, since a plan cannot tell how long its values or how slow its functions are. */
export class Strides {
  readonly #pipeline: Pipeline;
  readonly #calls: readonly CallCost[];
  readonly #all: Stride[] = [];

  constructor(pipeline: Pipeline) {
    this.#pipeline = pipeline;
    this.#calls = pipeline.timedRows ? callCostsOf(pipeline) : [];
  }

  add(): Stride {
    const stride = new Stride(this.#pipeline, this.#calls);
    this.#all.push(stride);
    return stride;
  }

  learn(milliseconds: number): void {
    for (const stride of this.#all) stride.learn(milliseconds);
  }
}
