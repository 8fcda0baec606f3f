import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, vi } from 'vitest';
import { connect } from '../../../dist/index.js';
import { corpusLake } from '../../support/basics.ts';
import { adminOf, KEYS, REGION, startMinio } from './minio.mjs';
import { startProxy } from './proxy.mjs';

/** Holds `id INT, v STRING`. */
export const SAMPLE = readFileSync(corpusLake('layouts/negative/k=0/part-0.parquet'));

/** Whatever the machine's own AWS settings are, no test may see them. */
export function cleanEnvironment(more = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'));
  const files = { AWS_CONFIG_FILE: '/dev/null', AWS_SHARED_CREDENTIALS_FILE: '/dev/null' };
  return { ...Object.fromEntries(kept), ...files, AWS_EC2_METADATA_DISABLED: 'true', ...more };
}

/** A MinIO with one bucket and a proxy before it, for as long as the test file. */
export function useS3() {
  const connections = [];
  const s3 = {
    fresh: () => `${s3.bucket}/${crypto.randomUUID()}`,
    options: (more = {}) => ({ endpoint: s3.proxy.endpoint, region: REGION, credentials: KEYS, ...more }),
    /** Through the proxy. */
    async open(options = {}) {
      connections.push(await connect({ threads: 1, ...options, s3: s3.options(options.s3) }));
      return connections.at(-1);
    },
    /** Past the proxy. */
    direct: (options = {}) => s3.open({ ...options, s3: { endpoint: s3.minio.endpoint } }),
  };
  beforeAll(async () => {
    process.env = cleanEnvironment();
    s3.minio = await startMinio();
    s3.proxy = await startProxy(s3.minio.endpoint);
    s3.admin = adminOf(s3.minio.endpoint);
    s3.bucket = await s3.admin.newBucket();
  });
  afterEach(async () => {
    await Promise.all(connections.splice(0).map((db) => db.close()));
    s3.proxy.reset();
    vi.unstubAllEnvs();
  });
  afterAll(async () => {
    s3.proxy?.stop();
    await s3.minio?.stop();
  });
  return s3;
}

export const rowsOf = async (db, sql) => (await db.query(sql)).rows().map(Object.values);
export const never = () => new Promise(() => undefined);

/** Lets `fault` decide the first `times` requests of a kind. */
export function onFirst(kind, fault, times = 1) {
  let left = times;
  return (call, forward) => (call.kind === kind && left-- > 0 ? fault(call, forward) : forward());
}
