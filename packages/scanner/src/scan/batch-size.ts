import type { Batch } from '@coppice/core';
import type { ReadTask } from './task.ts';

/** A batch of thousands of columns, or of long values, takes fewer rows so that it stays near this size. */
const BATCH_BYTES = 4 << 20;
const BYTES_PER_VALUE = 8;
/** Most steps never copy the text that codes stand for, so a batch may stand for more. */
const CODED_BYTES = 32 << 20;

/** By the footer. Encoded bytes alone do not tell, since a run of a million equal elements takes a few. */
export function affordableRows({ plainBytes, rows, chunks }: ReadTask): number {
  let bytes = plainBytes;
  for (const { values } of chunks.values()) bytes += BYTES_PER_VALUE * Math.max(values, rows);
  return Math.ceil((BATCH_BYTES * rows) / bytes);
}

/** By the length of the entries in its dictionaries, which no footer need give. */
export function copyableRows({ columns }: Batch): number {
  let bytesPerRow = 0;
  for (const column of columns) {
    if (column.kind === 'dictionary' && column.dictionary.kind === 'bytes')
      bytesPerRow += column.dictionary.bytes.length / column.dictionary.length;
  }
  return Math.ceil(CODED_BYTES / bytesPerRow);
}
