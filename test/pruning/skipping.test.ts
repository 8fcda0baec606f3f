import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Float64, Int32, Utf8 } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { type Layout, range, temporaryDirectories, writeWithArrow } from './support/files.ts';
import { editFooter } from './support/metadata.ts';
import { ask, run, where } from './support/query.ts';

const newDirectory = temporaryDirectories();
const write = (columns, layout?: Layout) => writeWithArrow(join(newDirectory(), 'data.parquet'), columns, layout);
const ints = (values) => [new Int32(), values];
const strings = (values) => [new Utf8(), values];
const padding = (rows: number) => strings(range(rows).map((i) => String(i).padEnd(100, '.')));

describe('dictionaries', () => {
  const fruit = strings(range(100).map((i) => ['apple', 'cherry', null][i % 3]));

  test('decide any expression over their column', async () => {
    const file = write({ x: fruit }, { dictionary: true });
    expect(await where(file, "x = 'banana'")).toMatchObject({ values: [], rowGroupsSkipped: 1, rowGroupsRead: 0 });
    expect(await where(file, "x LIKE '%n_n%'")).toMatchObject({ values: [], rowGroupsSkipped: 1 });
    expect((await where(file, "x = 'banana' OR x IS NULL")).values).toHaveLength(33);
  });

  test('are read once', async () => {
    const file = write({ x: fruit }, { dictionary: true });
    const [filtered, whole] = [await where(file, "x = 'apple'"), await run(file, 'SELECT x FROM t')];
    expect(filtered.bytesRead).toBeLessThanOrEqual(whole.bytesRead);
  });

  test.each([true, false])('prove nothing once a chunk has outgrown them (page counts: %s)', async (hasPageCounts) => {
    const file = write({ x: strings(range(100).map((i) => `value ${i}`)) }, { dictionary: true, dictionaryBytes: 50 });
    if (!hasPageCounts) editFooter(file, (footer) => delete footer.rowGroups[0].chunks[0].metadata.encodingStats);
    expect(await where(file, "x = 'value 77'")).toMatchObject({ values: ['value 77'] });
  });
});

test.each([3, 5000])('array_contains skips by a constant array of %i', async (length) => {
  const file = write({ x: ints(range(100)) });
  const from = (start) => `array_contains(sequence(${start}, ${start + length - 1}), x)`;
  expect(await where(file, from(100))).toMatchObject({ values: [], rowGroupsSkipped: 1 });
  expect((await where(file, from(98))).values).toEqual([98, 99]);
  expect((await where(file, `NOT ${from(100)}`)).values).toHaveLength(100);
});

describe('late materialisation', () => {
  const evens = range(1000).map((i) => i * 2);

  test('other columns are not fetched where no row survives', async () => {
    const file = write({ x: ints(evens), wide: padding(1000) });
    const miss = await ask(file, 'SELECT wide FROM t WHERE x = 501');
    expect(miss).toMatchObject({ rowGroupsRead: 1, rowsRead: 1000, rowsOut: 0 });
    expect(miss.bytesRead).toBeLessThan(5000);
    expect((await ask(file, 'SELECT wide FROM t WHERE x = 500')).bytesRead).toBeGreaterThan(100_000);
  });

  test('the cheap filter goes first, whatever the order in the query', async () => {
    const file = write({ x: ints(evens), wide: padding(1000) });
    expect((await where(file, "wide LIKE '%7%' AND x = 501")).bytesRead).toBeLessThan(5000);
  });

  test('a filter that can fail sees only the rows that passed those before it', async () => {
    const file = write({ x: ints([0, 5]), wide: padding(2) });
    expect(await where(file, "wide LIKE '1_%' AND 10 / x > 1")).toMatchObject({ values: [5] });
    await expect(where(file, "10 / x > 1 AND wide LIKE '1_%'")).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
  });

  test('a column is not read for a filter that its statistics prove', async () => {
    const file = write({ x: ints(evens), wide: padding(1000) });
    expect((await where(file, "wide >= '0'")).bytesRead).toBeLessThan(5000);
  });

  test('filters on many columns all apply', async () => {
    const columns = range(20).map((c) => [`c${c}`, ints(range(21).map((row) => Number(row !== c)))]);
    const file = write({ x: ints(range(21)), ...Object.fromEntries(columns) });
    expect(await where(file, columns.map(([name]) => `${name} = 1`).join(' AND '))).toMatchObject({ values: [20] });
  });

  test('only the pages of surviving ranges are fetched', async () => {
    const file = write({ x: ints(evens), wide: padding(1000) }, { pageBytes: 400 });
    const hit = await ask(file, 'SELECT wide FROM t WHERE x = 500');
    expect(hit).toMatchObject({ rowsRead: 100, rowsOut: 1, pagesRead: 26, pagesSkipped: 234 });
    expect(hit.bytesRead).toBeLessThan(20_000);
  });
});

/** Four partitions of five row groups, with `x` from 0 to 199 in order. */
function orderedLake() {
  const lake = newDirectory();
  for (const p of range(4)) {
    const x = range(50, p * 50);
    const columns = {
      x: ints(x),
      tens: ints(x.map((i) => (i === 77 ? null : Math.floor(i / 20)))),
      s: strings(x.map((i) => `s${i}`)),
    };
    writeWithArrow(join(lake, `p=${p}/data.parquet`), columns, { groupRows: 10 });
  }
  return lake;
}

