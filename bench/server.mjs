// Measures how coppice behaves inside a server: pauses of the event loop, fairness, cancelling and leaks.
// From the project's root: node bench/server.mjs LAKE [--only stalls,latency,fairness,cancel,leaks] [--match NAME]
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { connect } from 'coppice';
import { AWKWARD } from './awkward.mjs';
import { HeapSnapshots } from './heap-snapshots.mjs';
import { LARGE_FOLDERS } from './large-folders.mjs';
import { LARGE_TABLES } from './large-tables.mjs';
import { LONG_STATEMENTS } from './long-statements.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: 'stalls,latency,fairness,cancel,leaks' },
    match: { type: 'string', default: '' },
    threads: { type: 'string' },
    'async-disk': { type: 'boolean', default: false },
    queries: { type: 'string', default: '10000' },
    // How many URLs the queries for leaks read. Each adds a footer to the connection's cache.
    urls: { type: 'string', default: 'Infinity' },
    // A folder in which to keep the heap snapshots.
    snapshots: { type: 'string' },
    // How many MB of small objects the program itself keeps.
    heap: { type: 'string', default: '0' },
    // For the process of one trial: what to run, and when to cancel it.
    trial: { type: 'string' },
  },
});
const lake = resolve(positionals[0]);
const tables = Object.fromEntries(readdirSync(lake).map((name) => [name, join(lake, name)]));
const threads = options.threads && Number(options.threads);
const open = (more) => connect({ tables, threads, asyncDisk: options['async-disk'], ...more });
const scratch = mkdtempSync(join(tmpdir(), 'coppice-bench-'));

const USER_BYTES = 150;
const userOf = (_, id) => ({ id, name: `user ${id}`, roles: [id, id] });
globalThis.users = Array.from({ length: (Number(options.heap) * 1e6) / USER_BYTES }, userOf);

const query =
  (sql) =>
  (db, { signal } = {}) =>
    db.query(sql, { signal });
const stream =
  (sql) =>
  async (db, { signal } = {}) => {
    for await (const _ of db.stream(sql, { signal }));
  };
const HEAVY = {
  'many-groups': query(
    'SELECT max(n) FROM (SELECT order_id, sum(quantity) n FROM orders WHERE year = 2024 GROUP BY 1)',
  ),
  'big-sort': stream('SELECT order_id, total FROM orders WHERE year = 2024 ORDER BY total'),
  'shuffled-join': query(`SELECT count(*), sum(o.total + s.amount) FROM orders o
    JOIN sales s ON o.order_id = s.id + 12000000 WHERE o.year = 2024`),
  'broadcast-build': query(`SELECT /*+ BROADCAST(o) */ count(*), sum(o.total) FROM orders o
    JOIN sales s ON o.order_id = s.id WHERE o.year = 2024`),
  'one-window': query('SELECT max(n) FROM (SELECT rank() OVER (ORDER BY total) n FROM orders WHERE year = 2024)'),
  'many-windows': query(`SELECT max(n) FROM
    (SELECT rank() OVER (PARTITION BY customer_id ORDER BY total) n FROM orders WHERE year = 2024)`),
  percentile: query('SELECT percentile(total, 0.5) FROM orders WHERE year = 2024'),
  write: (db, { signal } = {}) =>
    db.write('SELECT * FROM orders WHERE year = 2024 AND month <= 4', join(scratch, 'written'), {
      mode: 'overwrite',
      partitionBy: ['country'],
      signal,
    }),
  collect: query('SELECT * FROM orders WHERE year = 2024 AND month <= 4'),
  'arrow-stream': stream('SELECT * FROM orders WHERE year = 2024'),
  'list-100k-partitions': query('SELECT count(*), sum(value) FROM events'),
};
const SUITE = [
  ...readFileSync(new URL('queries.sql', import.meta.url), 'utf8').matchAll(/^-- name: (\S+) \S+\n([^;]+);/gm),
];
const matching = (entries) => entries.filter(([name]) => new RegExp(options.match).test(name));

/** This thread's CPU time, which other processes cannot stretch. Only Linux tells it. */
const threadMilliseconds = () => Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'latin1'), 10) / 1e6;
const cpuMilliseconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e3;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (name, figures) =>
  console.log(
    name.padEnd(30),
    Object.entries(figures)
      .map(([label, n]) => `${label} ${Number(n.toFixed(1))}`)
      .join(', '),
  );

