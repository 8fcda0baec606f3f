import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { col, connect, sql } from '../../packages/coppice/src/index.ts';
import * as casts from '../../packages/core/src/casts/cast.ts';
import * as literals from '../../packages/planner/src/analyzer/expressions/literals.ts';
import * as limits from '../../packages/planner/src/analyzer/limits.ts';
import { ColumnIds } from '../../packages/planner/src/index.ts';
import * as equivalence from '../../packages/planner/src/logical/equivalence.ts';
import * as derivedFacts from '../../packages/scanner/src/pruner/derived-facts.ts';
import { StatementGrammar } from '../../packages/sql/src/grammar/statements.ts';
import { replaceClock } from '../support/clock.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

// The clock here moves only with the calls that a test counts, so a turn of 10 ms holds a known number of them.

const newDirectory = temporaryDirectories();
const TERMS = 3000;
const numbers = Array.from({ length: TERMS }, (_, i) => i);
const list = (item, separator = ', ') => numbers.map(item).join(separator);

let now = 1e9;
beforeAll(() => replaceClock(() => now));
afterEach(() => vi.restoreAllMocks());

/** Counts the calls of a method, in all and in the busiest turn of the event loop. */
function meterOf(object, method, listener = () => {}) {
  const original = object[method];
  const counts = { total: 0, most: 0 };
  let inTurn = 0;
  vi.spyOn(object, method).mockImplementation(function (...args) {
    if (inTurn === 0) setImmediate(() => (inTurn = 0));
    now += 0.05;
    counts.most = Math.max(counts.most, ++inTurn);
    listener(++counts.total);
    return original.apply(this, args);
  });
  return counts;
}

function expectSpread({ total, most }) {
  expect(total).toBeGreaterThanOrEqual(TERMS);
  expect(most).toBeLessThan(total / 3);
}

const COUNT = 'SELECT count(*) n FROM range(5000)';
const MEMBER = `id IN (${numbers})`;
const IN = `${COUNT} WHERE ${MEMBER}`;
const ORS = `${COUNT} WHERE ${list((i) => `id = ${i}`, ' OR ')}`;

/** Each has the answer `TERMS`. */
const TEXTS = {
  IN: [IN],
  parameters: [`${COUNT} WHERE id IN (${list(() => '?')})`, { params: numbers }],
  'a template': [sql`SELECT count(*) n FROM range(5000) WHERE id IN (${sql.list(numbers)})`],
  'IN in a CTE in a subquery': [`SELECT (WITH c AS (${IN}) FROM c) n`],
  VALUES: [`SELECT count(*) n FROM VALUES ${list((i) => `(${i}, 'a')`)}`],
  'a select list': [`SELECT c${TERMS - 1} n FROM (SELECT ${list((i) => `${i + 1}L c${i}`)})`],
  OR: [ORS],
  CASE: [`${COUNT} WHERE CASE id ${list((i) => `WHEN ${i} THEN id`, ' ')} END >= 0`],
  'UNION ALL': [`SELECT count(*) n FROM (${list((i) => `SELECT ${i}`, ' UNION ALL ')})`],
};

describe.each(Object.entries(TEXTS))('a statement with %s', (_, args) => {
  test('is parsed and analyzed over many turns', async () => {
    const parsed = meterOf(StatementGrammar.prototype, 'take');
    const bound = meterOf(literals, 'bindLiteral');
    expect((await (await connect()).query(...args)).rows()).toEqual([{ n: BigInt(TERMS) }]);
    expectSpread(parsed);
    expectSpread(bound);
  });
});

