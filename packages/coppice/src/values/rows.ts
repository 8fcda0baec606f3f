import type { Batch, Field, Steps } from '@coppice/core';
import { type Form, growingList } from './convert.ts';
import { PacedReaders } from './paced-readers.ts';

/** Makes one object for each row of some batches. */
export function recordMaker<T>(
  fields: readonly Field[],
  form: Form<T>,
): (batches: readonly Batch[]) => Steps<Record<string, T>[]> {
  const readers = new PacedReaders(form);
  const readerOf = readers.ofRecords(fields, (record) => record);
  return function* (batches) {
    const records = growingList<Record<string, T>>();
    for (const { columns, length } of batches) {
      yield;
      yield* readers.fill(records, readerOf(columns), 0, length);
    }
    return records.value;
  };
}
