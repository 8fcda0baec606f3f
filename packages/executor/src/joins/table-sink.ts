import type { Batch, Settings } from '@coppice/core';
import type { Sink } from '../pipeline/sinks.ts';
import { shared } from '../threads/placement.ts';
import { codedIfRepetitive } from './coded-text.ts';
import { buildJoinTable } from './hash-table.ts';
import type { TableSpec } from './spec.ts';

export interface TableSinkSpec extends TableSpec {
  readonly kind: 'joinTable';
  readonly id: number;
}

/** Builds a broadcast table. Its input is a side that was already gathered, so its batches are neither copied nor counted again. */
export function tableSink(spec: TableSinkSpec, settings: Settings): Sink {
  const batches: Batch[] = [];
  return {
    add: (batch) => void batches.push(batch),
    finish() {
      const { rows, ...index } = buildJoinTable(spec, batches.splice(0), settings);
      const table = { ...index, rows: { length: rows.length, columns: rows.columns.map(codedIfRepetitive) } };
      return [{ kind: 'table', table: shared(table) }];
    },
    state: () => ({ rows: 0, bytes: 0 }),
  };
}