describe('answers from metadata', () => {
  const lake = orderedLake();

  test.each([
    ['max(p) FROM t', 3, 1],
    ['min(p) FROM t WHERE p > 0', 1, 1],
    ['max(10 - p) FROM t', 10, 1],
    ['max(p) FROM t WHERE x < 100', 1, 3],
    ['max(nullif(p, 3)) FROM t', 2, 1],
    ['max(p) FROM t WHERE x % 1000 = 70', 1, 4],
    ['max(p) FILTER (WHERE p < 2) FROM t', 1, 4],
  ])('%s stops at the first directory that proves it', async (query, value, filesRead) => {
    expect(await ask(lake, `SELECT ${query}`)).toMatchObject({ rows: [[value]], filesRead });
  });

  test('count, min and max need no data', async () => {
    expect(await ask(lake, 'SELECT count(*), count(tens), min(x), max(x), max(s), min(p) FROM t')).toMatchObject({
      rows: [[200n, 199n, 0, 199, 's99', 0]],
      rowGroupsFromMetadata: 20,
      pagesRead: 0,
    });
    const grouped = await ask(lake, 'SELECT p, count(tens), max(tens) FROM t WHERE p < 2 GROUP BY p ORDER BY p');
    expect(grouped).toMatchObject({
      rows: [
        [0, 50n, 2],
        [1, 49n, 4],
      ],
      rowGroupsRead: 0,
    });
  });

  test('only the row group that a filter cuts through is read', async () => {
    expect(await ask(lake, 'SELECT count(*), min(x) FROM t WHERE x >= 95')).toMatchObject({
      rows: [[105n, 95]],
      rowGroupsSkipped: 9,
      rowGroupsRead: 1,
      rowGroupsFromMetadata: 10,
    });
  });

  test('a hidden NaN is still the maximum', async () => {
    const file = write({ x: [new Float64(), [1, Number.NaN, 2]] });
    expect(await ask(file, 'SELECT min(x), max(x) FROM t')).toMatchObject({ rows: [[1, Number.NaN]] });
  });

  test.each(['coppice.pruning.enabled', 'spark.sql.parquet.filterPushdown'])(
    '%s = false reads every row',
    async (name) => {
      expect(await run(lake, 'SELECT count(*), min(x) FROM t WHERE x >= 95', { [name]: 'false' })).toMatchObject({
        rows: [[105n, 95]],
        rowGroupsRead: 20,
        rowsRead: 200,
      });
    },
  );
});

describe('top-k', () => {
  const lake = orderedLake();

  test('visits the most promising row group first', async () => {
    const top = await ask(lake, 'SELECT x FROM t ORDER BY x DESC LIMIT 3');
    expect(top).toMatchObject({ values: [199, 198, 197], rowGroupsRead: 1, rowGroupsSkipped: 19 });
    expect(await ask(lake, 'SELECT x FROM t ORDER BY x LIMIT 2 OFFSET 9')).toMatchObject({
      values: [9, 10],
      rowGroupsRead: 2,
    });
  });

  test('keeps ties, for a later key to decide', async () => {
    expect(await ask(lake, 'SELECT x FROM t ORDER BY tens DESC, x DESC LIMIT 1')).toMatchObject({
      values: [199],
      rowGroupsRead: 2,
    });
  });

  test('looks for NULLs first when they come first', async () => {
    expect(await ask(lake, 'SELECT x FROM t ORDER BY tens, x LIMIT 1')).toMatchObject({
      values: [77],
      rowGroupsRead: 1,
    });
    expect(await ask(lake, 'SELECT x FROM t ORDER BY tens DESC NULLS FIRST, x LIMIT 2')).toMatchObject({
      values: [77, 180],
    });
  });

  test('on a partition column opens only the first partition', async () => {
    const top = await ask(lake, 'SELECT x FROM t ORDER BY p DESC, x LIMIT 2');
    expect(top).toMatchObject({ values: [150, 151], filesRead: 1, directoriesPruned: 3 });
  });

  test('finds a NaN that the bounds hide', async () => {
    const file = write({ x: [new Float64(), [1, Number.NaN, 8, 9]] }, { groupRows: 2 });
    expect(await ask(file, 'SELECT x FROM t ORDER BY x DESC LIMIT 1')).toMatchObject({ values: [Number.NaN] });
  });

  test('skips pages and rows by the threshold', async () => {
    const file = write({ x: ints([100, 90, 80, 70, 1, 2, 3, 95]) }, { groupRows: 4, pageBytes: 8 });
    expect(await ask(file, 'SELECT x FROM t ORDER BY x DESC LIMIT 2')).toMatchObject({
      values: [100, 95],
      rowsRead: 6,
      rowsOut: 5,
    });
  });
});

test('a file of no bytes is passed over', async () => {
  const lake = orderedLake();
  writeFileSync(join(lake, 'p=1/empty.parquet'), '');
  expect(await ask(lake, 'SELECT count(*) FROM t')).toMatchObject({ values: [200n], filesRead: 4 });
});
