import {
  aggregateFunction,
  type CallCost,
  childrenOf,
  type DataType,
  DEFAULT_SETTINGS,
  ELEMENTS_PER_TURN,
  type Expr,
  isNested,
  isRegisteredCall,
  type WindowCall,
  workOf,
} from '@coppice/core';
import { nodesIn } from './expressions.ts';
import type { Pipeline } from './pipeline.ts';

// Bytes of input say little about time: a thousand rows can become millions, or each go through a slow function.
// These are guesses from the plan, at what the calling thread can do without holding the event loop.

const NANOSECONDS = {
  kernel: 5,
  sorting: 64,
  onNumbers: 100,
  movingText: 100,
  onText: 2_000,
  registered: 10_000,
} as const;
export const BATCH_MILLISECONDS = 10;
/** Each column and expression node costs time for a batch however short it is, so more of them raise the floor. */
const NODES_PER_LEAST_ROW = 8;
const LEAST_PLANNED_ROWS = 64;
const FIRST_LIGHT_ROWS = 128;
/** The rows to sort or hash in one step. A table of groups grows by steps, and so may be larger. */
export const STEP_BYTES: number = 1 << 20;
const GROUPS_BYTES = 2 << 20;

/** Work without a bound counts for this much, so that the highest threshold still starts no worker. */
const MOST_ROW_BYTES = 2 ** 40;

/** Code that runs once is cold, and takes several times as long. */
const COLD_FACTOR = 4;
/** Encoding is slower than sorting, and its input may have been counted while it was compressed. */
const ENCODING_FACTOR = 32;
/** Each row may start a file of its own. */
const PARTITIONING_FACTOR = 512;
/** Nothing bounds how many rows a join or a generator gives. */
const MULTIPLYING_FACTOR = 65_536;
/** A function takes less time for each element of one value than for as many rows. */
const MOST_VALUE_SLOWNESS = 8;
/** Each frame of a window gets its own copy of the state. */
const LARGE_STATE_FACTOR = 1024;

/** The pipeline as the calling thread runs it, where every step holds the event loop. */
export function inShortSteps(pipeline: Pipeline): Pipeline {
  const { sink, settings } = pipeline;
  const nodes = nodesOf(pipeline);
  const nanoseconds = nanosecondsOfAll(nodes);
  const least = leastRowsFor(nodes);
  const first = nanoseconds >= NANOSECONDS.onText ? least : FIRST_LIGHT_ROWS;
  // An exchange computes its keys for a whole parcel at once.
  const most =
    sink.kind === 'hashAggregate' ? GROUPS_BYTES : STEP_BYTES / (sink.kind === 'exchange' ? slowness(sink.keys) : 1);
  const isBounded = 'taskBytes' in sink && sink.taskBytes < Infinity;
  return {
    ...pipeline,
    sink: isBounded ? { ...sink, taskBytes: Math.min(sink.taskBytes, most) } : sink,
    settings: { ...settings, batchRows: rowsAt(nanoseconds, settings.batchRows) },
    timedRows: nanoseconds >= NANOSECONDS.onNumbers ? { first, least } : undefined,
  };
}

/**
 * The pipeline as a worker runs it. Batches are timed where their values may be long: a function can blow
 * a whole one up to gigabytes, and the calling thread has to take in each one that is collected in one step.
 */
export function inLongSteps(pipeline: Pipeline): Pipeline {
  const nodes = nodesOf(pipeline);
  const { source, steps, sink } = pipeline;
  const least = leastRowsFor(nodes);
  const sendsValues = sink.kind === 'collect' && (steps.at(-1) ?? source).output.some(({ type }) => variesInSize(type));
  return sendsValues || nodes.some((node) => workOf(node) > 0)
    ? { ...pipeline, timedRows: { first: least, least } }
    : pipeline;
}

function nodesOf({ source, steps, sink }: Pipeline): Expr[] {
  const columns = new Map([source, ...steps].flatMap(({ output }) => output).map((column) => [column.id, column]));
  return [...columns.values(), ...nodesIn([source, steps, sink])];
}

