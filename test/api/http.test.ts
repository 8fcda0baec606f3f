import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { failureOf, ON_WORKERS, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf } from '../support/writing.ts';

const fresh = temporaryDirectories();
const SUM = 'SELECT count(*) AS n, sum(id) AS s FROM t WHERE h = xxhash64(id)';
const ANSWER = [{ n: 30000n, s: 449985000n }];
let [file, origin, requests, respond] = [];

function sendRange({ headers }, reply, more = { etag: '"1"' }) {
  const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(headers.range);
  reply.writeHead(206, { 'content-range': `bytes ${first}-${last}/${file.length}`, ...more });
  reply.end(file.subarray(Number(first), Number(last) + 1));
}

const redirect = (reply, location) => reply.writeHead(302, { location }).end();
const server = createServer((request, reply) => {
  requests.push(request);
  respond(request, reply);
});

beforeAll(async () => {
  const [db, path] = [await connect(), fresh()];
  await db.write('SELECT id, xxhash64(id) AS h FROM range(30000)', path);
  await db.close();
  file = readFileSync(join(path, dataFilesOf(path)[0]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
});
beforeEach(() => {
  [requests, respond] = [[], sendRange];
});
afterAll(() => server.close().closeAllConnections());

const sumAt = (t, options = {}) => queryOnce(SUM, { tables: { t }, ...options });

test.each([{ threads: 1 }, ON_WORKERS])('a file is read by ranges, and each request is counted', async (options) => {
  const result = await sumAt(new URL(`${origin}/a b/[1].parquet`), options);
  expect(result.rows()).toEqual(ANSWER);
  const { requests: scan, discovery } = result.scans[0].metrics;
  expect([discovery.requests.get, scan.get, requests.length]).toEqual([2, 2, 4]);
  expect(requests.at(-1).headers['if-match']).toBe('"1"');
});

test.each([
  ['ignores ranges', (_, reply) => reply.end(file)],
  ['ignores ranges, and tells no length', (_, reply) => reply.write(file, () => reply.end())],
  ['has no ETags', (request, reply) => sendRange(request, reply, {})],
  ['redirects', (request, reply) => (request.url === '/b' ? sendRange(request, reply) : redirect(reply, '/b'))],
  [
    'redirects to a name in raw UTF-8',
    (request, reply) =>
      request.url === '/%C3%A9' ? sendRange(request, reply) : redirect(reply, Buffer.from('/é').toString('latin1')),
  ],
  [
    'is busy at first',
    (request, reply) => (requests.length < 3 ? reply.writeHead(503).end() : sendRange(request, reply)),
  ],
])('from a server that %s', async (_, handler) => {
  respond = handler;
  expect((await sumAt(`${origin}/a`)).rows()).toEqual(ANSWER);
});

test.each([
  ['PATH_NOT_FOUND', (_, reply) => reply.writeHead(404).end()],
  ['PERMISSION_DENIED', (_, reply) => reply.writeHead(403).end()],
  ['IO_ERROR', (request, reply) => redirect(reply, request.url)],
  ['FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER', (_, reply) => reply.end('<html>Please log in.</html>')],
  ['FAILED_READ_FILE.FILE_CHANGED', (request, reply) => sendRange(request, reply, { etag: `"${requests.length}"` })],
  ['STORAGE_UNAVAILABLE', () => undefined],
])('%s names the file, but not its password or query', async (code, handler) => {
  respond = handler;
  const url = `${origin.replace('//', '//me:hidden@')}/a?signature=hidden`;
  const patience = code === 'STORAGE_UNAVAILABLE' ? { timeoutMs: 20 } : {};
  const error = await failureOf(queryOnce(`SELECT * FROM parquet.\`${url}\``, { requests: patience }));
  expect([error.code, error.message]).toEqual([code, expect.stringContaining(`${origin}/a`)]);
  expect(inspect(error, { depth: 9 })).not.toContain('hidden');
});

test('a password and a query are sent, tell files apart, and are shown nowhere', async () => {
  const url = `${origin.replace('//', '//me:hidden@')}/a?signature=hidden/`;
  const db = await connect({ tables: { t: url }, warehouse: fresh() });
  const sql = `SELECT id FROM t UNION ALL SELECT id FROM parquet.\`${url}2\` WHERE id = 5`;
  const plan = await db.explain(sql, { mode: 'extended', analyze: true });
  expect(new Set(requests.map((request) => request.url))).toEqual(
    new Set(['/a?signature=hidden/', '/a?signature=hidden/2']),
  );
  expect(requests.at(-1).headers.authorization).toBe(`Basic ${btoa('me:hidden')}`);
  await db.query(`CREATE VIEW v AS ${sql}`);
  await db.query(`CREATE TABLE u LOCATION '${url}'`);
  const statements = [
    sql,
    'DESCRIBE EXTENDED t',
    'DESCRIBE EXTENDED u',
    'DESCRIBE EXTENDED v',
    'EXPLAIN FORMATTED SELECT * FROM u, v',
  ];
  const results = await Promise.all(statements.map((each) => db.query(each)));
  const failures = await Promise.all(
    [db.query(`SELECT no FROM parquet.\`${url}\``), db.write('SELECT 1 AS a', url)].map(failureOf),
  );
  expect(JSON.stringify([plan, plan.text, results, results[0].scans]) + inspect(failures)).not.toContain('hidden');
  expect(failures[1].code).toBe('UNSUPPORTED_FEATURE');
  await db.close();
});

test.each([
  ['100%', '100%'],
  ['a%40b%zz', 'a@b%zz'],
])('the password %s is sent as %s', async (written, meant) => {
  expect((await sumAt(`${origin.replace('//', `//me:${written}@`)}/a`)).rows()).toEqual(ANSWER);
  expect(requests.at(-1).headers.authorization).toBe(`Basic ${btoa(`me:${meant}`)}`);
});

test('a syntax error that shortens a URL shows none of its password', async () => {
  const error = await failureOf(queryOnce(`SELECT * FROM 'http://user:${'hidden'.repeat(9)}@127.0.0.1/a'`));
  expect([error.code, error.message.includes('hidden')]).toEqual(['PARSE_SYNTAX_ERROR', false]);
});

test('allowedPaths holds for URLs, and for where they redirect', async () => {
  const options = { allowedPaths: [`${origin}/open`] };
  expect((await sumAt(`${origin}/open/a?signature=1`, options)).rows()).toEqual(ANSWER);
  requests = [];
  respond = (_, reply) => redirect(reply, '/closed/a');
  for (const path of ['/opened', '/open/../closed/a', '/open/%2e%2e%2fclosed', '/closed?/open/', '/open/a'])
    expect((await failureOf(sumAt(origin + path, options))).code).toBe('PATH_NOT_ALLOWED');
  expect(requests.map(({ url }) => url)).toEqual(['/open/a']);
});

test('an allowed URL with a password or a query allows what lies under it, with those alone', async () => {
  const signed = origin.replace('//', '//me:secret@');
  const options = { allowedPaths: [`${signed}/open`, `${origin}/shared?key=1`] };
  for (const url of [`${signed}/open/a`, `${origin}/shared/a?key=1`])
    expect((await sumAt(url, options)).rows()).toEqual(ANSWER);
  for (const url of [`${origin}/open/a`, `${signed}/shared/a`, `${signed}/closed/a`, `${origin}/shared?key=2`])
    expect((await failureOf(sumAt(url, options))).code).toBe('PATH_NOT_ALLOWED');
});

test.each([
  [{ s3: 'hidden' }],
  [{ s3: { credentials: 'hidden' } }],
  [{ s3: { secretAccessKey: 'hidden' } }],
  [{ requests: { timeoutMs: 0 } }],
  [{ requests: { retries: 1.5 } }],
])('%j is refused, with no secret shown', async (options) => {
  const error = await failureOf(connect(options));
  expect([error.code, error.message.includes('hidden')]).toEqual(['INVALID_ARGUMENT', false]);
});

test('several addresses are one table, each with its own query, beside one for a disk', async () => {
  const [db, path] = [await connect(), fresh()];
  onTestFinished(() => db.close());
  await db.range(1).write.parquet(path);
  const frame = db.read.parquet(`${origin}/a?key=secret-1`, path, `${origin}/b?key=secret-2`);
  const result = await frame.selectExpr('sum(id) AS s', 'count(h) AS h', 'count(*) AS n').result();
  expect(result.rows()).toEqual([{ s: 2n * ANSWER[0].s, h: 60000n, n: 60001n }]);
  expect(result.scans.map(({ metrics }) => metrics.filesRead)).toEqual([2, 1]);
  expect(new Set(requests.map(({ url }) => url))).toEqual(new Set(['/a?key=secret-1', '/b?key=secret-2']));
  expect(JSON.stringify([result.scans, (await frame.explain()).text])).not.toContain('secret');
});

test('no address is hidden by its name', async () => {
  const db = await connect();
  onTestFinished(() => db.close());
  const { scans } = await db.read.parquet(`${origin}/_get?f=a`, `${origin}/get?f=b`).selectExpr('sum(id)').result();
  expect(scans.map(({ metrics }) => metrics.filesRead)).toEqual([2]);
});
