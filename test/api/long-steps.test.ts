import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { Shuffle } from '../../packages/executor/src/exchange/shuffle.ts';
import { Lane } from '../../packages/executor/src/threads/lane.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { Thread } from '../../packages/executor/src/threads/thread.ts';
import { replaceClock } from '../support/clock.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const NO_WORKERS = { config: { 'coppice.parallel.threshold': '1p' } };

afterEach(() => vi.restoreAllMocks());

async function open(options) {
  const db = await connect({ warehouse: newDirectory(), ...options });
  db.registerFunction('same', { params: ['BIGINT'], returns: 'BIGINT', deterministic: true }, (n) => n);
  return db;
}

/** The last statement's first row, and the two ends of each pipeline that the calling thread ran. */
async function traced(sql, options) {
  await using db = await open(options);
  const post = vi.spyOn(pool.calling, 'post');
  let answer;
  for (const statement of sql.split(';')) answer = (await db.query(statement)).table.get(0)?.toArray();
  const pipelines = post.mock.calls.flatMap(([{ pipeline }]) => pipeline ?? []);
  post.mockRestore();
  return { answer, here: pipelines.flatMap(({ source, sink }) => [`from ${source.kind}`, `into ${sink.kind}`]) };
}

const broadcast = (rows, on) => `SELECT /*+ BROADCAST(a) */ count(*) FROM range(${rows}) a JOIN range(9) b ON ${on}`;
const windowed = (call, rows) => `SELECT max(n) FROM (SELECT ${call} AS n FROM range(${rows}))`;
const written = (query) => `CREATE TABLE t USING parquet AS ${query}; SELECT count(*), max(x) FROM t`;

test.each([
  ['a sort', 'into sort', 'SELECT id FROM range(600000) ORDER BY id DESC'],
  ['a table', 'into joinTable', broadcast(200_000, 'a.id = b.id')],
  ['a table with slow keys', 'into joinTable', broadcast(9000, 'md5(string(a.id)) = md5(string(b.id))')],
  ['a table with a function as its key', 'into joinTable', broadcast(200_000, 'same(a.id) = b.id')],
  [
    'a table with a function in its join',
    'into joinTable',
    broadcast(200_000, 'a.id = b.id AND same(a.id + b.id) > 4'),
  ],
  ['a window', 'from window', windowed('rank() OVER (ORDER BY id DESC)', 200_000)],
  ['a window of a function', 'from window', windowed('sum(same(id)) OVER (ORDER BY id)', 200_000)],
  ['a running percentile', 'from window', windowed('percentile(id, 0.5) OVER (ORDER BY id)', 800)],
  ['a median', 'from hashAggregate', 'SELECT median(id) FROM range(200000)'],
  ['a median of a function', 'from hashAggregate', 'SELECT median(same(id)) FROM range(200000)'],
  ['a write', 'into write', written('SELECT id AS x FROM range(30000)')],
  ['a write of a function', 'into write', written('SELECT same(id) AS x FROM range(30000)')],
  [
    'a write of many partitions',
    'into write',
    'CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id AS x, id % 300 AS p FROM range(2000); SELECT sum(x) FROM t',
  ],
  ['a write of a product', 'into write', written('SELECT a.id * b.id AS x FROM range(99) a, range(99) b')],
])('the long step of %s leaves the calling thread, unless workers are off', async (_, step, sql) => {
  const alone = await traced(sql, NO_WORKERS);
  expect(alone.here).toContain(step);
  for (const threads of [1, 2]) {
    const { answer, here } = await traced(sql, { threads });
    expect(here).not.toContain(step);
    expect(answer).toEqual(alone.answer);
  }
});

test('with one thread, work that can pause uses no worker, and other work uses one', async () => {
  await using db = await open({ threads: 1 });
  const { contexts: used } = vi.spyOn(Thread.prototype, 'addLane').mock;
  const workers = () => new Set(used.filter((thread) => thread !== pool.calling)).size;
  await db.query('SELECT sum(id) FROM range(20000000) GROUP BY id % 7');
  expect(workers()).toBe(0);
  await db.write('SELECT id FROM range(5000000)', newDirectory());
  expect(workers()).toBe(1);
});

test.each([
  ['sorted', 'SELECT x FROM products ORDER BY x DESC', 1_000_000],
  ['grouped', 'SELECT count(*) FROM products GROUP BY x', 1_000_000],
])('few rows that become many are %s a part at a time', async (_, sql, rows) => {
  await using db = await open(NO_WORKERS);
  const add = vi.spyOn(Shuffle.prototype, 'add');
  const products = 'WITH products AS (SELECT a.id * 1000000 + b.id AS x FROM range(1000) a, range(1000) b)';
  expect((await db.query(`${products} ${sql}`)).table.numRows).toBe(rows);
  expect(Math.max(...add.mock.calls.map(([parcel]) => parcel.rows.length))).toBeLessThan(rows / 4);
});

