import { BATCH_MILLISECONDS, type Expr } from '@coppice/core';
import { hasLargeState, nanosecondsPerRow, slowness } from './cost.ts';
import type { Pipeline, SinkSpec } from './pipeline.ts';
import { NANOSECONDS, variesInSize } from './workload.ts';

/** Each column and expression node costs time for a batch however short it is, so more of them raise the floor. */
const NODES_PER_LEAST_ROW = 8;
const LEAST_PLANNED_ROWS = 64;
const FIRST_LIGHT_ROWS = 128;
/** The rows to sort or hash in one step. A table of groups grows by steps, and so may be larger. */
export const STEP_BYTES: number = 1 << 20;
const GROUPS_BYTES = 2 << 20;
/** Collected values are sorted by group and copied several times on their way out. */
const COLLECTED_BYTES = 1 << 19;

/** The pipeline as the calling thread runs it, where every step holds the event loop. */
export function inShortSteps(pipeline: Pipeline): Pipeline {
  const { sink, settings } = pipeline;
  const { nodes, nanoseconds } = pipeline.workload;
  const least = leastRowsFor(nodes);
  const first = nanoseconds >= NANOSECONDS.onText ? least : FIRST_LIGHT_ROWS;
  const isBounded = 'taskBytes' in sink && sink.taskBytes < Infinity;
  return {
    ...pipeline,
    sink: isBounded ? { ...sink, taskBytes: Math.min(sink.taskBytes, mostHeldBy(sink)) } : sink,
    settings: { ...settings, batchRows: rowsAt(nanoseconds, settings.batchRows) },
    timedRows: nanoseconds >= NANOSECONDS.onNumbers ? { first, least } : undefined,
  };
}

/**
 * The pipeline as a worker runs it. Batches are timed where their values may be long: a function can blow
 * a whole one up to gigabytes, and the calling thread has to take in each one that is collected in one step.
 */
export function inLongSteps(pipeline: Pipeline): Pipeline {
  const { source, steps, sink, workload } = pipeline;
  const least = leastRowsFor(workload.nodes);
  const sendsValues = sink.kind === 'collect' && (steps.at(-1) ?? source).output.some(({ type }) => variesInSize(type));
  const callsBack = workload.calls.length > 0;
  if (!sendsValues && !callsBack && workload.elements === 0) return pipeline;
  const timed = { ...pipeline, callsBack, timedRows: { first: least, least } };
  if (!callsBack || sink.kind !== 'collect') return timed;
  // Long batches wait for the calling thread less often, but a reader should not wait for a long one to fill.
  return { ...timed, sink: { ...sink, batchRows: rowsAt(workload.nanoseconds, pipeline.settings.batchRows) } };
}

function mostHeldBy(sink: SinkSpec): number {
  // An exchange computes its keys for a whole parcel at once.
  if (sink.kind === 'exchange') return STEP_BYTES / slowness(sink.keys);
  if (sink.kind !== 'hashAggregate') return STEP_BYTES;
  return sink.aggregates.some(({ call }) => hasLargeState(call)) ? COLLECTED_BYTES : GROUPS_BYTES;
}

function leastRowsFor(nodes: number): number {
  return Math.min(LEAST_PLANNED_ROWS, 1 + Math.floor(nodes / NODES_PER_LEAST_ROW));
}

/** How many rows, up to `most`, the calling thread may put through these expressions without a pause. */
export function affordableRows(exprs: readonly Expr[], most: number): number {
  return rowsAt(nanosecondsPerRow(exprs), most);
}

function rowsAt(nanoseconds: number, most: number): number {
  return Math.min(most, Math.max(LEAST_PLANNED_ROWS, Math.floor((BATCH_MILLISECONDS * 1e6) / nanoseconds)));
}
