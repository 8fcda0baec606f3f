import type { Data } from 'apache-arrow';
import type { Steps } from '../memory/steps.ts';
import type { DataType } from '../types/data-type.ts';
import type { Validity, Vector } from '../vectors/vector.ts';

/** Rows `start` up to `end` of an Arrow column. */
export interface Run {
  readonly data: Data;
  readonly start: number;
  readonly end: number;
}

/** Our type for an Arrow type, and how its rows become a vector. Buffers are read directly, because `get` rounds. */
export interface Conversion {
  readonly type: DataType;
  /** About how many values the rows hold, as `batchesOfRows` counts them. It may stop once they are too many. */
  weight(run: Run): number;
  /** The vector may point into Arrow's memory. */
  vector(run: Run): Steps<Vector>;
}

export function validityOf({ data, start, end }: Run): Validity {
  if (data.nullCount === 0) return null;
  const valid = new Uint8Array(end - start);
  for (let row = start; row < end; row++) valid[row - start] = +data.getValid(row);
  return valid;
}

/** Where a row's bytes or elements begin, whether by offsets or by a fixed size. */
export function offsetAt(data: Data, row: number): number {
  // A column without rows need not have its one offset.
  return data.valueOffsets ? Number(data.valueOffsets[row] ?? 0) : row * data.stride;
}

export function sizeAt(data: Data, row: number): number {
  return offsetAt(data, row + 1) - offsetAt(data, row);
}
