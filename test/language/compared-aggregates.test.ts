import { afterAll, beforeAll, expect, test } from 'vitest';
import { col, connect } from '../../packages/coppice/src/index.ts';
import { ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const path = temporaryDirectories()();
const MEANS = 'SELECT k, avg(v) AS a FROM t GROUP BY k';
let db;

beforeAll(async () => {
  const rows = 'SELECT id % 50 AS k, rand(1) * 1000 AS v, id % 8 AS p FROM range(40000)';
  await (await connect()).write(rows, path, { partitionBy: ['p'] });
  db = await connect({ ...ON_WORKERS, tables: { t: path } });
  await db.query(`CREATE TEMPORARY VIEW means AS ${MEANS}`);
});
afterAll(() => db.close());

test.each([
  ['a CTE', `WITH s AS (${MEANS}) SELECT count(*) FROM s WHERE a = (SELECT max(a) FROM s)`, 1n],
  ['a view', 'SELECT count(*) FROM means x JOIN means y USING (a)', 50n],
  ['repeated text', `SELECT count(*) FROM (${MEANS} EXCEPT ${MEANS})`, 0n],
  ['a subquery', `SELECT count(*) FROM (${MEANS}) s WHERE (SELECT count(*) FROM range(1000) WHERE id > s.a) > 0`, 50n],
  [
    'a ranking',
    'SELECT count(DISTINCT r) FROM (SELECT (SELECT count(*) FROM means y WHERE y.a >= x.a) AS r FROM means x)',
    50n,
  ],
  [
    'a lateral join',
    `SELECT count(*) FROM means s, LATERAL (SELECT id FROM range(1000) WHERE id < s.a ORDER BY id LIMIT 1)`,
    50n,
  ],
  [
    'another such aggregate',
    `WITH total AS (SELECT sum(a) AS s FROM means) SELECT count(*) FROM total x JOIN total y USING (s)`,
    1n,
  ],
  ['a difference', 'SELECT count(*) FROM means WHERE a - (SELECT max(a) FROM means) = 0', 1n],
  ['a ratio', 'SELECT count(*) FROM (SELECT a / (SELECT max(a) FROM means) AS r FROM means) WHERE r = 1', 1n],
  ['a list', 'SELECT count(*) FROM means WHERE a IN ((SELECT max(a) FROM means), (SELECT min(a) FROM means))', 2n],
  ['an array', 'SELECT count(*) FROM means WHERE array_contains((SELECT collect_list(a) FROM means), a)', 50n],
  ['a generator', 'SELECT count(*) FROM means WHERE a IN (SELECT explode(array(max(a), min(a))) FROM means)', 2n],
  ['UNION', 'SELECT count(*) FROM (TABLE means UNION SELECT * FROM means WHERE k < 9)', 50n],
  ['DISTINCT in a call', 'SELECT count(DISTINCT a) FROM (FROM means UNION ALL FROM means)', 50n],
  [
    'a window',
    'SELECT max(r) FROM (SELECT dense_rank() OVER (ORDER BY a) r FROM (FROM means UNION ALL FROM means))',
    50,
  ],
  ['INTERSECT ALL', 'SELECT count(*) FROM (FROM means INTERSECT ALL FROM means)', 50n],
  [
    'a random CTE',
    'WITH r AS (SELECT uuid() AS u FROM means WHERE a = (SELECT max(a) FROM means)) SELECT count(*) FROM r JOIN r s USING (u)',
    1n,
  ],
  [
    'a lambda',
    `WITH s AS (SELECT sum(aggregate(array(v), 0D, (x, y) -> x + y)) AS a FROM t) SELECT count(*) FROM s x JOIN s y USING (a)`,
    1n,
  ],
])('a sum of doubles that is compared with itself through %s runs once', async (_, sql, count) => {
  const result = await db.query(sql);
  expect([Object.values(result.rows()[0]), result.scans.length]).toEqual([[count], 1]);
});

test('and so does one in a DataFrame', async () => {
  const means = db.table('t').groupBy('k').avg('v').toDF('k', 'a');
  const result = await means.join(means.select(col('a')), 'a').result();
  expect([result.table.numRows, result.scans.length]).toEqual([50, 1]);
});

const SUMS = 'WITH s AS (SELECT p, sum(v) AS total, count(*) AS n FROM t GROUP BY p)';
const prunedBy = async (sql) =>
  (await db.query(`${SUMS} ${sql}`)).scans.map(({ metrics }) => metrics.directoriesPruned);

test.each([
  ['SELECT * FROM s x JOIN s y ON x.total <> y.total WHERE x.p = 1 AND x.total > 1 AND y.p = 2 AND y.total > 2', [6]],
  ['SELECT * FROM s WHERE p % 8 = 1 AND total = (SELECT max(total) FROM s WHERE p % 8 = 1)', [7]],
  ['SELECT * FROM s WHERE p % 8 = 1 AND (SELECT count(*) FROM range(9) WHERE id < s.total) > 0', [7]],
  ['SELECT * FROM s x, s y WHERE x.p = 1 AND y.total > 0 AND y.p % 8 = 2 AND x.total / y.total > 0.1', [6]],
  ['SELECT * FROM s x, s y WHERE x.p % 8 = 1 AND y.p * 2 = 4 AND x.total > y.total', [6]],
])('a shared one prunes by the filters of all its uses: %s', async (sql, pruned) => {
  expect(await prunedBy(sql)).toEqual(pruned);
});

test.each([
  'SELECT * FROM s WHERE p % 8 = 1 AND total > 1 UNION ALL SELECT * FROM s WHERE p % 8 = 2',
  'SELECT x.total / y.total FROM s x JOIN s y ON x.n = y.n WHERE x.p % 8 = 1 AND y.p % 8 = 2',
  'SELECT * FROM (SELECT * FROM s WHERE p % 8 = 1 UNION ALL SELECT * FROM s WHERE p % 8 = 2) WHERE total > 1',
])('copies whose sums are not compared prune apart: %s', async (sql) => {
  expect(await prunedBy(sql)).toEqual([7, 7]);
});

test('what is computed from a shared one stays behind its filter', async () => {
  const sql = `SELECT count(q) AS n FROM (SELECT k, avg(v) AS a, 1 / k AS q FROM t GROUP BY k) s,
    LATERAL (SELECT count(*) FROM range(9) WHERE id < s.a) WHERE k <> 0`;
  expect((await db.query(sql)).rows()).toEqual([{ n: 49n }]);
});

test.each([
  ['sum(v / k)', 'k <> 0'],
  ['sum(v / k)', 'k * 2 = 2'],
  ['count(*) FILTER (WHERE v / k > 1)', 'k > 0'],
  ['sum(if(k = 0, 9223372036854775807, 1))', 'k > 0'],
  ['count(k + 1)', 'a / q > 0 AND k % 2 = 1'],
  ['sum(k) / count(DISTINCT int(v))', 'q > 0 AND k = 1'],
  ['collect_list(k + 1)[0]', 'q > 0 AND k % 2 = 1'],
])('%s is computed only for the groups of the use that reads it, with %s', async (call, guard) => {
  const groups = `SELECT k, avg(v) AS a, ${call} AS q FROM t GROUP BY k`;
  const select = `WITH s AS (${groups}) SELECT k, round(q) AS q FROM s WHERE ${guard}`;
  const shared = await db.query(`${select} AND a >= (SELECT min(a) FROM s) ORDER BY k`);
  expect([shared.rows(), shared.scans.length]).toEqual([(await db.query(`${select} ORDER BY k`)).rows(), 1]);
});

test('a call that every use reads is not computed for a group that none wants', async () => {
  const sql = `WITH s AS (SELECT k, p, sum(v / k) AS q FROM t GROUP BY k, p)
    SELECT count(*) AS n FROM s x JOIN s y USING (q) WHERE x.k > 0 AND y.k + y.p > 8 AND y.q / 2 > 0`;
  const alone = 'SELECT count(DISTINCT k, p) AS n FROM t WHERE k + p > 8';
  expect((await db.query(sql)).rows()).toEqual((await db.query(alone)).rows());
});

test.each([
  ['other filters', 'sum(v) FROM t WHERE k = 1', 'sum(v) FROM t WHERE k = 2'],
  ['other columns', 'sum(v + k - p) FROM t', 'sum(v + p - k) FROM t'],
  ['other zeros', 'first(string(if(k >= 0, 0D, 1))) FROM t', 'first(string(if(k >= 0, -0D, 1))) FROM t'],
  ['random values', 'sum(r) FROM (SELECT v * rand() AS r FROM t)', 'sum(r) FROM (SELECT v * rand() AS r FROM t)'],
])('aggregates with %s are not shared', async (_, left, right) => {
  const result = await db.query(`SELECT (SELECT ${left}) = (SELECT ${right}) AS same`);
  expect([result.rows(), result.scans.length]).toEqual([[{ same: false }], 2]);
});

test('an exact aggregate is planned for each use', async () => {
  const result = await db.query('WITH s AS (SELECT sum(k) AS n FROM t) SELECT * FROM s x JOIN s y USING (n)');
  expect(result.scans).toHaveLength(2);
});