test.each(
  Object.entries({
    'GROUP BY': `SELECT max(n) n FROM (${COUNT} GROUP BY ${MEMBER})`,
    'ORDER BY': `SELECT id n FROM range(5000) ORDER BY ${MEMBER}, id LIMIT 1`,
    'ORDER BY after a UNION': `SELECT id n FROM range(5000) UNION SELECT 0 ORDER BY n IN (${numbers}), n LIMIT 1`,
    "a window's partition": `SELECT max(n) n FROM (SELECT count(*) OVER (PARTITION BY ${MEMBER}) n FROM range(5000))`,
    "a window's order": `SELECT count(*) OVER (ORDER BY ${MEMBER} DESC) n FROM range(5000) ORDER BY id LIMIT 1`,
    "a window's aggregate": `SELECT count_if(${MEMBER}) OVER () n FROM range(5000) LIMIT 1`,
    "a window function's argument": `SELECT count_if(b) n FROM (SELECT lag(${MEMBER}) OVER (ORDER BY id) b FROM range(5000))`,
    PIVOT: `FROM (SELECT id, 0 p FROM range(5000)) PIVOT (count_if(${MEMBER}) FOR p IN (0 n))`,
    'a generator': `SELECT count(*) n FROM (SELECT explode(array(${numbers})))`,
    'LATERAL VIEW': `SELECT count(*) n FROM range(1) LATERAL VIEW explode(array(${numbers}))`,
  }),
)('a long expression in %s is analyzed over many turns', async (_, text) => {
  const bound = meterOf(limits, 'checkExpressionDepth');
  expect((await (await connect()).query(text)).rows()).toEqual([{ n: BigInt(TERMS) }]);
  expectSpread(bound);
});

test('a long view is parsed and analyzed over many turns', async () => {
  await using db = await connect({ warehouse: newDirectory() });
  await db.query(`CREATE VIEW v AS ${IN}`);
  const parsed = meterOf(StatementGrammar.prototype, 'take');
  const bound = meterOf(literals, 'bindLiteral');
  expect((await db.query('FROM v')).rows()).toEqual([{ n: BigInt(TERMS) }]);
  expectSpread(parsed);
  expectSpread(bound);
});

test('long constants are folded over many turns', async () => {
  const cast = meterOf(casts, 'castValue');
  expect((await (await connect()).query(IN)).rows()).toEqual([{ n: BigInt(TERMS) }]);
  expectSpread(cast);
});

describe('a scan with a long filter', () => {
  const PAIRS = list((i) => `(a = ${i} AND b = ${i})`, ' OR ');

  test.each([
    ['files', ''],
    ['directories', 'PARTITIONED BY (a, b)'],
  ])('compiles its pruner for %s over many turns', async (_, layout) => {
    await using db = await connect({ warehouse: newDirectory(), config: { 'coppice.parallel.threshold': '1p' } });
    await db.query(`CREATE TABLE t USING parquet ${layout} AS SELECT id, id a, id % 2 b FROM range(4)`);
    const compiled = meterOf(derivedFacts, 'compileDescriber');
    expect((await db.query(`SELECT id FROM t WHERE ${PAIRS} ORDER BY id`)).rows()).toEqual([{ id: 0n }, { id: 1n }]);
    expectSpread(compiled);
  });
});

test('a long isin is analyzed over many turns', async () => {
  const bound = meterOf(literals, 'bindLiteral');
  expect(await (await connect()).range(5000).where(col('id').isin(numbers)).count()).toBe(TERMS);
  expectSpread(bound);
});

test('one rule of the optimizer takes many turns over a long condition', async () => {
  const compared = meterOf(equivalence, 'distinctExprs');
  await (await connect()).explain(ORS);
  expect(compared.total).toBeGreaterThanOrEqual(TERMS);
  expect(compared.most).toBeLessThan(TERMS / 3);
});

