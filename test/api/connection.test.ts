import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CoppiceError, classifyFilters, connect } from '../../packages/coppice/src/index.ts';
import { corpusLake, failureOf, ON_WORKERS, projectPath, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const tables = { orders: corpusLake('orders') };
const HEADLINE = "SELECT sum(total) FROM orders WHERE year = 2024 AND month = 3 AND country = 'IT'";

function copyOfOrders() {
  const root = newDirectory();
  cpSync(tables.orders, root, { recursive: true });
  return root;
}

describe('a connection', () => {
  test('reads one partition and two columns for the headline query', async () => {
    const [scan] = (await queryOnce(HEADLINE, { tables })).scans;
    expect(scan).toMatchObject({ table: 'orders', readSchema: 'struct<total:double,country:string>' });
    expect(scan.metrics).toMatchObject({ directoriesListed: 3, filesRead: 1 });
    expect(scan.metrics.rowGroupsSkipped).toBeGreaterThan(0);
  });

  test('discovers a table once, and sees new files at once', async () => {
    const orders = copyOfOrders();
    const db = await connect({ tables: { orders } });
    const first = await db.query('SELECT count(*) AS n FROM orders');
    cpSync(join(orders, 'year=2025'), join(orders, 'year=2026'), { recursive: true });
    const second = await db.query('SELECT count(*) AS n FROM orders');
    expect(first.scans[0].metrics.discovery.filesRead).toBe(2);
    expect(second.scans[0].metrics.discovery).toEqual({ directoriesListed: 0, filesRead: 0, bytesRead: 0 });
    expect(second.rows()[0].n).toBeGreaterThan(first.rows()[0].n);
  });

  test('explains without reading data, unless asked to analyze', async () => {
    const db = await connect({ tables });
    const plan = await db.explain(HEADLINE, { mode: 'formatted' });
    expect(plan.text).toContain('PushedFilters: [IsNotNull(country), EqualTo(country,IT)]');
    expect(plan.scans[0].metrics).toMatchObject({ directoriesListed: 0, filesRead: 0, bytesRead: 0 });
    expect((await db.explain(HEADLINE, { analyze: true })).scans[0].metrics.filesRead).toBe(1);
    expect(JSON.parse((await db.query(`EXPLAIN JSON ${HEADLINE}`)).rows()[0].plan)).toEqual(
      JSON.parse(JSON.stringify(plan)),
    );
  });

  test('keeps settings until they are reset, and refuses those it lacks', async () => {
    const db = await connect({ config: { 'spark.sql.session.timeZone': '+01:00' } });
    const hour = async () => (await db.query("SELECT hour(TIMESTAMP '2024-01-01 00:00:00Z') AS h")).rows()[0].h;
    await db.query('SET spark.sql.session.timeZone = Asia/Tokyo');
    expect(await hour()).toBe(9);
    await db.query('RESET');
    expect(await hour()).toBe(1);
    expect((await failureOf(db.query('SET spark.sql.parquet.mergeShema = true'))).hint).toContain('mergeSchema');
    expect((await failureOf(db.query('SET spark.sql.ansi.enabled = false'))).code).toBe('INVALID_CONF_VALUE');
  });

  test('refuses queries once closed, while its results stay usable', async () => {
    const db = await connect({ tables });
    const result = await db.query('SELECT min(order_id) AS id FROM orders');
    await db[Symbol.asyncDispose]();
    expect((await failureOf(db.query('SELECT 1'))).code).toBe('CONNECTION_CLOSED');
    expect(result.rows()).toEqual([{ id: 1n }]);
  });

  test('names a misspelled option', async () => {
    expect((await failureOf(connect({ tabels: tables }))).hint).toBe('Did you mean "tables"?');
  });
});

describe.each([
  ['on the calling thread', { threads: 1 }],
  ['on workers', ON_WORKERS],
])('%s', (_, options) => {
  test('rows stream in the order of their files', async () => {
    const db = await connect({ tables, ...options });
    const ids = [];
    for await (const batch of db.stream('SELECT order_id FROM orders WHERE year = 2025'))
      ids.push(...batch.getChildAt(0));
    const serial = await queryOnce('SELECT order_id FROM orders WHERE year = 2025', { tables, threads: 1 });
    expect(ids.length).toBeGreaterThan(100);
    expect(ids).toEqual(serial.rows().map((row) => row.order_id));
  });

  test('LIMIT stops the listing', async () => {
    const { metrics } = (await queryOnce('SELECT * FROM orders LIMIT 3', { tables, ...options })).scans[0];
    expect(metrics).toMatchObject({ directoriesListed: 3, filesRead: 1 });
  });

  test('a cancelled query fails, and the connection goes on', async () => {
    const db = await connect({ tables, ...options });
    const controller = new AbortController();
    const running = db.query('SELECT * FROM orders', {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect((await failureOf(running)).code).toBe('OPERATION_CANCELED');
    expect((await db.query('SELECT count(note) > 0 AS ok FROM orders')).rows()).toEqual([{ ok: true }]);
  });

  test('an error on a row points into the SQL', async () => {
    const error = await failureOf(queryOnce('SELECT 1,\n  sum(1 / (qty - 5)) FROM orders', { tables, ...options }));
    expect(error).toBeInstanceOf(CoppiceError);
    expect([error.code, error.position]).toEqual(['DIVIDE_BY_ZERO', { line: 2, column: 7 }]);
  });

  test('queries can run at once', async () => {
    const db = await connect({ tables, ...options });
    const sums = await Promise.all([1, 2, 3, 4].map((k) => db.query(`SELECT sum(order_id * ${k}) AS s FROM orders`)));
    expect(sums.map((result) => result.rows()[0].s)).toEqual([1n, 2n, 3n, 4n].map((k) => (k * 3480n * 3481n) / 2n));
  });
});

test('an abandoned stream does not keep the process alive', () => {
  const script = `
    const { connect } = await import(${JSON.stringify(projectPath('dist/index.js'))});
    const db = await connect(${JSON.stringify({ tables, ...ON_WORKERS })});
    console.log((await db.stream('SELECT * FROM orders').next()).done);`;
  expect(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8', timeout: 30_000 }),
  ).toBe('false\n');
});

describe('bad input names the path and the cause', () => {
  const fileWith = (contents) => {
    const root = newDirectory();
    mkdirSync(root);
    if (contents !== undefined) writeFileSync(join(root, 'part-0.parquet'), contents);
    return root;
  };

  test.each([
    ['a missing path', () => newDirectory(), 'PATH_NOT_FOUND', /exist/],
    ['an empty folder', () => fileWith(undefined), 'UNABLE_TO_INFER_SCHEMA', /no/],
    [
      'a CSV file',
      () => fileWith('id,name\n1,a\n2,b\n'),
      'FAILED_READ_FILE',
      /not a Parquet file, and looks like text/,
    ],
    ['an encrypted file', () => fileWith('PARE\0\0\0\0\0\0\0\0PARE'), 'FAILED_READ_FILE', /encrypted/],
  ])('%s', async (_, make, code, cause) => {
    const t = make();
    const error = await failureOf(queryOnce('SELECT * FROM t', { tables: { t } }));
    expect(error.code).toContain(code);
    expect(error.message).toContain(t);
    expect(error.message).toMatch(cause);
  });

  test('a truncated file, unless its directory is pruned', async () => {
    const orders = copyOfOrders();
    const month = join(orders, 'year=2024/month=5');
    const file = join(
      month,
      readdirSync(month).find((name) => name.endsWith('.parquet')),
    );
    truncateSync(file, 1000);
    const error = await failureOf(queryOnce('SELECT sum(total) FROM orders', { tables: { orders } }));
    expect([error.path, error.message]).toEqual([file, expect.stringContaining('truncated')]);
    expect((await queryOnce(HEADLINE, { tables: { orders } })).rows()).toEqual(
      (await queryOnce(HEADLINE, { tables })).rows(),
    );
  });
});

test('classifyFilters splits a predicate with no lake', () => {
  const table = { schema: 'total DOUBLE, qty INT, country STRING, year INT', partitionedBy: ['year'] };
  expect(classifyFilters("year = 2024 AND country = 'IT' AND total > qty", table)).toMatchObject({
    partitionFilters: ['isnotnull(year)', '(year = 2024)'],
    pushedFilters: expect.arrayContaining(['EqualTo(country,IT)']),
    residualFilters: ['(total > cast(qty as double))'],
  });
  expect(() => classifyFilters('yaer = 1', table)).toThrow(/yaer = 1\n {2}\^{4}\n {2}Did you mean "year"\?/);
});

test.each([
  ["WHERE n = |'x'", []],
  ["WHERE d >= |'03/01/2024'", []],
  ['WHERE n = |:y', { y: '' }],
  ['WHERE |? < n', ['x']],
  ["WHERE n IN (1, |'x')", []],
  ["WHERE n BETWEEN 1 AND |'x'", []],
  ["WHERE n > 0 AND |'x'", []],
  ["WHERE substr(s, |'x') = s", []],
  ["WHERE CASE n WHEN |'x' THEN true END", []],
  ["JOIN t u ON t.n = u.n + |'x'", []],
  ["WHERE |n IN (SELECT 'x')", []],
  ["JOIN (SELECT 'x' AS n) USING (|n)", []],
  ["GROUP BY n HAVING count(*) > |'x'", []],
])('a constant that cannot be cast is pointed at: %s', async (rest, params) => {
  const db = await connect({ tables: { t: [{ n: 1, s: 'a', d: new Date(0) }] } });
  const marked = `SELECT 1 FROM t ${rest}`;
  const { code, position } = await failureOf(db.query(marked.replace('|', ''), { params }));
  expect([code, position]).toEqual(['CAST_INVALID_INPUT', { line: 1, column: marked.indexOf('|') + 1 }]);
});

test('a value that a UNION cannot convert is pointed at too', async () => {
  const db = await connect();
  const { code, position } = await failureOf(db.query("SELECT (\nSELECT id FROM range(1) UNION SELECT 'x')"));
  expect([code, position?.line]).toEqual(['CAST_INVALID_INPUT', 2]);
});
