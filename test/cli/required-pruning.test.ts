import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { corpusLake, projectPath } from '../support/engine.ts';

const ORDERS = corpusLake('orders');

function explain(script: string, ...tables: string[]) {
  const required = tables.flatMap((table) => ['--require-pruning', table]);
  const known = ['--table', `orders=${ORDERS}`, '--table', `unused=${corpusLake('orders')}/year=2025`];
  const args = [projectPath('dist/bin.js'), 'explain', ...known, ...required];
  return spawnSync(process.execPath, args, { input: script, encoding: 'utf8' });
}

test('a script passes if every scan of the table prunes', () => {
  const script = `\ufeffCREATE TEMP VIEW v AS SELECT * FROM orders;\r\nSELECT 1;\r\nSELECT total FROM v WHERE YEAR = 2024;`;
  const { status, stdout, stderr } = explain(script, 'Orders', 'unused');
  expect({ status, stderr }).toEqual({ status: 0, stderr: 'Warning: No query scans unused.\n' });
  expect(stdout).toContain('PartitionFilters');
});

test('every whole scan is reported with its reasons, by whatever name it reaches the folder', () => {
  const queries = [
    'SELECT total FROM orders WHERE qty + 1 = 5',
    `SELECT total FROM parquet.\`${ORDERS}/\` WHERE year IS NOT NULL`,
    'SELECT total FROM orders WHERE year = 2024',
  ];
  const { status, stdout, stderr } = explain(queries.join(';'), 'orders');
  expect(status).toBe(1);
  expect(stdout.match(/Physical Plan/g)).toHaveLength(3);
  expect(stderr).toMatch(/^PRUNING_REQUIRED: 2 scans.*query 1: SELECT.*Rewrite: qty = 4.*query 2:.*no value but NULL/s);
});

test.each([
  ['ordres', 'Did you mean "orders"?'],
  ['v', 'Name the tables that it reads: orders.'],
])('%s is no table, and so does not pass', (table, hint) => {
  const { status, stderr } = explain('CREATE TEMP VIEW v AS SELECT * FROM orders; SELECT * FROM v', table);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(hint) });
});

test.each([
  ['orders/*', 1],
  ['orders/*/*', 1],
  ['orders/year=*', 1],
  ['orders/year=????/**/*.parquet', 1],
  ['order[s]/year=*', 1],
  ['orders/{year=*,month=*}', 1],
  ['orders/{year=2024,*}', 1],
  ['orders/{year=2024,year=*}', 1],
  ['orders/year={2024,*}', 1],
  ['orders/year={2024,*}/month={1,2}', 0],
  ['{orders/year=*,none/a}', 1],
  ['{orders/year=*,none/year=1}', 1],
  ['orders/{year=2024/month={1,2},year=*}', 1],
  ['orders/{year=2024/month={1,2},year=2025}', 0],
  ['orders/year=2024', 0],
  ['orders/year={2024}', 0],
  ['orders/year=2024/*', 0],
  ['orders/*/month=1', 0],
  ['order[s]/year={2023,2024}', 0],
])('%s is a scan of the table, and exits with %i', (pattern, expected) => {
  const { status, stderr } = explain(`SELECT total FROM parquet.\`${dirname(ORDERS)}/${pattern}\``, 'orders');
  expect([status, stderr.split(':')[0]]).toEqual([expected, expected === 0 ? '' : 'PRUNING_REQUIRED']);
});

test('a glob prunes by a filter too, and is no scan of a folder that it misses', () => {
  const script = `SELECT total FROM parquet.\`${ORDERS}/*\` WHERE year = 2024`;
  expect(explain(script, 'orders')).toMatchObject({ status: 0, stderr: '' });
  const missing = explain(`SELECT total FROM parquet.\`${ORDERS}/year=*4\``, 'unused');
  expect(missing).toMatchObject({ status: 0, stderr: 'Warning: No query scans unused.\n' });
});

test.each([
  ['year=*', '', 1],
  ['year=202?/*', '*', 1],
  ['*', 'year=*', 1],
  ['year=*', 'year=2024', 0],
  ['year=2024', 'year=*4/*', 1],
])('of the table at %s, a scan of "%s" exits with %i', (own, path, expected) => {
  const query = `SELECT total FROM parquet.\`${ORDERS}/${path}\``;
  const args = ['explain', query, '--table', `t=${ORDERS}/${own}`, '--require-pruning', 't'];
  const { status, stderr } = spawnSync(process.execPath, [projectPath('dist/bin.js'), ...args], { encoding: 'utf8' });
  expect([status, stderr.split(':')[0]]).toEqual([expected, expected === 0 ? '' : 'PRUNING_REQUIRED']);
});

test.each(['`orders`', '`odd one`', '`odd.one`'])('%s names its table as in SQL', (table) => {
  const known = ['orders', 'odd one', 'odd.one'].flatMap((name) => ['--table', `${name}=${ORDERS}`]);
  const outcomeOf = (sql: string) => {
    const args = [projectPath('dist/bin.js'), 'explain', sql, ...known, '--require-pruning', table];
    const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
    return [status, stderr.split(':')[0]];
  };
  expect(outcomeOf(`SELECT total FROM ${table} WHERE year = 2024`)).toEqual([0, '']);
  expect(outcomeOf(`SELECT total FROM parquet.\`${ORDERS}\``)).toEqual([1, 'PRUNING_REQUIRED']);
});

test.each([
  ['orders', 'CREATE OR REPLACE TEMP VIEW orders AS SELECT 1'],
  ['orders', 'CREATE OR REPLACE TEMP VIEW orders AS SELECT * FROM unused'],
  [ORDERS, 'SELECT 1'],
])('a whole scan under another name fails %s, though the script ends with %s', (table, last) => {
  const [own, other] = table === 'orders' ? [table, `parquet.\`${ORDERS}\``] : [`parquet.\`${ORDERS}\``, 'orders'];
  const { status, stderr } = explain(
    `SELECT 1 FROM ${own} WHERE year = 2024; SELECT total FROM ${other}; ${last}`,
    table,
  );
  expect([status, stderr.split(':')[0]]).toEqual([1, 'PRUNING_REQUIRED']);
  expect(stderr).toContain('in query 2');
});

test('a table may be given as a path is in SQL', () => {
  const statusOf = (rest) => explain(`SELECT total FROM orders ${rest}`, `parquet.\`${ORDERS}\``).status;
  expect([statusOf('WHERE year = 2024'), statusOf('')]).toEqual([0, 1]);
});

test('the latest partition passes, and of several scans the one at fault is named', () => {
  const latest = (column: string) => `SELECT sum(total) FROM orders WHERE year = (SELECT max(${column}) FROM orders)`;
  expect(explain(latest('year'), 'orders')).toMatchObject({ status: 0, stderr: '' });
  expect(explain(latest('qty'), 'orders').stderr).toContain(
    'Scan of orders at index 1, one of 2 (for the aggregate max(qty)) in query 1',
  );
});
