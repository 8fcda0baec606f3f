import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connect } from '../../dist/index.js';
import { temporaryDirectories } from '../support/temporary.ts';

const SERVICE = fileURLToPath(new URL('../../examples/service.mjs', import.meta.url));
const newDirectory = temporaryDirectories();
const [lake, elsewhere] = [newDirectory(), newDirectory()];
const headers = { 'content-type': 'application/json' };
const log = [];
let service;
let url;

beforeAll(async () => {
  const db = await connect();
  const orders = "SELECT id, 'a' AS note, 2023 + id % 2 AS year FROM range(6)";
  for (const path of [join(lake, 'orders'), elsewhere]) await db.write(orders, path, { partitionBy: ['year'] });
  service = spawn(process.execPath, [SERVICE, lake, '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = createInterface(service.stdout);
  url = (await once(lines, 'line'))[0].split(' ').at(-1);
  lines.on('line', (line) => log.push(line));
});
afterAll(() => service?.kill());

async function post(body) {
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
}

test('it answers a query, whose parameters stay values', async () => {
  const sql = 'SELECT id FROM orders WHERE year = :year AND note = :note ORDER BY id DESC';
  expect(await post({ sql, params: { year: 2024, note: 'a' } })).toMatchObject({
    status: 200,
    rows: [{ id: 5 }, { id: 3 }, { id: 1 }],
    truncated: false,
  });
  expect((await post({ sql, params: { year: 2024, note: "' OR ''='" } })).rows).toEqual([]);
});

test('it cuts a long answer short', async () => {
  const { rows, truncated } = await post({ sql: 'SELECT id FROM range(1000000000000)' });
  expect([rows.length, truncated]).toEqual([10_000, true]);
});

test('it refuses other paths, writes and bad requests', async () => {
  expect(await post({ sql: `SELECT * FROM parquet.\`${elsewhere}\`` })).toMatchObject({
    status: 403,
    code: 'PATH_NOT_ALLOWED',
  });
  expect((await post({ sql: "INSERT INTO orders VALUES (9, 'a', 2024)" })).status).toBeGreaterThanOrEqual(400);
  expect((await post({ sql: 'SELECT count(*) AS n FROM orders' })).rows).toEqual([{ n: 6 }]);
  expect(await post({ sql: 'SELEC 1' })).toMatchObject({ status: 400, code: 'PARSE_SYNTAX_ERROR' });
  expect(await post({ sql: 'SELECT 1', params: 5 })).toMatchObject({ status: 400, code: 'INVALID_ARGUMENT' });
  expect((await post(null)).status).toBe(400);
});

test('a client that leaves cancels its query', async () => {
  const leaving = request(url, { method: 'POST', headers }).on('error', () => undefined);
  await once(leaving.end(JSON.stringify({ sql: 'SELECT max(id) FROM range(1000000000000000)' })), 'finish');
  expect((await post({ sql: 'SELECT 1' })).status).toBe(200);
  leaving.destroy();
  await vi.waitFor(() => expect(log).toContain('504 OPERATION_CANCELED'), { timeout: 10_000 });
});
