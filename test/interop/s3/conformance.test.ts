import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { corpusLake, ON_WORKERS, projectPath } from '../../support/basics.ts';
import { oneInTen } from './proxy.mjs';
import { cleanEnvironment, useS3 } from './support.ts';

const s3 = useS3();
beforeAll(() => s3.admin.upload(corpusLake(''), `${s3.bucket}/lakes`));

async function report(url, topics, options) {
  const args = ['--engine', projectPath('test/interop/s3/engine.mjs'), '--topic', topics, '--verbose'];
  const env = cleanEnvironment({ COPPICE_TEST_LAKES: JSON.stringify({ url, options }) });
  const run = promisify(execFile)(process.execPath, [projectPath('test/conformance/run.mjs'), ...args], { env });
  return (await run.catch((error) => error)).stdout;
}

test("lakes in a bucket give Spark's rows and plans, from no more files", async () => {
  const options = { s3: s3.options({ endpoint: s3.minio.endpoint }) };
  expect(await report(`${s3.bucket}/lakes`, 'scan,layouts,dpp', options)).toMatch(/\n\d{3,} passed, 0 failed\n$/);
});

test('so they do as s3a:, on workers, while one request in ten fails', async () => {
  s3.proxy.handle = oneInTen(1);
  const url = `${s3.bucket.replace('s3:', 's3a:')}/lakes`;
  expect(await report(url, 'scan', { ...ON_WORKERS, s3: s3.options() })).toMatch(/\n\d{3,} passed, 0 failed\n$/);
  expect(s3.proxy.calls.length).toBeGreaterThan(500);
});
