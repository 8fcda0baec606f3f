import { noSteps } from '@coppice/core';
import { fromArrowTable } from '@coppice/core/arrow';
import { isArrowTable, type Table } from 'apache-arrow';
import type { WriteSource } from '../session/session.ts';
import { tableOfObjects } from '../tables/objects.ts';
import { invalidArgument } from './arguments.ts';
import type { Sql } from './sql-tag.ts';

/** A query, an Arrow table or an array of objects. */
export type WriteData = string | Sql | Table | readonly object[];

export function sourceOf(data: WriteData): WriteSource {
  if (typeof data === 'string') return data;
  // No objects say nothing about columns, and so fit any table.
  if (Array.isArray(data) && data.length === 0)
    return { fromObjects: true, load: () => noSteps({ columns: [], batches: [] }) };
  if (Array.isArray(data)) return { fromObjects: true, load: (batchRows) => tableOfObjects('data', data, batchRows) };
  if (isArrowTable(data)) return { fromObjects: false, load: (batchRows) => fromArrowTable(data, batchRows) };
  throw invalidArgument('The data to write', 'a query, an Arrow table or an array of objects', data);
}
