import { isDeepStrictEqual } from 'node:util';
import v8 from 'node:v8';
import { MessagePort } from 'node:worker_threads';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { byteSizeOf } from '../../packages/core/src/index.ts';
import * as envelopes from '../../packages/executor/src/memory/envelope.ts';
import { Thread } from '../../packages/executor/src/threads/thread.ts';
import { failureOf } from '../support/engine.ts';

afterEach(() => vi.restoreAllMocks());

const WIDE = `SELECT id, string(id) AS s, array(id, NULL) AS a, named_struct('d', CAST(id AS DECIMAL(30, 2))) AS n, 'x' AS c,
  CAST(string(id % 3) AS BINARY) AS b, map(id, id % 2 = 0) AS m FROM range(150000)`;
const heapOf = (megabytes) =>
  vi.spyOn(v8, 'getHeapStatistics').mockReturnValue({ used_heap_size: megabytes * 1e6, external_memory: 0 });

/** Gives a function that lists those of the ports which have not been closed. */
function watching(ports) {
  const { contexts: closed } = vi.spyOn(MessagePort.prototype, 'close').mock;
  return () => ports().filter((port) => !closed.includes(port));
}

test.each([
  [
    'read to its end',
    async (rows) => {
      for await (const _ of rows);
    },
  ],
  ['left', (rows) => rows.return()],
])("the envelopes of a worker's batches are all closed when a stream is %s", async (_, end) => {
  await using db = await connect({ threads: 2, config: { 'coppice.parallel.threshold': '64k' } });
  const { calls } = vi.spyOn(Thread.prototype, 'deliver').mock;
  const ports = () => calls.flatMap(([{ output }]) => output?.port ?? []);
  const open = watching(ports);
  const rows = db.stream("SELECT id, repeat('x', 40) || id FROM range(2000000)");
  await rows.next();
  await vi.waitFor(() => expect(open().length).toBeGreaterThan(3), 10_000);
  await end(rows);
  await db.query('SELECT max(id) FROM range(2000000)');
  expect(open()).toEqual([]);
});

describe('a result', () => {
  const config = { 'coppice.parallel.threshold': '64k', 'spark.sql.parquet.columnarReaderBatchSize': 4096 };
  let made;
  beforeEach(() => {
    made = vi.spyOn(envelopes, 'envelopeOf').mock.results;
  });

  test.each([
    ['a query', WIDE],
    ['a union with a table in memory', `${WIDE} UNION ALL SELECT * FROM few UNION ALL ${WIDE} LIMIT 200000`],
  ])('of %s waits in envelopes only in a large heap, and is the same', async (_, sql) => {
    await using db = await connect({ threads: 2, config });
    await db.sql(`${WIDE} LIMIT 3`).cache().createOrReplaceTempView('few');
    heapOf(50);
    const plain = (await db.query(sql)).rows();
    expect(made).toHaveLength(0);
    heapOf(300);
    const sealed = (await db.query(sql)).rows();
    expect(made.length).toBeGreaterThan(1);
    expect(isDeepStrictEqual(sealed, plain)).toBe(true);
  });

  test('of very many columns is taken in by parts, and is not copied again', async () => {
    await using db = await connect({ threads: 2, config });
    heapOf(300);
    const opened = vi.spyOn(envelopes, 'openEnvelope').mock.results;
    const numbers = Array.from({ length: 4097 }, (_, i) => i);
    const result = await db.query(`SELECT ${numbers.map((i) => `id + ${i} c${i}`)} FROM range(3)`);
    expect(result.rows().map(Object.values)).toEqual([0, 1, 2].map((id) => numbers.map((i) => BigInt(id + i))));
    expect(Math.max(...opened.map(({ value }) => value[0].columns.length))).toBeLessThanOrEqual(1024);
    expect([opened.length >= 5, made.length]).toEqual([true, 0]);
  });

  test('of heavy batches is taken in a few megabytes at a time', async () => {
    await using db = await connect({ threads: 2, config });
    const opened = vi.spyOn(envelopes, 'openEnvelope').mock.results;
    const numbers = Array.from({ length: 500 }, (_, i) => i);
    const { table } = await db.query(`SELECT ${numbers.map((i) => `id + ${i} c${i}`)} FROM range(20000)`);
    expect(Object.values(table.get(19_999).toJSON())).toEqual(numbers.map((i) => BigInt(19_999 + i)));
    const sizes = opened.map(({ value }) => byteSizeOf(value[0]));
    expect(Math.max(...sizes) / 2 ** 20).toBeCloseTo(3.5, 0);
  });

  test('makes no copy of a table in memory', async () => {
    await using db = await connect({ config });
    const cached = db.sql(WIDE).cache();
    heapOf(300);
    await cached.count();
    const forTheCache = made.length;
    expect(forTheCache).toBeGreaterThan(1);
    expect((await cached.result()).table.numRows).toBe(150_000);
    expect(made).toHaveLength(forTheCache);
  });

  test.each([
    ['fails', 'DIVIDE_BY_ZERO', () => undefined],
    ['is cancelled while its rows are opened', 'OPERATION_CANCELED', (controller) => controller.abort()],
  ])('that %s closes its envelopes', async (_, code, onOpening) => {
    await using db = await connect({ threads: 2, config });
    heapOf(300);
    const controller = new AbortController();
    const { openEnvelope } = envelopes;
    vi.spyOn(envelopes, 'openEnvelope').mockImplementation((envelope) => {
      if (envelope === made[0]?.value) onOpening(controller);
      return openEnvelope(envelope);
    });
    const open = watching(() => made.map(({ value }) => value.port));
    const last = code === 'DIVIDE_BY_ZERO' ? 2_999_999 : -1;
    const failure = await failureOf(
      db.query(`SELECT id, 1 / (id - ${last}) FROM range(3000000)`, { signal: controller.signal }),
    );
    expect([failure.code, made.length > 16]).toEqual([code, true]);
    await vi.waitFor(() => expect(open()).toEqual([]));
  });

  test('that is cancelled while its rows are opened frees those that are out already', async () => {
    await using db = await connect({ threads: 2, config });
    heapOf(300);
    const controller = new AbortController();
    const { openEnvelope } = envelopes;
    const out = [];
    vi.spyOn(envelopes, 'openEnvelope').mockImplementation((envelope) => {
      const batches = openEnvelope(envelope);
      if (made.some(({ value }) => value === envelope)) out.push(...batches);
      if (envelope === made[2]?.value) controller.abort();
      return batches;
    });
    expect((await failureOf(db.query(WIDE, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
    expect(out.length).toBeGreaterThanOrEqual(3);
    await vi.waitFor(() => expect(out.filter(({ columns: [ids] }) => ids.values.byteLength > 0)).toEqual([]));
    expect((await db.query(WIDE)).table.numRows).toBe(150_000);
  });
});
