import { afterAll, beforeAll, describe, expect, test } from 'vitest';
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

const firstRow = async (sql) => Object.values((await db.query(sql)).rows()[0]);

describe('a sum of doubles agrees with itself', () => {
  test.each([
    ['a CTE', `WITH s AS (${MEANS}) SELECT count(*) FROM s WHERE a = (SELECT max(a) FROM s)`, 1n],
    ['a view', 'SELECT count(*) FROM means x JOIN means y USING (a) WHERE x.k < 10', 10n],
    ['repeated text', `SELECT count(*) FROM (${MEANS} EXCEPT ${MEANS})`, 0n],
    ['another order', 'SELECT (SELECT sum(v) FROM t) = (SELECT sum(v) FROM (FROM t ORDER BY v DESC))', true],
  ])('through %s', async (_, sql, expected) => {
    expect(await firstRow(sql)).toEqual([expected]);
  });

  test('through a DataFrame', async () => {
    const means = db.table('t').groupBy('k').avg('v').toDF('k', 'a');
    expect(await means.join(means.select(col('a')), 'a').count()).toBe(50);
  });

  test.each([
    ['1e16, 1D, NULL, -1e16', 1],
    ["1D, double('inf')", Infinity],
    ["double('inf'), double('-inf')", Number.NaN],
    ['-0D', 0],
    ['double(NULL)', null],
  ])('on %s', async (values, sum) => {
    const total = `(SELECT sum(v) FROM (SELECT explode(array(${values})) AS v))`;
    expect(await firstRow(`SELECT ${total}, ${total} + 0`)).toEqual([sum, sum]);
  });

  test('and each use still prunes by its own filters', async () => {
    const sums = 'WITH s AS (SELECT p, sum(v) AS total FROM t GROUP BY p)';
    const { scans } = await db.query(
      `${sums} SELECT * FROM s WHERE p = 1 AND total > 1 UNION ALL SELECT * FROM s WHERE p % 8 = 2`,
    );
    expect(scans.map(({ metrics }) => metrics.directoriesPruned)).toEqual([7, 7]);
  });
});

test('a sum that a statement has once is added as Spark adds it', async () => {
  expect(await firstRow('SELECT sum(v) FROM VALUES (0.1D), (0.2D), (0.3D) t(v)')).toEqual([0.1 + 0.2 + 0.3]);
});

describe('the outer rows of a subquery', () => {
  const SPREADS = '(SELECT k, stddev(v) + 1 AS a, count(*) AS n FROM t WHERE p % 8 < 4 GROUP BY k) s';
  const above = (column) => `(SELECT count(*) FROM range(1000) WHERE id > s.${column})`;

  test.each([
    ['WHERE', `SELECT count(*) FROM ${SPREADS} WHERE ${above('a')} > 0 AND ${above('a + 1')} > 0`],
    ['SELECT', `SELECT count_if(c > 0) FROM (SELECT ${above('a')} AS c FROM ${SPREADS})`],
    [
      'LATERAL',
      `SELECT count(*) FROM ${SPREADS}, LATERAL (SELECT id FROM range(1000) WHERE id < s.a ORDER BY id LIMIT 1)`,
    ],
  ])('in %s are computed once if their values depend on the order of rows', async (_, sql) => {
    const result = await db.query(sql);
    expect(Object.values(result.rows()[0])).toEqual([50n]);
    expect(result.scans.map(({ metrics }) => metrics.directoriesPruned)).toEqual([4]);
  });

  test('are not shared otherwise', async () => {
    expect((await db.query(`SELECT a, ${above('n')} FROM ${SPREADS}`)).scans).toHaveLength(2);
  });
});
