import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { Callees } from '../../packages/executor/src/threads/call-backs.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const NO_WORKERS = { config: { 'coppice.parallel.threshold': '1p' } };
/** True of every row, but the plan cannot bound how long it takes. */
const SLOW = "concat(id, 'x') RLIKE '.+x'";
const ENDLESS = "(repeat('a', 99) || id) RLIKE '^(a|aa)+$'";

afterEach(() => vi.restoreAllMocks());

async function open(options) {
  const db = await connect({ warehouse: newDirectory(), ...options });
  const register = (name, params, returns, body, more) =>
    db.registerFunction(name, { params, returns, deterministic: true, ...more }, body);
  let ticks = 0;
  register('twice', ['BIGINT'], 'BIGINT', (n) => 2n * n);
  register('label', ['STRING', 'DATE'], 'STRING', (text, day) => `${text}@${day}`, { callOnNull: true });
  register('pack', ['ARRAY<BIGINT>'], 'STRUCT<n: INT, all: ARRAY<BIGINT>>', (all) => ({ n: all.length, all }));
  register('wide', ['BIGINT'], 'DECIMAL(38, 0)', (n) => (n % 3n === 0n ? null : `${n * 10n ** (n % 30n)}`));
  register('tick', [], 'INT', () => ticks++, { deterministic: false });
  register('not_seven', ['BIGINT'], 'BIGINT', (n) => (n === 7n ? undefined.seven : n));
  await db.query(`CREATE TABLE t USING parquet PARTITIONED BY (p)
    AS SELECT id, nullif('s' || id % 5, 's0') AS s, id % 9 AS digit, id % 2 AS p FROM range(9000)`);
  return db;
}

