import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { inspect, promisify } from 'node:util';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../../dist/index.js';
import { failureOf, ON_WORKERS, projectPath } from '../../support/basics.ts';
import { temporaryDirectories } from '../../support/temporary.ts';
import { closedPort, KEYS } from './minio.mjs';
import { refusal } from './proxy.mjs';
import { cleanEnvironment, onFirst, rowsOf, useS3 } from './support.ts';

const s3 = useS3();
const fresh = temporaryDirectories();
const SUM = 'SELECT sum(id) FROM t';
let t;

beforeAll(async () => {
  t = `${s3.bucket}/lake/t`;
  await (await s3.direct()).write('SELECT id, id % 2 AS k FROM range(10)', t, { partitionBy: ['k'] });
});

const sumWith = async (options, more = {}) => rowsOf(await s3.open({ tables: { t }, s3: options, ...more }), SUM);

describe('one clear error, soon and with no secret in it, for', () => {
  test.each([
    [
      'an unknown key',
      'INVALID_CREDENTIALS',
      'know the access key',
      async () => ({ credentials: { ...KEYS, accessKeyId: 'dummy-other' } }),
    ],
    [
      'a wrong secret',
      'INVALID_CREDENTIALS',
      'secret key',
      async () => ({ credentials: { ...KEYS, secretAccessKey: 'dummy-other' } }),
    ],
    ['a wrong region', 'WRONG_REGION', 'region us-east-1', async () => ({ region: 'eu-west-1' })],
    [
      'a closed port',
      'STORAGE_UNAVAILABLE',
      'ECONNREFUSED',
      async () => ({ endpoint: `http://127.0.0.1:${await closedPort()}` }),
    ],
    ['no keys at all', 'MISSING_CREDENTIALS', 'AWS_ACCESS_KEY_ID', async () => ({ credentials: undefined })],
    [
      'a key of two lines',
      'MISSING_CREDENTIALS',
      'one line',
      async () => ({ credentials: { ...KEYS, accessKeyId: 'dummy-\nx' } }),
    ],
    [
      'a provider that throws',
      'MISSING_CREDENTIALS',
      'threw',
      async () => ({ credentials: () => Promise.reject(new Error('dummy-')) }),
    ],
  ])('%s', async (_, code, words, optionsOf) => {
    const db = await s3.open({ tables: { t }, s3: await optionsOf() });
    for (const run of [() => db.query(SUM), () => db.write('SELECT 1 AS a', s3.fresh())]) {
      s3.proxy.reset();
      const error = await failureOf(run());
      expect([error.code, error.message]).toEqual([code, expect.stringContaining(words)]);
      expect(inspect(error, { depth: 9, showHidden: true })).not.toContain('dummy-');
      expect(s3.proxy.calls.length).toBeLessThanOrEqual(2);
    }
  });

  test.each([
    ['a missing bucket', () => 's3://no-such-bucket/t', 'BUCKET_NOT_FOUND'],
    ['a missing table', () => `${t}x`, 'PATH_NOT_FOUND'],
  ])('%s', async (_, path, code) => {
    const error = await failureOf((await s3.open({ tables: { t: path() } })).query(SUM));
    expect([error.code, error.message]).toEqual([code, expect.stringContaining(path())]);
    expect(s3.proxy.calls.length).toBeLessThanOrEqual(4);
  });
});

test.each([8, 0])("without a region, the bucket's own is used, with %i retries", async (retries) => {
  const moved = { ...refusal(301, 'PermanentRedirect'), headers: { 'x-amz-bucket-region': 'eu-west-1' } };
  const isForIreland = ({ headers }) => headers.authorization.includes('/eu-west-1/s3/');
  s3.proxy.handle = (call) => (isForIreland(call) ? refusal(404, 'NoSuchBucket') : moved);
  expect((await failureOf(sumWith({ region: undefined }, { requests: { retries } }))).code).toBe('BUCKET_NOT_FOUND');
  expect(isForIreland(s3.proxy.calls.at(-1))).toBe(true);
});

