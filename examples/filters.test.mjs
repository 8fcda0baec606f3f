// Pins down how an application's queries read its lake, with no files. Run it with `node --test`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { classifyFilters } from 'coppice';
import { declareLake, expectScan } from 'coppice/testing';

const orders = {
  schema: 'total DOUBLE, qty INT, country STRING, placed DATE, year INT, month INT',
  partitionedBy: ['year', 'month'],
};

const lake = declareLake({
  tables: { orders, campaigns: { schema: 'name STRING, year INT, month INT', size: '1MB' } },
  views: { large_orders: 'SELECT * FROM orders WHERE total > 1000' },
});

test('each condition acts at the earliest place it can', () => {
  const filters = classifyFilters("year = 2024 AND country = 'IT' AND total > qty", orders);
  assert.ok(filters.partitionFilters.includes('(year = 2024)'));
  assert.ok(filters.pushedFilters.includes('EqualTo(country,IT)'));
  assert.deepEqual(filters.residualFilters, ['(total > cast(qty as double))']);
});

test('the monthly report reads two columns of one partition', () => {
  const sql = 'SELECT country, sum(total) FROM large_orders WHERE year = :year AND month = :month GROUP BY country';
  const scan = expectScan(lake.plan(sql, { params: { year: 2024, month: 3 } }), 'orders');
  scan.toPrune('year', 'month');
  scan.toPush('total');
  scan.not.toLeaveResidual();
  scan.toReadOnly('country', 'total');
});

test("a campaign's months prune the orders, though no filter names them", () => {
  const plan = lake.plan("SELECT sum(total) FROM orders JOIN campaigns USING (year, month) WHERE name = 'spring'");
  expectScan(plan, 'orders').toPruneDynamically('year', 'month');
});

test('a function hides its column from the reader, but a range is derived from it', () => {
  const scan = expectScan(lake.plan('SELECT total FROM orders WHERE year(placed) = 2024'), 'orders');
  scan.toLeaveResidual('placed');
  scan.toDerive('placed');
  scan.not.toPrune();
});

test('an OR with a file column defeats pruning, and the failure says so', () => {
  const scan = expectScan(lake.plan("SELECT total FROM orders WHERE year = 2024 OR country = 'IT'"), 'orders');
  assert.throws(() => scan.toPrune('year'), /Its OR joins year, from directory names, and country/);
});
