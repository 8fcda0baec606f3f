import {
  aggregateFunction,
  childrenOf,
  type DataType,
  DEFAULT_SETTINGS,
  ELEMENTS_PER_TURN,
  type Expr,
  isNested,
  isRegisteredCall,
  literalElementsOf,
  type WindowCall,
  workOf,
} from '@coppice/core';
import { nodesIn, nodesOfOperator } from './expressions.ts';
import type { Pipeline } from './pipeline.ts';

// Bytes of input say little about time: a thousand rows can become millions, or each go through a slow function.
// These are guesses from the plan, at what the calling thread can do without holding the event loop.

export const NANOSECONDS = {
  kernel: 5,
  sorting: 64,
  onNumbers: 100,
  movingText: 100,
  onText: 2_000,
  registered: 10_000,
} as const;

/** Work without a bound counts for this much, so that the highest threshold still starts no worker. */
const MOST_ROW_BYTES = 2 ** 40;

/** A node is compiled, and then run. */
const ELEMENTS_PER_NODE = 2;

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

/** Its columns and the nodes of its expressions, each of which costs time. */
export function nodesOf({ source, steps, sink }: Pipeline): Expr[] {
  const columns = new Map([source, ...steps].flatMap(({ output }) => output).map((column) => [column.id, column]));
  const nodes: Expr[] = [...columns.values()];
  for (const operator of [source, ...steps, sink]) for (const node of nodesOfOperator(operator)) nodes.push(node);
  return nodes;
}

/** What the plan tells of the work on one row, in bytes to sort. */
export function rowWeight(pipeline: Pipeline): number {
  const nodes = nodesOf(pipeline);
  // This is spent however short the first batch is.
  const bulk = nodes.reduce((sum, node) => sum + ELEMENTS_PER_NODE + literalElementsOf(node), 0);
  const elements = nodes.reduce((sum, node) => sum + workOf(node), bulk > ELEMENTS_PER_TURN ? bulk : 0);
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

export function slowness(work: unknown): number {
  return Math.max(1, nanosecondsPerRow(work) / NANOSECONDS.sorting);
}

export function nanosecondsPerRow(work: unknown): number {
  return nanosecondsOfAll(nodesIn(work));
}

export function nanosecondsOfAll(nodes: readonly Expr[]): number {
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

export function variesInSize(type: DataType): boolean {
  return type.kind === 'string' || type.kind === 'binary' || isNested(type);
}
