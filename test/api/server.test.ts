import { getEventListeners } from 'node:events';
import { linkSync, mkdirSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { threadHeap, yieldIfDue } from '../../packages/core/src/index.ts';
import { PipelineInstance } from '../../packages/executor/src/pipeline/instance.ts';
import { Lane } from '../../packages/executor/src/threads/lane.ts';
import { Litter } from '../../packages/executor/src/threads/litter.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { Thread } from '../../packages/executor/src/threads/thread.ts';
import { FooterCache, MOST_CACHED_FOOTERS } from '../../packages/scanner/src/parquet/index.ts';
import { LocalStorage } from '../../packages/storage/src/local/local-storage.ts';
import { replaceClock } from '../support/clock.ts';
import { failureOf, ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const sales = newDirectory();
const ENDLESS = 'SELECT max(id) FROM range(1000000000000000)';
/** Its 1.1 million doubles are just enough to make a lane heavy. */
const ONE_WINDOW = 'SELECT rank() OVER (ORDER BY id DESC) FROM range(1100000)';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

beforeAll(async () => {
  const db = await connect();
  await db.write('SELECT id, id % 4 AS p FROM range(400)', sales, { partitionBy: ['p'] });
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

test('one turn of the event loop resumes one of the queries that wait', async () => {
  await sleep(15);
  let turn = 0;
  const waiters = Promise.all([1, 2, 3].map(() => yieldIfDue().then(() => turn)));
  for (; turn < 6; turn++) await nextTurn();
  expect(new Set(await waiters).size).toBe(3);
});

test('those who wait get equal time, not equal turns', async () => {
  let now = performance.now() + 100;
  const start = now;
  onTestFinished(replaceClock(() => now));
  const spend = async (step) => {
    let spent = 0;
    for (await yieldIfDue(); now < start + 6000; await yieldIfDue()) [now, spent] = [now + step, spent + step];
    return spent;
  };
  const shares = await Promise.all([10, 20, 100].map(spend));
  expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(100);
});

describe.each([
  ['one thread', { threads: 1 }],
  ['workers', ON_WORKERS],
])('on %s', (_, options) => {
  test('small queries finish while endless ones run, which can then be cancelled', async () => {
    const db = await connect({ tables: { sales }, ...options });
    const endless = [1, 2].map(() => failureOf(db.query(ENDLESS)));
    for (const p of [0, 1]) {
      const result = await db.query('SELECT count(id + 1) AS n FROM sales WHERE p = ?', { params: [p] });
      expect(result.rows()).toEqual([{ n: 100n }]);
    }
    await db.close();
    expect((await Promise.all(endless)).map(({ code }) => code)).toEqual(['OPERATION_CANCELED', 'OPERATION_CANCELED']);
  });

  test('one signal cancels any number of queries through one listener', async () => {
    const db = await connect(options);
    const controller = new AbortController();
    const { signal } = controller;
    const endless = Array.from({ length: 12 }, () => failureOf(db.query(ENDLESS, { signal })));
    await db.query('SELECT 1', { signal });
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    controller.abort('enough');
    expect((await Promise.all(endless)).map(({ cause }) => cause)).toEqual(Array(12).fill('enough'));
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });

  test('a stream that is dropped without being closed leaves nothing behind', async () => {
    const db = await connect(options);
    const { signal } = new AbortController();
    const { contexts: threads } = vi.spyOn(Thread.prototype, 'addLane').mock;
    const held = () => ({
      listeners: getEventListeners(signal, 'abort').length,
      hasLanes: threads.some((thread) => thread.laneCount > 0),
    });
    await (async () => {
      const stream = db.stream('SELECT id + 1 FROM range(1000000000)', { signal });
      await stream.next();
      collectGarbage();
      await sleep(10);
      expect(held()).toEqual({ listeners: 1, hasLanes: true });
      expect((await stream.next()).done).toBe(false);
    })();
    await vi.waitFor(() => {
      collectGarbage();
      expect(held()).toEqual({ listeners: 0, hasLanes: false });
    }, 20_000);
  });

  test('queries that succeed, fail, are cancelled or are left unread leave nothing behind', async () => {
    const db = await connect({ tables: { sales }, ...options });
    const { signal } = new AbortController();
    const files = new Set();
    const { open } = LocalStorage.prototype;
    vi.spyOn(LocalStorage.prototype, 'open').mockImplementation(async function (path) {
      const file = await open.call(this, path);
      const close = file.close.bind(file);
      files.add(file);
      return Object.assign(file, { close: () => files.delete(file) && close() });
    });
    const round = async (i) => {
      await db.query(`SELECT sum(a.id * ${i}) FROM sales a JOIN sales b ON a.id = b.id + ${i}`, { signal });
      await failureOf(db.query(`SELECT ${i} DIV (id - id) FROM sales`, { signal }));
      const controller = new AbortController();
      const onProgress = () => controller.abort();
      await failureOf(db.query(`SELECT id + ${i} FROM sales`, { signal: controller.signal, onProgress }));
      for await (const _ of db.stream(`SELECT id - ${i} FROM sales`, { signal })) break;
    };
    await round(2);
    await sleep(20);
    const blocks = threadHeap().blocksInUse;
    let generated = 0;
    const construct = (target, args) => ++generated && new target(...args);
    vi.stubGlobal('Function', new Proxy(Function, { construct }));
    for (let i = 3; i < 13; i++) await round(i);
    await vi.waitFor(() =>
      expect({
        files: files.size,
        listeners: getEventListeners(signal, 'abort').length,
        lanes: [pool.calling, ...pool.workers(2)].map((thread) => thread.laneCount),
        blocks: threadHeap().blocksInUse,
        generated,
      }).toEqual({ files: 0, listeners: 0, lanes: [0, 0, 0], blocks, generated: 0 }),
    );
  });
});

test('a worker with a heavy lane is avoided, and is ended when that lane is given up', async () => {
  const db = await connect({ threads: 2 });
  const placement = vi.spyOn(pool, 'workers');
  const controller = new AbortController();
  const ranked = db.stream(ONE_WINDOW, { signal: controller.signal });
  await ranked.next();
  const [heavy] = placement.mock.results.flatMap(({ value }) => value).filter((worker) => worker.isHeavy);
  expect(heavy.takesLanes).toBe(true);
  expect(pool.workers(2).filter((worker) => worker !== heavy)).toHaveLength(2);

  controller.abort();
  expect({ takesLanes: heavy.takesLanes, lanes: heavy.laneCount }).toEqual({ takesLanes: false, lanes: 0 });
  expect((await failureOf(ranked.next())).code).toBe('OPERATION_CANCELED');
});

test('however many heavy queries there are, a light one gets a worker that has none of them', async () => {
  const db = await connect(ON_WORKERS);
  const { contexts: heavy } = vi.spyOn(Thread.prototype, 'markHeavy').mock;
  const streams = Array.from({ length: 8 }, () => db.stream(ONE_WINDOW.replace('rank()', 'id, rank()')));
  for (const stream of streams) await stream.next();
  const busy = new Set(heavy.filter((worker) => worker.isHeavy));
  expect(busy.size).toBe(5);
  const { contexts: used } = vi.spyOn(Thread.prototype, 'addLane').mock;
  expect((await db.query('SELECT max(id) AS n FROM range(3000000)')).rows()).toEqual([{ n: 2999999n }]);
  expect(used.filter((thread) => busy.has(thread))).toEqual([]);
  expect(used.some((thread) => thread !== pool.calling)).toBe(true);
  await db.close();
});

test('a thread that saw any of the parcels of a query that is given up is cleared', () => {
  const shedAfter = (sharedBytes) => {
    const [litter, thread] = [new Litter(), { shed: vi.fn() }];
    litter.add(thread, 0);
    litter.addShared(sharedBytes);
    litter.clear();
    return thread.shed.mock.calls.length;
  };
  expect([shedAfter(1 << 20), shedAfter(32 << 20)]).toEqual([0, 1]);
});

test('light work shares one worker for each core, however many spares stand idle', () => {
  const cores = availableParallelism();
  const all = pool.workers(cores + 2);
  const lanes = all.slice(0, cores).map((worker) => [worker, worker.addLane(() => undefined)]);
  expect(all.slice(0, cores)).toContain(pool.workers(1)[0]);
  expect(all.slice(0, cores)).not.toContain(pool.workers(1, 1, true)[0]);
  for (const [worker, lane] of lanes) worker.removeLane(lane);
  for (const worker of all) worker.shed();
});

test('a worker that is stuck in one call is ended when its query is cancelled', async () => {
  const db = await connect(ON_WORKERS);
  const placement = vi.spyOn(pool, 'workers');
  const controller = new AbortController();
  // The first row comes at once. The second lies in the same request, and its pattern backtracks for ever.
  await db.query('SET spark.sql.parquet.columnarReaderBatchSize = 1');
  const sql = "SELECT concat(repeat('a', int(id) * 99), 'b') RLIKE '^(a|aa)+$' FROM range(2)";
  const rows = db.stream(sql, { signal: controller.signal });
  await rows.next();
  await sleep(50);
  controller.abort();
  const workers = placement.mock.results.flatMap(({ value }) => value);
  await vi.waitFor(() => expect(workers.some((worker) => !worker.takesLanes)).toBe(true));
  expect((await failureOf(rows.next())).code).toBe('OPERATION_CANCELED');
  expect((await db.query('SELECT max(id) AS n FROM range(9)')).rows()).toEqual([{ n: 8n }]);
});

describe('a search that backtracks for ever', () => {
  const STUCK = "SELECT concat(repeat('a', 99), id) RLIKE '^(a|aa)+$' FROM range(1)";
  const OTHER = 'SELECT max(id) AS n FROM range(3000000)';

  async function stuck(db) {
    const [controller, send] = [new AbortController(), vi.spyOn(Lane.prototype, 'send')];
    const failure = failureOf(db.query(STUCK, { signal: controller.signal }));
    await vi.waitFor(() => expect(send).toHaveBeenCalled());
    const [{ thread }] = send.mock.contexts;
    send.mockRestore();
    // The worker may have to start.
    await sleep(500);
    return { thread, cancel: () => controller.abort(), failure };
  }

  test('holds up no other query, before it is cancelled or just after', async () => {
    await using db = await connect(ON_WORKERS);
    const { thread, cancel } = await stuck(db);
    const { contexts: used } = vi.spyOn(Thread.prototype, 'addLane').mock;
    expect((await db.query(OTHER)).rows()).toEqual([{ n: 2999999n }]);
    cancel();
    expect([...pool.workers(6, 2), ...pool.workers(2, 2, true)]).not.toContain(thread);
    expect(used).not.toContain(thread);
  });

  test('is given no worker that another query is on', async () => {
    await using db = await connect(ON_WORKERS);
    const { contexts: used } = vi.spyOn(Thread.prototype, 'addLane').mock;
    const rows = db.stream('SELECT id + 1 FROM range(30000000)');
    await rows.next();
    const busy = [...used];
    expect(busy).not.toContain((await stuck(db)).thread);
  });

  test('is told from an ordinary one, which shares workers until it is cancelled in the middle of a row', async () => {
    await using db = await connect(ON_WORKERS);
    const { contexts: marked } = vi.spyOn(Thread.prototype, 'markSlow').mock;
    await db.query(String.raw`SELECT regexp_extract(string(id), r'(\d+)(\.\d+)*') FROM range(10)`);
    expect(marked).toEqual([]);
    const slow = "SELECT concat(repeat('a', 9999), id) RLIKE 'a*a*a*a*b' FROM range(1)";
    await failureOf(db.query(slow, { signal: AbortSignal.timeout(500) }));
    expect(marked).toHaveLength(1);
    expect(pool.workers(2)).not.toContain(marked[0]);
  });

  test('is ended when its stream is left', async () => {
    await using db = await connect({ ...ON_WORKERS, threads: 1 });
    await db.query('SET spark.sql.parquet.columnarReaderBatchSize = 1');
    const { contexts: used } = vi.spyOn(Thread.prototype, 'addLane').mock;
    for await (const _ of db.stream("SELECT concat(repeat('a', int(id) * 99), 'b') RLIKE '^(a|aa)+$' FROM range(2)")) {
      await sleep(50);
      break;
    }
    await vi.waitFor(() => expect(used.at(-1).takesLanes).toBe(false));
  });
});

test('a query that shares a worker with a cancelled heavy one still finishes', async () => {
  const db = await connect(ON_WORKERS);
  const placement = vi.spyOn(pool, 'workers');
  const other = db.stream('SELECT id + 1 FROM range(3000000)');
  let rows = (await other.next()).value.numRows;
  const [shared] = placement.mock.results[0].value;
  placement.mockReturnValue([shared]);
  for await (const _ of db.stream(ONE_WINDOW)) break;
  placement.mockRestore();
  expect(pool.workers(2)).not.toContain(shared);
  for await (const batch of other) rows += batch.numRows;
  expect([rows, shared.takesLanes]).toEqual([3_000_000, false]);
});

test('workers that slow readers keep from ending count towards the size of the pool', () => {
  const lanes = Array.from({ length: 10 }, () => {
    const [worker] = pool.workers(1);
    const lane = worker.addLane(() => undefined);
    worker.shed();
    return [worker, lane];
  });
  const workers = new Set(lanes.map(([worker]) => worker));
  for (const [worker, lane] of lanes) worker.removeLane(lane);
  expect(workers.size).toBeLessThan(10);
  expect([...workers].filter((worker) => worker.takesLanes)).toEqual([]);
});

test('among workers that are all retiring, light work still avoids an endless step', () => {
  const lanes = Array.from({ length: 10 }, () => {
    const [worker] = pool.workers(1, 2);
    const lane = worker.addLane(() => undefined);
    worker.shed();
    return [worker, lane];
  });
  const [[searching, lane]] = lanes;
  searching.markSlow(lane);
  const [light, [heavy]] = [pool.workers(8, 2), pool.workers(1, 2, true)];
  for (const [worker, lane] of lanes) worker.removeLane(lane);
  expect([light.length > 0, light.includes(searching), heavy === searching]).toEqual([true, false, true]);
});

test('a narrow run gets a spare beside a wide one that is on every worker', () => {
  for (const worker of pool.workers(8)) worker.shed();
  const wide = pool.workers(5);
  const lanes = wide.map((worker) => [worker, worker.addLane(() => undefined)]);
  const [spare] = pool.workers(1, 1, true);
  for (const [worker, lane] of lanes) worker.removeLane(lane);
  for (const worker of [...wide, spare]) worker.shed();
  expect(wide).not.toContain(spare);
});

test('a cancelled lane counts as stopped only once the read that it waits for has ended', async () => {
  await using db = await connect({ tables: { sales }, config: { 'coppice.parallel.threshold': '1p' } });
  let endRead;
  const serve = vi.spyOn(PipelineInstance.prototype, 'serve');
  serve.mockImplementationOnce(() => new Promise((_, reject) => (endRead = reject)));
  const controller = new AbortController();
  const failure = failureOf(db.query('FROM sales', { signal: controller.signal }));
  await vi.waitFor(() => expect(serve).toHaveBeenCalled());
  const { calls } = vi.spyOn(Thread.prototype, 'deliver').mock;
  const stops = () => calls.filter(([{ kind }]) => kind === 'stopped').length;
  controller.abort();
  await failure;
  expect(stops()).toBe(0);
  endRead(new Error('The read failed.'));
  await vi.waitFor(() => expect(stops()).toBe(1));
});

test.each([
  [10, 0],
  [5000, 1],
])(
  'leaving a scan that has listed %i row groups prompts %i collections on the calling thread',
  async (count, collections) => {
    const groups = newDirectory();
    const db = await connect({ tables: { groups }, config: { 'coppice.parallel.threshold': '1p' } });
    await db.write(`SELECT id FROM range(${count})`, groups, { rowGroupRows: 1 });
    const shed = vi.spyOn(pool.calling, 'shed');
    for await (const _ of db.stream('SELECT id FROM groups')) break;
    expect(shed).toHaveBeenCalledTimes(collections);
  },
);

test('a scan of more files than the cache holds keeps the footers of its first ones', async () => {
  const many = newDirectory();
  mkdirSync(many);
  const [one] = readdirSync(join(sales, 'p=0')).filter((name) => name.endsWith('.parquet'));
  for (let i = 0; i < 9000; i++) linkSync(join(sales, 'p=0', one), join(many, `${i}.parquet`));
  const db = await connect({ tables: { many } });
  const { calls } = vi.spyOn(FooterCache.prototype, 'get').mock;
  await db.query('SELECT 1 FROM many LIMIT 0');
  calls.length = 0;
  expect((await db.query('SELECT count(*) AS n FROM many')).rows()).toEqual([{ n: 900_000n }]);
  expect(calls.map(([, , keeps]) => keeps)).toEqual(Array.from({ length: 9000 }, (_, i) => i < MOST_CACHED_FOOTERS));
});

test('a connection remembers only the latest paths that statements named', async () => {
  const db = await connect();
  const discovered = async () =>
    (await db.query(`SELECT count(*) FROM parquet.\`${sales}\``)).scans[0].metrics.discovery.directoriesListed > 0;
  expect([await discovered(), await discovered()]).toEqual([true, false]);
  for (let i = 0; i < 256; i++) await failureOf(db.query(`SELECT * FROM parquet.\`${sales}/missing${i}\``));
  expect(await discovered()).toBe(true);
});
