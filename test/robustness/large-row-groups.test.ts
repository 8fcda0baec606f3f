import { Int32, Utf8 } from 'apache-arrow';
import { afterEach, expect, test, vi } from 'vitest';
import { threadHeap } from '../../packages/core/src/index.ts';
import { TaskReader } from '../../packages/scanner/src/scan/task-reader.ts';
import { range, temporaryDirectories, writeWithArrow, writeWithDuckDb } from '../pruning/support/files.ts';
import { editFooter } from '../pruning/support/metadata.ts';
import { queryOnce } from '../support/engine.ts';

const newDirectory = temporaryDirectories();
const newFile = () => `${newDirectory()}/data.parquet`;
const onThisThread = (sql, t) => queryOnce(sql, { tables: { t }, config: { 'coppice.parallel.threshold': '1p' } });

afterEach(() => void vi.restoreAllMocks());

test('the pages before the one row that a filter keeps are not all held', async () => {
  const ids = range(16_000);
  const t = writeWithArrow(newFile(), {
    id: [new Int32(), ids],
    s: [new Utf8(), ids.map((id) => `${id}`.padEnd(4096))],
  });
  editFooter(t, (footer) => {
    for (const chunk of footer.rowGroups[0].chunks) delete chunk.offsetIndexOffset;
  });
  const heap = threadHeap();
  const [allocate, free] = [heap.allocate, heap.free].map((method) => method.bind(heap));
  const held = new Map();
  let most = 0;
  vi.spyOn(heap, 'free').mockImplementation((address) => {
    held.delete(address);
    free(address);
  });
  vi.spyOn(heap, 'allocate').mockImplementation((bytes) => {
    const address = allocate(bytes);
    held.set(address, bytes);
    most = Math.max(
      most,
      [...held.values()].reduce((sum, size) => sum + size),
    );
    return address;
  });
  const result = await onThisThread('SELECT trim(s) AS s FROM t WHERE id % 15000 = 14999', t);
  expect(result.rows()).toEqual([{ s: '14999' }]);
  expect(result.scans[0].metrics.bytesRead).toBeGreaterThan(58 << 20);
  expect(most).toBeLessThan(32 << 20);
});

test.each([
  ['long lists of one value', 'SELECT list_resize([0], 4096, 0) v FROM range(2048)', 'sum(size(v))', 2048 * 4096, 200],
  [
    'long entries of a dictionary',
    "SELECT repeat('x', 70000) v FROM range(2048)",
    'sum(length(v))',
    2048 * 70_000,
    500,
  ],
  ['rows that a footer answers for', 'SELECT true v FROM range(1200000)', 'count(*)', 1_200_000, 600_000],
])('%s take few bytes, and still come in short batches', async (_, rows, aggregate, answer, mostRows) => {
  const t = await writeWithDuckDb(newFile(), rows);
  const { read } = TaskReader.prototype;
  const lengths = [];
  vi.spyOn(TaskReader.prototype, 'read').mockImplementation(function (task, consumer, profile) {
    const push = (batch) => lengths.push(batch.length) && consumer.push(batch);
    // As on a worker, where batches are not timed.
    return read.call(
      this,
      task,
      { push, pause: () => consumer.pause(), mostRows: (most) => most, done: false },
      profile,
    );
  });
  expect((await onThisThread(`SELECT ${aggregate} AS n FROM t`, t)).rows()).toEqual([{ n: BigInt(answer) }]);
  expect(lengths.length).toBeGreaterThan(1);
  expect(Math.max(...lengths)).toBeLessThan(mostRows);
});
