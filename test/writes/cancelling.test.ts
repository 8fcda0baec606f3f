import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { REAL, readersDisk, writersDisk } from '../support/disk.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { treeOf } from '../support/writing.ts';

const fresh = temporaryDirectories();
const ROWS = 'SELECT id AS x, id AS p FROM range(100)';

afterEach(() => vi.restoreAllMocks());

/** Has `act` run during the fortieth call of a method. */
function during(method, act) {
  const spy = vi.spyOn(writersDisk, method).mockImplementation((...args) => {
    if (spy.mock.calls.length === 40) act();
    return REAL[method](...args);
  });
  return spy;
}

/** No staging folder is deleted until the function that it gives is called. */
function holdDeletion() {
  let resume;
  const held = new Promise((resolve) => (resume = resolve));
  vi.spyOn(writersDisk, 'deleteTree').mockImplementation((path) => held.then(() => REAL.deleteTree(path)));
  return resume;
}

async function cancelWrite(db, t, method, options = {}) {
  const controller = new AbortController();
  const spy = during(method, () => controller.abort());
  const writing = db.write(ROWS, t, { partitionBy: ['p'], signal: controller.signal, ...options });
  expect((await failureOf(writing)).code).toBe('OPERATION_CANCELED');
  return spy.mock.calls.length;
}

async function isPending(promise) {
  let pending = true;
  promise.then(() => (pending = false));
  for (let turn = 0; turn < 200; turn++) await nextTurn();
  return pending;
}

describe.each([
  ['as it stages', 'finish', {}],
  ['as it makes directories', 'makeDirectory', {}],
  ['as it places the files of a Delta table', 'move', { format: 'delta' }],
  ['as it places the files of an Iceberg table', 'move', { format: 'iceberg' }],
])('a write that is cancelled %s', (_, method, options) => {
  test('rejects before its files are deleted, which close waits for', async () => {
    const [t, db, resume] = [join(fresh(), 't'), await connect(), holdDeletion()];
    expect(await cancelWrite(db, t, method, options)).toBe(40);
    const closing = db.close();
    expect([await isPending(closing), existsSync(t)]).toEqual([true, true]);
    resume();
    await closing;
    expect(existsSync(t)).toBe(false);
  });

  test('is out of the way before another connection writes there', async () => {
    const [t, resume] = [join(fresh(), 't'), holdDeletion()];
    await using db = await connect();
    await using other = await connect();
    await cancelWrite(db, t, method, options);
    const list = vi.spyOn(readersDisk, 'list');
    const following = other.write('SELECT 7 AS y', t);
    expect([await isPending(following), list.mock.calls]).toEqual([true, []]);
    resume();
    expect((await following).rows).toBe(1);
    expect(treeOf(t).map((path) => path.replace(/[-/].*/, ''))).toEqual(['_SUCCESS', '_coppice', 'part']);
  });
});

test('a cancelled write holds up no query, no other connection and no wait that is cancelled too', async () => {
  const [t, db, other, resume] = [join(fresh(), 't'), await connect(), await connect(), holdDeletion()];
  await cancelWrite(db, t, 'finish');
  expect((await db.query('SELECT 1 AS x')).rows()).toEqual([{ x: 1 }]);
  expect((await failureOf(other.write(ROWS, t, { signal: AbortSignal.timeout(5) }))).code).toBe('OPERATION_CANCELED');
  expect(await isPending(other.close())).toBe(false);
  resume();
  await db.close();
});

test('a write that is cancelled as it flushes stops there, and leaves the table as it was', async () => {
  const [t, db] = [fresh(), await connect()];
  await db.write('SELECT 1L AS x, 1L AS p', t, { partitionBy: ['p'] });
  const before = treeOf(t);
  expect(await cancelWrite(db, t, 'sync', { mode: 'append' })).toBe(40);
  await db.close();
  expect(treeOf(t)).toEqual(before);
});

test('close cancels a write, and leaves nothing of it', async () => {
  const [t, db] = [join(fresh(), 't'), await connect()];
  const closing = new Promise((resolve) => during('finish', () => resolve(db.close())));
  const failure = failureOf(db.write(ROWS, t, { partitionBy: ['p'] }));
  await closing;
  expect([existsSync(t), (await failure).code]).toEqual([false, 'OPERATION_CANCELED']);
});

test.each(['parquet', 'delta', 'iceberg'])('a write of %s that is cancelled at its commit stands', async (format) => {
  const [t, controller] = [join(fresh(), 't'), new AbortController()];
  await using db = await connect();
  vi.spyOn(writersDisk, 'createIfAbsent').mockImplementation((...args) => {
    controller.abort();
    return REAL.createIfAbsent(...args);
  });
  expect((await db.write(ROWS, t, { partitionBy: ['p'], format, signal: controller.signal })).rows).toBe(100);
  expect((await db.query(`SELECT sum(x) AS n FROM ${format}.\`${t}\``)).rows()).toEqual([{ n: 4950n }]);
});

test('a query passes over an empty partition that a write takes back while it lists the table', async () => {
  const t = fresh();
  await using db = await connect();
  await db.write('SELECT id AS x, id AS p FROM range(3)', t, { partitionBy: ['p'] });
  const count = async () => (await db.query(`SELECT count(*) AS n FROM parquet.\`${t}\``)).rows();
  vi.spyOn(readersDisk, 'list').mockImplementation(async (directory) => {
    const entries = await REAL.list(directory);
    return directory === t ? [...entries, { name: 'p=7', kind: 'directory' }] : entries;
  });
  expect(await count()).toEqual([{ n: 3n }]);
  rmSync(join(t, '_coppice'), { recursive: true });
  expect((await failureOf(count())).code).toBe('PATH_NOT_FOUND');
});