describe('credentials', () => {
  test('from a provider are asked for once, and serve a query on workers', async () => {
    const credentials = vi.fn(s3.admin.temporaryKeys);
    expect(await sumWith({ credentials }, ON_WORKERS)).toEqual([[45n]]);
    expect(credentials).toHaveBeenCalledTimes(1);
  });

  test('are renewed before they lapse', async () => {
    const credentials = vi.fn(() => ({ ...KEYS, expiration: new Date(Date.now() + 12 * 60_000) }));
    const db = await s3.open({ tables: { t }, s3: { credentials } });
    const callsAfter = async (minutes) => {
      const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + minutes * 60_000);
      await db.query(SUM).finally(() => now.mockRestore());
      return credentials.mock.calls.length;
    };
    expect([await callsAfter(0), await callsAfter(6), await callsAfter(8)]).toEqual([1, 1, 2]);
  });

  test.each([8, 0])('are renewed when status 400 says that they have lapsed, with %i retries', async (retries) => {
    const credentials = vi.fn(() => KEYS);
    s3.proxy.handle = onFirst('list', () => refusal(400, 'ExpiredToken'));
    expect(await sumWith({ credentials }, { requests: { retries } })).toEqual([[45n]]);
    expect(credentials).toHaveBeenCalledTimes(2);
    s3.proxy.handle = () => refusal(400, 'ExpiredToken');
    expect((await failureOf(sumWith({ credentials }))).code).toBe('INVALID_CREDENTIALS');
  });

  test('come from a profile', async () => {
    const file = fresh();
    writeFileSync(
      file,
      `[lake]\naws_access_key_id = ${KEYS.accessKeyId}\naws_secret_access_key = ${KEYS.secretAccessKey}\n`,
    );
    vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', file).stubEnv('AWS_PROFILE', 'lake');
    expect(await sumWith({ credentials: undefined })).toEqual([[45n]]);
  });

  test('are in no plan, result, setting or printed connection', async () => {
    const db = await s3.open({ tables: { t } });
    const shown = [
      db,
      await db.explain(SUM, { mode: 'extended', analyze: true }),
      await db.query(SUM),
      await rowsOf(db, 'SET'),
    ];
    expect(inspect(shown, { depth: 12, showHidden: true }) + JSON.stringify(shown.slice(1))).not.toContain('dummy-');
  });

  test('in a signed URL read one file, and are not shown', async () => {
    const key = (await s3.admin.keys(t)).find((each) => each.startsWith('k=1'));
    const db = await connect({ tables: { t: await s3.admin.signedUrl(`${t}/${key}`) } });
    expect(await rowsOf(db, SUM)).toEqual([[25n]]);
    expect((await db.explain(SUM, { mode: 'formatted' })).text).not.toMatch(/dummy-|Signature/);
    await db.close();
  });
});

test('allowedPaths and readOnly hold, and a refusal costs no request', async () => {
  const db = await s3.open({ tables: { t }, readOnly: true, allowedPaths: [t.replace('s3:', 's3a:')] });
  expect(await rowsOf(db, SUM)).toEqual([[45n]]);
  s3.proxy.reset();
  for (const path of [`${t}2`, `${t}/../u`, `${t}*`, s3.bucket, `${s3.proxy.endpoint}/x.parquet`])
    expect((await failureOf(db.query(`SELECT * FROM parquet.\`${path}\``))).code).toBe('PATH_NOT_ALLOWED');
  expect((await failureOf(db.write('SELECT 1 AS id, 1 AS k', t, { mode: 'append' }))).code).toBe('READ_ONLY');
  const writer = await s3.open({ allowedPaths: [`${s3.bucket}/out`] });
  expect((await failureOf(writer.write('SELECT 1 AS a', `${s3.bucket}/outside`))).code).toBe('PATH_NOT_ALLOWED');
  expect(s3.proxy.calls).toEqual([]);
  expect(await writer.write('SELECT 1 AS a', `${s3.bucket}/out/t`)).toMatchObject({ rows: 1 });
});

test('the command queries, writes and inspects, with keys and endpoint from the environment or flags', async () => {
  const keys = { AWS_ACCESS_KEY_ID: KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey };
  const env = cleanEnvironment({ ...keys, AWS_ENDPOINT_URL: s3.minio.endpoint });
  const coppice = async (...args) =>
    (await promisify(execFile)(process.execPath, [projectPath('dist/bin.js'), ...args], { env })).stdout;
  const lake = `${s3.bucket.replace('s3:', 's3a:')}/lake/`;
  await coppice('write', 'SELECT * FROM t WHERE id < 4', '--lake', lake, '--to', `${lake}u`, '--partition-by', 'k');
  const flags = ['--lake', lake, '--format', 'jsonl', '--s3-endpoint', s3.proxy.endpoint, '--s3-region', 'us-east-1'];
  expect(await coppice('query', 'SELECT int(sum(id)) AS s FROM u WHERE k = 1', ...flags)).toBe('{"s":4}\n');
  expect(s3.proxy.count('get')).toBeGreaterThan(0);

  const queries = fresh();
  writeFileSync(queries, 'SELECT * FROM t WHERE id = 3');
  const { tables } = JSON.parse(await coppice('inspect', lake, '--format', 'json', '--queries', queries));
  expect(tables.map(({ name, health }) => [name, health.rows, health.files])).toEqual([
    ['t', 10, 2],
    ['u', 4, 2],
  ]);
  expect(tables[0].workload).toBeDefined();
});
