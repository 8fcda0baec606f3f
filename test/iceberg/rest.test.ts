import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { failureOf } from '../support/engine.ts';
import { dataFilesOf } from '../support/writing.ts';
import { metadataFiles, useEngine } from './support.ts';

// Sign-in, names and failures. The protocol itself is checked against PyIceberg, in test/interop.

const { open, fresh } = useEngine();
const [table, SECRET] = [fresh(), 'dummy secret+1'];
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
let url;
let state;

function answer({ method, url: path, headers }, body) {
  if (path === '/v1/oauth/tokens') {
    if (new URLSearchParams(body).get('client_secret') !== SECRET) return [400, { error: { message: `Bad ${body}` } }];
    state.token = `dummy-token-${++state.grants}`;
    return [200, { access_token: state.token, expires_in: 3600 }];
  }
  if (headers.authorization !== `Bearer ${state.token}`)
    return [401, { error: { message: `Bad ${headers.authorization}` } }];
  if (path.startsWith('/v1/config')) return [200, { defaults: { prefix: 'no' }, overrides: { prefix: 'p' } }];
  if (method === 'POST') return [state.commitStatus, {}];
  if (state.outages-- > 0) return [503, {}];
  if (path !== '/v1/p/namespaces/a%1Fb/tables/t') return [404, {}];
  return [200, `{"metadata":${readFileSync(metadataFiles(table).at(-1))}}`];
}

const send = (response, status, body) => response.writeHead(status).end(body);
const server = createServer(async (request, response) => {
  state.paths.push(request.url);
  const [status, reply] = answer(request, await text(request));
  state.send(response, status, typeof reply === 'string' ? reply : JSON.stringify(reply));
});

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
  await (await open()).db.write('SELECT 1 AS v', table, { format: 'iceberg' });
});
beforeEach(() => {
  state = { token: 'dummy-token', grants: 0, outages: 0, paths: [], send };
});
afterAll(() => server.close().closeAllConnections());

const signedIn = (access = { token: 'dummy-token\n' }, options = {}) =>
  open({ catalogs: { lake: { url, ...access } }, ...options });
const SELECT = 'SELECT v FROM LAKE.a.b.t';

test('a table is named by catalog, namespace and name, and a passing outage is waited out', async () => {
  const { column, db } = await signedIn({ token: 'dummy-token', warehouse: 'w&x' });
  expect(state.paths).toEqual([]);
  state.outages = 1;
  expect(await column(SELECT)).toEqual([1]);
  expect(state.paths[0]).toBe('/v1/config?warehouse=w%26x');
  const shown = [
    (await db.explain(SELECT, { analyze: true })).text,
    inspect(db, { depth: 9 }),
    JSON.stringify(await db.query('SET')),
  ];
  expect(shown.join()).not.toContain('dummy-token');
});

test('client credentials get a token, and another when the server ends it', async () => {
  const { column } = await signedIn({ oauth: { clientId: 'me', clientSecret: SECRET } });
  expect([await column(SELECT), await column(SELECT), state.grants]).toEqual([[1], [1], 1]);
  state.token = 'ended';
  expect([await column(SELECT), state.grants]).toEqual([[1], 2]);
});

test.each([{ token: 'wrong-secret' }, { oauth: { clientId: 'me', clientSecret: 'wrong secret' } }])(
  'a secret stays out of an error, even if the server echoes it (%j)',
  async (access) => {
    const error = await (await signedIn(access)).failure(SELECT);
    expect(error.code).toBe('INVALID_CREDENTIALS');
    expect(inspect(error)).not.toMatch(/wrong.secret/);
  },
);

test.each([{ token: 'a\nsecret' }, { url: 'http://me:secret@127.0.0.1' }, { oauth: 'secret' }])(
  '%j is refused unquoted',
  async (access) => {
    const error = await failureOf(signedIn(access));
    expect(error.code).toBe('INVALID_ARGUMENT');
    expect(error.message).not.toContain('secret');
  },
);

test('an outage that outlasts the retries is reported', async () => {
  state.outages = 2;
  expect((await (await signedIn(undefined, { requests: { retries: 1 } })).failure(SELECT)).code).toBe(
    'CATALOG_UNAVAILABLE',
  );
});

