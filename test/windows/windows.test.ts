import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { exactRows, failureOf, ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const RUNS = Number(process.env.COPPICE_RUNS ?? 40);

const TABLE = `
  WITH h AS (SELECT i, hash(i) AS a, hash(i + 1000) AS b, hash(i + 2000) AS c FROM range(400) r(i))
  SELECT i::INT AS id,
    nullif(a % 4, 3)::INT AS few,
    nullif(b % 90, 0)::INT AS many,
    nullif(c % 25, 7)::INT - 12 AS v,
    CASE WHEN b % 9 > 0 THEN ((c % 60)::INT - 30) / 4 END AS f,
    CASE WHEN a % 11 > 0 THEN (b % 1000)::BIGINT * 9007199254740991 + i END AS big,
    CASE WHEN c % 7 > 0 THEN ((a % 5000)::INT * 0.01)::DECIMAL(9, 2) END AS price,
    CASE WHEN a % 5 > 0 THEN ['', 'a', 'shared prefix ', 'é'][1 + (b % 4)::INT] || c % 6 END AS s,
    CASE WHEN b % 13 > 0 THEN DATE '2024-01-01' + (a % 200)::INT END AS day,
    CASE WHEN c % 6 > 0 THEN [nullif(x, 2) FOR x IN range((a % 5)::INT)] END AS list
  FROM h`;

const file = `${temporaryDirectories()()}-t.parquet`;
const connections = {};
let duckDb;

beforeAll(async () => {
  duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  await duckDb.run(`CREATE TABLE t AS ${TABLE}; COPY t TO '${file}'`);
  const tables = { t: file };
  const config = { ...ON_WORKERS.config, 'spark.sql.parquet.columnarReaderBatchSize': '7' };
  connections['on one thread'] = await connect({ tables, threads: 1 });
  connections['in tiny batches on workers'] = await connect({ tables, ...ON_WORKERS, config });
});
afterAll(() => Promise.all(Object.values(connections).map((db) => db.close())));

/** Decimals are compared unscaled, and doubles to nine digits. */
function cell(value) {
  if (typeof value === 'number' && !Number.isInteger(value)) return String(Number(value.toPrecision(9)));
  return String(value?.value ?? value?.days ?? value);
}
const asBag = (rows) => rows.map((row) => row.map(cell).join('|')).sort();

const partition = fc.constantFrom(
  '',
  'PARTITION BY few',
  'PARTITION BY many',
  'PARTITION BY few, s',
  'PARTITION BY id % 2',
);
const direction = fc.constantFrom('ASC NULLS FIRST', 'ASC NULLS LAST', 'DESC NULLS FIRST', 'DESC NULLS LAST');
const sortKey = (...columns) => fc.tuple(fc.constantFrom(...columns), direction).map((words) => words.join(' '));
const tiedOrder = fc
  .array(sortKey('v', 'f', 'big', 'price', 's', 'day', 'few'), { minLength: 1, maxLength: 2 })
  .map(String);
const totalOrder = tiedOrder.map((keys) => `${keys}, id`);

function frame(unit, suffix = '') {
  const bound = (offset) => {
    if (offset === 0) return 'CURRENT ROW';
    const size = Number.isFinite(offset) ? `${Math.abs(offset)}${suffix}` : 'UNBOUNDED';
    return `${size} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
  };
  const offsets = [-150, -37, -9, -2, -1, 0, 0, 1, 3, 20, 70];
  return fc
    .tuple(fc.constantFrom(-Infinity, -Infinity, ...offsets), fc.constantFrom(Infinity, Infinity, ...offsets))
    .map(([a, b]) => `${unit} BETWEEN ${bound(Math.min(a, b))} AND ${bound(Math.max(a, b))}`);
}

/** A pair gives DuckDB's spelling second. */
const AGGREGATES = [
  'count(*)',
  'count(s)',
  'sum(v)',
  'sum(price)',
  'sum(CAST(big AS DECIMAL(20, 0)))',
  'avg(f)',
  'min(s)',
  'max(big)',
  'min(day)',
  'max(f)',
  'bit_xor(v)',
  'bool_or(v > 9)',
  ['percentile(v, 0.25)', 'quantile_cont(v, 0.25)'],
];
const ORDERED = [
  'first_value(s)',
  'last_value(big)',
  'nth_value(price, 3)',
  ['first_value(s) IGNORE NULLS', 'first_value(s IGNORE NULLS)'],
  ['last_value(price) IGNORE NULLS', 'last_value(price IGNORE NULLS)'],
  ['nth_value(s, 2) IGNORE NULLS', 'nth_value(s, 2 IGNORE NULLS)'],
  ['nth_value(s, 3, true)', 'nth_value(s, 3 IGNORE NULLS)'],
  ['nth_value(s, 3, false)', 'nth_value(s, 3)'],
];
const RANKINGS = ['rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()'];
const POSITIONS = [
  'row_number()',
  'ntile(7)',
  'lag(s)',
  'lead(big, 3)',
  'lag(v, 2, id)',
  "lead(s, 1, 'none')",
  'lag(price, 0)',
  ['lag(s, 2) IGNORE NULLS', 'lag(s, 2 IGNORE NULLS)'],
  ["lag(s, 1, 'none', true)", "lag(s, 1, 'none' IGNORE NULLS)"],
  ['lead(price) IGNORE NULLS', 'lead(price IGNORE NULLS)'],
];

const over = (calls, order, frames = fc.constant('')) =>
  fc.tuple(fc.constantFrom(...calls), partition, order, frames).map(([call, keys, by, bounds]) => {
    const [ours, theirs = ours] = [call].flat();
    return [ours, theirs].map((text) => `${text} OVER (${keys} ${by && `ORDER BY ${by}`} ${bounds})`);
  });
const anyCall = fc.oneof(
  over(RANKINGS, tiedOrder),
  over(POSITIONS, totalOrder),
  over(AGGREGATES, fc.oneof(fc.constant(''), tiedOrder)),
  over(AGGREGATES, totalOrder, frame('ROWS')),
  over(ORDERED, totalOrder, frame('ROWS')),
  over(AGGREGATES, sortKey('v', 'many', 'id'), frame('RANGE')),
  over(AGGREGATES, sortKey('f', 'price'), frame('RANGE', '.25')),
);

describe.each(['on one thread', 'in tiny batches on workers'])('%s', (name) => {
  const rowsOf = async (sql) => exactRows((await connections[name].query(sql)).table);

  async function expectSameRows(sql, peerSql = sql) {
    expect(asBag(await rowsOf(sql)), sql).toEqual(asBag((await duckDb.runAndReadAll(peerSql)).getRows()));
  }

  test('random windows agree with DuckDB', () =>
    fc.assert(
      fc.asyncProperty(fc.array(anyCall, { minLength: 1, maxLength: 3 }), (calls) =>
        expectSameRows(...[0, 1].map((dialect) => `SELECT id, ${calls.map((call) => call[dialect])} FROM t`)),
      ),
      { seed: 5, numRuns: RUNS },
    ));

  test('a bound on a rank keeps the rows that it keeps in DuckDB', () => {
    const ranking = fc.oneof(over(['rank()', 'dense_rank()'], tiedOrder), over(['row_number()'], totalOrder));
    const bound = fc.constantFrom('= 1', '= 3', '<= 2', '< 6', '<= 200', 'IN (1, 4)', '< 1', 'BETWEEN 2 AND 4');
    return fc.assert(
      fc.asyncProperty(ranking, bound, ([call], test) =>
        expectSameRows(`SELECT * FROM (SELECT id, ${call} AS place FROM t) WHERE place ${test}`),
      ),
      { seed: 6, numRuns: RUNS / 2 },
    );
  });

  test.each([
    'SELECT id, count(*) OVER (ORDER BY day RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW) FROM t',
    'SELECT id, sum(v) OVER (PARTITION BY few) FROM t WHERE id < 0',
    'SELECT count(*) OVER () FROM t',
    'SELECT * FROM (SELECT id, few, rank() OVER (ORDER BY v NULLS LAST) FROM t) WHERE few = 1',
    'SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY few ORDER BY id) AS r, count(*) OVER (PARTITION BY few ORDER BY id ROWS BETWEEN CURRENT ROW AND 5 FOLLOWING) FROM t) WHERE r = 1',
    'SELECT * FROM (SELECT id, many, count(*) OVER (PARTITION BY few) FROM t) a JOIN (SELECT id FROM t WHERE id < 3) b ON a.many = b.id',
    'SELECT id, (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY b.v NULLS LAST) AS r FROM t b WHERE b.many = a.many)) FROM t a',
  ])('%s', (sql) => expectSameRows(sql));

  test('a frame is collected in its order', async () => {
    const sql = 'SELECT collect_list(id) OVER (ORDER BY id ROWS 70 PRECEDING) FROM t ORDER BY id';
    const expected = Array.from({ length: 400 }, (_, id) => [
      Array.from({ length: Math.min(id, 70) + 1 }, (_, i) => Math.max(0, id - 70) + i),
    ]);
    expect(await rowsOf(sql)).toEqual(expected);
  });

  test('a huge value leaves no rounding in the frames after it', async () => {
    const sql = `SELECT sum(if(id = 0, 1e300, 0.5D)) OVER (ORDER BY id ROWS 19 PRECEDING) FROM t ORDER BY id OFFSET 20`;
    expect(new Set((await rowsOf(sql)).flat())).toEqual(new Set([10]));
  });

  test('NaN ranks highest and the two zeros tie, as in Spark', async () => {
    const rows =
      "VALUES (1, 0D), (2, -0.0D), (3, double('nan')), (4, double('inf')), (5, NULL), (6, double('nan')) t(i, d)";
    const ranked = `SELECT i, dense_rank() OVER (ORDER BY d DESC NULLS FIRST) AS r FROM ${rows}`;
    expect((await rowsOf(`SELECT r FROM (${ranked}) ORDER BY i`)).flat()).toEqual([4, 4, 2, 3, 1, 2]);
    expect((await rowsOf(`SELECT i FROM (${ranked}) WHERE r <= 2 ORDER BY i`)).flat()).toEqual([3, 5, 6]);
  });

  test('aggregates with large states slide as in Spark', async () => {
    const sql = `SELECT sum(a), round(sum(b), 6), sum(c), sum(d), sum(e) FROM (
      SELECT size(collect_set(x) OVER w) a, stddev(x) OVER w b, percentile_approx(x, 0.5) OVER w c,
        approx_count_distinct(x) OVER w d, max_by(id, id * id % 1009) OVER w e
      FROM (SELECT id, id * id % 37 AS x FROM range(500))
      WINDOW w AS (ORDER BY id ROWS BETWEEN 90 PRECEDING AND 3 FOLLOWING))`;
    expect(await rowsOf(sql)).toEqual([[9380n, 5813.420433, 8819n, 9380n, 103_562n]]);
  });

  test('FILTER keeps an argument from the rows that it drops', async () => {
    const sql = 'SELECT sum(6 DIV id) FILTER (WHERE id <> 0) OVER (ORDER BY id) FROM range(4) ORDER BY id';
    expect((await rowsOf(sql)).flat()).toEqual([null, 6n, 9n, 11n]);
  });

  test('a sum that overflows its type is an error', async () => {
    const failure = await failureOf(rowsOf('SELECT sum(big) OVER (ORDER BY id) FROM t'));
    expect(failure.code).toBe('ARITHMETIC_OVERFLOW');
  });

  test('generators repeat each row for its elements', async () => {
    const pairs = 'SELECT id, generate_subscripts(list, 1) - 1, unnest(list) FROM t';
    const empty = 'SELECT id, NULL, NULL FROM t WHERE coalesce(len(list), 0) = 0';
    await expectSameRows('SELECT id, posexplode(list) FROM t', pairs);
    await expectSameRows('SELECT id, posexplode_outer(list) FROM t', `${pairs} UNION ALL ${empty}`);
  });

  test('a batch that multiplies goes on in pieces', async () => {
    await expectSameRows(
      'SELECT id, count(*), sum(x), max(s) FROM t LATERAL VIEW OUTER explode(if(id = 9, NULL, sequence(0, id))) AS x GROUP BY id',
      'SELECT id, if(id = 9, 1, id + 1), if(id = 9, NULL, id * (id + 1) // 2), s FROM t',
    );
  });

  test.each([
    '0, 1000, 7',
    '5, -6, -1',
    '3, 3',
    '9, 1',
    '9007199254740980, 9007199254741000, 3',
    '-9223372036854775807, 9223372036854775807, 4611686018427387904',
  ])('range(%s)', (bounds) => expectSameRows(`SELECT * FROM range(${bounds})`));

  test('a range is made only as far as it is read', async () => {
    expect(await rowsOf('SELECT * FROM range(1000000000000000) LIMIT 2')).toEqual([[0n], [1n]]);
  });
});

test('wide frames over many rows take linear time', async () => {
  const sql = `SELECT count_if(running = id * (id + 1) DIV 2), count_if(least = greatest(0, id - 100000)) FROM (
    SELECT id, sum(id) OVER (ORDER BY id) AS running, min(id) OVER (ORDER BY id ROWS 100000 PRECEDING) AS least
    FROM range(300000))`;
  expect(exactRows((await connections['on one thread'].query(sql)).table)).toEqual([[300_000n, 300_000n]]);
});
