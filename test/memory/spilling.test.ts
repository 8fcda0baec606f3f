import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { exactRows, failureOf, ON_WORKERS, queryOnce } from '../support/engine.ts';

const TABLES = `WITH
  t AS (SELECT id, int(id * 7919 % 1000) AS k, if(id % 11 = 0, NULL, concat('s', id * 31 % 1700)) AS s,
    if(id % 4 = 0, id, 1) AS skewed FROM range(3000)),
  u AS (SELECT id, if(id % 13 = 0, NULL, int(id * 37 % 1500)) AS k, if(id % 2 = 0, id, 1) AS skewed FROM range(900))`;

const SMALL_BATCHES = { 'spark.sql.parquet.columnarReaderBatchSize': 500 };
const TIGHT = { threads: 1, memoryLimit: '32kb', config: SMALL_BATCHES };
const TIGHT_ON_WORKERS = { ...ON_WORKERS, memoryLimit: '32kb', config: { ...ON_WORKERS.config, ...SMALL_BATCHES } };

const rowsOf = async (sql, options) => exactRows((await queryOnce(`${TABLES} ${sql}`, options)).table);
const text = (rows) => rows.map((row) => JSON.stringify(row, (_, v) => (typeof v === 'bigint' ? `${v}` : v)));

async function explained(sql, options) {
  const db = await connect(options);
  const { text } = await db.explain(`${TABLES} ${sql}`, { analyze: true });
  await db.close();
  return text;
}

/** The query gives under a tight limit what it gives in memory, and the operator really spills. */
async function expectSpilled(operator, sql, { isOrdered = false, options = TIGHT } = {}) {
  const arranged = (rows) => (isOrdered ? text(rows) : text(rows).sort()).join('\n');
  const expected = await rowsOf(sql, { threads: 1 });
  expect(expected.length).toBeGreaterThan(0);
  expect(arranged(await rowsOf(sql, options))).toBe(arranged(expected));
  expect(await explained(sql, options)).toMatch(new RegExp(`${operator}.*\\n(.*: .*\\n)*?.*Spilled: [\\d,]+ bytes`));
}

describe('sorts', () => {
  test.each([TIGHT, TIGHT_ON_WORKERS])('are stable, with %o', async (options) => {
    const rows = await rowsOf('SELECT k % 7, id FROM t', { threads: 1 });
    const expected = rows.toSorted(([a], [b]) => b - a);
    expect(await rowsOf('SELECT k % 7, id FROM t ORDER BY 1 DESC', options)).toEqual(expected);
  });

  test('keep values of every layout', () =>
    expectSpilled(
      'Sort',
      `SELECT s, k > 500, id / 7, id * 1000000000000000, cast(id AS DECIMAL(38, 0)) * -12345678901234567890123, NULL,
        if(k % 3 = 0, NULL, array(s, 'é', NULL)), named_struct('a', k, 'b', array(array(id))), map(id, s), binary(s) AS b
      FROM t WHERE id < 600 ORDER BY length(s), s DESC`,
      { isOrdered: true },
    ));

  test('of more runs than one merge takes are merged in passes', async () => {
    const config = { 'spark.sql.parquet.columnarReaderBatchSize': 5 };
    const sql = "SELECT id, repeat('x', 900) FROM t ORDER BY k % 5";
    const ids = async (options) => (await rowsOf(sql, options)).map(([id]) => id).join();
    expect(await ids({ ...TIGHT, config })).toBe(await ids({ threads: 1 }));
  });

  test('with a large LIMIT', () =>
    expectSpilled('TakeOrdered', 'SELECT * FROM t ORDER BY s DESC, id LIMIT 2000 OFFSET 70', { isOrdered: true }));
});

describe('aggregations', () => {
  test.each([
    'SELECT s, count(*), avg(id), min(s), max_by(id, id) FROM t GROUP BY s',
    'SELECT k, collect_list(s), first(id), sort_array(collect_set(s)), median(id) FROM t GROUP BY k',
    'SELECT sum(id), count(DISTINCT s), sum(DISTINCT k) FILTER (WHERE id > 2500), count(DISTINCT k, s) FROM t',
    'SELECT id % 2, count(*), avg(DISTINCT id), count(DISTINCT s) FROM t GROUP BY 1',
  ])('%s', (sql) => expectSpilled('HashAggregate', sql));

  test('on workers', () =>
    expectSpilled('HashAggregate', 'SELECT s, sum(id) FROM t GROUP BY s', { options: TIGHT_ON_WORKERS }));
});

