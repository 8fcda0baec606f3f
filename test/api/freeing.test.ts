import { execFile } from 'node:child_process';
import { linkSync, mkdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { piecesOf } from '../../packages/executor/src/pipeline/pipeline.ts';
import { Lane } from '../../packages/executor/src/threads/lane.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { writeWithDuckDb } from '../pruning/support/files.ts';
import { ON_WORKERS, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();

const ENDINGS = [
  ['cancelled, and never read again', 'controller.abort()'],
  ['cancelled, and its error kept', 'controller.abort(); globalThis.error = await stream.next().catch((e) => e)'],
  ['left', 'await stream.return()'],
  ['failed, and its error kept', 'try { for await (const _ of stream); } catch (e) { globalThis.error = e; }'],
];
const rowsOf = (count) => `(SELECT id, id * 3 AS a FROM range(${count}))`;
/** Its result is too small to be worth a collection. */
const sortOf = (count) =>
  `SELECT 1 / (id - ${count - 200_000}) > a FROM (SELECT * FROM ${rowsOf(count)} ORDER BY a DESC)`;

/** Gives up a query after its first batch, in a process of its own, where `holdsRows` tells whether memory is taken. */
async function givenUp(sql, ending, threshold, holdsRows) {
  // The waiting allocates too little to bring on a collection.
  const script = `
    import { constants, PerformanceObserver } from 'node:perf_hooks';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { connect } from '${pathToFileURL(projectPath('dist/index.js'))}';
    let workers = 0;
    process.on('worker', (worker) => ++workers && worker.on('exit', () => workers--));
    const db = await connect({ threads: 2, config: { 'coppice.parallel.threshold': '${threshold}' } });
    const start = process.memoryUsage();
    const holdsRows = () => (${holdsRows})(process.memoryUsage(), start);
    const controller = new AbortController();
    const stream = (globalThis.stream = db.stream(${JSON.stringify(sql)}, { signal: controller.signal }));
    await stream.next();
    // A collection that is under way may as well end first.
    await sleep(100);
    const before = { holdsRows: holdsRows(), hasWorkers: workers > 0 };
    let fullCollections = 0;
    new PerformanceObserver((list) => {
      fullCollections += list.getEntries().filter(({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
    }).observe({ type: 'gc' });
    ${ending};
    for (let i = 0; i < 30 && (i === 0 || holdsRows() || workers > 0); i++) await sleep(100);
    console.log(JSON.stringify({ before, after: { holdsRows: holdsRows(), hasWorkers: workers > 0 }, fullCollections }));`;
  return outputOf(script);
}

async function outputOf(script) {
  // It has glibc give freed blocks back.
  const env = { ...process.env, MALLOC_MMAP_THRESHOLD_: '16384' };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { env });
  return JSON.parse(stdout);
}

const FREED = { holdsRows: false, hasWorkers: false };

describe('without workers, a sort that is given up frees its rows unasked', () => {
  // The buffers that prompt a collection have 96 MiB each, and take no real memory.
  const holdsRows = '({ arrayBuffers }) => arrayBuffers % (96 << 20) > 8 << 20';
  test.each(ENDINGS)('%s', async (_, ending) => {
    const { before, after } = await givenUp(sortOf(3_000_000), ending, '1p', holdsRows);
    expect({ before, after }).toEqual({ before: { holdsRows: true, hasWorkers: false }, after: FREED });
  });
});

describe.runIf(process.platform === 'linux')('on workers, rows are freed with no full collection of the heap', () => {
  const holdsRows = '({ rss }, start) => rss > start.rss + 60e6';
  const expected = { before: { holdsRows: true, hasWorkers: true }, after: FREED, fullCollections: 0 };

  test.each(ENDINGS)('of a sort that is %s', async (_, ending) => {
    expect(await givenUp(sortOf(6_000_000), ending, '4m', holdsRows)).toEqual(expected);
  });

  const rows = rowsOf(5_000_000);
  const joined = (hint) =>
    `SELECT /*+ ${hint}(r) */ r.a + l.a FROM ${rows} l JOIN ${rows} r ON l.id = r.id WHERE r.a % 64 = l.id % 7`;
  test.each([
    ['an aggregation', `SELECT id FROM ${rows} GROUP BY id HAVING sum(a) % 64 = 0`],
    [
      'a window',
      `SELECT n FROM (SELECT id, rank() OVER (PARTITION BY id DIV 9 ORDER BY a) n FROM ${rows}) WHERE id % 64 = n`,
    ],
    ['a shuffled join', joined('SHUFFLE_HASH')],
    ['a broadcast join', joined('BROADCAST')],
  ])('of %s that is cancelled', async (_, sql) => {
    expect(await givenUp(sql, 'controller.abort()', '4m', holdsRows)).toEqual(expected);
  });
});

test.runIf(process.platform === 'linux')('in a large heap, a cancelled result needs no full collection', async () => {
  const script = `
    import { constants, PerformanceObserver } from 'node:perf_hooks';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { connect } from '${pathToFileURL(projectPath('dist/index.js'))}';
    globalThis.own = Array.from({ length: 160 }, () => new Array(1 << 17).fill(0.5));
    const db = await connect({ threads: 2 });
    const endless = "SELECT id, repeat('x', 99) || id FROM range(1000000000)";
    for await (const _ of db.stream(endless)) break;
    await sleep(300);
    const [controller, start] = [new AbortController(), process.memoryUsage.rss()];
    const taken = () => process.memoryUsage.rss() - start;
    const failure = db.query(endless, { signal: controller.signal }).catch((error) => error);
    while (taken() < 400e6) await sleep(10);
    let fullCollections = 0;
    new PerformanceObserver((list) => {
      fullCollections += list.getEntries().filter(({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
    }).observe({ type: 'gc' });
    controller.abort();
    globalThis.error = await failure;
    for (let i = 0; i < 30 && taken() > 150e6; i++) await sleep(100);
    await sleep(100);
    console.log(JSON.stringify({ isFreed: taken() < 150e6, fullCollections }));`;
  expect(await outputOf(script)).toEqual({ isFreed: true, fullCollections: 0 });
});

test.each([
  ['the samples of a sort', `SELECT * FROM ${rowsOf(300_000)} ORDER BY a DESC`, 2],
  ['small parcels', `SELECT /*+ BROADCAST(r) */ r.a FROM range(9) l JOIN ${rowsOf(20_000)} r ON l.id = r.a % 99`, 10],
])('%s are in the vault, and go with their query', async (_, sql, leastBlocks) => {
  await using db = await connect(ON_WORKERS);
  await db.query('SET spark.sql.parquet.columnarReaderBatchSize = 1024');
  const send = vi.spyOn(Lane.prototype, 'send');
  onTestFinished(() => send.mockRestore());
  await db.query(sql);
  const pieces = send.mock.calls.flatMap(([{ tasks = [] }]) => tasks.flatMap(piecesOf));
  const blocks = new Set(pieces.map(({ rows }) => rows.place).filter(({ bytes }) => bytes > 2048));
  expect([...blocks].filter(({ bytes }) => bytes < 64_000).length).toBeGreaterThanOrEqual(leastBlocks);
  for (const block of blocks) expect(() => block.buffer).toThrow();
});

test('a large broadcast table stays off the calling thread, even for a LIMIT', async () => {
  await using db = await connect({ threads: 2 });
  const send = vi.spyOn(Lane.prototype, 'send');
  onTestFinished(() => send.mockRestore());
  const sql = `SELECT /*+ BROADCAST(r) */ r.a FROM range(1, 9) l JOIN ${rowsOf(600_000)} r ON l.id = r.id LIMIT 1`;
  expect((await db.query(sql)).rows()).toEqual([{ a: 3n }]);
  expect(send.mock.calls.at(-1)[0].tasks).toEqual([{ kind: 'stretch', first: 1n, length: 8 }]);
  expect(send.mock.contexts.at(-1).thread).not.toBe(pool.calling);
});

test('a scan of many files leaves next to nothing for a full collection, and its workers go when it is left', async () => {
  const [seed, table, files] = [`${newDirectory()}/seed.parquet`, newDirectory(), 30_000];
  await writeWithDuckDb(seed, 'SELECT * FROM range(2) t(id)');
  for (let i = 0; i < files; i++) {
    mkdirSync(`${table}/p=${i % 300}`, { recursive: true });
    linkSync(seed, `${table}/p=${i % 300}/${i}.parquet`);
  }
  const { bytesPerFile, workers } = await outputOf(`
    import { setTimeout as sleep } from 'node:timers/promises';
    import { getHeapSpaceStatistics } from 'node:v8';
    import { connect } from '${pathToFileURL(projectPath('dist/index.js'))}';
    let workers = 0;
    process.on('worker', (worker) => ++workers && worker.on('exit', () => workers--));
    globalThis.own = Array.from({ length: 2e6 }, (_, i) => ({ i, list: [i] }));
    const old = () => getHeapSpaceStatistics().find(({ space_name }) => space_name === 'old_space').space_used_size;
    const db = await connect({ threads: 2, tables: { t: ${JSON.stringify(table)} } });
    let [rows, grown, last] = [0, 0, undefined];
    for await (const { numRows } of db.stream('SELECT id FROM t')) {
      rows += numRows;
      // By then the footers that are kept have been read. A full collection would hide growth, so falls are left out.
      if (rows < 20_000) continue;
      grown += Math.max(0, old() - (last ?? old()));
      last = old();
      if (rows >= 56_000) break;
    }
    for (let i = 0; i < 30 && workers > 0; i++) await sleep(100);
    console.log(JSON.stringify({ bytesPerFile: grown / 18_000, workers }));`);
  expect({ isLittle: bytesPerFile < 200, workers }).toEqual({ isLittle: true, workers: 0 });
}, 60_000);
