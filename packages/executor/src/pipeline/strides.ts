import { callCostOf, Stride } from '@coppice/core';
import type { Pipeline } from './pipeline.ts';

/** The strides of one pipeline: that of its source, and one for each step that multiplies rows. */
export class Strides {
  readonly #pipeline: Pipeline;
  readonly #all: Stride[] = [];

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

  learn(milliseconds: number): void {
    for (const stride of this.#all) stride.learn(milliseconds);
  }
}
