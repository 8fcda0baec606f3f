import { type Batch, type Field, repeatInSteps, type Steps, valueReader } from '@coppice/core';
import { type Form, recordBuilder } from './convert.ts';

/** One object for each row of the batches. */
export function* recordsOf<T>(
  fields: readonly Field[],
  batches: readonly Batch[],
  form: Form<T>,
): Steps<Record<string, T>[]> {
  const build = recordBuilder(fields, form);
  const records: Record<string, T>[] = [];
  for (const batch of batches) {
    const readers = batch.columns.map(valueReader);
    yield* repeatInSteps(batch.length, (row) => records.push(build((column) => readers[column](row))));
  }
  return records;
}
