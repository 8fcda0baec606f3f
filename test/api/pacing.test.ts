import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Data, Dictionary, Int32, makeData, Table, tableFromArrays, Utf8, Vector, vectorFromArray } from 'apache-arrow';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { BoundNames } from '../../packages/coppice/src/session/bound-names.ts';
import { atOnce, sortInSteps } from '../../packages/core/src/index.ts';
import { Locations } from '../../packages/formats/src/iceberg/metadata/locations.ts';
import { constantFolding } from '../../packages/planner/src/optimizer/expressions/constant-folding.ts';
import { PhysicalPlanner } from '../../packages/planner/src/physical/planner.ts';
import { replaceClock } from '../support/clock.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

// The clock here moves only with the work that a test counts, so a turn of 10 ms holds a known amount of it.

const newDirectory = temporaryDirectories();
const ROWS = 3000;
const TEXTS = `SELECT concat('n', id) AS name FROM range(${ROWS})`;

let now = 1e9;
const restorers = [];
beforeAll(() => replaceClock(() => now));
afterEach(() => {
  for (const restore of restorers.splice(0)) restore();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

/** Counts the calls of `spend`, in all and in the busiest turn of the event loop. */
function meter(milliseconds = 0.25) {
  let inTurn = 0;
  const counts = {
    total: 0,
    most: 0,
    spend() {
      if (inTurn === 0) setImmediate(() => (inTurn = 0));
      now += milliseconds;
      counts.total++;
      counts.most = Math.max(counts.most, ++inTurn);
    },
  };
  return counts;
}

function onCall(object, method, listener) {
  const original = object[method];
  object[method] = function (...args) {
    listener();
    return original.apply(this, args);
  };
  restorers.push(() => (object[method] = original));
}

function meterOf(object, method, milliseconds) {
  const counts = meter(milliseconds);
  onCall(object, method, counts.spend);
  return counts;
}

function expectSpread({ total, most }, items) {
  expect(total).toBeGreaterThanOrEqual(items);
  expect(most).toBeLessThan(items / 2);
}

function objects(onRead) {
  return Array.from({ length: ROWS }, (_, id) => ({
    get id() {
      onRead();
      return id;
    },
  }));
}

describe('a statement', () => {
  test('pauses between a long analysis and the plan', async () => {
    const counts = meterOf(BoundNames.prototype, 'analyze', 20);
    onCall(PhysicalPlanner.prototype, 'plan', () => counts.total === 1 && counts.spend());
    await (await connect()).query('SELECT id FROM range(3)');
    expect(counts).toMatchObject({ total: 2, most: 1 });
  });

  test('pauses between the rules of the optimizer', async () => {
    const counts = meterOf(constantFolding, 'apply', 20);
    await (await connect()).query('SELECT id + (1 + 2) FROM range(3) WHERE id > 1 - 1');
    expect(counts.total).toBeGreaterThan(1);
    expect(counts.most).toBe(1);
  });
});

describe.each([
  ['collect', (frame, options) => frame.collect(options)],
  ['take', (frame, options) => frame.take(ROWS, options)],
  ['toLocalIterator', (frame, options) => frame.toLocalIterator(options).next()],
  ['show', (frame, options) => frame.show(ROWS, options)],
])('%s', (_, act) => {
  const cached = async () => {
    vi.spyOn(console, 'log').mockImplementation(() => undefined);
    const frame = (await connect()).sql(TEXTS).cache();
    await frame.count();
    return frame;
  };

  test('converts one batch over many turns', async () => {
    const frame = await cached();
    const decoded = meterOf(Buffer.prototype, 'toString');
    await act(frame);
    expectSpread(decoded, ROWS);
  });

  test('is cancelled while it converts', async () => {
    const frame = await cached();
    const controller = new AbortController();
    let decoded = 0;
    onCall(Buffer.prototype, 'toString', () => ++decoded === 100 && controller.abort());
    expect((await failureOf(act(frame, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
    expect(decoded).toBeLessThan(200);
  });
});

test.each([
  ['toArrow', (frame) => frame.toArrow()],
  ['stream', (frame) => frame.stream().next()],
])('%s converts a wide batch over many turns', async (_, act) => {
  const columns = Array.from({ length: 100 }, (_, i) => `string(id + ${i}) AS c${i}`);
  const frame = (await connect()).sql(`SELECT ${columns} FROM range(5)`).cache();
  await frame.count();
  const laidOut = meterOf(Int32Array.prototype, 'set', 1);
  await act(frame);
  expectSpread(laidOut, columns.length);
});

describe.each([
  [
    'write',
    async (data, options) => (await (await connect()).write(data, newDirectory(), { mode: 'append', ...options })).rows,
  ],
  [
    'a first query',
    async (data, options) => (await (await connect({ tables: { data } })).query('FROM data', options)).table.numRows,
  ],
])('%s', (_, takeIn) => {
  test('infers and converts objects over many turns', async () => {
    const read = meter();
    expect(await takeIn(objects(read.spend))).toBe(ROWS);
    expectSpread(read, ROWS);
  });

  test('converts an Arrow table and its dictionary over many turns', async () => {
    const length = 30 * ROWS;
    const table = tableFromArrays({ name: Array.from({ length }, (_, i) => `n${i}`) });
    const read = meterOf(Data.prototype, 'getValid');
    expect(await takeIn(table)).toBe(length);
    expectSpread(read, length);
  });

  test('is cancelled while it converts', async () => {
    const controller = new AbortController();
    let read = 0;
    const data = objects(() => ++read === 100 && controller.abort());
    expect((await failureOf(takeIn(data, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
    expect(read).toBeLessThan(200);
  });
});

test('a write keeps the rows that its array had at the call', async () => {
  const data = objects(meter().spend);
  const written = (await connect()).write(data, newDirectory(), { mode: 'append' });
  data.length = 0;
  expect((await written).rows).toBe(ROWS);
});

test('queries share one conversion of a table, and each is cancelled alone', async () => {
  const read = meter();
  const db = await connect({ tables: { data: objects(read.spend) } });
  const [converter, waiter] = [new AbortController(), new AbortController()];
  const count = async ({ signal } = {}) => (await db.query('FROM data', { signal })).table.numRows;
  const [first, second, ...others] = [failureOf(count(converter)), failureOf(count(waiter)), count(), count()];
  await new Promise(setImmediate);
  waiter.abort();
  expect((await second).code).toBe('OPERATION_CANCELED');
  converter.abort();
  expect((await first).code).toBe('OPERATION_CANCELED');
  expect(await Promise.all(others)).toEqual([ROWS, ROWS]);
  // Once to infer and once to convert, and the few before the cancellation.
  expect(Math.floor(read.total / ROWS)).toBe(2);
});

test('rows with long arrays make short batches', async () => {
  const data = Array.from({ length: 100 }, (_, id) => ({ values: Array(2000).fill(id) }));
  const { table } = await (await connect({ tables: { data } })).query('FROM data');
  expect(Math.max(...table.batches.map(({ numRows }) => numRows))).toBeLessThan(25);
  expect([...table].map(({ values }) => values.get(1999))).toEqual(data.map((_, id) => id));
});

test('an Arrow dictionary may come in several chunks', async () => {
  const chunks = [['a', 'b'], [], [null], ['c', 'd']].flatMap((texts) => vectorFromArray(texts, new Utf8()).data);
  const type = new Dictionary(new Utf8(), new Int32());
  const codes = makeData({ type, data: Int32Array.of(4, 0, 2, 3, 1), dictionary: new Vector(chunks) });
  const db = await connect({ tables: { data: new Table({ name: new Vector([codes]) }) } });
  expect((await db.query('FROM data')).rows().map(({ name }) => name)).toEqual(['d', 'a', null, 'c', 'b']);
});

describe('long arrays', () => {
  test('a sequence of integers makes no value for each element', async () => {
    const db = await connect({ threads: 1 });
    let boxed = 0;
    vi.stubGlobal('BigInt', new Proxy(BigInt, { apply: (target, _, args) => ++boxed && target(...args) }));
    const sum = async (from) => (await db.query(`SELECT sum(x) AS n FROM ${from}`)).rows()[0].n;
    expect(await sum('explode(sequence(1L, 100000)) t(x)')).toBe(5_000_050_000n);
    expect(await sum('range(2) LATERAL VIEW explode(sequence(100000, 1)) AS x')).toBe(10_000_100_000n);
    expect(await sum('range(2) LATERAL VIEW explode(sequence(id, 100000, 2)) AS x')).toBe(5_000_050_000n);
    expect(boxed).toBeLessThan(1000);
  });

  test("a generator's array is folded only if it is short", async () => {
    const db = await connect();
    const isFolded = async (count) =>
      !(await db.explain(`SELECT explode(array_repeat(1, ${count}))`)).text.includes('array_repeat');
    expect([await isFolded(3), await isFolded(100_000)]).toEqual([true, false]);
  });

  test.each([
    [
      'sequence(a, b, c)',
      ['1, 8, 3', '8, 1, -3', '4, 4, 0', 'NULL, 1, 1', '1, 2, NULL', '-2147483648, 2147483647, 2147483647'],
    ],
    ['sequence(a, b)', ['3Y, -1Y, 0', '126Y, 127Y, 0', '1Y, NULL, 0']],
    ['sequence(a, b, c)', ['-9007199254740991, 9007199254740990, 9007199254740991', '1, 3, 1']],
    ['sequence(a, b)', ['9223372036854775806, 9223372036854775807, 0']],
    ['array_repeat(a, b)', ["'x', 2, 0", 'NULL, 2, 0', "'y', NULL, 0", "'z', -1, 0"]],
    ['array_repeat(a, b)', ['struct(array(1)), 2, 0', 'NULL, 1, 0']],
  ])('%s of columns is what it is of each of %j', async (call, rows) => {
    const db = await connect();
    const answers = async (sql) => (await db.query(sql)).rows().map(({ answer }) => answer);
    const named = (row) => `SELECT ${row.split(', ').map((value, i) => `${value} AS ${'abc'[i]}`)}`;
    const singly = await Promise.all(rows.map((row) => answers(`SELECT ${call} AS answer FROM (${named(row)})`)));
    const together = await answers(`SELECT ${call} AS answer FROM VALUES (${rows.join('), (')}) t(a, b, c)`);
    const text = (value) =>
      JSON.stringify(value, (_, part) => (typeof part === 'bigint' || typeof part === 'number' ? String(part) : part));
    expect(text(together)).toBe(text(singly.flat()));
  });
});

test('a sort in steps is stable, and pauses', () => {
  const items = Array.from({ length: 5000 }, (_, id) => ({ id, key: (id * 7919) % 101 }));
  const byKey = (a, b) => a.key - b.key;
  expect(atOnce(sortInSteps(items, byKey))).toEqual(items.toSorted(byKey));
  expect([...sortInSteps(items, byKey)].length).toBeGreaterThan(100);
});

describe('a table of many files', () => {
  const FILES = 400;
  const create = async (format, warehouse = newDirectory()) => {
    const db = await connect({ warehouse });
    await db.query(`CREATE TABLE t USING ${format} PARTITIONED BY (p) AS SELECT id, id AS p FROM range(${FILES})`);
    return db;
  };

  test('has its partitions named over many turns', async () => {
    const db = await create('parquet');
    const named = meterOf(Array.prototype, 'join');
    const result = await db.query('SHOW PARTITIONS t');
    expectSpread(named, FILES);
    expect(result.rows().map(({ partition }) => partition)).toEqual(
      Array.from({ length: FILES }, (_, p) => `p=${p}`).sort(),
    );
  });

  test.each([
    ['delta', [JSON, 'stringify'], [JSON, 'parse']],
    ['iceberg', [Locations.prototype, 'record'], [Locations.prototype, 'find']],
  ])('in %s is committed and opened over many turns', async (format, writing, reading) => {
    const warehouse = newDirectory();
    const written = meterOf(...writing);
    await create(format, warehouse);
    expectSpread(written, FILES);
    const read = meterOf(...reading);
    const result = await (await connect({ warehouse })).query('SELECT id FROM t WHERE p = 7');
    expectSpread(read, FILES);
    expect(result.rows()).toEqual([{ id: 7n }]);
  });
});

test('a vast directory is not searched for a name like a missing one', async () => {
  const folder = newDirectory();
  const hint = async () => (await failureOf((await connect()).query(`FROM parquet.\`${folder}/ordrs\``))).hint;
  mkdirSync(join(folder, 'orders'), { recursive: true });
  expect(await hint()).toContain('Did you mean');
  for (let p = 0; p < 2000; p++) mkdirSync(join(folder, `p=${p}`));
  expect(await hint()).toContain('There is no "ordrs"');
});

test.each([
  ['a fraction for an integer', 1, 2.5],
  ['a number for a string', 'a', 1],
  ['a string for an array', [1], 'a'],
  ['a fraction in a struct', { n: 1 }, { n: 2.5 }],
])('a write fails if its objects get %s while they are copied', async (_, before, after) => {
  let reads = 0;
  const row = {
    get v() {
      return reads++ === 0 ? before : after;
    },
  };
  expect((await failureOf((await connect()).write([row], newDirectory()))).message).toContain('changed while');
});

test('columns in memory that differ only in case are refused, and kept apart in a cache', async () => {
  const db = await connect({ tables: { objects: [{ a: 1, A: 2 }], arrow: tableFromArrays({ a: [1], A: [2] }) } });
  for (const name of ['objects', 'arrow'])
    expect((await failureOf(db.query(`SELECT * FROM ${name}`))).code).toBe('COLUMN_ALREADY_EXISTS');
  expect(await db.sql('SELECT 1 AS a, 2 AS A').cache().collect()).toEqual([{ a: 1, A: 2 }]);
});
