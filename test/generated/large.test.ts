import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { beforeAll, expect, test } from 'vitest';
import { queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { choicesFrom } from './choices.ts';

// Some faults need many rows: hashes that collide, tables that grow, rows that spill. A count would not show a row that
// went astray, so each query ends in a checksum that ties its numbers to one another.

const RUNS = Number(process.env.COPPICE_RUNS ?? 12);
const SEED = process.env.COPPICE_SEED ?? '1';

/** Each key is made of a number `n` and its hash `h`, in DuckDB's SQL. */
const KEYS = {
  dense: 'n::INT',
  sparse: '(h % 2147483647)::INT',
  wide: '((h >> 1)::BIGINT - 4611686018427387904)',
  instant: 'make_timestamp(1600000000000000 + (h % 100000000000000)::BIGINT)',
  fraction: 'sqrt(n) - 300',
  money: '((h % 10000000000000000)::DECIMAL(16, 0) * 0.01)::DECIMAL(18, 2)',
  huge: '(h::HUGEINT * 1000003)::DECIMAL(38, 0)',
  code: "'c' || n",
  text: "'a prefix that all of them share é ' || h",
  skewed: '(CASE WHEN h % 3 = 0 THEN n ELSE n % 1000 END)::INT',
};
const FEW = ['p', 'kind'];

/** No `n` repeats in `u`. In `d` most do, and some keys are NULL. */
const TABLES = {
  u: { rows: 220_000, n: 'i', isNull: () => 'false' },
  d: { rows: 300_000, n: '(hash(i + 7) % 260000)::BIGINT', isNull: (key) => `hash(i, '${key}') % 50 = 0` },
};

const directory = temporaryDirectories()();
const tables = {};
let duckDb;

beforeAll(async () => {
  duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  mkdirSync(directory);
  for (const [name, { rows, n, isNull }] of Object.entries(TABLES)) {
    tables[name] = `${directory}/${name}`;
    const keys = Object.entries(KEYS).map(([key, sql]) => `if(${isNull(key)}, NULL, ${sql}) AS ${key}`);
    await duckDb.run(`CREATE TABLE ${name} AS SELECT i AS id, (n % 3)::INT AS p, 'k' || n % 40 AS kind, ${keys}
      FROM (SELECT i, ${n} AS n, hash(n + ${Number(SEED)}) AS h FROM range(${rows}) t(i))`);
    await duckDb.run(`COPY ${name} TO '${tables[name]}' (FORMAT parquet, PARTITION_BY p, ROW_GROUP_SIZE 50000)`);
  }
}, 120_000);

/** Gives two integers for each row, `x` and `y`. */
function randomQuery({ pick, below, some }) {
  const key = pick(...Object.keys(KEYS));
  const keys = [...new Set([key, ...some(2, () => pick(key, ...FEW, ...Object.keys(KEYS)))])];
  const table = () => {
    const name = pick('u', 'd');
    return pick(
      name,
      name,
      `(SELECT * FROM ${name} WHERE ${pick('id % 7 < 3', 'id < 70000', 'id % 997 = 0', 'p = 1')})`,
    );
  };
  const order = `${[pick(key, ...FEW), key].map((each) => `${each} ${pick('ASC', 'DESC')} NULLS ${pick('FIRST', 'LAST')}`)}, id`;
  // Many rows share a skewed key, and would make too many pairs.
  const linked = keys.includes('skewed') ? [...keys, 'dense'] : keys;
  const on = linked.map((each) => `a.${each} = b.${each}`).join(' AND ') + pick('', '', ' AND a.id % 5 <> b.id % 5');
  const hint = `/*+ ${pick('BROADCAST', 'SHUFFLE_HASH', 'MERGE')}(b) */`;
  const call = pick('row_number()', 'lag(id)', 'sum(id)', 'max(id)');
  const joined = () =>
    `SELECT ${pick('', hint)} a.id x, b.id y FROM ${table()} a ${pick('INNER', 'LEFT', 'RIGHT', 'FULL')} JOIN ${table()} b ON ${on}`;
  return pick(
    joined,
    joined,
    () => `SELECT id x, 1 y FROM ${table()} a WHERE ${pick('', 'NOT')} EXISTS (SELECT 1 FROM ${table()} b WHERE ${on})`,
    () => `SELECT id x, if(${key} IN (SELECT ${key} FROM ${table()} b), 1, 0) y FROM ${table()} a`,
    () => `SELECT id x, (SELECT max(id) FROM ${table()} b WHERE a.${key} = b.${key}) y FROM ${table()} a`,
    () =>
      `SELECT min(id) x, ${pick('sum(id)', 'count(DISTINCT kind)', 'max(id)')} y FROM ${table()} a GROUP BY ${keys}`,
    () => `SELECT min(id) x, count(DISTINCT ${key}) y FROM ${table()} a GROUP BY ${pick(...FEW, 'skewed')}`,
    () => `SELECT g.id x, b.id y FROM (SELECT max(id) id, ${pick('min', 'max')}(${key}) k FROM ${table()} a GROUP BY id % 90001) g
      JOIN u b ON g.k = b.${key} AND b.id % 100 = g.id % 100`,
    () => `SELECT b.id x, 1 y FROM (SELECT ${key} FROM ${table()} a ${pick('UNION', 'INTERSECT', 'EXCEPT ALL', 'INTERSECT ALL')}
      SELECT ${key} FROM ${table()} b) s JOIN (SELECT max(id) id, ${key} FROM u GROUP BY 2) b USING (${key})`,
    () =>
      `SELECT id x, ${call} OVER (${pick('', 'PARTITION BY kind', `PARTITION BY ${keys}`)} ORDER BY ${order}) y FROM ${table()} a`,
    () => `SELECT id x, 1 y FROM ${table()} a ORDER BY ${order} LIMIT ${10 ** below(6)} OFFSET ${pick(0, 0, 50_000)}`,
  )();
}

const WAYS = [
  { threads: 1 },
  { threads: 2 },
  { threads: 2, memoryLimit: '48MB' },
  { threads: 2, config: { 'spark.sql.autoBroadcastJoinThreshold': -1 } },
];

test(`${RUNS} queries on large tables give DuckDB's checksums`, { timeout: 20_000 * RUNS }, async () => {
  for (let run = 0; run < RUNS; run++) {
    const choices = choicesFrom(`large/${SEED}/${run}`);
    const [x, y] = ['x', 'y'].map((name) => `(coalesce(CAST(${name} AS BIGINT), -2) % 1000003 + 3)`);
    const sql = `SELECT count(*) AS n, sum(${x} * ${y} % 1000033) AS checksum FROM (${randomQuery(choices)}) q`;
    const way = choices.pick(...WAYS);
    const expected = (await duckDb.runAndReadAll(sql)).getRows()[0].map(String);
    const ours = await queryOnce(sql, { tables, ...way }).then(
      (result) => Object.values(result.rows()[0]).map(String),
      String,
    );
    expect.soft(ours, `Query ${run} of seed ${SEED}, with ${JSON.stringify(way)}: ${sql}`).toEqual(expected);
  }
});
