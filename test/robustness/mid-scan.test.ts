import {
  closeSync,
  copyFileSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Int32 } from 'apache-arrow';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { range, writeWithArrow } from '../pruning/support/files.ts';
import { corpusLake, failureOf, ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
afterEach(() => vi.restoreAllMocks());

describe('a file that another program touches during a query', () => {
  const write = (path: string, from = 0) => {
    const column = [new Int32(), range(100, from)];
    writeWithArrow(path, { x: column, y: column }, { groupRows: 50 });
    // So that a write shows even within one tick of the file system's clock.
    utimesSync(path, 1, 1);
    return path;
  };
  const overwrite = (path: string) => {
    const file = openSync(path, 'r+');
    writeSync(file, readFileSync(write(join(newDirectory(), 'other'), 1000)));
    closeSync(file);
  };
  const replace = (path: string) => renameSync(write(join(newDirectory(), 'other'), 1000), path);
  const truncate = (path: string) => truncateSync(path, 10);

  /** `change` runs when the filter sees `x = at`, so that `y` is yet to be fetched from the open file. */
  async function scanWith(change, victim: number, at: number, limit = '') {
    const t = newDirectory();
    const paths = [0, 1].map((i) => write(join(t, `${i}.parquet`), 100 * i));
    const db = await connect({ tables: { t }, threads: 1 });
    db.registerFunction('touch', { params: ['INT'], returns: 'BOOLEAN', deterministic: true }, (x) => {
      if (x === at) change(paths[victim]);
      return true;
    });
    const error = await failureOf(db.query(`SELECT y FROM t WHERE touch(x) ${limit}`));
    copyFileSync(write(join(newDirectory(), 'sound'), 100 * victim), paths[victim]);
    expect((await db.query('SELECT sum(y) AS n FROM t')).rows()).toEqual([{ n: 19_900n }]);
    await db.close();
    expect(error.path).toBe(paths[victim]);
    return error.code.replace('FAILED_READ_FILE.', '');
  }

  test.each([
    ['overwritten', overwrite],
    ['truncated', truncate],
  ])('is noticed if it is %s while its last row group is read', async (_, change) => {
    expect(await scanWith(change, 1, 150)).toBe('FILE_CHANGED');
  });

  test.each([
    ['removed', rmSync, 'FILE_NOT_EXIST'],
    ['replaced', replace, 'FILE_CHANGED'],
  ])('is noticed if it is %s between two row groups', async (_, change, code) => {
    expect(await scanWith(change, 0, 0)).toBe(code);
  });

  // Under a LIMIT, no footer is read ahead.
  test.each([
    ['removed', rmSync, 'FILE_NOT_EXIST'],
    ['truncated', truncate, 'CANNOT_READ_FILE_FOOTER'],
  ])('is noticed if it is %s after it was listed', async (_, change, code) => {
    expect(await scanWith(change, 1, 0, 'LIMIT 1000')).toBe(code);
  });
});

describe('a worker that dies', () => {
  /** Ends the worker that the next query's `nth` request goes to, and loses the request. */
  function killAtRequest(nth: number) {
    const { postMessage } = Worker.prototype;
    let seen = 0;
    return vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message) {
      if (message.kind === 'request' && ++seen === nth) this.terminate();
      else postMessage.call(this, message);
    });
  }

  test.each([
    ['a scan', 1, 'SELECT order_id FROM orders'],
    ['an aggregate', 5, 'SELECT customer_id, sum(qty) FROM orders GROUP BY 1 ORDER BY 1'],
    [
      'a join',
      4,
      'SELECT sum(a.qty) FROM orders a JOIN orders b USING (order_id) WHERE a.year = 2025 AND b.year = 2025',
    ],
  ])('in %s fails that query alone', async (_, nth, sql) => {
    await using db = await connect({ tables: { orders: corpusLake('orders') }, ...ON_WORKERS });
    const expected = (await db.query(sql)).rows();
    const spy = killAtRequest(nth);
    expect(await failureOf(db.query(sql))).toMatchObject({ code: 'WORKER_FAILED' });
    spy.mockRestore();
    expect((await db.query(sql)).rows()).toEqual(expected);
  });

  test('in a write leaves the table as it was', async () => {
    const copy = newDirectory();
    await using db = await connect({ tables: { orders: corpusLake('orders'), copy }, ...ON_WORKERS });
    await db.write('SELECT 1L AS order_id', copy);
    const spy = killAtRequest(2);
    const overwrite = db.write('SELECT order_id FROM orders', copy, { mode: 'overwrite' });
    expect(await failureOf(overwrite)).toMatchObject({ code: 'WORKER_FAILED' });
    spy.mockRestore();
    expect((await db.query('FROM copy')).rows()).toEqual([{ order_id: 1n }]);
  });
});
