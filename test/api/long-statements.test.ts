import { serialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { col, connect, sql } from '../../packages/coppice/src/index.ts';
import * as inference from '../../packages/coppice/src/values/infer.ts';
import * as aggregates from '../../packages/core/src/aggregates/definition.ts';
import * as casts from '../../packages/core/src/casts/cast.ts';
import * as toText from '../../packages/core/src/casts/to-string.ts';
import { Applier } from '../../packages/core/src/evaluator/apply.ts';
import * as evaluator from '../../packages/core/src/evaluator/compile.ts';
import * as builders from '../../packages/core/src/expressions/build.ts';
import * as work from '../../packages/core/src/expressions/work.ts';
import * as values from '../../packages/core/src/types/value.ts';
import * as literals from '../../packages/planner/src/analyzer/expressions/literals.ts';
import * as limits from '../../packages/planner/src/analyzer/limits.ts';
import { ColumnIds } from '../../packages/planner/src/index.ts';
import { Meanings } from '../../packages/planner/src/logical/equivalence.ts';
import * as estimates from '../../packages/planner/src/logical/estimate.ts';
import * as predicates from '../../packages/planner/src/logical/predicates.ts';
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
  CTEs: [`WITH ${list((i) => `c${i} AS (SELECT ${i + 1}L n)`)} FROM c${TERMS - 1}`],
  'an IN that names its column': [`SELECT count_if(${MEMBER}) n FROM range(5000)`],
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

test('parameters are converted over many turns, as they were at the call', async () => {
  const converted = meterOf(inference, 'inferType');
  const [day, text] = [new Date(0), `SELECT count(*) n, ? day FROM range(5000) WHERE id IN (${list(() => '?')})`];
  const params = [day, ...numbers];
  const result = (await connect()).query(text, { params });
  day.setTime(1);
  params.fill(0);
  expect((await result).rows()).toEqual([{ n: BigInt(TERMS), day: new Date(0) }]);
  expectSpread(converted);
});

test('an array parameter is bounded and printed over many turns', async () => {
  await using db = await connect({ warehouse: newDirectory() });
  await db.query('CREATE TABLE t AS SELECT int(id) v FROM range(10)');
  const wanted = Array.from({ length: 4 * TERMS }, (_, i) => (i === 7 ? null : i + 5));
  const [compared, printed] = [meterOf(values, 'compareValues'), meterOf(toText, 'valueToString')];
  const result = await db.query('SELECT count(*) n FROM t WHERE array_contains(?, v)', { params: [wanted] });
  expect(result.rows()).toEqual([{ n: 5n }]);
  expectSpread(compared);
  expectSpread(printed);
});

test.each([
  ['copies', numbers, BigInt(TERMS)],
  ['no copies', numbers.with(-1, TERMS), null],
])('long aggregates are found to be %s over many turns', async (_, members, n) => {
  const spelled = meterOf(JSON, 'stringify');
  const means = (ids) => `(SELECT id, avg(id / 3) a FROM range(5000) WHERE id IN (${ids}) GROUP BY id)`;
  const text = `SELECT max(id) + 1 n FROM ${means(numbers)} WHERE a = (SELECT max(a) FROM ${means(members)})`;
  expect((await (await connect()).query(text)).rows()).toEqual([{ n }]);
  expectSpread(spelled);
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

const ON_THIS_THREAD = { config: { 'coppice.parallel.threshold': '1p' } };

test('a string of many escapes is read over many turns', async () => {
  const decoded = meterOf(String, 'fromCodePoint');
  const result = await (await connect()).query(`SELECT '${String.raw`\u00e9''`.repeat(TERMS)}' a`);
  expect(result.rows()).toEqual([{ a: "é'".repeat(TERMS) }]);
  expectSpread(decoded);
});

test('the members of a long IN get their type over many turns', async () => {
  const cast = meterOf(builders, 'cast');
  const result = await (await connect()).query(`${COUNT} WHERE (id, 0) IN (${list((i) => `(${i}, 0)`)})`);
  expect(result.rows()).toEqual([{ n: BigInt(TERMS) }]);
  expect(cast.total).toBeGreaterThan(2 * TERMS);
  expect(cast.most).toBeLessThan(TERMS);
});

test.each([
  ['a long condition', ORS],
  ['a long select list', `SELECT ${list((i) => `id + ${i} c${i}`)} FROM range(1)`],
])('the pipeline of %s is weighed over many turns', async (_, text) => {
  const weighed = meterOf(work, 'literalElementsOf');
  await (await connect(ON_THIS_THREAD)).query(text);
  expectSpread(weighed);
});

describe('a long pipeline', () => {
  const ITEMS = `SELECT ${list((i) => `id + ${i} c${i}`)} FROM range(2)`;

  test('goes to a worker in small messages', async () => {
    const { calls } = vi.spyOn(Worker.prototype, 'postMessage').mock;
    const [, row] = (await (await connect()).query(ITEMS)).rows();
    expect(Object.values(row)).toEqual(numbers.map((i) => BigInt(i + 1)));
    const sizes = calls.map(([message]) => serialize(message).length);
    expect(Math.max(...sizes)).toBeLessThan(sizes.reduce((a, b) => a + b) / 5);
  });

  test('is sent no further once its query is cancelled', async () => {
    const controller = new AbortController();
    const { postMessage } = Worker.prototype;
    const kinds = [];
    vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message) {
      postMessage.call(this, message);
      if (message.kind === 'installment') controller.abort();
      kinds.push(message.kind);
    });
    const db = await connect();
    expect((await failureOf(db.query(ITEMS, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
    expect(kinds.filter((kind) => kind === 'installment')).toHaveLength(1);
    expect(kinds).toContain('close');
    expect(kinds).not.toContain('request');
  });
});

describe('a long filter of a view that is joined to itself', () => {
  const PAIRS = list((i) => `(a = ${i} AND b = ${i})`, ' OR ');

  test.each([
    ['is carried to the other side', predicates, 'readsOnly'],
    ['is printed', toText, 'valueToString'],
  ])('%s over many turns', async (_, object, method) => {
    await using db = await connect({ warehouse: newDirectory(), ...ON_THIS_THREAD });
    await db.query('CREATE TABLE t USING parquet AS SELECT id a, id % 2 b FROM range(4)');
    const calls = meterOf(object, method);
    const result = await db.query(
      `WITH v AS (SELECT * FROM t WHERE ${PAIRS}) SELECT count(*) n FROM v JOIN v w USING (a)`,
    );
    expect(result.rows()).toEqual([{ n: 2n }]);
    expect(calls.total).toBeGreaterThan(2 * TERMS);
    expect(calls.most).toBeLessThan(TERMS);
  });
});

test('the repeats in a long IN are dropped over many turns', async () => {
  const keyed = meterOf(values, 'valueKey');
  const { text } = await (await connect()).explain(`${COUNT} WHERE array(id) IN (${list((i) => `array(${i % 2}L)`)})`);
  expect(text).toContain('IN ([0],[1])');
  expectSpread(keyed);
});

test.each([
  ['a filter', ORS],
  ['a select list', `SELECT ${list((i) => `id + ${i} c${i}`)} FROM range(2)`],
  ['aggregates', `SELECT ${list((i) => `sum(id + ${i}) c${i}`)} FROM range(2)`],
])('EXPLAIN spells %s over many turns', async (_, text) => {
  const spelled = meterOf(toText, 'valueToString');
  const [{ plan }] = (await (await connect()).query(`EXPLAIN EXTENDED ${text}`)).rows();
  expect(plan.match(/[=+] (cast\()?2999\b/g).length).toBeGreaterThanOrEqual(3);
  expect(spelled.total).toBeGreaterThanOrEqual(3 * TERMS - 3);
  expect(spelled.most).toBeLessThan(TERMS / 3);
});

test('the operands of many window calls are laid out only on the worker', async () => {
  const laidOut = vi.spyOn(aggregates, 'aggregateInputs');
  const calls = list((i) => `sum(id + ${i}) OVER (PARTITION BY id % 2) c${i}`);
  const db = await connect();
  await db.explain(`SELECT ${calls} FROM range(4)`);
  const inPlanning = laidOut.mock.calls.length;
  const rows = (await db.query(`SELECT ${calls} FROM range(4)`)).rows();
  expect(rows.map(({ c10 }) => c10).sort()).toEqual([22n, 22n, 24n, 24n]);
  expect(laidOut.mock.calls.length).toBe(2 * inPlanning);
});

test.each([
  ['5,000 rows', '(id, 0)', 5000, (i) => `(${2 * i}L, 0)`, true],
  ['140,000 numbers', 'id', 140_000, (i) => `${2 * i}L`, true],
  ['20,000 numbers', 'id', 20_000, (i) => `${2 * i}L`, false],
])(
  'an IN of %s goes to a worker only if its set is slow to make',
  async (_, input, length, member, goes) => {
    const members = Array.from({ length }, (_, i) => member(i));
    const posted = vi.spyOn(Worker.prototype, 'postMessage');
    const result = await (await connect()).query(`SELECT id FROM range(4) WHERE ${input} IN (${members})`);
    expect([result.rows(), posted.mock.calls.length > 0]).toEqual([[{ id: 0n }, { id: 2n }], goes]);
  },
  60_000,
);

test.each([
  ['a CASE is weakened', predicates, 'readsOnly', `CASE ${list((i) => `WHEN id = ${i + 35} THEN true`, ' ')} END`],
  [
    'an IN is sorted',
    values,
    'compareValues',
    `id IN (${list((i) => [0, 1, 2].map((k) => ((i * 7919) % TERMS) * 3 + k + 35))})`,
  ],
])('%s over many turns, and skips row groups', async (_, object, method, condition) => {
  const path = newDirectory();
  await using db = await connect({ tables: { t: path }, ...ON_THIS_THREAD });
  await db.write('SELECT id FROM range(40)', path, { rowGroupRows: 10 });
  const calls = meterOf(object, method);
  const result = await db.query(`SELECT count(id) n FROM t WHERE ${condition}`);
  expect([result.rows(), result.scans[0].metrics.rowGroupsRead]).toEqual([[{ n: 5n }], 1]);
  expectSpread(calls);
});

test('rows of VALUES that fill several batches keep their order', async () => {
  const ids = Array.from({ length: 40_000 }, (_, i) => i);
  const result = await (await connect()).query(`VALUES ${ids.map((i) => `(${i})`)}`);
  expect(result.rows().map(({ col1 }) => col1)).toEqual(ids);
});

test('many joins are ordered over many turns', async () => {
  const estimated = meterOf(estimates, 'estimateOf');
  const joins = numbers.slice(1, 60).map((i) => `JOIN range(${i + 1}) t${i} ON t${i}.id = t.id`);
  await (await connect()).explain(`SELECT count(*) FROM range(1000) t ${joins.join(' ')}`);
  expectSpread(estimated);
});

test.each([
  ['a number', (text) => `size(split('${text}', ','))`, 100_001],
  ['an array', (text) => `split('${text}', ',')[7]`, 'ab'],
])('%s that is computed from a large literal is folded on a worker', async (_, constant, value) => {
  const evaluated = vi.spyOn(evaluator, 'evaluateConstant');
  const db = await connect();
  const text = `SELECT ${constant('ab,'.repeat(100_000))} a`;
  expect((await db.query(text)).rows()).toEqual([{ a: value }]);
  expect(evaluated.mock.calls.filter(([expr]) => expr.kind === 'call')).toEqual([]);
  expect(JSON.stringify((await db.query(`EXPLAIN ${text}`)).rows())).not.toContain('split');
});

test('a long key of GROUP BY matches an item that has its terms in another order', async () => {
  const terms = numbers.map((i) => `id = ${i}`);
  const [item, key] = [terms.join(' OR '), terms.toReversed().join(' OR ')];
  const result = await (await connect()).query(
    `SELECT ${item} a, count(*) n FROM range(5000) GROUP BY ${key} ORDER BY a`,
  );
  expect(result.rows()).toEqual([
    { a: false, n: 2000n },
    { a: true, n: 3000n },
  ]);
});

test('a long isin is analyzed over many turns', async () => {
  const bound = meterOf(literals, 'bindLiteral');
  expect(await (await connect()).range(5000).where(col('id').isin(numbers)).count()).toBe(TERMS);
  expectSpread(bound);
});

test('one rule of the optimizer takes many turns over a long condition', async () => {
  const compared = meterOf(Meanings.prototype, 'add');
  await (await connect()).explain(ORS);
  expect(compared.total).toBeGreaterThanOrEqual(10 * TERMS);
  // The outermost OR alone compares every term.
  expect(compared.most).toBeLessThan(TERMS);
});

test.each([
  ['parsing', StatementGrammar.prototype, 'take', IN],
  ['analysis', ColumnIds.prototype, 'newColumn', TEXTS['a select list'][0]],
  ['a rule', Meanings.prototype, 'add', ORS],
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

test('a long OR on a computed column is judged over many turns, and skips the row groups that it can', async () => {
  const path = newDirectory();
  await using db = await connect({ tables: { t: path } });
  await db.write('SELECT id FROM range(40)', path, { rowGroupRows: 10 });
  const compiled = meterOf(evaluator, 'compileExpr');
  // Only its first and its last term hold for any row.
  const terms = list((i) => `id + ${i + 1} = ${i === 0 ? 6 : i === TERMS - 1 ? TERMS + 35 : -1}`, ' OR ');
  const result = await db.query(`SELECT id FROM t WHERE ${terms}`);
  expect([result.rows(), result.scans[0].metrics.rowGroupsRead]).toEqual([[{ id: 5n }, { id: 35n }], 2]);
  expect(compiled.most).toBeLessThan(TERMS / 3);
  expect(compiled.total).toBeGreaterThanOrEqual(TERMS);
});

test('a long OR on partitions is decided over many turns, and a term sees no partition that an earlier one took', async () => {
  const path = newDirectory();
  await using db = await connect({ tables: { t: path } });
  await db.write('SELECT id, id AS p FROM range(4)', path, { partitionBy: ['p'] });
  const applied = meterOf(Applier.prototype, 'apply');
  const terms = list((i) => (i === TERMS - 1 ? '6 DIV p = 2' : `p + ${i} = 0`), ' OR ');
  const result = await db.query(`SELECT id FROM t WHERE ${terms}`);
  expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ id: 0n }, { id: 3n }], 2]);
  expectSpread(applied);
});
