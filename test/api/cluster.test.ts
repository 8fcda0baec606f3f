import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { corpusLake, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

// What needs no cluster. test/interop/cluster has the rest.

const newDirectory = temporaryDirectories();
const tables = { orders: corpusLake('orders') };

/** A connection to a port that accepts, and never answers. */
async function toSilentPort(options = {}) {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const remote = `sc://127.0.0.1:${server.address().port}/;token=secret`;
  const db = await connect({ tables, warehouse: newDirectory(), remote, ...options });
  db.registerFunction('twice', { params: ['INT'], returns: 'INT' }, (n) => 2 * n);
  onTestFinished(async () => {
    await db.close();
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { db, sockets, server };
}

test.each([
  [{ offloadAbove: '1GB' }, 'needs a cluster'],
  [{ remote: 'sc://127.0.0.1', offloadAbove: 'much' }, 'offloadAbove cannot be'],
  [{ remote: 'sc://127.0.0.1', allowedPaths: ['.'] }, 'allowedPaths cannot be used with remote'],
  [{ remote: new URL('sc://127.0.0.1/;token=secret') }, 'remote is not valid'],
])('%j is refused', async (options, message) => {
  await expect(connect(options)).rejects.toThrow(message);
});

describe('nothing is sent', () => {
  test.each([
    ['SELECT twice(qty) FROM orders', 'The JavaScript function "twice"'],
    ['SELECT * FROM doubled', 'The JavaScript function "twice"'],
    ['SELECT sum(qty) FILTER (WHERE qty > 1) OVER () FROM orders', 'sum with both FILTER and OVER'],
    ['CREATE TABLE t USING delta AS SELECT 1', 'A write to a Delta Lake table'],
    ['SELECT * FROM big', 'The table "big"'],
  ])('for %s, which is refused by name', async (sql, name) => {
    const big = Array.from({ length: 65 }, () => ({ bytes: new Uint8Array(1 << 20) }));
    const { db, sockets } = await toSilentPort({ tables: { ...tables, big } });
    await db.query('CREATE TEMP VIEW doubled AS SELECT twice(qty) FROM orders');
    await expect(db.query(sql)).rejects.toMatchObject({
      code: 'UNSUPPORTED_FEATURE.REMOTE',
      message: expect.stringContaining(name),
    });
    expect(sockets).toHaveLength(0);
  });

  test('for an Iceberg table, OPTIMIZE or brotli', async () => {
    const [iceberg, plain] = [newDirectory(), newDirectory()];
    const here = await connect();
    await here.write('SELECT 1 AS n', iceberg, { format: 'iceberg' });
    for (const n of [1, 2]) await here.write([{ n }], plain, { mode: 'append' });
    const { db, sockets } = await toSilentPort({ tables: { iceberg, plain } });
    await expect(db.query('SELECT * FROM iceberg')).rejects.toThrow('A scan of the Iceberg table iceberg cannot run');
    await expect(db.query('OPTIMIZE plain')).rejects.toThrow('OPTIMIZE cannot run');
    await expect(db.write('SELECT 1', newDirectory(), { compression: 'brotli' })).rejects.toThrow('brotli cannot run');
    expect(sockets).toHaveLength(0);
  });

  test('for a write on a read-only connection, wherever it would go', async () => {
    const { db, sockets } = await toSilentPort({ readOnly: true });
    const folder = newDirectory();
    for (const path of [folder, 'viewfs://lake/data/t'])
      await expect(db.write('SELECT 1', path)).rejects.toMatchObject({ code: 'READ_ONLY' });
    expect([sockets.length, existsSync(folder)]).toEqual([0, false]);
  });

  test('for a mistake, or a statement about names and settings', async () => {
    const { db, sockets } = await toSilentPort();
    await expect(db.query('SELECT qyt FROM orders')).rejects.toMatchObject({
      code: 'UNRESOLVED_COLUMN.WITH_SUGGESTION',
      position: { column: 8 },
    });
    for (const sql of [
      "SET TIME ZONE 'Asia/Tokyo'",
      'CREATE TABLE t (n INT) USING parquet',
      'DESCRIBE t',
      'DROP TABLE t',
    ])
      await db.query(sql);
    expect(sockets).toHaveLength(0);
  });
});

describe('offloadAbove', () => {
  const bytesOf = async (sql) => {
    const { db } = await toSilentPort({ offloadAbove: '1TB' });
    const [, size, unit] = /leaves ([\d.]+) (K?B)/.exec((await db.explain(sql)).placement.reason);
    return Number(size) * (unit === 'KB' ? 1024 : 1);
  };

  test('counts what is left by partitions, row groups, columns, footers and a LIMIT', async () => {
    const whole = await bytesOf('SELECT * FROM orders');
    for (const rest of [
      '* FROM orders WHERE month = 3',
      '* FROM orders WHERE order_id = 7',
      'qty FROM orders',
      '* FROM orders LIMIT 5',
    ])
      expect(await bytesOf(`SELECT ${rest}`)).toBeLessThan(whole / 5);
    expect(await bytesOf('SELECT count(*) FROM orders')).toBe(0);
    expect(await bytesOf('SELECT * FROM orders WHERE qty % 2 = 5 LIMIT 5')).toBe(whole);
  });

  test('keeps a query of exactly that size here, and not one of a byte more', async () => {
    const sql = 'SELECT qty FROM orders WHERE year = 2024 AND month = 3';
    const bytes = await bytesOf(sql);
    const within = await toSilentPort({ offloadAbove: bytes });
    expect((await within.db.query(sql)).scans[0].metrics.pagesRead).toBeGreaterThan(0);
    expect(within.sockets).toHaveLength(0);
    const [over, controller] = [await toSilentPort({ offloadAbove: bytes - 1 }), new AbortController()];
    over.server.once('connection', () => controller.abort());
    await expect(over.db.query(sql, { signal: controller.signal })).rejects.toMatchObject({
      code: 'OPERATION_CANCELED',
    });
  });

  test('keeps here what cannot run remotely, and says so', async () => {
    const { db, sockets } = await toSilentPort({ offloadAbove: 0 });
    const sql = 'SELECT sum(twice(qty)) = 2 * sum(qty) AS same FROM orders';
    const result = await db.query(sql);
    expect([result.rows(), result.warnings]).toEqual([[{ same: true }], [expect.stringContaining('"twice"')]]);
    expect((await db.explain(sql)).text).toMatch(/Runs on: this process\nReason: The JavaScript function "twice"/);
    expect(sockets).toHaveLength(0);
  });
});

test.each(['silent', 'closed'])('a port that is %s gives a clear error, without the token', async (state) => {
  const { db, server } = await toSilentPort();
  if (state === 'closed') await once(server.close(), 'close');
  const error = await db.query('SELECT count(*) FROM orders').catch((error) => error);
  expect(error.message).toMatch(/^REMOTE_UNAVAILABLE: The Spark cluster sc:\/\/127.0.0.1:\d+ cannot be reached/);
  expect(inspect([error, db], { depth: 9 })).not.toContain('secret');
});

test('gRPC is loaded only once something is to be sent', async () => {
  const { server } = await toSilentPort();
  const remote = `sc://127.0.0.1:${server.address().port}`;
  await once(server.close(), 'close');
  const script = `const { connect } = require(${JSON.stringify(projectPath('dist/index.cjs'))});
    const isLoaded = () => Object.keys(require.cache).some((path) => fs.readFileSync(path, 'utf8').includes('grpc-status'));
    (async () => {
      for (const options of ${JSON.stringify([{}, { remote, offloadAbove: '1GB' }, { remote }])}) {
        await (await connect(options)).query('SELECT 1').catch(() => {});
        console.log(isLoaded());
      }
    })();`;
  expect(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' })).toBe('false\nfalse\ntrue\n');
});