test('text that compresses well is weighed by its real size', async () => {
  await using db = await open();
  await db.query(
    "CREATE TABLE logs USING parquet AS SELECT repeat('lorem ipsum ', 800) || id AS body FROM range(2000)",
  );
  const post = vi.spyOn(pool.calling, 'post');
  await db.query('SELECT body FROM logs ORDER BY body');
  expect(post.mock.calls.map(([{ pipeline }]) => pipeline?.sink.kind)).not.toContain('sort');
});

test.each([1, 2])(
  'with %i threads, a function below an aggregate is called per entry, not per row',
  async (threads) => {
    await using db = await open({ threads });
    await db.query(`CREATE TABLE t USING parquet PARTITIONED BY (p) AS
    SELECT if(id % 11 = 0, NULL, concat('c', id % 3)) AS code, string(id % 5) AS p FROM range(110000)`);
    const exclaim = vi.fn((text) => `${text}!`);
    db.registerFunction('exclaim', { params: ['STRING'], returns: 'STRING', deterministic: true }, exclaim);
    for (const column of ['code', 'p']) {
      const counts = async (key) =>
        (await db.query(`SELECT ${key} AS k, count(*) FROM t GROUP BY 1 ORDER BY 1`)).rows();
      expect(await counts(`exclaim(${column})`)).toEqual(await counts(`${column} || '!'`));
    }
    expect(exclaim.mock.calls.length).toBeLessThan(2000);
  },
);

test('a row group of many megabytes reaches its file whole from a worker', async () => {
  await using db = await open({ config: { 'spark.sql.parquet.compression.codec': 'uncompressed' } });
  const rows = 'SELECT id, repeat(md5(string(id)), 10) AS text FROM range(60000)';
  const folder = newDirectory();
  expect((await db.write(rows, folder)).bytes).toBeGreaterThan(16 << 20);
  const digest = async (from) => (await db.query(`SELECT count(*), sum(hash(id, text)) FROM ${from}`)).rows();
  expect(await digest(`parquet.\`${folder}\``)).toEqual(await digest(`(${rows})`));
});

test('one batch of many columns is decoded over many turns', async () => {
  await using db = await open(NO_WORKERS);
  const rows = `SELECT ${Array.from({ length: 200 }, (_, i) => `id + ${i} AS c${i}`)} FROM range(5)`;
  await db.query(`CREATE TABLE t USING parquet AS ${rows}`);
  const expected = (await db.query(`${rows} WHERE id % 2 = 1`)).rows();
  let [now, turns, isRead] = [performance.now(), 0, false];
  onTestFinished(replaceClock(() => (now += 4)));
  const reading = db.query('SELECT * FROM t WHERE c0 % 2 = 1').finally(() => (isRead = true));
  for (; !isRead; await nextTurn()) turns++;
  expect((await reading).rows()).toEqual(expected);
  expect(turns).toBeGreaterThan(100);
});

test('dropping a table lets the event loop turn while its files go', async () => {
  const warehouse = newDirectory();
  await using db = await open({ warehouse });
  await db.query('CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id AS p FROM range(200)');
  let now = performance.now();
  onTestFinished(replaceClock(() => now++));
  const left = new Set();
  let isDropped = false;
  const dropping = db.query('DROP TABLE t').finally(() => (isDropped = true));
  for (; !isDropped; await nextTurn())
    if (existsSync(join(warehouse, 't'))) left.add(readdirSync(join(warehouse, 't')).length);
  await dropping;
  expect(left.size).toBeGreaterThan(10);
  expect(existsSync(join(warehouse, 't'))).toBe(false);
});

test.each([
  [
    'a window that is cut into stretches',
    'SELECT max(n) AS n FROM (SELECT rank() OVER (ORDER BY -id) AS n FROM range(900000))',
  ],
  ['a group of many distinct values', 'SELECT count(DISTINCT id) AS n FROM range(900000)'],
])('the rows of %s reach a worker without being copied', async (_, sql) => {
  await using db = await open({ memoryLimit: '64MB' });
  const send = vi.spyOn(Lane.prototype, 'send');
  expect(Number((await db.query(sql)).rows()[0].n)).toBe(900_000);
  const tasks = send.mock.calls.flatMap(([{ tasks }]) => tasks ?? []);
  const rowsOf = (parts) => parts.reduce((sum, { length }) => sum + length, 0);
  expect(rowsOf(tasks.flatMap(({ pieces = [] }) => pieces.map(({ rows }) => rows)))).toBeGreaterThan(900_000);
  expect(rowsOf(tasks.flatMap(({ batch }) => batch ?? []))).toBe(0);
});
