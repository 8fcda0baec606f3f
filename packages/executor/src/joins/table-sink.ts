import { type Batch, ownBatch, type Settings } from '@coppice/core';
import type { Sink } from '../pipeline/sinks.ts';
import { codedIfRepetitive } from './coded-text.ts';
import { buildJoinTable } from './hash-table.ts';
import type { TableSpec } from './spec.ts';
import { storeTable } from './stored-table.ts';

export interface TableSinkSpec extends TableSpec {
  readonly kind: 'joinTable';
  readonly id: number;
}

/** Builds a broadcast table. Its input is a side that was already gathered, so its rows are not counted again. */
export function tableSink(spec: TableSinkSpec, settings: Settings): Sink {
  const batches: Batch[] = [];
  return {
    add: (batch) => void batches.push(ownBatch(batch)),
    finish() {
      const { rows, ...index } = buildJoinTable(spec, batches.splice(0), settings);
      const table = { ...index, rows: { length: rows.length, columns: rows.columns.map(codedIfRepetitive) } };
      return [{ kind: 'table', table: storeTable(table) }];
    },
    state: () => ({ rows: 0, bytes: 0 }),
  };
}
