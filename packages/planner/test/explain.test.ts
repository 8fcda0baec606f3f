import { expect, test } from 'vitest';
import { drawTree } from '../src/explain/tree-text.ts';
import { explain } from './explain-now.ts';
import { planned, tableOf } from './planning-harness.ts';

const TABLES = [tableOf('orders', 'total DOUBLE, country STRING, dt DATE, region INT', ['region'])];
const GROUPED = planned(
  'SELECT country, sum(total) AS s FROM orders WHERE region = 3 AND year(dt) = 2024 GROUP BY country ORDER BY s DESC LIMIT 3',
  TABLES,
);
const TOP = planned('SELECT total FROM orders ORDER BY total DESC LIMIT 1', TABLES);

const counters = {
  directoriesListed: 2,
  directoriesPruned: 11,
  filesRead: 1,
  rowGroupsRead: 1,
  rowGroupsSkipped: 2,
  rowGroupsFromMetadata: 0,
  pagesRead: 3,
  pagesSkipped: 4,
  bytesRead: 12_345,
  rowsRead: 2000,
  rowsOut: 1500,
};
const PROFILE = {
  operators: new Map([
    [1, { rows: 1500, milliseconds: 1.26 }],
    [2, { rows: 1, milliseconds: 0.2 }],
  ]),
  joins: new Map(),
  scans: new Map([[1, { counters, notes: new Set(['total has no statistics.']), warnings: new Set() }]]),
};

test.each(['simple', 'formatted', 'extended'])('%s mode', async (mode) => {
  await expect(explain(GROUPED, mode).text).toMatchFileSnapshot(`explained/${mode}.txt`);
});

test('a profile adds rows, times and the funnel', async () => {
  await expect(explain(TOP, 'simple', PROFILE).text).toMatchFileSnapshot('explained/analyze.txt');
});

test('the JSON form loses nothing when written', () => {
  const explained = explain(TOP, 'simple', PROFILE).json();
  expect(JSON.parse(JSON.stringify(explained))).toEqual(explained);
  expect(explained.plan.inputs[0]).toMatchObject({ name: 'FileScan parquet', rows: 1500, funnel: counters });
  expect(explained.scans[0].dynamicFilters).toEqual(['(total >= top-k threshold)']);
});

test('a tree keeps a rail beside every input but the last', () => {
  const tree = ['Join', ['Filter', ['Left']], ['Right']];
  expect(
    drawTree(
      tree,
      ([name]) => [name],
      ([, ...inputs]) => inputs,
    ),
  ).toEqual(['Join', ':- Filter', ':  +- Left', '+- Right']);
});
