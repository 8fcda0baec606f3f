import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { Channel } from '../../../packages/spark/src/client/channel.ts';
import { parseEndpoint } from '../../../packages/spark/src/index.ts';
import { startProxy } from './proxy.ts';
import {
  busyTasks,
  ENDLESS,
  eventually,
  lastJob,
  local,
  newDirectory,
  newUser,
  remote,
  runningJobs,
  spark,
  urlOf,
} from './support.ts';

/** About 44 bytes a row. */
const wide = (rows) => `SELECT id, md5(string(id)) AS text FROM range(${rows})`;
/** Every write that is sent has this, and nothing else does. */
const WRITE_MARK = 'parquet.block.row.count.limit';

const firstSessionOf = ({ requests }) =>
  /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/.exec(Buffer.concat(requests).toString('latin1'))[0];

async function throughProxy() {
  const proxy = await startProxy(spark.port);
  return [await remote({ remote: urlOf(proxy.port) }), proxy];
}

async function expectStopped(start, stop) {
  await eventually(busyTasks).toBe(0);
  const outcome = start().catch((error) => error.code);
  await eventually(busyTasks).toBeGreaterThan(0);
  await stop();
  const code = await outcome;
  await eventually(runningJobs).toBe(0);
  await eventually(busyTasks).toBe(0);
  expect((await lastJob()).status).toBe('FAILED');
  return code;
}

describe('the job on the cluster stops', () => {
  test('when the signal is aborted, and the connection goes on', async () => {
    const [db, controller, progress] = [await remote(), new AbortController(), []];
    const start = () => db.query(ENDLESS, { signal: controller.signal, onProgress: (each) => progress.push(each) });
    const stop = async () => {
      await eventually(() => progress.length).toBeGreaterThan(0);
      controller.abort();
    };
    expect(await expectStopped(start, stop)).toBe('OPERATION_CANCELED');
    expect(progress[0]).toEqual({ done: 0, total: 2 });
    expect((await db.query('SELECT 1 AS n')).rows()).toEqual([{ n: 1 }]);
  });

  test('when it is aborted as soon as it is sent', async () => {
    const [[db, proxy], controller] = [await throughProxy(), new AbortController()];
    proxy.onRequest = (chunk) => void (chunk.includes('md5') && controller.abort());
    await expect(db.query(ENDLESS, { signal: controller.signal })).rejects.toMatchObject({
      code: 'OPERATION_CANCELED',
    });
    // It needs both executors, so it ends only if they are free.
    expect((await db.query('SELECT count(*) AS n FROM range(9)')).rows()).toEqual([{ n: 9n }]);
    await eventually(runningJobs).toBe(0);
  });

  test('when a write is cancelled, which leaves no table', async () => {
    const [db, controller, folder] = [await remote(), new AbortController(), newDirectory()];
    const start = () => db.write(ENDLESS, folder, { signal: controller.signal });
    expect(await expectStopped(start, () => controller.abort())).toBe('OPERATION_CANCELED');
    expect(existsSync(folder)).toBe(false);
  });

  test('when the connection is closed, which releases its sessions', async () => {
    const { url, sessions } = newUser();
    const db = await remote({ remote: url });
    await db.query('SELECT 1');
    await db.query("SET TIME ZONE 'Asia/Tokyo'");
    const close = async () => {
      await eventually(sessions).toEqual(['open', 'open']);
      await db.close();
    };
    expect(await expectStopped(() => db.query(ENDLESS), close)).toBe('OPERATION_CANCELED');
    await eventually(sessions).toEqual(['released', 'released']);
  });

  test('when the loop over a stream is left', async () => {
    const db = await remote();
    // The first task ends at once, and the second never.
    const text = "SELECT id FROM range(1) UNION ALL SELECT id FROM range(10000000000000) WHERE md5(string(id)) = ''";
    for await (const batch of db.stream(text)) {
      expect([batch.numRows, await runningJobs()]).toEqual([1, 1]);
      break;
    }
    await eventually(runningJobs).toBe(0);
    await eventually(busyTasks).toBe(0);
  });
});

test('a stream that is not read is not fetched', async () => {
  const [db, proxy] = await throughProxy();
  const stream = db.stream(wide(1_000_000));
  let rows = (await stream.next()).value.numRows;
  await eventually(runningJobs).toBe(0);
  await sleep(2000);
  const paused = proxy.bytesReceived;
  expect((await db.query('SELECT 1 AS n')).rows()).toEqual([{ n: 1 }]);
  // What it holds back is not lost with the connection either.
  proxy.drop();
  for await (const batch of stream) rows += batch.numRows;
  expect(rows).toBe(1_000_000);
  expect(paused).toBeLessThan(proxy.bytesReceived / 3);
});