describe('a JavaScript function beside a slow row', () => {
  test.each([
    ['a projection', `SELECT twice(id), ${SLOW} FROM t ORDER BY id`],
    ['a filter in a scan', `SELECT id FROM t WHERE twice(id) % 3 = 0 AND ${SLOW} ORDER BY id`],
    ['NULLs and dictionaries', `SELECT label(s, DATE '2024-01-31' + int(p)), ${SLOW} FROM t ORDER BY id`],
    ['nested values', `SELECT pack(sequence(0, id % 4)) FROM t ORDER BY id`],
    ['decimals of two widths', `SELECT wide(id), ${SLOW} FROM t ORDER BY id`],
    ['a call that is not deterministic', `SELECT tick(), ${SLOW} FROM range(9000)`],
    ['a branch that guards it', `SELECT if(id = 7, 0, not_seven(id)), ${SLOW} FROM t ORDER BY id`],
    ['a dictionary entry that no row uses', `SELECT sum(if(digit = 7 OR NOT ${SLOW}, 0, not_seven(digit))) FROM t`],
    ['a lambda', 'SELECT transform(sequence(id, 20000), x -> twice(x)) FROM range(2)'],
    ['the input of a fold', 'SELECT aggregate(sequence(0, twice(id)), 0L, (sum, x) -> sum + x) FROM range(20)'],
    [
      'pairs of rows',
      "SELECT count(*) FROM range(90) a JOIN range(90) b ON concat(twice(a.id), b.id) RLIKE '^(.+)\\\\1$'",
    ],
    ['partitions', 'SELECT count(*) FROM t WHERE size(sequence(twice(p), 20000)) = 19999'],
  ])('is called from a worker, with the same rows: %s', async (_, sql) => {
    const answer = vi.spyOn(Callees.prototype, 'answer');
    await using alone = await open(NO_WORKERS);
    const expected = (await alone.query(sql)).rows();
    expect(answer).not.toHaveBeenCalled();
    await using db = await open();
    expect((await db.query(sql)).rows()).toEqual(expected);
    expect(answer).toHaveBeenCalled();
  });

  test('is called directly beside quick ones', async () => {
    await using db = await open();
    const answer = vi.spyOn(Callees.prototype, 'answer');
    expect((await db.query("SELECT max(twice(id)) AS n FROM t WHERE s LIKE '%4'")).rows()).toEqual([{ n: 17_998n }]);
    expect(answer).not.toHaveBeenCalled();
  });

  test.each([
    ['a fold', 'aggregate(sequence(id, 20000), 0L, (sum, x) -> sum + twice(x))', 400_020_000n],
    ['a comparator', 'array_sort(sequence(id, 9000), (a, b) -> int(twice(b - a)))[0]', 9000n],
  ])('is called directly by %s, whose calls come one by one', async (_, call, n) => {
    await using db = await open();
    const answer = vi.spyOn(Callees.prototype, 'answer');
    expect((await db.query(`SELECT ${call} AS n FROM range(1)`)).rows()).toEqual([{ n }]);
    expect(answer).not.toHaveBeenCalled();
  });

  test('sees the asynchronous context of its own query', async () => {
    await using db = await open({ threads: 1 });
    const answer = vi.spyOn(Callees.prototype, 'answer');
    const storage = new AsyncLocalStorage();
    db.registerFunction('tenant', { params: [], returns: 'STRING' }, () => storage.getStore());
    const tenants = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
    const ask = (tenant) =>
      storage.run(tenant, () => db.query(`SELECT DISTINCT tenant() AS t, ${SLOW} FROM range(9000)`));
    const results = await Promise.all(tenants.map(ask));
    expect(results.map((result) => result.rows().map(({ t }) => t))).toEqual(tenants.map((tenant) => [tenant]));
    expect(answer).toHaveBeenCalled();
  });

  test('gets long arguments a few at a time', async () => {
    await using db = await open();
    const { calls } = vi.spyOn(Callees.prototype, 'answer').mock;
    db.registerFunction('measure', { params: ['STRING'], returns: 'BIGINT' }, (text) => text.length);
    const lengths = "transform(sequence(id + 100, 499), x -> measure(repeat('a', 50000) || x))";
    const result = await db.query(
      `SELECT size(l) AS n, array_distinct(l) AS l FROM (SELECT ${lengths} l FROM range(1))`,
    );
    expect(result.rows()).toEqual([{ n: 400, l: [50_003n] }]);
    expect(calls.length).toBeGreaterThan(0);
    expect(Math.max(...calls.map(([{ args }]) => args.length))).toBeLessThan(42);
  });

  test("gives a stream's first rows long before it has a full batch", async () => {
    await using db = await open();
    const { value } = await db.stream(`SELECT twice(id), ${SLOW} FROM range(100000)`).next();
    expect(value.numRows).toBeLessThan(8192);
  });

  test.each([[new RangeError('No.')], [{ own: () => 'object' }], [0]])(
    'fails with what it threw: %s',
    async (thrown) => {
      await using db = await open();
      db.registerFunction('picky', { params: ['BIGINT'], returns: 'BIGINT' }, (n) => {
        if (n === 12n) throw thrown;
        return n;
      });
      const error = await db.query(`SELECT picky(id), ${SLOW},\npicky(id + 10) FROM range(5)`).catch((error) => error);
      expect(error).toMatchObject({ code: 'FAILED_EXECUTE_UDF', position: { line: 2, column: 1 } });
      expect(error.message).toContain('picky(12n)');
      expect(error.cause).toBe(thrown);
    },
  );

  test.each([
    `SELECT twice(id), ${ENDLESS} FROM range(3)`,
    `SELECT id FROM t WHERE twice(id) < 0 OR ${ENDLESS}`,
    `SELECT id FROM t WHERE ${ENDLESS.replace('id', 'twice(p)')}`,
  ])('can be cancelled: %s', async (sql) => {
    await using db = await open();
    const endless = db.query(sql, { signal: AbortSignal.timeout(300) });
    await expect(endless).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
    expect((await db.query(`SELECT twice(id) AS n FROM range(2, 3) WHERE ${SLOW}`)).rows()).toEqual([{ n: 4n }]);
  });

  test('has the calls for one row spread over turns, and none after a cancellation', async () => {
    await using db = await open();
    const controller = new AbortController();
    let [calls, inTurn, most] = [0, 0, 0];
    db.registerFunction('slow', { params: ['BIGINT'], returns: 'BIGINT' }, (n) => {
      if (inTurn++ === 0) setImmediate(() => (inTurn = 0));
      if (++calls === 1000) setImmediate(() => controller.abort());
      most = Math.max(most, inTurn);
      for (const until = performance.now() + 0.3; performance.now() < until; );
      return n;
    });
    const running = db.query('SELECT transform(sequence(id, 20000), x -> slow(x)) FROM range(1)', {
      signal: controller.signal,
    });
    await expect(running).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
    const atCancel = calls;
    await sleep(100);
    expect(calls).toBe(atCancel);
    expect(most).toBeLessThan(200);
  });

  test('serves more queries at once than there are workers', async () => {
    await using db = await open({ threads: 1 });
    const sum = async (i) =>
      (await db.query(`SELECT sum(twice(id + ${i})) AS n FROM range(5000) WHERE twice(id) < 0 OR ${SLOW}`)).rows()[0].n;
    const indexes = Array.from({ length: 12 }, (_, i) => i);
    expect(await Promise.all(indexes.map(sum))).toEqual(indexes.map((i) => BigInt(24_995_000 + 10_000 * i)));
  });
});
