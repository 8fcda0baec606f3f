import { aggregateFunction, atOnce, DEFAULT_SETTINGS, ELEMENTS_PER_TURN, type WindowCall } from '@coppice/core';
import type { Pipeline } from './pipeline.ts';
import { NANOSECONDS, variesInSize, workloadIn } from './workload.ts';

// Bytes of input say little about time: a thousand rows can become millions, or each go through a slow function.
// These are guesses from the plan, at what the calling thread can do without holding the event loop.

/** Work without a bound counts for this much, so that the highest threshold still starts no worker. */
const MOST_ROW_BYTES = 2 ** 40;

/** A node is compiled, and then run. */
const ELEMENTS_PER_NODE = 2;
/** An aggregate's state is set up, and packed into several columns or merged from them. */
const ELEMENTS_PER_AGGREGATE = 8;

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

/** What the plan tells of the work on one row, in bytes to sort. */
export function rowWeight({ workload, source, sink }: Pipeline): number {
  const aggregates = [source, sink].reduce(
    (sum, end) => sum + (end.kind === 'hashAggregate' ? end.aggregates.length : 0),
    0,
  );
  // This is spent however short the first batch is.
  const bulk = ELEMENTS_PER_NODE * workload.nodes + ELEMENTS_PER_AGGREGATE * aggregates + workload.literalElements;
  const elements = workload.elements + (bulk > ELEMENTS_PER_TURN ? bulk : 0);
  return Math.min(MOST_ROW_BYTES, (DEFAULT_SETTINGS.parallelThreshold * elements) / ELEMENTS_PER_TURN);
}

/** What each byte counts for in a step of the pipeline that cannot pause. */
export function stepFactor({ source, steps, sink }: Pipeline): number {
  if (sink.kind === 'write') {
    const multiplies = [source, ...steps].some(({ kind }) => kind === 'join' || kind === 'generate');
    if (multiplies) return MULTIPLYING_FACTOR;
    const isSplit = sink.layout.partitionColumns.length > 0 || sink.layout.buckets !== undefined;
    return (isSplit ? PARTITIONING_FACTOR : ENCODING_FACTOR) + COLD_FACTOR * slowness(...steps);
  }
  if (sink.kind === 'joinTable') return COLD_FACTOR * slowness(sink.build.keys);
  if (source.kind === 'join')
    return COLD_FACTOR * slowness([source.build.keys, source.probe.keys, source.condition], ...steps);
  if (source.kind === 'hashAggregate') {
    // All of a state may become one value, on which the steps then work.
    const isLarge = source.aggregates.some(({ call }) => hasLargeState(call));
    return isLarge ? COLD_FACTOR * Math.min(MOST_VALUE_SLOWNESS, slowness(...steps)) : 1;
  }
  if (source.kind === 'merge') return source.keys.some(({ expr }) => variesInSize(expr.type)) ? COLD_FACTOR : 1;
  if (source.kind !== 'window') return 1;
  return source.calls.reduce((sum, { call }) => sum + (repeatsLargeState(call) ? LARGE_STATE_FACTOR : 1), COLD_FACTOR);
}

function repeatsLargeState(call: WindowCall): boolean {
  const { start, end } = call.frame;
  return hasLargeState(call) && (start.kind !== 'unbounded' || end.kind !== 'unbounded');
}

export function hasLargeState({ name }: { readonly name: string }): boolean {
  return aggregateFunction(name)?.largeState === true;
}

export function slowness(...parts: readonly object[]): number {
  return Math.max(1, nanosecondsPerRow(...parts) / NANOSECONDS.sorting);
}

export function nanosecondsPerRow(...parts: readonly object[]): number {
  return parts.reduce((sum: number, part) => sum + atOnce(workloadIn(part)).nanoseconds, 0);
}
