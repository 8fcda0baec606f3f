import { deepStrictEqual, ok } from 'node:assert';
import { spawn } from 'node:child_process';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { project } from './consumer.mjs';
import { ORDERS, recordedRows, SQL } from './library.mjs';

/** Any other file in examples/ is a program that takes no arguments, ends by itself, and fails if something is wrong. */
const DRIVERS = { 'service.mjs': queryService };

export async function checkExamples(consumer, tarball) {
  consumer.install(tarball);
  const folder = join(consumer.directory, 'examples');
  cpSync(join(project, 'examples'), folder, { recursive: true });
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  ok(names.length > 0, 'There are no examples.');
  for (const name of names) {
    if (name in DRIVERS) await DRIVERS[name](join(folder, name));
    else consumer.run('node', join(folder, name));
  }
}

async function queryService(file) {
  const service = spawn('node', [file, dirname(ORDERS), '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 120_000,
  });
  try {
    const { value: greeting } = await createInterface(service.stdout)[Symbol.asyncIterator]().next();
    const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(greeting) ?? [];
    ok(address, 'The service did not say where it listens.');
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ sql: SQL }),
    };
    const { rows } = await (await fetch(`${address}/query`, request)).json();
    deepStrictEqual(rows, recordedRows());
  } finally {
    service.kill();
  }
}
