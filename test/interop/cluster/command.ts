import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectPath } from '../../support/engine.ts';
import { startProxy } from './proxy.ts';
import { busyTasks, ENDLESS, eventually, newDirectory, newUser, runningJobs, spark, TABLES, urlOf } from './support.ts';

function coppice(args, env = {}) {
  let child;
  const ended = new Promise((resolve) => {
    const all = [projectPath('dist/bin.js'), ...args, '--table', `orders=${TABLES.orders}`];
    const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
    child = execFile(process.execPath, all, { env: { ...process.env, ...env }, maxBuffer: Infinity }, done);
  });
  return Object.assign(ended, { child });
}

describe('--remote', () => {
  test('queries, writes and checks pruning, and leaves no session', async () => {
    const { url, sessions } = newUser();
    const query = [
      'query',
      'SELECT year, sum(total) FROM orders WHERE country = :c GROUP BY 1 ORDER BY 1',
      '--param',
      'c=IT',
    ];
    expect(await coppice([...query, '--remote', url])).toEqual({ ...(await coppice(query)), status: 0 });
    const written = await coppice([
      'write',
      'SELECT * FROM orders',
      '--to',
      newDirectory(),
      '--partition-by',
      'year',
      '--format',
      'jsonl',
      '--remote',
      url,
    ]);
    expect(Number(JSON.parse(written.stdout).rows)).toBe(3480);
    const check = (where, ...more) =>
      coppice([
        'explain',
        `SELECT * FROM orders WHERE ${where}`,
        '--require-pruning',
        'orders',
        '--remote',
        url,
        ...more,
      ]);
    expect(await check('year = 2024', '--html', `${newDirectory()}.html`)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Runs on: sc://'),
    });
    expect(await check('qty = 1', '--offload-above', '1KB')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('PRUNING_REQUIRED'),
    });
    await eventually(sessions).toEqual(Array(4).fill('released'));
  });

  test('stops the job at Ctrl-C', async () => {
    const running = coppice(['query', ENDLESS, '--remote', urlOf()]);
    await eventually(busyTasks).toBeGreaterThan(0);
    running.child.kill('SIGINT');
    expect((await running).status).toBe(130);
    await eventually(runningJobs).toBe(0);
  });

  test('releases its session when its reader leaves', async () => {
    const { url, sessions } = newUser();
    const running = coppice([
      'query',
      'SELECT repeat(md5(string(id)), 9) FROM range(100000)',
      '--format',
      'csv',
      '--remote',
      url,
    ]);
    await once(running.child.stdout, 'data');
    running.child.stdout.destroy();
    expect(await running).toMatchObject({ status: 0, stderr: '' });
    await eventually(sessions).toEqual(['released']);
  });

  test('speaks TLS, and only to a server that Node trusts', async () => {
    const folder = newDirectory();
    mkdirSync(folder);
    const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
    const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject],
      { stdio: 'pipe' },
    );
    const proxy = await startProxy(spark.port, { key: readFileSync(key), cert: readFileSync(cert) });
    const query = (host, env) =>
      coppice(['query', 'SELECT 7 AS n', '--format', 'csv', '--remote', `sc://${host}:${proxy.port}/;use_ssl=true`], {
        SPARK_CONNECT_AUTHENTICATE_TOKEN: spark.token,
        ...env,
      });
    const untrusted = await query('localhost');
    expect(untrusted.stderr).toMatch(/^REMOTE_UNAVAILABLE.*certificate/);
    expect([untrusted.status, proxy.requests.length]).toEqual([1, 0]);
    for (const host of ['localhost', '127.0.0.1'])
      expect(await query(host, { NODE_EXTRA_CA_CERTS: cert })).toMatchObject({ status: 0, stdout: 'n\n7\n' });
  });
});
