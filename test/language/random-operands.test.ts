import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { ON_WORKERS, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

// An operator may compute an operand again, as when it merges, or repeats a row. A random one must keep its value.

const newDirectory = temporaryDirectories();
const valuesOf = (result) => result.rows().flatMap(Object.values);

describe.each([
  ['on this thread', {}],
  ['on workers', ON_WORKERS],
  ['spilled', { memoryLimit: '64KB' }],
])('%s', (_, options) => {
  // The seeded orders and counts are those of Spark 4.1 with one partition.
  test.each([
    ['SELECT id FROM range(100) ORDER BY rand(42) LIMIT 3', [16n, 90n, 79n]],
    ['SELECT id FROM range(100000) ORDER BY id % 2 DESC, rand(42) LIMIT 3 OFFSET 600', [7985n, 85001n, 80879n]],
    ['FROM range(100) |> ORDER BY rand(42) |> LIMIT 3', [16n, 90n, 79n]],
    ['SELECT DISTINCT id % 1 FROM range(9) ORDER BY rand(1) LIMIT 2', [0n]],
    [
      'SELECT count(*) OVER (ORDER BY rand(1) RANGE BETWEEN 0.2 PRECEDING AND 0.1 FOLLOWING) FROM range(8) ORDER BY id',
      [3n, 2n, 3n, 3n, 2n, 3n, 4n, 3n],
    ],
  ])('%s', async (sql, expected) => {
    expect(valuesOf(await queryOnce(sql, options))).toEqual(expected);
  });

  test.each([
    ['SELECT count(*) FROM range(1000) WHERE floor(rand(1) * 10) < 5', 518n],
    ['SELECT count(*) FROM range(1000) WHERE floor(rand(1) * 10) IN (FROM range(5))', 518n],
    ['SELECT count(*) FROM range(1000) WHERE floor(rand(1) * 10) NOT IN (FROM range(5, 10))', 518n],
    ['SELECT count(*) FROM range(1000) WHERE (0, floor(rand(1) * 10)) IN (SELECT 0, id FROM range(5))', 518n],
    ['SELECT count_if(b) FROM (SELECT floor(rand(1) * 10) IN (FROM range(5)) b FROM range(1000))', 518n],
    ['SELECT count_if(n = 0) FROM (SELECT count(*) OVER (ORDER BY rand() RANGE 1e-9 PRECEDING) n FROM range(99))', 0n],
  ])('%s', async (sql, expected) => {
    expect(valuesOf(await queryOnce(sql, options))).toEqual([expected]);
  });

  test('the subtotals of a random key add up', async () => {
    const sql = `SELECT count(DISTINCT n) FROM (SELECT r, p IS NULL, sum(n) n
      FROM (SELECT int(rand(1) * 2) r, id % 2 p, count(*) n FROM range(999) GROUP BY r, ROLLUP(p)) GROUP BY ALL) GROUP BY r`;
    expect(valuesOf(await queryOnce(sql, options))).toEqual([1n, 1n]);
  });
});

test('a random sample of files is the start of their random order, and is not pruned by an earlier key', async () => {
  const t = newDirectory();
  await using db = await connect({ ...ON_WORKERS, tables: { t } });
  await db.write('SELECT id, id % 7 AS p FROM range(7000)', t, { partitionBy: ['p'] });
  for (const keys of ['rand(7)', '-ln(rand(7)) / (1 + p)', 'p DESC, rand(7)']) {
    const all = valuesOf(await db.query(`SELECT id FROM t ORDER BY ${keys}`));
    for (const count of [5, 1500])
      expect(valuesOf(await db.query(`SELECT id FROM t ORDER BY ${keys} LIMIT ${count}`))).toEqual(all.slice(0, count));
  }
});

test.each([
  'SELECT id FROM t ORDER BY draw() LIMIT 5',
  'SELECT DISTINCT id FROM t ORDER BY draw() LIMIT 600',
  'SELECT id FROM t GROUP BY id ORDER BY sum(id) + draw() LIMIT 5',
  'SELECT * FROM range(1) o, LATERAL (SELECT id FROM t i WHERE i.id >= o.id ORDER BY draw() LIMIT 2)',
  'SELECT id FROM t WHERE draw() IN (FROM range(3))',
  'SELECT draw() NOT IN (SELECT nullif(id, 2) FROM range(3)) FROM t',
  'SELECT draw() IN (SELECT id FROM range(3) i WHERE i.id <> t.id) FROM t',
  'SELECT id FROM t GROUP BY id HAVING count(*) + draw() IN (FROM range(3))',
  'SELECT draw() r, id, count(*) FROM t GROUP BY CUBE(r, id)',
  'SELECT draw() + (SELECT 1) r, count(*) FROM t GROUP BY r, ROLLUP(id)',
  'SELECT count(*) OVER (ORDER BY draw() RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM t',
  'SELECT count(*) OVER (ORDER BY sum(id) + draw() RANGE 1 PRECEDING) FROM t GROUP BY id',
  'SELECT DISTINCT id FROM t ORDER BY count(*) OVER (ORDER BY draw() RANGE 1 PRECEDING)',
  'SELECT sum(id + 1) FILTER (WHERE draw() > 3) OVER () FROM t',
  'SELECT draw() BETWEEN 2 AND 5 FROM t',
  'SELECT nullif(draw(), 3) FROM t',
])('%s draws once for each row', async (sql) => {
  // That rule would hide a second evaluation, but only for a function of the program's.
  await using db = await connect({ config: { 'spark.sql.optimizer.excludedRules': 'ExtractSlowCalls' } });
  let draws = 0;
  db.registerFunction('draw', { params: [], returns: 'INT' }, () => draws++ % 10);
  const { columns } = await db.query(`WITH t AS (FROM range(100)) ${sql}`);
  expect(draws).toBe(100);
  expect(columns.map(({ name }) => name)).not.toContain('draw()');
});