/** Those of the lake, of the write and of spilled rows. */
function openFiles() {
  return readdirSync('/proc/self/fd').filter((descriptor) => {
    try {
      const path = readlinkSync(`/proc/self/fd/${descriptor}`);
      return path.startsWith(lake) || path.startsWith(scratch);
    } catch {
      return false;
    }
  }).length;
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Until what it returns is called, which gives the most CPU time between two turns of the event loop, and when that was. */
function watchTurns() {
  let [lastCpu, start] = [threadMilliseconds(), performance.now()];
  let longest = { cpu: 0 };
  const tick = () => {
    const [cpu, end] = [threadMilliseconds(), performance.now()];
    if (cpu - lastCpu > longest.cpu) longest = { cpu: cpu - lastCpu, start, end };
    [lastCpu, start] = [cpu, end];
  };
  const timer = setInterval(tick, 1);
  return () => {
    tick();
    clearInterval(timer);
    return longest;
  };
}

/** Until what it returns is called, which gives the time that V8's collector took in a turn. */
function watchCollections() {
  const pauses = [];
  const observer = new PerformanceObserver((list) => pauses.push(...list.getEntries()));
  observer.observe({ type: 'gc' });
  return async ({ start, end }) => {
    // The last are reported a turn or two later.
    await sleep(5);
    observer.disconnect();
    const within = pauses.filter(({ startTime }) => startTime >= start && startTime < end);
    return within.reduce((sum, { duration }) => sum + duration, 0);
  };
}

function collectGarbage() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

async function stalls() {
  const all = [
    ...SUITE.map(([, name, sql]) => [name, query(sql)]),
    ...Object.entries(HEAVY).map(([name, run]) => [`heavy ${name}`, run]),
    ...Object.entries(AWKWARD).map(([name, run]) => [`awkward ${name}`, run]),
    ...Object.entries(LONG_STATEMENTS).map(([name, run]) => [`long ${name}`, run]),
    ...Object.entries(LARGE_FOLDERS).map(([name, run]) => [`folder of ${name}`, run]),
    ...Object.entries(LARGE_TABLES).map(([name, run]) => [`large ${name}`, run]),
  ];
  // The first statement of a process also compiles the engine, and its first write loads the encoder.
  const firsts = [
    ['first statement', query('SELECT count(*) FROM stores')],
    ['first write', (db, { folder }) => db.write('SELECT * FROM stores', join(folder, 'table'))],
  ];
  for (const [name, run] of [...firsts, ...matching(all)]) {
    const folder = mkdtempSync(join(scratch, 'stall-'));
    const prepared = await run.prepare?.({ folder });
    // Collecting what the preparation and the case before have left is not this one's work.
    collectGarbage();
    await sleep(run.prepare ? 1000 : 100);
    const [collectingIn, longestTurn] = [watchCollections(), watchTurns()];
    const took = await timed(async () =>
      run(await open({ warehouse: join(scratch, 'warehouse') }), { folder, prepared, open }),
    );
    const turn = longestTurn();
    report(name, {
      'longest turn ms': turn.cpu,
      'query ms': took,
      'collector in that turn ms': await collectingIn(turn),
    });
    rmSync(folder, { recursive: true });
  }
}

/** A small query that is just big enough for the workers, alone and beside each heavy one. */
async function latency() {
  const db = await open();
  const small = () =>
    timed(() => db.query('SELECT sum(total), max(price), max(order_ts) FROM orders WHERE year = 2025 AND month = 3'));
  await HEAVY['arrow-stream'](db);
  const alone = [];
  while (alone.length < 15) alone.push(await small());
  report('alone', { 'median ms': median(alone) });
  const crowd = (count, run) => () => Promise.all(Array.from({ length: count }, () => run(db)));
  const rivals = {
    ...HEAVY,
    '3 scans': crowd(3, query(SCANS.numbers)),
    '8 of many-groups': crowd(8, HEAVY['many-groups']),
    '8 of one-window': crowd(8, HEAVY['one-window']),
  };
  for (const [name, run] of matching(Object.entries(rivals))) {
    let running = true;
    const heavy = run(db).finally(() => (running = false));
    const beside = [];
    while (running) beside.push(await small());
    await heavy;
    report(`beside ${name}`, { 'median ms': median(beside), 'worst ms': Math.max(...beside), finished: beside.length });
  }
}

const SCANS = {
  numbers: 'SELECT sum(total), max(price), max(order_ts), max(customer_id) FROM orders',
  text: "SELECT count(*) FROM orders WHERE year = 2025 AND note LIKE '%door%77%'",
  groups: 'SELECT product_id % 1000, avg(total) FROM orders WHERE year >= 2023 GROUP BY 1',
  'small files': 'SELECT sum(amount), max(id), max(product_id) FROM sales',
};

/** Equal queries that start together should end together, and unlike ones should be slowed alike. */
async function fairness() {
  const db = await open();
  const time = (sql) => timed(() => db.query(sql));
  const alone = {};
  for (const [name, sql] of Object.entries(SCANS)) alone[name] = Math.min(await time(sql), await time(sql));
  const times = await Promise.all(Array.from({ length: 8 }, () => time(SCANS.groups)));
  report('8 equal queries', {
    'alone ms': alone.groups,
    'first ms': Math.min(...times),
    'last ms': Math.max(...times),
  });

  // Each repeats until all have run three times, so that every run counted has three rivals throughout.
  const runs = Object.fromEntries(Object.keys(SCANS).map((name) => [name, []]));
  const isOver = () => Object.values(runs).every(({ length }) => length >= 3);
  const repeat = async ([name, sql]) => {
    while (!isOver()) {
      const took = await time(sql);
      if (!isOver()) runs[name].push(took);
    }
  };
  await Promise.all(Object.entries(SCANS).map(repeat));
  for (const [name, took] of Object.entries(runs))
    report(`${name} among 4`, { 'alone ms': alone[name], 'times slower': median(took) / alone[name] });
}

const SPILLING = ['many-groups', 'big-sort', 'shuffled-join', 'one-window', 'many-windows', 'write'];

/** Cancels each heavy query at three points, each in a process of its own, so that no earlier garbage is counted. */
function cancel() {
  const cases = [
    ...Object.keys(HEAVY).map((name) => [name, { name }]),
    ...SPILLING.map((name) => [`${name} in 64MB`, { name, memoryLimit: '64MB' }]),
  ];
  const inProcess = (trial) =>
    JSON.parse(execFileSync(process.execPath, [...process.argv.slice(1), '--trial', JSON.stringify(trial)]));
  for (const [label, trial] of matching(cases)) {
    const whole = inProcess(trial);
    for (const percent of [25, 50, 75])
      report(`${label} at ${percent}%`, inProcess({ ...trial, after: (whole * percent) / 100 }));
  }
}

/** Without `after`, gives the time of the whole query. Nothing here asks for a garbage collection. */
async function cancelTrial({ name, memoryLimit, after }) {
  const db = await open({ memoryLimit, config: { 'spark.local.dir': scratch } });
  await db.query('SELECT sum(total), max(price) FROM orders WHERE year >= 2024');
  if (after === undefined) return timed(() => HEAVY[name](db));
  // This thread's own objects. RSS also counts workers, shared memory, and what the allocator has freed and keeps.
  const held = () => Math.round((process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers) / 1e6);
  const resident = () => Math.round(process.memoryUsage.rss() / 1e6);
  const before = resident();
  const heldBefore = held();
  const controller = new AbortController();
  const running = HEAVY[name](db, controller).then(
    () => 0,
    (error) => (error.code === 'OPERATION_CANCELED' ? 1 : Promise.reject(error)),
  );
  await sleep(after);
  const [atCancel, heldAtCancel, start, cpu] = [resident(), held(), performance.now(), cpuMilliseconds()];
  const longestTurn = watchTurns();
  controller.abort();
  const cancelled = await running;
  const rejected = performance.now() - start;
  await sleep(start + 100 - performance.now());
  const [soon, heldSoon, files] = [resident(), held(), openFiles()];
  await sleep(start + 200 - performance.now());
  const later = resident();
  await sleep(300);
  return {
    'RSS MB before': before,
    'at cancel': atCancel,
    '+100 ms': soon,
    '+200 ms': later,
    '+500 ms': resident(),
    'held MB before': heldBefore,
    'held at cancel': heldAtCancel,
    'held +100 ms': heldSoon,
    'held +500 ms': held(),
    files,
    'rejected ms': rejected,
    'longest turn ms': longestTurn().cpu,
    'CPU ms after': cpuMilliseconds() - cpu,
    cancelled,
  };
}

/**
 * Queries with ever new literals and names, of which some fail, some are cancelled, some are left unread or
 * dropped, some write, some read over HTTP, and some have a connection of their own and spill.
 */
async function leaks() {
  const snapshots = new HeapSnapshots(options.snapshots ?? scratch);
  const config = { 'coppice.parallel.threshold': '64k', 'spark.local.dir': scratch };
  const db = await open({ config });
  db.registerFunction('twice', { params: ['INT'], returns: 'INT', deterministic: true }, (n) => 2 * n);
  const stores = readFileSync(join(tables.stores, readdirSync(tables.stores)[0]));
  const server = createServer((_, reply) => reply.end(stores));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const shared = new AbortController().signal;
  const day = (i) => `event_date = DATE '2025-01-01' + ${i % 300}`;
  const kinds = [
    (i) => db.query(`SELECT sum(amount * ${i}) AS a${i} FROM sales WHERE ${day(i)} AND id > ${i}`, { signal: shared }),
    (i) => db.query(`SELECT brand, count(*) FROM products WHERE brand NOT RLIKE 'x${i}' GROUP BY 1 ORDER BY 2 LIMIT 3`),
    (i) => db.query(`SELECT twice(${i}), date_format(now(), "'${i}' yyyy"), CAST(1 AS DECIMAL(${1 + (i % 38)}))`),
    (i) =>
      db.query(`SELECT count(*) FROM sales s JOIN stores t ON s.region_id + ${i % 7} = t.store_id WHERE ${day(i)}`),
    (i) => db.query(`SELECT max(n) FROM (SELECT rank() OVER (ORDER BY store_id % ${i + 1}) n FROM stores)`),
    (i) => db.query(`SELECT count(*) FROM parquet.\`${tables.stores}/{*,${i}}\``),
    (i) => db.query(`SELECT * FROM parquet.\`${scratch}/missing${i}\``).catch(() => undefined),
    (i) => db.query(`SELECT id DIV (id - id) + ${i} FROM sales WHERE ${day(i)}`).catch(() => undefined),
    (i) =>
      db.query(`SELECT sum(total + ${i}) FROM orders`, { signal: AbortSignal.timeout(i % 4) }).catch(() => undefined),
    async (i) => {
      for await (const _ of db.stream(`SELECT id + ${i} FROM sales WHERE ${day(i)}`, { signal: shared })) break;
    },
    async (i) => {
      for await (const _ of db.stream(`SELECT amount AS b${i} FROM sales WHERE ${day(i)} ORDER BY 1`));
    },
    (i) =>
      db.query(
        `SELECT sum(store_id + ${i}) FROM parquet.\`http://127.0.0.1:${server.address().port}/${i % Number(options.urls)}\``,
      ),
    (i) => db.write(`SELECT store_id + ${i} AS c${i} FROM stores`, join(scratch, 'written'), { mode: 'overwrite' }),
    (i) => db.stream(`SELECT id - ${i} FROM sales WHERE ${day(i)}`, { signal: shared }).next(),
    async (i) => {
      const own = await open({ config, memoryLimit: '256KB' });
      await own.query(`SELECT count(DISTINCT product_id + ${i}) FROM products WHERE product_id < 20000`);
      const unfinished = own.query(`SELECT sum(product_id + ${i}) FROM products`, { signal: shared }).catch(() => {});
      await own.close();
      await unfinished;
    },
  ];
  const total = Number(options.queries);
  const stages = [];
  for (let i = 1; i <= total; i++) {
    await kinds[i % kinds.length](i);
    if (i % (total / 5) !== 0) continue;
    await sleep(200);
    stages.push([i, readdirSync('/proc/self/fd').length, await snapshots.take(i)]);
  }
  for (const [i, descriptors, threads] of stages) {
    report(`after ${i} queries`, { descriptors });
    for (const [thread, measure] of threads) report(`  ${thread}`, measure());
  }
}

try {
  if (options.trial) console.log(JSON.stringify(await cancelTrial(JSON.parse(options.trial))));
  for (const measure of options.trial ? [] : [stalls, latency, fairness, cancel, leaks]) {
    if (!options.only.split(',').includes(measure.name)) continue;
    console.log(`\n${measure.name}`);
    await measure();
  }
} finally {
  rmSync(scratch, { recursive: true });
}