test.each([
  ['parsing', StatementGrammar.prototype, 'take', IN],
  ['analysis', ColumnIds.prototype, 'newColumn', TEXTS['a select list'][0]],
  ['a rule', equivalence, 'distinctExprs', ORS],
])('a statement that is cancelled in %s stops there', async (_, object, method, text) => {
  const controller = new AbortController();
  const calls = meterOf(object, method, (total) => total === 100 && controller.abort());
  const db = await connect();
  expect((await failureOf(db.query(text, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
  expect(calls.total).toBeLessThan(TERMS / 2);
});

test('long statements that run together each get their own answer', async () => {
  meterOf(StatementGrammar.prototype, 'take');
  const db = await connect();
  const results = await Promise.all(
    [1, 2, 5].map((step) => db.query(`${COUNT} WHERE id IN (${list((i) => i * step)})`)),
  );
  expect(results.map((result) => result.rows()[0].n)).toEqual([3000n, 2500n, 1000n]);
});

test('a SET that is not awaited still precedes the next statement', async () => {
  const db = await connect();
  const [, result] = await Promise.all([db.query("SET TIME ZONE '+03:00'"), db.query('SELECT current_timezone() z')]);
  expect(result.rows()).toEqual([{ z: '+03:00' }]);
});

test('a long template is checked before it runs', async () => {
  const text = sql`SELECT 1 IN (${sql.list(numbers)}), '${1}'`;
  const db = await connect();
  for (const run of [db.query(text), db.explain(text), db.write(text, 'never-written')].map(failureOf))
    expect((await run).message).toMatch(/inside quotes/);
});

test('the longest chain of CTEs can be analyzed twice within the stack', async () => {
  const links = Array.from({ length: 990 }, (_, i) => `c${i + 1} AS (SELECT x FROM c${i})`);
  const text = `WITH c0 AS (SELECT 1 x), ${links} FROM c990 UNION ALL FROM c990`;
  expect((await (await connect()).query(text)).rows()).toEqual([{ x: 1 }, { x: 1 }]);
});

test('a chain of limits settles, though its projection rises past only one in each pass', async () => {
  await using db = await connect();
  const step = (i) => `t${i + 1} AS (SELECT x + 1 AS x FROM t${i} WHERE x >= 0 LIMIT ${900 - i})`;
  const steps = numbers.slice(0, 110).map(step);
  const text = `WITH t0 AS (SELECT id AS x FROM range(1000)), ${steps} SELECT count(*) AS n, min(x) AS x FROM t110`;
  expect((await db.query(text)).rows()).toEqual([{ n: 791n, x: 110n }]);
});

test('a statement keeps the database and the views of its start, whatever runs beside it', async () => {
  await using db = await connect({ warehouse: newDirectory() });
  const setUp = [
    'CREATE DATABASE x',
    'CREATE TABLE t AS SELECT 1 n',
    'CREATE TABLE x.t AS SELECT 2 n',
    'CREATE TEMP VIEW v AS SELECT 99 n',
  ];
  for (const statement of setUp) await db.query(statement);
  const long = `1 IN (${Array.from({ length: 20_000 }, (_, i) => i)})`;
  const statements = [
    `INSERT OVERWRITE t SELECT n FROM v WHERE ${long}`,
    `CREATE TABLE u AS SELECT current_database() d WHERE ${long}`,
    'USE x',
    'CREATE OR REPLACE TEMP VIEW v AS SELECT 7 n',
  ];
  await Promise.all(statements.map((statement) => db.query(statement)));
  const result = await db.query('SELECT a.n AS a, b.n AS b, d FROM default.t a, x.t b, default.u');
  expect(result.rows()).toEqual([{ a: 99, b: 2, d: 'default' }]);
});

test('so does the action of a DataFrame', async () => {
  await using db = await connect({ warehouse: newDirectory() });
  for (const statement of ['CREATE DATABASE x', 'CREATE TABLE t AS SELECT 1L id']) await db.query(statement);
  const rows = db.range(3).where(col('id').isin(Array.from({ length: 20_000 }, (_, i) => i)));
  await Promise.all([rows.write.mode('append').saveAsTable('t'), db.query('USE x')]);
  expect((await db.query('SELECT count(*) AS n FROM default.t')).rows()).toEqual([{ n: 4n }]);
});
