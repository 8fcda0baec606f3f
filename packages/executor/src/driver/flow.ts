import { type Batch, type ColumnRef, type Expr, inTurns, isDeterministic } from '@coppice/core';
import type { Output, Pipeline, SinkSpec, SourceSpec, StepSpec, Task } from '../pipeline/pipeline.ts';
import { record } from '../pipeline/profile.ts';
import { callsRegistered, workloadOf } from '../pipeline/workload.ts';
import type { ExecutionContext } from './context.ts';
import { PipelineRun, type RunOptions } from './pipeline-run.ts';

/** A pipeline that has no sink yet, and its tasks. Nothing runs until the tasks are drawn. */
export interface Flow {
  readonly source: SourceSpec;
  readonly steps: readonly StepSpec[];
  readonly tasks: AsyncIterable<Task>;
  /** Set once a step must see all rows in order, as a seeded `rand` does to be repeatable. */
  readonly serial?: boolean;
  /** Gives back the memory that the tasks and steps use, once they have run. */
  readonly release?: () => void;
}

/** Rows that already exist. They count as operator `id`'s. */
export function flowOfBatches(
  batches: Iterable<Batch> | AsyncIterable<Batch>,
  output: readonly ColumnRef[],
  id?: number,
): Flow {
  async function* tasks(): AsyncGenerator<Task> {
    for await (const batch of batches) yield { kind: 'batch', batch };
  }
  return { source: { kind: 'batches', id, output }, steps: [], tasks: tasks() };
}

/** `exprs` are what the step evaluates. */
export function withStep(flow: Flow, step: StepSpec, exprs: readonly Expr[]): Flow {
  return { ...flow, steps: [...flow.steps, step], serial: flow.serial || !exprs.every(isDeterministic) };
}

export function releasing(flow: Flow, release: () => void): Flow {
  return {
    ...flow,
    release() {
      flow.release?.();
      release();
    },
  };
}

export async function* drain(
  flow: Flow,
  sink: SinkSpec,
  options: RunOptions,
  context: ExecutionContext,
): AsyncGenerator<Output> {
  try {
    const pipeline = await pipelineOf(flow, sink, context);
    yield* pipeline.workload.calls.length > 0
      ? runAroundCalls(flow, sink, options, context)
      : outputsOf(pipeline, flow, options, context);
  } finally {
    flow.release?.();
  }
}

/** Only the part from the first registered function to the last needs the calling thread. */
function runAroundCalls(
  flow: Flow,
  sink: SinkSpec,
  options: RunOptions,
  context: ExecutionContext,
): AsyncIterable<Output> {
  const calls = [flow.source, ...flow.steps, sink].map(callsRegistered);
  const [first, last] = [calls.indexOf(true), calls.lastIndexOf(true)];
  const { lazy } = options;
  const rest = first === 0 ? flow : cutAfter(first - 1, flow, { lazy }, context);
  if (sink.kind === 'collect' || calls.at(-1)) return run(rest, sink, options, context);
  const called = cutAfter(first === 0 ? last : last - first + 1, rest, { lazy }, context);
  return run(called, sink, options, context);
}

/** The same flow, whose source and first `count` steps are a pipeline of their own. */
function cutAfter(count: number, flow: Flow, options: RunOptions, context: ExecutionContext): Flow {
  const before = { ...flow, steps: flow.steps.slice(0, count) };
  const rows = batchesIn(run(before, { kind: 'collect', keepsEncodings: true }, options, context));
  const { source, tasks } = flowOfBatches(rows, (before.steps.at(-1) ?? flow.source).output);
  return { ...flow, source, tasks, steps: flow.steps.slice(count) };
}

async function* run(
  flow: Flow,
  sink: SinkSpec,
  options: RunOptions,
  context: ExecutionContext,
): AsyncGenerator<Output> {
  yield* outputsOf(await pipelineOf(flow, sink, context), flow, options, context);
}

async function pipelineOf({ source, steps }: Flow, sink: SinkSpec, context: ExecutionContext): Promise<Pipeline> {
  const workload = await inTurns(workloadOf({ source, steps, sink }), context.signal);
  return { source, steps, sink, workload, settings: context.settings, isFrugal: context.budget.isFrugal };
}

function outputsOf(
  pipeline: Pipeline,
  flow: Flow,
  options: RunOptions,
  context: ExecutionContext,
): AsyncIterable<Output> {
  // An operator that no row reaches has run all the same.
  for (const part of [pipeline.source, ...pipeline.steps, pipeline.sink]) {
    if ('id' in part) record(context.profile, part.id, 0, 0);
  }
  return new PipelineRun(
    pipeline,
    flow.tasks,
    { ...options, serial: options.serial || flow.serial },
    context,
  ).outputs();
}

export async function* batchesIn(items: AsyncIterable<Output | Task>): AsyncGenerator<Batch> {
  for await (const item of items) if (item.kind === 'batch') yield item.batch;
}

/** A flow's rows, in order, on the calling thread. */
export async function* collect(flow: Flow, context: ExecutionContext, limit?: number): AsyncGenerator<Batch> {
  if (flow.source.kind !== 'batches' || flow.steps.length > 0) {
    yield* batchesIn(drain(flow, { kind: 'collect', limit }, { lazy: limit !== undefined }, context));
    return;
  }
  record(context.profile, flow.source.id, 0, 0);
  for await (const batch of batchesIn(flow.tasks)) {
    record(context.profile, flow.source.id, batch.length, 0);
    yield batch;
  }
}
