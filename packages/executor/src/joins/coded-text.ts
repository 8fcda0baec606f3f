import {
  asBytes,
  type BytesVector,
  bytesVector,
  dictionaryVector,
  slice,
  type Vector,
  withScratch,
} from '@coppice/core';
import { BytesTable } from '../hashing/bytes-table.ts';

/** Text is worth a dictionary if each value has this many rows, on average. */
const ROWS_PER_VALUE = 16;
/** Text of too many values is given up on after this many more rows. */
const STEP_ROWS = 4096;

/**
 * Gives repetitive text of a build side a dictionary, so that later operators work once for each of its values.
 * A dimension's labels are what a star query groups by.
 */
export function codedIfRepetitive(column: Vector): Vector {
  return (column.kind === 'bytes' && coded(column)) || column;
}

function coded(text: BytesVector): Vector | undefined {
  const table = new BytesTable();
  const codes = new Int32Array(text.length);
  for (let start = 0; start < text.length; start += STEP_ROWS) {
    const part = asBytes(slice(text, start, Math.min(start + STEP_ROWS, text.length)));
    withScratch(() => {
      const ids = table.resolve(part, true);
      for (let row = 0; row < ids.length; row++) codes[start + row] = Math.max(0, ids[row]);
    });
    if (ROWS_PER_VALUE * table.data.count > text.length) return undefined;
  }
  const { count, bytes, offsets } = table.used;
  if (count === 0) return undefined;
  const values = bytesVector(text.type, null, bytes, offsets.subarray(0, count), offsets.subarray(1));
  return dictionaryVector(values, text.valid, codes);
}
