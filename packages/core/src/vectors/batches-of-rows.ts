import type { Steps } from '../memory/steps.ts';
import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { vectorOf } from './build.ts';
import type { Batch } from './vector.ts';

/** One vector is built in one step, so a batch ends early once a column of it weighs this much. */
export const HEAVIEST_COLUMN: number = 1 << 15;
const WEIGHT_PER_STEP = 1 << 10;
/** Text of this length costs about as much as one more value. */
export const BYTES_PER_WEIGHT = 64;

/** Reads each row once, in order. */
export function* batchesOfRows(
  types: readonly DataType[],
  rowCount: number,
  rowAt: (row: number) => readonly Value[],
  batchRows: number,
): Steps<Batch[]> {
  const batches: Batch[] = [];
  for (let row = 0, stepWeight = 0; row < rowCount; ) {
    const [start, end] = [row, Math.min(rowCount, row + batchRows)];
    const columns = types.map((type) => ({ type, values: [] as Value[], weight: 0 }));
    for (let isFull = false; row < end && !isFull; row++) {
      const values = rowAt(row);
      for (let i = 0; i < columns.length; i++) {
        const weight = weightOf(values[i]);
        columns[i].values.push(values[i]);
        columns[i].weight += weight;
        isFull ||= columns[i].weight >= HEAVIEST_COLUMN;
        stepWeight += weight;
      }
      if (stepWeight < WEIGHT_PER_STEP) continue;
      stepWeight = 0;
      yield;
    }
    const vectors = [];
    for (const { type, values } of columns) {
      vectors.push(vectorOf(type, values));
      yield;
    }
    batches.push({ length: row - start, columns: vectors });
  }
  return batches;
}

function weightOf(value: Value): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + value.length / BYTES_PER_WEIGHT;
  if (!Array.isArray(value)) return 1;
  let weight = 1;
  for (const element of value) weight += weightOf(element);
  return weight;
}
