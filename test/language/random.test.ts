import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { failureOf, ON_WORKERS, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const valuesOf = (result) => result.rows().map(Object.values);
const KEYED = 'WITH c AS (SELECT id, uuid() AS u, rand() AS r FROM range(5000))';

describe.each([
  ['on this thread', {}],
  ['on workers', ON_WORKERS],
  ['spilled', { memoryLimit: '64KB' }],
])('every use of a random CTE sees the same rows, %s', (_, options) => {
  test.each([
    [`${KEYED} SELECT count(*) FROM c a JOIN c b ON a.u = b.u AND a.id = b.id`, 5000n],
    [
      `${KEYED} SELECT sum(id) FROM (SELECT id FROM c WHERE r < 0.5 UNION ALL SELECT id FROM c WHERE r >= 0.5)`,
      12_497_500n,
    ],
    [`${KEYED} SELECT count(*) FROM c WHERE r = (SELECT max(r) FROM c)`, 1n],
    [`${KEYED} SELECT (SELECT count(*) FROM c) + count(*) FROM c`, 10_000n],
    [`${KEYED}, d AS (SELECT u FROM c) SELECT count(*) FROM d a JOIN d b USING (u)`, 5000n],
    [
      `${KEYED}, d AS (SELECT u, rand() AS s FROM c) SELECT count(*) FROM d a JOIN d b USING (s) JOIN c ON c.u = a.u`,
      5000n,
    ],
    [`${KEYED} SELECT count(*) FROM (SELECT u FROM c WHERE false UNION ALL SELECT u FROM c)`, 5000n],
    [
      `${KEYED} SELECT count(*) FROM c a WHERE id < 9 AND (SELECT count(*) FROM c b WHERE b.id < 9 AND b.r < a.r) = 0`,
      1n,
    ],
    ['WITH c AS (SELECT id FROM range(999) ORDER BY rand() LIMIT 5) SELECT count(*) FROM c JOIN c d USING (id)', 5n],
    [
      "WITH c AS (SELECT *, rand() r FROM VALUES (1, '1'), (2, '2'), (3, 'n/a') t(k, v)) SELECT count(r) FROM (FROM c |> WHERE k = 1 AND int(v) > 0 |> UNION ALL (FROM c |> WHERE k = 2 AND int(v) > 0))",
      2n,
    ],
    ['WITH c AS (SELECT id, id, rand() AS r FROM range(7)) SELECT count(*) FROM (TABLE c INTERSECT TABLE c)', 7n],
    ["WITH c AS (SELECT rand() r, CAST('epoch' AS DATE) d) SELECT year(a.d) FROM c a JOIN c b USING (r)", 1970],
    ['SELECT count(*) FROM range(3) o WHERE EXISTS (WITH c AS (SELECT rand() WHERE o.id > 0) FROM c)', 2n],
    [`WITH d AS (${KEYED} FROM c) SELECT count(*) FROM d a JOIN d b USING (u)`, 5000n],
    [
      `WITH d AS (SELECT id FROM range(5000) WHERE id IN (${KEYED} SELECT id FROM c WHERE r < 0.5)) SELECT count(*) FROM (TABLE d EXCEPT TABLE d)`,
      0n,
    ],
    [
      'WITH c AS (SELECT id, 6 DIV id AS n FROM range(3) WHERE rand() < 2) SELECT (SELECT max(n) FROM c WHERE id = 1) + (SELECT max(n) FROM c WHERE id = 2)',
      9n,
    ],
    [
      `${KEYED} SELECT (SELECT count(*) FROM c WHERE id < 5) + (SELECT count(*) FROM c WHERE rand() < 2 AND id > 3)`,
      5001n,
    ],
  ])('%s', async (sql, expected) => {
    expect(valuesOf(await queryOnce(sql, options))).toEqual([[expected]]);
  });
});

test('it runs once, prunes by its own filters, and reads only the columns that its uses want', async () => {
  const t = newDirectory();
  await using db = await connect({ tables: { t } });
  await db.write('SELECT id AS a, id AS b, id AS unused, id % 4 AS p FROM range(40)', t, { partitionBy: ['p'] });
  let calls = 0;
  db.registerFunction('draw', { params: [], returns: 'INT', deterministic: false }, () => calls++);
  const sql = 'WITH c AS (SELECT *, draw() AS n FROM t WHERE p = 1) SELECT sum(x.a - y.b) FROM c x JOIN c y USING (n)';
  const result = await db.query(sql);
  expect([valuesOf(result), calls]).toEqual([[[0n]], 10]);
  expect(result.scans.map(({ metrics }) => metrics.directoriesPruned)).toEqual([3]);
  const { text } = await db.explain(sql);
  expect(text.match(/SharedScan|ReusedScan|FileScan|unused/g)).toEqual(['SharedScan', 'FileScan', 'ReusedScan']);
});

test('the filters of its uses prune it together, and a CTE that only reads it is planned for each use', async () => {
  const t = newDirectory();
  await using db = await connect({ tables: { t } });
  await db.write('SELECT id, id % 4 AS p FROM range(40)', t, { partitionBy: ['p'] });
  const result = await db.query(`WITH c AS (SELECT *, rand() AS r FROM t), d AS (SELECT id, p FROM c)
    SELECT count(id) FROM d WHERE p = 1 UNION ALL SELECT count(id) FROM d WHERE p = 2`);
  expect(valuesOf(result)).toEqual([[10n], [10n]]);
  expect(result.scans.map(({ metrics }) => metrics.directoriesPruned)).toEqual([2]);
});

test('one that reads an outer column has only one use', async () => {
  const sql = 'FROM range(3) o WHERE EXISTS (WITH c AS (SELECT rand() WHERE o.id > 0) FROM c, c d)';
  expect((await failureOf(queryOnce(`SELECT * ${sql}`))).message).toContain('random CTE twice');
});

test('one that is used once is planned in place', async () => {
  await using db = await connect();
  const { text } = await db.explain(`${KEYED} SELECT r FROM c`);
  expect(text.match(/Scan|uuid|rand|Range/g)).toEqual(['rand', 'Range']);
});

test('a long chain of them is refused like any other', async () => {
  const links = Array.from({ length: 3000 }, (_, i) => `c${i + 1} AS (SELECT r + rand() AS r FROM c${i})`);
  const sql = `WITH c0 AS (SELECT rand() AS r), ${links.join(', ')} FROM c3000`;
  expect((await failureOf(queryOnce(sql))).code).toBe('FAILED_TO_PARSE_TOO_COMPLEX');
});

test('a seeded function does not start again in each bucket of a join', async () => {
  await using db = await connect({ warehouse: newDirectory(), config: { 'spark.sql.autoBroadcastJoinThreshold': -1 } });
  await db.query('CREATE TABLE b USING parquet CLUSTERED BY (id) INTO 4 BUCKETS AS FROM range(100)');
  const sql = 'SELECT count(DISTINCT u) FROM (SELECT id, uuid(1) AS u FROM b) JOIN b c USING (id)';
  expect(valuesOf(await db.query(sql))).toEqual([[100n]]);
});

test("a seeded uuid gives those of Spark's first partition", async () => {
  const drawn = valuesOf(await queryOnce('SELECT uuid(42), uuid(-5000000000L) FROM range(200)'));
  expect([...drawn[0], drawn[199][0]]).toEqual([
    '6f155395-c8b9-436b-a39c-d247226bc2b2',
    '7a38c460-9fcd-49b1-aa5e-e713ab39c10a',
    '5f68bf58-50ae-4693-b7fa-15fbaf3b2019',
  ]);
});