describe('joins', () => {
  describe.each([
    ['many keys', 't.k = u.k'],
    ['one huge key', 't.skewed = u.skewed AND t.id * 3 BETWEEN u.id AND u.id + 1'],
    ['no key', 'u.id BETWEEN t.id * 3 AND t.id * 3 + 1'],
  ])('on %s', (name, on) => {
    const left = name === 'many keys' ? 't' : '(SELECT * FROM t WHERE id < 500) t';
    test.each(['INNER', 'LEFT', 'RIGHT', 'FULL', 'LEFT SEMI', 'LEFT ANTI'])('%s', (type) =>
      expectSpilled('Join', `SELECT t.id${type.includes(' ') ? '' : ', u.id'} FROM ${left} ${type} JOIN u ON ${on}`, {
        options: { ...TIGHT, memoryLimit: '8kb' },
      }),
    );
  });

  test.each([
    'SELECT /*+ MERGE(t, u) */ t.id, u.id FROM t FULL JOIN u ON t.k <=> u.k',
    'SELECT id, k IN (SELECT k FROM u) FROM t',
    'SELECT id, nullif(k, 5) NOT IN (SELECT k FROM u WHERE k IS NOT NULL) FROM t',
    'SELECT id, k IN (SELECT k FROM u WHERE u.skewed = t.skewed) FROM t',
    'SELECT id FROM t WHERE EXISTS (SELECT * FROM u WHERE u.skewed = t.skewed)',
  ])('%s', (sql) => expectSpilled('Join', sql));

  test('on workers', () =>
    expectSpilled('Join', 'SELECT t.id, u.id FROM t FULL JOIN u ON t.k = u.k', { options: TIGHT_ON_WORKERS }));

  test('a broadcast side that turns out too large is partitioned instead', async () => {
    const sql = 'SELECT /*+ BROADCAST(u) */ t.s, u.id FROM t JOIN u ON t.k = u.k';
    await expectSpilled('ShuffledHashJoin', sql);
    expect(await explained(sql, TIGHT)).toContain('the right side turned out too large to broadcast');
  });

  test('a scalar subquery fails on a second row, wherever that row is', async () => {
    const sql = 'SELECT (SELECT u.id FROM u WHERE u.skewed = t.skewed AND u.id IN (t.id, t.id + 890)) FROM t';
    expect((await failureOf(rowsOf(sql, TIGHT))).code).toBe('SCALAR_SUBQUERY_TOO_MANY_ROWS');
  });
});

describe('windows', () => {
  const RANKS = ['row_number()', 'rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()', 'ntile(7)', 'ntile(5000)'];
  const SHIFTS = ['lag(s, 3)', "lead(s, 2, 'none')"];
  const AGGREGATES = ['sum(id)', 'count(*) FILTER (WHERE k > 300)', 'min(s)', 'first(s)', 'last(s, true)'];
  const FRAMES = [
    '',
    'ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING',
    'ROWS BETWEEN 4 FOLLOWING AND UNBOUNDED FOLLOWING',
    'RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING',
    'ROWS BETWEEN 5 PRECEDING AND 1 FOLLOWING',
  ];
  const over = (calls, window) => calls.map((call) => `${call} OVER (${window})`);

  test.each(['', 'PARTITION BY skewed'])('with a partition too large to hold: %s', (partition) => {
    const ordered = `${partition} ORDER BY nullif(k % 400, 7) DESC`;
    const calls = [
      ...over([...RANKS, ...SHIFTS], ordered),
      ...FRAMES.flatMap((frame) => over(AGGREGATES, `${ordered} ${frame}`)),
    ];
    return expectSpilled('Window', `SELECT id, ${calls} FROM t WHERE id < 1200`);
  });

  test('with neither partition nor order', () =>
    expectSpilled('Window', 'SELECT id, sum(k) OVER (), first(s) OVER () FROM t'));

  test('that is past the whole limit is computed in stretches', async () => {
    const sql = `SELECT sum(n), max(total) FROM (SELECT rank() OVER w AS n, sum(length(s)) OVER w AS total
      FROM (SELECT repeat(string(id), 5000) AS s FROM range(1000, 2000)) WINDOW w AS (ORDER BY s))`;
    const config = { 'spark.sql.parquet.columnarReaderBatchSize': 100 };
    expect(await rowsOf(sql, { threads: 1, memoryLimit: '8mb', config })).toEqual([[500_500n, 20_000_000n]]);
  });

  test.each([TIGHT, TIGHT_ON_WORKERS])('keep the order of ties, with %o', (options) =>
    expectSpilled(
      'Window',
      'SELECT id, row_number() OVER w, lag(s) OVER w, sum(id) OVER w FROM t WINDOW w AS (PARTITION BY k % 300 ORDER BY id % 2)',
      { options },
    ),
  );
});

test.each([
  ['SELECT max(m) FROM (SELECT lag(s) IGNORE NULLS OVER (ORDER BY s) m FROM big)', 'One partition of this window'],
  ['SELECT size(collect_list(s)) FROM big', 'What an aggregate keeps for one group'],
])('what cannot spill fails clearly: %s', async (sql, what) => {
  const big = 'WITH big AS (SELECT repeat(string(id), 5000) AS s FROM range(1000, 2000))';
  const error = await failureOf(queryOnce(`${big} ${sql}`, { threads: 1, memoryLimit: '1mb' }));
  expect(error).toMatchObject({ code: 'UNABLE_TO_ACQUIRE_MEMORY', message: expect.stringContaining(what) });
});

test("a connection's queries share its limit, and give it back", async () => {
  const db = await connect({ threads: 1, memoryLimit: '1mb', config: SMALL_BATCHES });
  const sql = 'SELECT id FROM range(25000) ORDER BY -id';
  const spills = async () => (await db.explain(sql, { analyze: true })).text.includes('Spilled');
  expect(await spills()).toBe(false);
  const stream = db.stream(sql)[Symbol.asyncIterator]();
  await stream.next();
  expect(await spills()).toBe(true);
  await stream.return();
  expect(await spills()).toBe(false);
});
