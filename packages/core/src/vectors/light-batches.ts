import { withScratch } from '../memory/scratch.ts';
import { byteSizeOf } from './size.ts';
import { flatten, sliceBatch } from './take.ts';
import type { Batch, Vector } from './vector.ts';

/** What one turn of the event loop can copy, or receive from another thread, with time to spare. */
export const LIGHT_BYTES: number = 8 << 20;
/** A column is converted in one step, which takes so many times as long as copying it. */
const CONVERSION_FACTOR = 2;

/** The size of a column once a constant has been written out for every row. */
export function flatSizeOf(column: Vector): number {
  const sizeOf = (vector: Vector): number => byteSizeOf({ length: vector.length, columns: [vector] });
  if (column.kind !== 'constant') return sizeOf(column);
  return column.length * withScratch(() => sizeOf(flatten({ ...column, length: 1 })));
}

/** The batch itself or, if its values are long, views of a few rows at a time. */
export function* inLightSlices(batch: Batch): Generator<Batch> {
  const sizes = batch.columns.map(flatSizeOf);
  const weight = sizes.reduce(
    (most, size) => Math.max(most, CONVERSION_FACTOR * size),
    sizes.reduce((sum, size) => sum + size, 1),
  );
  const rows = Math.ceil((batch.length * LIGHT_BYTES) / weight);
  if (rows >= batch.length) yield batch;
  else
    for (let start = 0; start < batch.length; start += rows)
      yield sliceBatch(batch, start, Math.min(batch.length, start + rows));
}
