import { type Batch, concatBatches, sliceBatch, takeBatch, type Vector, withScratch } from '@coppice/core';
import { partitionRows } from '../hashing/hash.ts';
import { shared } from '../threads/placement.ts';

/** Rows in the order of their partitions. They lie in shared memory, so they reach any thread without a copy. */
export interface Parcel {
  readonly rows: Batch;
  /** Where the rows of each partition end. */
  readonly ends: Int32Array;
}

/** Splits rows by the hash of their keys, so that equal keys meet in one partition whichever thread saw them. */
export function packParcel(rows: Batch, keys: readonly Vector[], partitions: number): Parcel {
  return withScratch(() => {
    const split = partitions > 1 ? partitionRows(keys, rows.length, partitions) : undefined;
    const types = rows.columns.map(({ type }) => type);
    const compact = concatBatches(types, [split ? takeBatch(rows, split.order) : rows]);
    return shared({ rows: compact, ends: split?.ends ?? Int32Array.of(rows.length) });
  });
}

export function pieceOf({ rows, ends }: Parcel, partition: number): Batch {
  return sliceBatch(rows, partition === 0 ? 0 : ends[partition - 1], ends[partition]);
}
