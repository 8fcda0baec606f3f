import { type Accumulator, constantAt, type Vector, type WindowCall, windowFunction } from '@coppice/core';
import { accumulatorFor } from '../aggregation/accumulator-for.ts';
import type { WindowSpec } from './operands.ts';

/** An aggregate's state, in one row, for the rows before and after those at hand, where its frames take them all in. */
export interface Outside {
  readonly before?: readonly Vector[];
  readonly after?: readonly Vector[];
}

/** Places the rows at hand in a partition that is too large to hold. They come in the window's order. */
export interface Stretch {
  /** The rows whose results are wanted. The others are there for their frames to reach. */
  readonly start: number;
  readonly end: number;
  /** How many of the partition's rows are not at hand. */
  readonly rowsBefore: number;
  readonly rowsAfter: number;
  /** How many sets of tied rows precede `start`. */
  readonly tiesBefore: number;
  /** By call. */
  readonly outside: readonly Outside[];
}

/** What a window's calls need to see of the rows around a stretch. */
export interface Reach {
  readonly rows: number;
  /** Whether rows that tie must be in one stretch. */
  readonly ties: boolean;
}

/** Undefined if some call may need any row of the partition. */
export function reachOf({ calls }: WindowSpec): Reach | undefined {
  const reaches = calls.flatMap(({ call }) => reachOfCall(call) ?? []);
  if (reaches.length < calls.length) return undefined;
  return { rows: Math.max(0, ...reaches.map(({ rows }) => rows)), ties: reaches.some(({ ties }) => ties) };
}

function reachOfCall(call: WindowCall): Reach | undefined {
  const entry = windowFunction(call.name);
  if (entry?.returns) return { rows: 0, ties: entry.name !== 'row_number' && entry.name !== 'ntile' };
  if (entry && !entry.readsFrame)
    return call.ignoreNulls ? undefined : { rows: Math.abs(Number(constantAt(call.args, 1))), ties: false };
  const bounds = [call.frame.start, call.frame.end];
  const has = (kind: string): boolean => bounds.some((bound) => bound.kind === kind);
  if (has('value') || (has('unbounded') && (entry || keepsRows(call)))) return undefined;
  const rows = Math.max(...bounds.map((bound) => (bound.kind === 'rows' ? Math.abs(bound.offset) : 0)));
  return { rows, ties: has('current') && call.frame.unit === 'range' };
}

function keepsRows(call: WindowCall): boolean {
  return frameAccumulator(call, 1)
    .state()
    .some(({ type }) => type.kind === 'array');
}

export function frameAccumulator(call: WindowCall, frameCount: number): Accumulator {
  const accumulator = accumulatorFor({ ...call, distinct: false });
  accumulator.resize(frameCount);
  return accumulator;
}
