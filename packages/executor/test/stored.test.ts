import { decimalType, ownBatch, sliceBatch } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRows, sliceRows, storeRows } from '../src/exchange/stored-rows.ts';
import { loadTable, storeTable } from '../src/joins/stored-table.ts';
import { orderableTypes, rowsOf, tables } from './vectors.ts';

const batches = orderableTypes(1, 3)
  .chain((types) => tables([...types, decimalType(38, 4)]))
  .map((table) => table.batches);
const hasBigint = (data) =>
  typeof data === 'bigint' || (typeof data === 'object' && Object.values(data ?? {}).some(hasBigint));

test('any stretch of stored rows reads back as it was, on any thread', () => {
  fc.assert(
    fc.property(batches, fc.nat(), fc.nat(), (all, a, b) => {
      for (const batch of all) {
        const [start, end] = [a, b].map((n) => n % (batch.length + 1)).sort((x, y) => x - y);
        const stretch = structuredClone(sliceRows(storeRows(ownBatch(batch)), start, end));
        expect(rowsOf([readRows(stretch)])).toEqual(rowsOf([sliceBatch(batch, start, end)]));
      }
    }),
    { seed: 5, numRuns: 200 },
  );
});

test('a stored table has the same rows, and even the widest decimals lie in its block', () => {
  fc.assert(
    fc.property(batches, (all) => {
      for (const rows of all) {
        const stored = structuredClone(storeTable({ rows }));
        expect(rowsOf([loadTable(stored).rows])).toEqual(rowsOf([rows]));
        expect(stored.shape.rows.columns.filter(({ kind }) => kind === 'wide').some(hasBigint)).toBe(false);
      }
    }),
    { seed: 6, numRuns: 200 },
  );
});
