// An HTTP service over a lake, in which each folder is a table: node examples/service.mjs LAKE [PORT]
// With no LAKE it writes a small one, answers one request of its own and ends.
//
//   curl localhost:8080/query -H 'content-type: application/json' \
//     -d '{"sql": "SELECT sum(total) AS total FROM orders WHERE year = :year", "params": {"year": 2024}}'
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { CoppiceError, connect } from 'coppice';

const MOST_BODY_BYTES = 64 << 10;
const MOST_ROWS = 10_000;
const TIME_LIMIT_MS = 30_000;
const STATUS_BY_CODE = { PATH_NOT_ALLOWED: 403, READ_ONLY: 403, OPERATION_CANCELED: 504, INTERNAL_ERROR: 500 };

const [given, port = given ? '8080' : '0'] = process.argv.slice(2);
const lake = given ?? (await writeSmallLake('.cache/service'));
const folders = readdirSync(lake).filter((name) => !/^[._]/.test(name));
const options = {
  tables: Object.fromEntries(folders.map((name) => [name, join(lake, name)])),
  readOnly: true,
  allowedPaths: [lake],
  memoryLimit: '512MB',
  // Even on one core, workers keep long steps off the event loop.
  threads: Math.max(2, availableParallelism()),
};

const refusal = (status, code, message) => [status, { code, message }];

async function answer(request, signal) {
  if (request.method !== 'POST' || request.url !== '/query') return refusal(404, 'NOT_FOUND', 'POST to /query.');
  // A page of another site cannot send this type unless we agree to it.
  if (!request.headers['content-type']?.startsWith('application/json'))
    return refusal(415, 'NOT_JSON', 'Send application/json.');
  if (!(Number(request.headers['content-length']) <= MOST_BODY_BYTES))
    return refusal(413, 'TOO_LARGE', `Send a Content-Length of at most ${MOST_BODY_BYTES}.`);
  const body = await json(request).catch(() => undefined);
  if (typeof body?.sql !== 'string') return refusal(400, 'NO_SQL', 'Send {"sql": "...", "params": ...}.');

  // With a connection for each request, nobody sees another's settings or temporary views.
  const db = await connect(options);
  try {
    const limited = db.sql(body.sql, { params: body.params }).limit(MOST_ROWS + 1);
    const { columns, rows, warnings } = (await limited.result({ signal })).toJSON();
    return [200, { columns, rows: rows.slice(0, MOST_ROWS), truncated: rows.length > MOST_ROWS, warnings }];
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    return refusal(STATUS_BY_CODE[error.code] ?? 400, error.code, error.message);
  } finally {
    await db.close();
  }
}

const server = createServer(async (request, response) => {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIME_LIMIT_MS);
  // Before the answer is sent, this means that the client has gone.
  response.on('close', () => controller.abort());
  const [status, body] = await answer(request, controller.signal).catch((error) => {
    console.error(error);
    return refusal(500, 'INTERNAL_ERROR', 'See the log of the service.');
  });
  clearTimeout(timer);
  console.log(status, body.code ?? `${body.rows.length} rows`);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});

// Reachable from this machine only, since it asks nobody who they are.
await once(server.listen(Number(port), '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}/query`;
console.log(`Listening on ${url}`);

if (given === undefined) {
  const query = { sql: 'SELECT sum(total) AS total FROM orders WHERE year = :year', params: { year: 2024 } };
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(query) });
  console.log(await response.json());
  process.exitCode = response.ok ? 0 : 1;
  server.close();
}

async function writeSmallLake(path) {
  const db = await connect();
  const orders = 'SELECT id, id % 100 AS total, 2023 + id % 3 AS year FROM range(3000)';
  await db.write(orders, join(path, 'orders'), { mode: 'overwrite', partitionBy: ['year'] });
  await db.close();
  return path;
}
