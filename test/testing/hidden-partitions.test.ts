import { AssertionError } from 'node:assert';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { expectScan } from '../../packages/coppice/src/testing/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const db = await connect({ threads: 1, warehouse: temporaryDirectories()() });
afterAll(() => db.close());

const ROWS = `SELECT id, TIMESTAMP '2024-01-01' + make_interval(0, 0, 0, CAST(id % 10 AS INT), CAST(id % 7 AS INT)) AS ts,
  DATE '2024-01-01' + CAST(id % 10 AS INT) AS d, id % 10 || '-' || id AS s, id % 2 AS p, named_struct('k', id % 10) AS n
  FROM range(700)`;

async function run(terms: string, rest: string) {
  const table = terms.replace(/\W/g, '_');
  await db.query(`CREATE TABLE IF NOT EXISTS ${table} USING iceberg PARTITIONED BY (${terms}) AS ${ROWS}`);
  const sql = `SELECT * FROM ${table} h ${rest}`;
  const filesOf = async (query: string) => (await db.query(query)).scans[0].metrics.filesRead;
  const skips = (await filesOf(sql)) < (await filesOf(`SELECT * FROM ${table}`));
  return { scan: expectScan(await db.explain(sql), table), skips };
}

test.each([
  ['days(ts)', "ts >= '2024-01-09'", 'ts'],
  ['days(ts)', "to_date(ts) = '2024-01-09'", 'ts'],
  ['days(ts)', "ts NOT BETWEEN '2024-01-02' AND '2024-01-09'", 'ts'],
  ['days(ts)', 'ts IS NULL', 'ts'],
  ['days(d)', 'dayofweek(d) = 1', 'd'],
  ['days(d)', "d != '2024-01-02'", 'd'],
  ['bucket(8, id)', 'id = 350', 'id'],
  ['bucket(8, id)', 'id IN (350, 351) OR id IS NULL', 'id'],
  ['truncate(1, s)', "s LIKE '3-%'", 's'],
  ['truncate(100, id)', 'id < 150', 'id'],
  ['identity(n.k)', 'n.k % 5 = 1', 'n.k'],
  ['p, days(ts)', "p = 1 OR ts < '2024-01-02'", 'ts'],
  ['days(ts), bucket(4, id)', "id = 350 OR ts < '2024-01-02'", 'id'],
])('%s prunes for %s', async (terms, condition, path) => {
  const { scan, skips } = await run(terms, `WHERE ${condition}`);
  expect(skips).toBe(true);
  scan.toPruneStatically(path);
  expect(() => scan.not.toPrune()).toThrow(AssertionError);
});

test.each([
  ['days(ts)', 'ts IS NOT NULL'],
  ['days(ts)', "ts != '2024-01-09'"],
  ['days(ts)', 'hour(ts) = 3'],
  ['days(ts)', "ts >= '2024-01-09' OR id > 5"],
  ['days(ts)', 'ts > d'],
  ['bucket(8, id)', 'id > 350'],
  ['bucket(8, id)', 'id != 350'],
  ['bucket(8, id)', 'id % 100 = 1'],
  ['bucket(1, id)', 'id = 350'],
  ['truncate(1, s)', "s LIKE '%1%'"],
])('%s does not prune for %s', async (terms, condition) => {
  const { scan, skips } = await run(terms, `WHERE ${condition}`);
  expect(skips).toBe(false);
  scan.not.toPrune();
});

test.each([
  ['bucket(8, id)', 'JOIN VALUES (350L), (351L) k(id) ON h.id = k.id', true],
  ['days(ts)', "JOIN VALUES (DATE '2024-01-03'), (DATE '2024-01-04') k(d) ON to_date(ts) = k.d", true],
  ['days(ts)', "WHERE ts > (SELECT max(t) FROM VALUES (TIMESTAMP '2024-01-08'), (NULL) k(t))", true],
  ['bucket(8, id)', 'WHERE id > (SELECT max(id) FROM range(350))', false],
])('%s with %s prunes dynamically: %s', async (terms, rest, expected) => {
  const { scan, skips } = await run(terms, rest);
  expect(skips).toBe(expected);
  (expected ? scan : scan.not).toPruneDynamically();
});

test('a failure names the hidden partitions, and what they act on', async () => {
  const { scan } = await run('days(ts), bucket(4, id)', 'WHERE id > 5');
  expect(() => scan.toPrune()).toThrow(/Partitioned by: days\(ts\), bucket\(4, id\).*test id with = or IN/s);
});

test('EXPLAIN says that a join key feeds a hidden partition', async () => {
  await run('bucket(8, id)', '');
  const { text } = await db.explain('SELECT * FROM bucket_8__id_ JOIN VALUES (350L) k(id) USING (id)', {
    mode: 'formatted',
  });
  expect(text).toContain('The key is the source of a hidden partition');
});

test.each(['coppice.pruning.enabled', 'spark.sql.parquet.filterPushdown'])(
  'hidden partitions do not prune with %s off',
  async (setting) => {
    await db.query(`SET ${setting} = false`);
    onTestFinished(async () => void (await db.query('RESET')));
    const { scan, skips } = await run('days(ts)', "WHERE ts >= '2024-01-09'");
    expect(skips).toBe(false);
    expect(() => scan.toPrune()).toThrow(`${setting} is off`);
  },
);

test('the source of a hidden partition may have a dot in its name', async () => {
  await db.query(`CREATE TABLE dotted USING iceberg PARTITIONED BY (bucket(8, \`a.b\`))
    AS SELECT id AS \`a.b\`, id % 7 AS other FROM range(700)`);
  const sql = 'SELECT * FROM dotted WHERE `a.b` = 350';
  expect((await db.query(sql)).scans[0].metrics.filesRead).toBe(1);
  const scan = expectScan(await db.explain(sql), 'dotted');
  scan.toPruneStatically('`a.b`');
  scan.not.toPrune('other');
});
