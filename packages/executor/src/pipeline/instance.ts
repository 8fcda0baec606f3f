import { type Batch, type Call, type Stride, type Vector, withScratch } from '@coppice/core';
import type { QueryProfile } from '@coppice/planner';
import type { BatchConsumer, Fetcher } from '@coppice/scanner';
import type { Results } from '../threads/call-backs.ts';
import type { Pins } from '../threads/pins.ts';
import type { Output, Pipeline, Request, SinkState, Task } from './pipeline.ts';
import { newQueryProfile, record, Stopwatch } from './profile.ts';
import { createSink, type Sink } from './sinks.ts';
import { createSource, type Source } from './sources.ts';
import { createStep, type Step } from './steps.ts';
import { Strides } from './strides.ts';

/** Where an instance's outputs go. */
export interface Outlet {
  readonly fetches: { ask: Fetcher };
  send(output: Output): void;
  callBack(call: Call, args: Batch): Results;
  /** Settles when more may be computed. Throws once the pipeline is closed. */
  pause(): Promise<void> | undefined;
}

export interface Report {
  readonly state: SinkState;
  readonly profile: QueryProfile;
}

/** One thread's copy of a pipeline. It serves one request at a time. */
export class PipelineInstance {
  readonly #source: Source;
  readonly #sourceId: number | undefined;
  readonly #steps: readonly { readonly id: number; readonly apply: Step; readonly givesRows: boolean }[];
  readonly #sink: Sink;
  readonly #sinkId: number | undefined;
  readonly #outlet: Outlet;
  readonly #strides: Strides;
  readonly #sourceStride: Stride;
  readonly #stopwatch = new Stopwatch();
  /** What steps still have to make of the latest batch, the last step's last. */
  readonly #deferred: { readonly step: number; readonly pieces: Iterator<Batch> }[] = [];
  #profile = newQueryProfile();
  /** The time worked since the latest pause. */
  #batchMilliseconds = 0;

  constructor(pipeline: Pipeline, outlet: Outlet, pins: Pins) {
    const { source, steps, sink, callsBack } = pipeline;
    const settings = callsBack ? { ...pipeline.settings, callBack: this.#callBack.bind(this) } : pipeline.settings;
    this.#outlet = outlet;
    this.#strides = new Strides(pipeline);
    this.#sourceStride = this.#strides.add();
    const layouts = [source, ...steps].map((operator) => operator.output);
    this.#source = createSource(source, settings, this.#strides, (range) => outlet.fetches.ask(range));
    this.#sourceId = source.id;
    this.#steps = steps.map((step, i) => ({
      id: step.id,
      apply: createStep(step, layouts[i], settings, pins, this.#strides),
      // A screen's time is its join's, but its rows are not.
      givesRows: step.kind !== 'screen',
    }));
    this.#sink = createSink(sink, layouts[steps.length], settings, pins, this.#strides, (output) =>
      outlet.send(output),
    );
    this.#sinkId = 'id' in sink ? sink.id : undefined;
  }

  async serve(request: Request): Promise<Report> {
    if (this.#sink.ready) await this.#sink.ready;
    this.#profile = newQueryProfile();
    this.#stopwatch.lap();
    if (request.kind === 'tasks') await this.#runTasks(request.tasks);
    else await this.#finish(request.partitions, request.isLast);
    return { state: this.#sink.state(), profile: this.#profile };
  }

  async #runTasks(tasks: readonly Task[]): Promise<void> {
    const sink = this.#sink;
    const consumer: BatchConsumer = {
      push: (batch) => {
        this.#charge(this.#sourceId, batch.length);
        this.#push(batch, 0);
      },
      pause: () => this.#settle(),
      mostRows: (available) => this.#sourceStride.take(available),
      get done(): boolean {
        return sink.satisfied ?? false;
      },
    };
    for (const task of tasks) {
      if (consumer.done) break;
      await this.#source(task, consumer, this.#profile);
      await this.#settle();
    }
    sink.flush?.();
  }

  #settle(): Promise<void> | undefined {
    return this.#deferred.length > 0 ? this.#pushDeferred() : this.#pause(this.#sourceId);
  }

  async #finish(partitions: number, isLast: boolean): Promise<void> {
    for (const output of this.#sink.finish(partitions, isLast)) {
      this.#outlet.send(output);
      await this.#pause(this.#sinkId);
    }
  }

  #push(batch: Batch, step: number): void {
    if (batch.length === 0) return;
    if (step === this.#steps.length) {
      this.#sink.add(batch);
      this.#charge(this.#sinkId, 0);
      return;
    }
    const { id, apply, givesRows } = this.#steps[step];
    const result = apply(batch);
    this.#charge(id, givesRows && 'length' in result ? result.length : 0);
    if ('length' in result) this.#push(result, step + 1);
    else this.#deferred.push({ step, pieces: result[Symbol.iterator]() });
  }

  /** A join can multiply a batch without bound, so its pieces go on one at a time, with a pause after each. */
  async #pushDeferred(): Promise<void> {
    await this.#pause(this.#sourceId);
    for (let top = this.#deferred.at(-1); top; top = this.#deferred.at(-1)) {
      const { step, pieces } = top;
      const { id } = this.#steps[step];
      const next = this.#sink.satisfied ? undefined : pieces.next();
      if (!next || next.done) {
        this.#deferred.pop();
      } else {
        this.#charge(id, next.value.length);
        withScratch(() => this.#push(next.value, step + 1));
      }
      await this.#pause(id);
    }
  }

  /** A busy calling thread must not pass for a slow function, or batches would shrink and wait all the more often. */
  #callBack(call: Call, args: Batch): Vector {
    const began = performance.now();
    const { results, milliseconds } = this.#outlet.callBack(call, args);
    this.#stopwatch.skip(performance.now() - began - milliseconds);
    return results;
  }

  /** Time spent waiting is nobody's. */
  #pause(workingId: number | undefined): Promise<void> | undefined {
    this.#charge(workingId, 0);
    this.#strides.learn(this.#batchMilliseconds);
    this.#batchMilliseconds = 0;
    return this.#outlet.pause()?.then(() => void this.#stopwatch.lap());
  }

  #charge(id: number | undefined, rows: number): void {
    const milliseconds = this.#stopwatch.lap();
    this.#batchMilliseconds += milliseconds;
    record(this.#profile, id, rows, milliseconds);
  }
}
