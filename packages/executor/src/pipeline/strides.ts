import { BATCH_MILLISECONDS, callCostOf, Stride } from '@coppice/core';
import type { Pipeline } from './pipeline.ts';

/**
 * The most that a batch should copy. The clock cannot tell: a copy is ten times as slow into memory that the process has
 * not touched before, and a quick batch says nothing of where the next one goes.
 */
const COPIED_BYTES = 4 << 20;

/** The strides of one pipeline: that of its source, and one for each step that multiplies rows. */
export class Strides {
  readonly #pipeline: Pipeline;
  readonly #all: Stride[] = [];
  #copiedBytes = 0;

  constructor(pipeline: Pipeline) {
    this.#pipeline = pipeline;
  }

  add(): Stride {
    const { settings, timedRows, workload, callsBack } = this.#pipeline;
    const most = settings.batchRows;
    // A worker's copy of what a call costs would never learn.
    const costs = callsBack ? [] : workload.calls.flatMap((call) => callCostOf(call) ?? []);
    const stride = new Stride({ first: most, least: most, ...timedRows, most }, costs);
    this.#all.push(stride);
    return stride;
  }

  noteCopied(bytes: number): void {
    this.#copiedBytes += bytes;
  }

  learn(milliseconds: number): void {
    const charged = Math.max(milliseconds, (BATCH_MILLISECONDS * this.#copiedBytes) / COPIED_BYTES);
    this.#copiedBytes = 0;
    for (const stride of this.#all) stride.learn(charged);
  }
}
