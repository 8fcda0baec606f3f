import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Int32 } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import {
  columnRef,
  compare,
  DEFAULT_SETTINGS,
  INT,
  literal,
  threadHeap,
  vectorValues,
} from '../../packages/core/src/index.ts';
import { discover, FooterCache, newScanProfile, scanTasks, TaskReader } from '../../packages/scanner/src/index.ts';
import { storageFor } from '../../packages/storage/src/index.ts';
import { range, temporaryDirectories, writeWithArrow } from './support/files.ts';

const newDirectory = temporaryDirectories();
const [x, y] = [columnRef(0, 'x', INT), columnRef(1, 'y', INT)];
const FILTERED = { output: [y], partitionFilters: [], rowFilters: [compare('>', x, literal(1, INT))], skipFilters: [] };
const settings = { ...DEFAULT_SETTINGS, batchRows: 2 };

function writeFile(path: string, rows = 6) {
  const column = [new Int32(), range(rows)];
  return writeWithArrow(path, { x: column, y: column }, { pageBytes: 8 });
}

/** Three files, behind a storage that counts what is opened, closed and read. */
async function watchedScan(spec = FILTERED, signal?: AbortSignal) {
  const lake = newDirectory();
  const paths = range(3).map((i) => writeFile(join(lake, `${i}.parquet`)));
  const disk = storageFor(lake);
  const seen = { opened: 0, open: 0, bytes: 0 };
  const open = async (path) => {
    const file = await disk.open(path);
    seen.opened++;
    seen.open++;
    const read = (position, into) => {
      seen.bytes += into.length;
      return file.read(position, into);
    };
    const close = () => {
      seen.open--;
      file.close();
    };
    return { path, size: file.size, version: file.version, read, close };
  };
  const storage = Object.assign(storageFor(lake), { open });
  const table = await discover({ path: lake }, { storage: disk, footers: new FooterCache(), settings });
  const profile = newScanProfile();
  const tasks = scanTasks(table, spec, { storage, footers: new FooterCache(), settings, signal }, profile);
  const reader = new TaskReader(spec, settings, () => storage);
  const read = (task, consumer = {}) =>
    reader.read(task, { push() {}, pause() {}, mostRows: (available) => available, done: false, ...consumer }, profile);
  return { paths, seen, tasks, read, counters: profile.counters };
}

describe('the coordinator', () => {
  test('opens a file only when its tasks are asked for, and keeps none open', async () => {
    const { tasks, seen } = await watchedScan();
    await tasks.next();
    expect(seen).toMatchObject({ opened: 1, open: 0 });
  });

  test('stops when it is cancelled', async () => {
    const controller = new AbortController();
    const { tasks, seen } = await watchedScan(FILTERED, controller.signal);
    await tasks.next();
    controller.abort();
    await expect(tasks.next()).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
    expect(seen).toMatchObject({ opened: 1, open: 0 });
  });
});

describe('a task', () => {
  test('can be cloned, and counts every byte that it reads', async () => {
    const { tasks, read, seen, counters } = await watchedScan();
    const values = [];
    const push = (batch) => values.push(...vectorValues(batch.columns[0]));
    for await (const task of tasks) await read(structuredClone(task), { push });
    expect(values).toEqual([2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4, 5]);
    expect(counters).toMatchObject({ filesRead: 3, rowGroupsRead: 3, rowsOut: 12, bytesRead: seen.bytes });
  });

  test('without file columns does not open its file', async () => {
    const { tasks, read, seen } = await watchedScan({ ...FILTERED, output: [], rowFilters: [] });
    const lengths = [];
    await read((await tasks.next()).value, { push: (batch) => lengths.push(batch.length) });
    expect(lengths).toEqual([2, 2, 2]);
    expect(seen.opened).toBe(1);
  });

  let hasRows = false;
  const fail = () => {
    throw new Error('stop');
  };
  test.each([
    ['ends', {}, 4],
    ['is stopped early', { done: true }, 2],
    ['fails in a batch', { push: fail }, 2],
    ['fails before its first batch', { pause: fail }, 0],
    ['fails between batches', { pause: () => void (hasRows && fail()), push: () => (hasRows = true) }, 2],
  ])('frees its file and its memory when it %s', async (_, consumer, rowsOut) => {
    const { tasks, read, seen, counters } = await watchedScan();
    const { value: task } = await tasks.next();
    const blocks = threadHeap().blocksInUse;
    await read(task, consumer).catch((error) => expect(error.message).toBe('stop'));
    expect([counters.rowsOut, seen.open, threadHeap().blocksInUse]).toEqual([rowsOut, 0, blocks]);
  });

  test.each([
    ['FAILED_READ_FILE.FILE_CHANGED', (path) => writeFile(path, 50)],
    ['FAILED_READ_FILE.FILE_NOT_EXIST', rmSync],
  ])('fails with %s if its file is not the one that was planned', async (code, change) => {
    const { tasks, read, seen, paths } = await watchedScan();
    const { value: task } = await tasks.next();
    change(paths[0]);
    await expect(read(task)).rejects.toMatchObject({ code, path: paths[0] });
    expect(seen.open).toBe(0);
  });
});