describe('over a connection that breaks', () => {
  test('each row comes once and in order, from one job', async () => {
    const [db, proxy] = await throughProxy();
    await db.query('SELECT count(*) FROM range(1)');
    const before = await lastJob();
    let next = 1 << 20;
    proxy.onResponse = () => {
      if (proxy.bytesReceived < next) return;
      next += 3 << 20;
      proxy.drop();
    };
    const ids = (await db.query(wide(300_000))).table.getChild('id').toArray();
    expect([ids.length, ids.every((id, i) => id === BigInt(i))]).toEqual([300_000, true]);
    expect(proxy.connections).toBeGreaterThan(3);
    expect((await lastJob()).jobId).toBe(before.jobId + 1);
  });

  /** Breaks it when the statement is first sent, before or after that has reached the server. */
  function breakAt(proxy, mark, arrives) {
    proxy.onRequest = (chunk) => {
      if (!chunk.includes(mark)) return;
      proxy.onRequest = undefined;
      proxy.onResponse = () => false;
      const drop = () => {
        proxy.drop();
        proxy.onResponse = undefined;
      };
      if (arrives) setTimeout(drop, 2000);
      else drop();
      return arrives;
    };
  }

  test('a query that never arrived is sent again', async () => {
    const [db, proxy] = await throughProxy();
    breakAt(proxy, 'md5', false);
    expect((await db.query(wide(3))).rows()).toHaveLength(3);
    expect(proxy.count('md5')).toBe(2);
  });

  test('a write that arrived is picked up, and not sent again', async () => {
    const [[db, proxy], folder] = [await throughProxy(), newDirectory()];
    breakAt(proxy, WRITE_MARK, true);
    expect(await db.write(wide(1000), folder, { mode: 'append' })).toMatchObject({ rows: 1000 });
    expect([proxy.count(WRITE_MARK), proxy.connections]).toEqual([1, 2]);
    expect((await (await local({ tables: { t: folder } })).query('SELECT count(*) AS n FROM t')).rows()).toEqual([
      { n: 1000n },
    ]);
  });

  test('a write that may not have arrived fails, and is not sent again', async () => {
    const [[db, proxy], folder] = [await throughProxy(), newDirectory()];
    breakAt(proxy, WRITE_MARK, false);
    await expect(db.write(wide(1000), folder)).rejects.toMatchObject({ code: 'REMOTE_OPERATION_LOST' });
    expect([proxy.count(WRITE_MARK), existsSync(folder)]).toEqual([1, false]);
  });

  test('a query gets over a connection that dies without a sign', async () => {
    const [db, proxy] = await throughProxy();
    proxy.onResponse = () => proxy.connections > 1 || proxy.bytesReceived < 1 << 20;
    expect((await db.query(wide(100_000))).table.numRows).toBe(100_000);
    expect([proxy.connections, proxy.count('md5')]).toEqual([2, 1]);
  });

  test('a query that is long silent keeps its connection', async () => {
    const [db, proxy] = await throughProxy();
    const outcome = db.query(ENDLESS, { signal: AbortSignal.timeout(12_000) });
    await expect(outcome).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
    expect(proxy.connections).toBe(1);
  });

  test('a query fails clearly while the server is away, and the next one works', async () => {
    const [db, proxy] = await throughProxy();
    await db.query('SELECT 1');
    proxy.refuses = true;
    proxy.drop();
    await expect(db.query('SELECT 2')).rejects.toMatchObject({ code: 'REMOTE_UNAVAILABLE' });
    proxy.refuses = false;
    expect((await db.query('SELECT 3 AS n')).rows()).toEqual([{ n: 3 }]);
  });
});

test.each(['SELECT string(timestamp_seconds(0)) AS at', 'SELECT max(string(timestamp_seconds(0))) AS at FROM regions'])(
  'a session that the server has ended is replaced, with its settings: %s',
  async (text) => {
    const [db, proxy] = await throughProxy();
    await db.query("SET TIME ZONE 'Asia/Tokyo'");
    await db.query('SELECT 1');
    const sessionId = firstSessionOf(proxy);
    const endpoint = parseEndpoint(urlOf());
    const channel = new Channel(endpoint);
    await channel.call(
      'ReleaseSession',
      { sessionId, user: { id: endpoint.user }, client: 'test' },
      new AbortController().signal,
    );
    channel.disconnect();
    expect((await db.query(text)).rows()).toEqual([{ at: '1970-01-01 09:00:00' }]);
    expect(proxy.count('Asia/Tokyo')).toBe(2);
  },
);

test('a server that no longer has the session that was set up, as after a restart, is given a new one', async () => {
  const [db, proxy] = await throughProxy();
  await db.query("SET TIME ZONE 'Asia/Tokyo'");
  await db.query('SELECT 1');
  // From here on the first session's id reaches the server as one that it has never seen.
  const sessionId = firstSessionOf(proxy);
  const unknown = randomUUID();
  proxy.onRequest = (chunk) => {
    for (let at = chunk.indexOf(sessionId); at >= 0; at = chunk.indexOf(sessionId)) chunk.write(unknown, at);
  };
  expect((await db.query('SELECT string(timestamp_seconds(0)) AS at')).rows()).toEqual([{ at: '1970-01-01 09:00:00' }]);
  expect(proxy.count('Asia/Tokyo')).toBe(2);
});

test('a wrong token is refused, and not repeated', async () => {
  const db = await remote({ remote: `sc://127.0.0.1:${spark.port}/;token=wrong-secret` });
  const error = await db.query('SELECT 1').catch((error) => error);
  expect(error.code).toBe('REMOTE_ACCESS_DENIED');
  expect(inspect(error, { depth: 9 })).not.toContain('wrong-secret');
});
