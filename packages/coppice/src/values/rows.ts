import type { Batch, Field, Steps } from '@coppice/core';
import { type Form, growingList } from './convert.ts';
import { PacedReaders } from './paced-readers.ts';

/** One object for each row of the batches. */
export function* recordsOf<T>(
  fields: readonly Field[],
  batches: readonly Batch[],
  form: Form<T>,
): Steps<Record<string, T>[]> {
  const records = growingList<Record<string, T>>();
  const readers = new PacedReaders(form);
  const readerOf = readers.ofRecords(fields, (record) => record);
  for (const { columns, length } of batches) yield* readers.fill(records, readerOf(columns), 0, length);
  return records.value;
}
