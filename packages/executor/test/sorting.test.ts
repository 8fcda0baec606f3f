import { Arena, columnRef, compareValues, INT, resolveCall, vectorOf } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyRanges, sampleRange } from '../src/sorting/key-ranges.ts';
import { mergeRange } from '../src/sorting/merge.ts';
import { rowOrdering } from '../src/sorting/row-order.ts';
import { RunBuilder } from '../src/sorting/runs.ts';
import { SortLayout } from '../src/sorting/sort-layout.ts';
import { TopK } from '../src/sorting/top-k.ts';
import { CONTEXT, feed, orderableTypes, rowsOf, tables } from './vectors.ts';

const direction = fc.record({ descending: fc.boolean(), nullsFirst: fc.boolean() });

/** The last column is no key, so it shows whether ties kept their order. */
const sorts = orderableTypes(1, 3)
  .chain((types) => fc.tuple(tables([...types, INT], { maxRows: 60 }), fc.tuple(...types.map(() => direction))))
  .map(([table, directions]) => ({
    ...table,
    keys: directions.map((each, i) => ({ expr: table.layout[i], ...each })),
  }));

function comparing(keys) {
  return (a, b) => {
    for (const [i, { descending, nullsFirst }] of keys.entries()) {
      const reversed = a[i] === null || b[i] === null ? !nullsFirst : descending;
      const order = compareValues(a[i], b[i]);
      if (order !== 0) return reversed ? -order : order;
    }
    return 0;
  };
}

/** Makes a run of each batch, and merges the runs in ranges of `rangeBytes`. */
async function sorted(keys, input, batches, rangeBytes) {
  const layout = new SortLayout(keys, input, CONTEXT);
  const builder = new RunBuilder(layout, 0, new Arena());
  const runs = batches
    .filter(({ length }) => length > 0)
    .flatMap((batch) => builder.add(batch))
    .map(({ parcel, ...index }) => ({ ...index, piece: parcel }));
  const merged = (by, range) => {
    const { rows, order } = mergeRange(by, range);
    return by.output(rows, order, 17);
  };
  const sampleKeys = keys.map((key, i) => ({ ...key, expr: columnRef(i + 1, 'key', key.expr.type) }));
  const sampled = new SortLayout(
    sampleKeys,
    [columnRef(0, 'run', INT), ...sampleKeys.map(({ expr }) => expr)],
    CONTEXT,
  );
  async function* samples() {
    yield* merged(sampled, sampleRange(runs));
  }
  const rows = [];
  for await (const range of keyRanges(runs, samples(), rangeBytes)) rows.push(...rowsOf(merged(layout, range)));
  return rows;
}

test('a sort is stable and agrees with comparing values', async () => {
  await fc.assert(
    fc.asyncProperty(sorts, fc.constantFrom(1, 500, 1e6), async ({ keys, layout, batches, rows }, rangeBytes) => {
      expect(await sorted(keys, layout, batches, rangeBytes)).toEqual(rows.toSorted(comparing(keys)));
    }),
    { seed: 3, numRuns: 200 },
  );
});

test('the row ordering agrees with comparing values', () => {
  fc.assert(
    fc.property(sorts, ({ keys, batches }) => {
      if (batches.length < 2) return;
      const [left, right] = batches.map((batch) => rowsOf([batch]));
      const compare = rowOrdering(batches[0].columns, batches[1].columns, keys);
      const signs = (order) => left.map((_, i) => Math.sign(order(i, i % right.length)) + 0);
      expect(signs(compare)).toEqual(signs((i, j) => comparing(keys)(left[i], right[j])));
    }),
    { seed: 4, numRuns: 80 },
  );
});

test('top-k gives the start of the sort, and the first key of its last row as the threshold', () => {
  fc.assert(
    fc.property(sorts, fc.nat(12), ({ keys, layout, batches, rows }, count) => {
      const top = feed(new TopK(keys, count, layout, CONTEXT), batches);
      const expected = rows.toSorted(comparing(keys)).slice(0, count);
      expect(top.threshold()).toEqual(expected[count - 1]?.[0]);
      expect(rowsOf(top.finish(5))).toEqual(expected);
    }),
    { seed: 5, numRuns: 250 },
  );
});

test.each([
  ['rising', (i) => i],
  ['scattered', (i) => Math.imul(i, 0x9e3779b1) >> 1],
])('long %s input sorts by a computed key', async (_, valueAt) => {
  const column = columnRef(0, 'x', INT);
  const keys = [{ expr: resolveCall('negative', [column], CONTEXT), descending: false, nullsFirst: true }];
  const numbers = Array.from({ length: 20_000 }, (_, i) => valueAt(i));
  const batches = Array.from({ length: 5 }, (_, i) => ({
    length: 4000,
    columns: [vectorOf(INT, numbers.slice(4000 * i, 4000 * (i + 1)))],
  }));
  const expected = numbers.toSorted((a, b) => b - a);
  const output = (sink) => rowsOf(feed(sink, batches).finish(4096)).join();
  expect((await sorted(keys, [column], batches, 30_000)).join()).toBe(expected.join());
  for (const count of [10, 1500, 30_000]) {
    expect(output(new TopK(keys, count, [column], CONTEXT))).toBe(expected.slice(0, count).join());
  }
});