function leastRowsFor(nodes: readonly Expr[]): number {
  return Math.min(LEAST_PLANNED_ROWS, 1 + Math.floor(nodes.length / NODES_PER_LEAST_ROW));
}

/** How many rows, up to `most`, the calling thread may put through these expressions without a pause. */
export function affordableRows(exprs: readonly Expr[], most: number): number {
  return rowsAt(nanosecondsPerRow(exprs), most);
}

function rowsAt(nanoseconds: number, most: number): number {
  return Math.min(most, Math.max(LEAST_PLANNED_ROWS, Math.floor((BATCH_MILLISECONDS * 1e6) / nanoseconds)));
}

/** One for each call of a registered function. */
export function callCostsOf(pipeline: Pipeline): CallCost[] {
  return nodesOf(pipeline).flatMap((node) => (node.kind === 'call' && node.definition?.registered) || []);
}

/** What the plan tells of the work on one row, in bytes to sort. */
export function rowWeight(pipeline: Pipeline): number {
  const elements = nodesOf(pipeline).reduce((sum, node) => sum + workOf(node), 0);
  return Math.min(MOST_ROW_BYTES, (DEFAULT_SETTINGS.parallelThreshold * elements) / ELEMENTS_PER_TURN);
}

/** What each byte counts for in a step of the pipeline that cannot pause. */
export function stepFactor({ source, steps, sink }: Pipeline): number {
  if (sink.kind === 'write') {
    const multiplies = [source, ...steps].some(({ kind }) => kind === 'join' || kind === 'generate');
    if (multiplies) return MULTIPLYING_FACTOR;
    const isSplit = sink.layout.partitionColumns.length > 0 || sink.layout.buckets !== undefined;
    return (isSplit ? PARTITIONING_FACTOR : ENCODING_FACTOR) + COLD_FACTOR * slowness(steps);
  }
  if (sink.kind === 'joinTable') return COLD_FACTOR * slowness(sink.build.keys);
  if (source.kind === 'join')
    return COLD_FACTOR * slowness([source.build.keys, source.probe.keys, source.condition, steps]);
  if (source.kind === 'hashAggregate') {
    // All of a state may become one value, on which the steps then work.
    const isLarge = source.aggregates.some(({ call }) => hasLargeState(call));
    return isLarge ? COLD_FACTOR * Math.min(MOST_VALUE_SLOWNESS, slowness(steps)) : 1;
  }
  if (source.kind !== 'window') return 1;
  return source.calls.reduce((sum, { call }) => sum + (repeatsLargeState(call) ? LARGE_STATE_FACTOR : 1), COLD_FACTOR);
}

function repeatsLargeState(call: WindowCall): boolean {
  const { start, end } = call.frame;
  return hasLargeState(call) && (start.kind !== 'unbounded' || end.kind !== 'unbounded');
}

function hasLargeState({ name }: { readonly name: string }): boolean {
  return aggregateFunction(name)?.largeState === true;
}

function slowness(work: unknown): number {
  return Math.max(1, nanosecondsPerRow(work) / NANOSECONDS.sorting);
}

function nanosecondsPerRow(work: unknown): number {
  return nanosecondsOfAll(nodesIn(work));
}

function nanosecondsOfAll(nodes: readonly Expr[]): number {
  return nodes.reduce((sum, node) => sum + nanosecondsOf(node), 0);
}

function nanosecondsOf(node: Expr): number {
  if (node.kind === 'column' && variesInSize(node.type)) return NANOSECONDS.movingText;
  if (node.kind !== 'call' && node.kind !== 'cast') return NANOSECONDS.kernel;
  if (isRegisteredCall(node)) return NANOSECONDS.registered;
  return [node, ...childrenOf(node)].some(({ type }) => variesInSize(type))
    ? NANOSECONDS.onText
    : NANOSECONDS.onNumbers;
}

function variesInSize(type: DataType): boolean {
  return type.kind === 'string' || type.kind === 'binary' || isNested(type);
}
