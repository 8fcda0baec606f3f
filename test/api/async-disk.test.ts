import fs, { symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { meteredClock } from '../support/meters.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const meterOf = meteredClock();

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

/** Gives the names of the synchronous functions that have been called on a path in the folder. */
function watchBlockingCalls(folder) {
  const names = Object.keys(fs).filter((name) => name.endsWith('Sync') && fs[name]);
  const spies = [vi.spyOn(fs.realpathSync, 'native'), ...names.map((name) => vi.spyOn(fs, name))];
  syncBuiltinESMExports();
  const touched = (spy) => spy.mock.calls.some(([path]) => String(path).startsWith(folder));
  return () => ['realpathSync.native', ...names].filter((_, i) => touched(spies[i]));
}

/** Writes, reads and deletes tables of every kind, and gives what it saw. */
async function useLake(asyncDisk) {
  const lake = join(newDirectory(), 'lake');
  const at = (path) => `parquet.\`${lake}/${path}\``;
  fs.mkdirSync(lake, { recursive: true });
  symlinkSync('plain', join(lake, 'link'));
  const blockingCalls = watchBlockingCalls(lake);
  await using db = await connect({ warehouse: join(lake, 'warehouse'), allowedPaths: [lake], asyncDisk });
  const seen = [];
  const sum = async (table) => seen.push((await db.query(`SELECT sum(id) AS s FROM ${table}`)).rows()[0].s);
  const rows = 'SELECT id, id % 2 AS p FROM range(4)';
  await db.write(rows, join(lake, 'plain'), { partitionBy: ['p'] });
  for (const path of ['plain', 'link', 'plain/p=[1]']) await sum(at(path));
  for (const format of ['parquet', 'delta', 'iceberg']) {
    await db.query(`CREATE TABLE t USING ${format} PARTITIONED BY (p) AS ${rows}`);
    await db.query('INSERT INTO t VALUES (10, 1)');
    await db.query('INSERT OVERWRITE t PARTITION (p = 0) VALUES (100)');
    await db.query('OPTIMIZE t');
    await sum('t');
    await db.query('DROP TABLE t');
  }
  seen.push((await failureOf(sum(at('plian')))).hint.replace(lake, ''));
  seen.push((await failureOf(sum(at('..')))).code);
  return { seen, blocking: blockingCalls() };
}

const SEEN = [6n, 6n, 4n, 114n, 114n, 114n, 'Did you mean /plain?', 'PATH_NOT_ALLOWED'];

test('with asyncDisk, no call on the lake blocks this thread', async () => {
  expect(await useLake(true)).toEqual({ seen: SEEN, blocking: [] });
});

test('without it, the answers are the same, from calls that do', async () => {
  const blocking = expect.arrayContaining(['realpathSync.native', 'openSync', 'readdirSync', 'renameSync']);
  expect(await useLake(false)).toEqual({ seen: SEEN, blocking });
});

test('without it, slow calls in a row are spread over turns', async () => {
  await using db = await connect();
  const slow = meterOf(fs, 'statSync', () => true, 4);
  syncBuiltinESMExports();
  await db.write('SELECT 1 AS a, 2 AS p', join(newDirectory(), 'a/b/c/t'), { partitionBy: ['p'] });
  expect(slow.total).toBeGreaterThan(20);
  expect(slow.most).toBeLessThan(5);
});

test('it must be a flag', async () => {
  expect((await failureOf(connect({ asyncDisk: 'yes' }))).code).toBe('INVALID_ARGUMENT');
});
