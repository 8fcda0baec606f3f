import type { Batch, Field } from '@coppice/core';
import { fromArrowTable } from '@coppice/core/arrow';
import { tableFromIPC } from 'apache-arrow';

/** Rows as Spark sends them. They take the types of `fields`, since Arrow does not keep the units of an interval. */
export function batchesOf(arrow: Uint8Array, fields: readonly Field[], batchRows: number): Batch[] {
  // A copy, since Arrow's buffers must be aligned.
  const table = tableFromIPC(new Uint8Array(arrow));
  const { batches } = fromArrowTable(table, batchRows, fields);
  return batches.map(({ length, columns }) => ({ length, columns: columns.slice(0, fields.length) }));
}
