import { atOnce, type Batch, type Field, type Steps } from '@coppice/core';
import { fromArrowTable } from '@coppice/core/arrow';
import { type Table, tableFromIPC } from 'apache-arrow';

/** Rows as Spark sends them. They take the types of `fields`, since Arrow does not keep the units of an interval. */
export function* batchesOf(arrow: Uint8Array, fields: readonly Field[], batchRows: number): Steps<Batch[]> {
  const { batches } = yield* fromArrowTable(tableOf(arrow), batchRows, fields);
  return batches.map(({ length, columns }) => ({ length, columns: columns.slice(0, fields.length) }));
}

export function columnsOf(arrow: Uint8Array): Field[] {
  return atOnce(fromArrowTable(tableOf(arrow), 1)).columns;
}

/** It reads a copy, since Arrow's buffers must be aligned. */
function tableOf(arrow: Uint8Array): Table {
  return tableFromIPC(new Uint8Array(arrow));
}