test('a silent catalog is given up, though garbage is collected meanwhile', async () => {
  state.send = () => collectGarbage();
  const { failure } = await signedIn(undefined, { requests: { timeoutMs: 500, retries: 1 } });
  expect([(await failure(SELECT)).code, state.paths.length]).toEqual(['CATALOG_UNAVAILABLE', 2]);
}, 10_000);

test('a reply may take longer than the time-out, as long as it keeps coming', async () => {
  state.send = async (response, status, body) => {
    response.writeHead(status);
    for (let i = 0; i < 12 && body.includes('metadata'); i++) await sleep(100, response.write(' '));
    response.end(body);
  };
  const { column } = await signedIn(undefined, { requests: { timeoutMs: 1000, retries: 0 } });
  expect(await column(SELECT)).toEqual([1]);
});

test('a token stays out of an error after another statement has replaced it', async () => {
  const { column, failure } = await signedIn({ oauth: { clientId: 'me', clientSecret: SECRET } });
  await column(SELECT);
  state.send = async (response) => {
    Object.assign(state, { token: 'ended', send });
    await column(SELECT);
    send(response, 403, JSON.stringify({ error: { message: `Bad ${response.req.headers.authorization}` } }));
  };
  expect((await failure(SELECT)).message).toContain('Bad Bearer ***');
});

test('a listing follows its pages, and fails if they go round in a circle', async () => {
  const { db, failure } = await signedIn();
  const following = { '': 'x', x: 'y', y: null };
  state.send = (response, status, body) => {
    const token = new URL(response.req.url, url).searchParams.get('pageToken');
    const page = { identifiers: [{ namespace: ['a'], name: `t${token}` }], 'next-page-token': following[token] };
    return token === null ? send(response, status, body) : send(response, 200, JSON.stringify(page));
  };
  const listed = (await db.query('SHOW TABLES IN lake.a')).rows();
  expect(listed.map(({ tableName }) => tableName)).toEqual(['t', 'tx', 'ty']);
  following.y = 'x';
  expect((await failure('SHOW TABLES IN lake.a')).message).toContain('repeats a page token');
});

test('a name stays one segment of the URL', async () => {
  const { failure } = await signedIn();
  expect((await failure('SELECT * FROM lake.`a/..`.`t?x#`')).code).toBe('TABLE_OR_VIEW_NOT_FOUND');
  expect(state.paths.at(-1)).toBe('/v1/p/namespaces/a%2F../tables/t%3Fx%23');
  expect((await failure('SELECT * FROM lake.`..`.t')).code).toBe('INVALID_SCHEMA_OR_RELATION_NAME');
});

test('allowedPaths and readOnly hold', async () => {
  expect((await (await signedIn(undefined, { allowedPaths: [fresh()] })).failure(SELECT)).code).toBe(
    'PATH_NOT_ALLOWED',
  );
  const { failure } = await signedIn(undefined, { readOnly: true });
  for (const sql of [
    'INSERT INTO lake.a.b.t VALUES (2)',
    'DROP TABLE lake.a.b.t',
    'CREATE TABLE lake.a.u (v INT)',
    'CREATE NAMESPACE lake.c',
  ])
    expect((await failure(sql)).code).toBe('READ_ONLY');
});

test.each([
  [403, 'PERMISSION_DENIED', 1],
  [502, 'COMMIT_STATE_UNKNOWN', 2],
])('a commit answered with %i is %s, and its files stay only in doubt', async (status, code, files) => {
  state.commitStatus = status;
  const error = await (await signedIn()).failure('INSERT INTO lake.a.b.t VALUES (2)');
  expect([error.code, dataFilesOf(table).length]).toEqual([code, files]);
});

test('a commit that is answered with 409 is in doubt if the table cannot be seen afterwards', async () => {
  state.commitStatus = 409;
  state.send = (response, status, body) => {
    if (status === 409) state.outages = Infinity;
    send(response, status, body);
  };
  const before = dataFilesOf(table).length;
  const { failure } = await signedIn(undefined, { requests: { retries: 0 } });
  const error = await failure('INSERT INTO lake.a.b.t VALUES (2)');
  expect([error.code, dataFilesOf(table).length]).toEqual(['COMMIT_STATE_UNKNOWN', before + 1]);
});
