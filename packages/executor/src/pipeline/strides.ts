import { type CallCost, callCostsIn, Stride } from '@coppice/core';
import { nodesOf } from './cost.ts';
import type { Pipeline } from './pipeline.ts';

/** The strides of one pipeline: that of its source, and one for each step that multiplies rows. */
export class Strides {
  readonly #pipeline: Pipeline;
  readonly #calls: readonly CallCost[];
  readonly #all: Stride[] = [];

  constructor(pipeline: Pipeline) {
    this.#pipeline = pipeline;
    this.#calls = pipeline.timedRows ? callCostsIn(nodesOf(pipeline)) : [];
  }

  add(): Stride {
    const { settings, timedRows } = this.#pipeline;
    const most = settings.batchRows;
    const stride = new Stride({ first: most, least: most, ...timedRows, most }, this.#calls);
    this.#all.push(stride);
    return stride;
  }

  learn(milliseconds: number): void {
    for (const stride of this.#all) stride.learn(milliseconds);
  }
}
