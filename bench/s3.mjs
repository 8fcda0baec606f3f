// Times one benchmark query on a local MinIO, with and without a delay added to each request.
// From the project's root: node bench/s3.mjs LAKE [--query many-small-files] [--delay 20] [--runs 5] [--max-ratio 3]
import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { adminOf, KEYS, REGION, startMinio } from '../test/interop/s3/minio.mjs';
import { startProxy } from '../test/interop/s3/proxy.mjs';

/** On a thread of their own, so that the engine's work adds nothing to the delay. */
async function serveProxies({ target, delays }) {
  const endpoints = [];
  for (const delay of delays) {
    const proxy = await startProxy(target);
    proxy.handle = async (_, forward) => {
      proxy.calls.length = 0;
      if (delay > 0) await sleep(delay);
      return forward();
    };
    endpoints.push(proxy.endpoint);
  }
  parentPort.postMessage(endpoints);
}

async function main() {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      query: { type: 'string', default: 'many-small-files' },
      delay: { type: 'string', default: '20' },
      runs: { type: 'string', default: '5' },
      'max-ratio': { type: 'string', default: '3' },
    },
  });
  const [lake] = positionals;
  const queries = readFileSync(new URL('queries.sql', import.meta.url), 'utf8');
  const sql = [...queries.matchAll(/^-- name: (\S+) \S+\n([^;]+);/gm)].find(([, name]) => name === options.query)?.[2];
  if (!lake || !sql) throw new Error('Give the folder of the benchmark lake, and the name of one of its queries.');
  const names = readdirSync(lake).filter((name) => new RegExp(`\\b(FROM|JOIN) ${name}\\b`).test(sql));

  process.env.AWS_EC2_METADATA_DISABLED = 'true';
  const { connect } = await import('../dist/index.js');
  // Every run gets a new connection, so it discovers its tables and has no footer cached.
  const run = async (top, endpoint) => {
    const start = performance.now();
    const tables = Object.fromEntries(names.map((name) => [name, `${top}/${name}`]));
    const db = await connect({ tables, s3: { endpoint, region: REGION, credentials: KEYS } });
    const result = await db.query(sql);
    await db.close();
    return { result, milliseconds: performance.now() - start };
  };

  const minio = await startMinio();
  const delays = [0, Number(options.delay)];
  const proxies = new Worker(new URL(import.meta.url), { workerData: { target: minio.endpoint, delays } });
  try {
    const [endpoints] = await once(proxies, 'message');
    const admin = adminOf(minio.endpoint);
    const bucket = await admin.newBucket();
    for (const name of names) await admin.upload(join(lake, name), `${bucket}/${name}`);
    const { result } = await run(bucket, endpoints[0]);
    deepStrictEqual(rounded(result), rounded((await run(lake, minio.endpoint)).result));

    const times = delays.map(() => []);
    for (let i = 0; i < Number(options.runs); i++) {
      for (const [at, endpoint] of endpoints.entries()) times[at].push((await run(bucket, endpoint)).milliseconds);
    }
    const medians = times.map((runs) => runs.toSorted((a, b) => a - b)[runs.length >> 1]);
    for (const { table, metrics } of result.scans)
      console.log(
        `${table}: scan ${JSON.stringify(metrics.requests)}, discovery ${JSON.stringify(metrics.discovery.requests)}`,
      );
    for (const [at, delay] of delays.entries()) console.log(`${delay} ms a request: ${medians[at].toFixed(0)} ms`);
    const ratio = medians[1] / medians[0];
    console.log(`${options.query}: ${ratio.toFixed(2)} times as long with the delay`);
    process.exitCode = ratio <= Number(options['max-ratio']) ? 0 : 1;
  } finally {
    await proxies.terminate();
    await minio.stop();
  }
}

/** Threads add doubles in different orders. */
function rounded(result) {
  return result
    .rows()
    .map((row) => Object.values(row).map((value) => (typeof value === 'number' ? value.toPrecision(10) : value)));
}

await (isMainThread ? main() : serveProxies(workerData));
