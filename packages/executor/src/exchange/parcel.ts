import { type Batch, byteSizeOf, concat, takeBatch, type Vector, withScratch } from '@coppice/core';
import { partitionRows } from '../hashing/hash.ts';
import type { SharedBlock } from '../memory/shared-block.ts';
import type { Piece } from './piece.ts';
import { type StoredRows, storeRows } from './stored-rows.ts';

/** Rows in the order of their partitions. They start in shared memory, so they reach any thread without a copy. */
export interface Parcel<Rows extends StoredRows = StoredRows<SharedBlock>> extends Piece {
  readonly rows: Rows;
  /** Where the rows of each partition end. */
  readonly ends: Int32Array;
  /** The bytes up to each of those ends. */
  readonly byteEnds: Float64Array;
}

/** Into how many partitions rows are split when there is no telling how many will come. */
export const MOST_PARTITIONS = 256;

/** Splits rows by the hash of their keys, so that equal keys meet in one partition whichever thread saw them. */
export function packParcel(rows: Batch, keys: readonly Vector[], partitions: number): Parcel {
  return withScratch(() => {
    const split = partitions > 1 ? partitionRows(keys, rows.length, partitions) : undefined;
    const { length, columns } = split ? takeBatch(rows, split.order) : rows;
    return parcelOf({ length, columns: columns.map(compacted) }, split?.ends.slice());
  });
}

/** The rows must be compact, as `concat` and `own` leave them. Without `ends` they are one partition. */
export function parcelOf(rows: Batch, ends: Int32Array = Int32Array.of(rows.length)): Parcel {
  return { rows: storeRows(rows), bytes: byteSizeOf(rows), ends, byteEnds: byteEndsOf(rows, ends) };
}

/** Plain numbers are compact as they are, and are about to be copied anyway. */
function compacted(vector: Vector): Vector {
  return vector.kind === 'int32' || vector.kind === 'float64' ? vector : concat(vector.type, [vector]);
}

/** Text and lists are measured, since one row can outweigh all others. */
function byteEndsOf(rows: Batch, ends: Int32Array): Float64Array {
  const totals = new Float64Array(ends.length);
  for (const column of rows.columns) addBytes(column, ends, totals);
  return totals;
}

function addBytes(vector: Vector, ends: Int32Array, totals: Float64Array): void {
  if (vector.length === 0) return;
  if (vector.kind === 'struct') {
    for (const field of vector.fields) addBytes(field, ends, totals);
  } else if (vector.kind === 'bytes' || vector.kind === 'list') {
    const inner = ends.map((end) => (end === 0 ? 0 : vector.ends[end - 1]));
    for (let i = 0; i < ends.length; i++) totals[i] += 4 * ends[i] + (vector.kind === 'bytes' ? inner[i] : 0);
    if (vector.kind === 'list') addBytes(vector.elements, inner, totals);
  } else {
    const rowBytes = byteSizeOf({ length: vector.length, columns: [vector] }) / vector.length;
    for (let i = 0; i < ends.length; i++) totals[i] += rowBytes * ends[i];
  }
}
