// A real MinIO on loopback, for the tests and the benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const { AwsClient } = createRequire(new URL('../../../packages/storage/', import.meta.url))('aws4fetch');

const MINIO = process.env.COPPICE_MINIO ?? fileURLToPath(new URL('../../../.cache/minio/bin/minio', import.meta.url));
export const KEYS = { accessKeyId: 'dummy-access-key', secretAccessKey: 'dummy-secret-key' };
export const REGION = 'us-east-1';

/** A port of this machine that was open a moment ago, and is closed now. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function startMinio() {
  if (!existsSync(MINIO)) throw new Error(`There is no ${MINIO}. .ci/run installs it, or COPPICE_MINIO names another.`);
  // MinIO waits for the disk at each write, so memory is much the quicker.
  const directory = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'coppice-minio-'));
  const address = `127.0.0.1:${await closedPort()}`;
  const env = {
    HOME: directory,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_SITE_REGION: REGION,
    MINIO_ROOT_USER: KEYS.accessKeyId,
    MINIO_ROOT_PASSWORD: KEYS.secretAccessKey,
  };
  const server = spawn(MINIO, ['server', '--address', address, join(directory, 'data')], { env, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const endpoint = `http://${address}`;
  while (!(await fetch(`${endpoint}/minio/health/cluster`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`MinIO ended with code ${server.exitCode}.`);
    await sleep(50);
  }
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
    rmSync(directory, { recursive: true, force: true });
  };
  return { endpoint, stop };
}

/** Sets buckets up and looks into them, without any of coppice's code. */
export function adminOf(endpoint) {
  const client = new AwsClient({ ...KEYS, service: 's3', region: REGION, retries: 3 });
  const send = async (method, path, init) => {
    const reply = await client.fetch(`${endpoint}/${path}`, { method, ...init });
    const body = Buffer.from(await reply.arrayBuffer());
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${body}`);
    return body;
  };
  const pathOf = (url) => url.replace('s3://', '').split('/').map(encodeURIComponent).join('/');
  const textsOf = (xml, tag) => [...String(xml).matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, 'g'))].map((m) => m[1]);
  const put = (url, body = '') => send('PUT', pathOf(url), { body });
  const putAll = async (objects) => {
    const left = [...objects];
    const takeTurns = async () => {
      for (let next = left.pop(); next; next = left.pop()) await put(next[0], next[1]);
    };
    await Promise.all(Array.from({ length: 8 }, takeTurns));
  };
  return {
    put,
    putAll,
    get: (url) => send('GET', pathOf(url)),
    async newBucket() {
      const name = `b-${crypto.randomUUID()}`;
      await send('PUT', name);
      return `s3://${name}`;
    },
    upload(directory, url) {
      const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
      const paths = files.map(({ parentPath, name }) => join(parentPath, name));
      return putAll(paths.map((path) => [`${url}/${relative(directory, path)}`, readFileSync(path)]));
    },
    /** The first thousand under a directory, relative to it. */
    async keys(url) {
      const [bucket, ...names] = url.replace('s3://', '').split('/');
      const prefix = names.map((name) => `${name}/`).join('');
      const xml = await send('GET', `${bucket}?list-type=2&encoding-type=url&prefix=${encodeURIComponent(prefix)}`);
      return textsOf(xml, 'Key').map((key) => decodeURIComponent(key.replaceAll('+', ' ')).slice(prefix.length));
    },
    uploads: async (bucket) => textsOf(await send('GET', `${pathOf(bucket)}?uploads=`), 'UploadId'),
    signedUrl: async (url) => (await client.sign(`${endpoint}/${pathOf(url)}`, { aws: { signQuery: true } })).url,
    /** Lets anyone do these things to the objects under a prefix, and list it. */
    allowAnyone(bucket, prefix, actions) {
      const arn = `arn:aws:s3:::${pathOf(bucket)}`;
      const allow = { Effect: 'Allow', Principal: { AWS: ['*'] } };
      const Condition = { StringLike: { 's3:prefix': [`${prefix}/*`] } };
      const Statement = [
        { ...allow, Action: ['s3:ListBucket'], Resource: [arn], Condition },
        { ...allow, Action: actions, Resource: [`${arn}/${prefix}/*`] },
      ];
      return send('PUT', `${pathOf(bucket)}?policy=`, { body: JSON.stringify({ Version: '2012-10-17', Statement }) });
    },
    /** Real temporary keys, from MinIO's own token service. */
    async temporaryKeys() {
      const body = 'Action=AssumeRole&Version=2011-06-15&DurationSeconds=900';
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      const xml = await send('POST', '', { body, headers, aws: { service: 'sts', allHeaders: true } });
      const [accessKeyId, secretAccessKey, sessionToken] = ['AccessKeyId', 'SecretAccessKey', 'SessionToken'].map(
        (tag) => textsOf(xml, tag)[0],
      );
      return { accessKeyId, secretAccessKey, sessionToken };
    },
  };
}
