import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import roaring from 'roaring-wasm';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { atOnce } from '../../packages/core/src/index.ts';
import { DeleteIndex } from '../../packages/formats/src/iceberg/reading/delete-index.ts';
import { PositionSet } from '../../packages/formats/src/iceberg/reading/position-set.ts';
import { RemoteAccess, storageFor } from '../../packages/storage/src/index.ts';
import { LocalFile } from '../../packages/storage/src/local/local-file.ts';
import { failureOf } from '../support/engine.ts';
import { deltaTable, icebergTable, journalledTable } from '../support/large-tables.mjs';
import { meteredClock } from '../support/meters.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { range } from '../support/writing.ts';

const fresh = temporaryDirectories();
const meterOf = meteredClock();
afterEach(() => vi.restoreAllMocks());

const MANY = 6000;
const ROW = 'SELECT 0L AS id, 0 AS p';
const FIRST_FILE = 'SELECT count(*), min(id) FROM t WHERE p = 0 AND id <= 0';

/** A connection on which `t` is a new table. */
async function open(make, shape) {
  const t = fresh();
  const db = await connect({ tables: { t }, threads: 1 });
  onTestFinished(() => db.close());
  await make(db, t, shape);
  return { db, t, values: async (sql) => (await db.query(sql)).rows().flatMap(Object.values) };
}

function expectPaced({ total, most }) {
  expect(total).toBeGreaterThanOrEqual(MANY);
  expect(most).toBeLessThan(MANY / 2);
}

const longestOf = ({ mock }) => mock.contexts.reduce((most, { length }) => Math.max(most, length), 0);

describe.each([
  ['Delta', deltaTable],
  ['Iceberg', icebergTable],
])('the many files of a table in %s', (_, make) => {
  test('are put in their partitions over many turns', async () => {
    const { values } = await open(make, { files: MANY, partitions: MANY });
    const grouped = meterOf(Map.prototype, 'set', (key) => Array.isArray(key));
    expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
    expectPaced(grouped);
  });

  test('stop being put there when the query is cancelled', async () => {
    const { db } = await open(make, { files: MANY, partitions: MANY });
    const controller = new AbortController();
    const grouped = meterOf(Map.prototype, 'set', (key) => Array.isArray(key) && (controller.abort() ?? true));
    expect((await failureOf(db.query(FIRST_FILE, { signal: controller.signal }))).code).toBe('OPERATION_CANCELED');
    expect(grouped.total).toBeLessThan(MANY / 2);
  });

  test('are ranked for a top-k without one long sort', async () => {
    const { values } = await open(make, { files: MANY });
    const sorts = ['sort', 'toSorted'].map((method) => vi.spyOn(Array.prototype, method));
    expect(await values('SELECT id FROM t ORDER BY id LIMIT 1')).toEqual([0n]);
    expect(Math.max(...sorts.map(longestOf))).toBeLessThan(MANY / 2);
  });

  test('are all judged, in however many groups', async () => {
    const { values } = await open(make, { files: 40_000 });
    const [plan] = await values('EXPLAIN ANALYZE SELECT sum(id) FROM t WHERE id <= 0');
    expect(plan).toContain('ruled out 39999 files');
  });
});

test('the last action on each of very many files in a Delta log counts', async () => {
  const { t, values } = await open(deltaTable, { files: 20_000 });
  const log = (version) => join(t, '_delta_log', `${String(version).padStart(20, '0')}.json`);
  const adds = readFileSync(log(0), 'utf8').trim().split('\n').slice(2);
  const removalOf = (line) => JSON.stringify({ remove: { path: JSON.parse(line).add.path, dataChange: true } });
  writeFileSync(log(1), adds.map(removalOf).join('\n'));
  writeFileSync(log(2), [...adds.slice(0, 3), adds.at(-1)].join('\n'));
  const [plan] = await values('EXPLAIN ANALYZE SELECT sum(id) FROM t WHERE id <= 0');
  expect(plan).toContain('ruled out 3 files');
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
});

test('a Delta log of many commits is sorted out over many turns', async () => {
  const { values } = await open(deltaTable, { files: MANY, commits: MANY });
  const listed = meterOf(Map.prototype, 'set', (_, entry) => entry?.name?.endsWith?.('.json'));
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expectPaced(listed);
});

test('a long Delta commit is read over many turns', async () => {
  const { values } = await open(deltaTable, { files: 40_000 });
  const read = meterOf(LocalFile.prototype, 'read', (_, into) => into.length > 1 << 20, 10);
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expect(read.total).toBeGreaterThan(4);
  expect(read.most).toBeLessThan(3);
});

test('a long Delta commit is put together over many turns', async () => {
  const { db, t, values } = await open(deltaTable, { files: MANY });
  const copied = meterOf(Buffer.prototype, 'copy');
  expect((await db.write(ROW, t, { mode: 'overwrite' })).filesRemoved).toBe(MANY);
  expectPaced(copied);
  expect(await values('SELECT count(*) FROM t')).toEqual([1n]);
});

test('the last of many Iceberg versions is found over many turns', async () => {
  const { values } = await open(icebergTable, { snapshots: MANY });
  const numbered = meterOf(RegExp.prototype, 'exec', (text) => text?.endsWith?.('.metadata.json'));
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expectPaced(numbered);
});

describe('the many snapshots of an Iceberg table', () => {
  const isId = (kind) => (value) => typeof value === kind && String(value).startsWith('46116860184');

  test.each([
    ['parsed', 'string'],
    ['checked', 'bigint'],
  ])('are %s over many turns', async (_, kind) => {
    const { values } = await open(icebergTable, { snapshots: MANY });
    const converted = meterOf(globalThis, 'BigInt', isId(kind));
    expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
    expectPaced(converted);
  });

  test('are traced and described over many turns', async () => {
    const { values } = await open(icebergTable, { snapshots: MANY });
    const meters = ['add', 'has'].map((method) => meterOf(Set.prototype, method, isId('bigint')));
    const [version] = await values('DESCRIBE HISTORY t LIMIT 1');
    expect(version).toBe(2n ** 62n + BigInt(MANY - 1));
    for (const meter of meters) expectPaced(meter);
  });

  test('are written back over many turns', async () => {
    const { db, t } = await open(icebergTable, { snapshots: MANY });
    const written = meterOf(JSON, 'stringify', (key) => key === 'manifest-list');
    await db.write(ROW, t, { mode: 'append' });
    expectPaced(written);
    expect((await db.query('DESCRIBE HISTORY t')).rows()).toHaveLength(MANY + 1);
  });
});

test('a long commit that is yet to be applied is parsed over many turns', async () => {
  const { values } = await open(journalledTable, { removed: MANY });
  const parsed = meterOf(Array.prototype, 'push', (token) => token?.name === 'stringValue');
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expectPaced(parsed);
});

test('many Iceberg delete files are indexed over many turns', async () => {
  const { values } = await open(icebergTable, { deleteFiles: MANY });
  const indexed = meterOf(Map.prototype, 'get', (scope) => typeof scope === 'string' && scope.startsWith('0['));
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expectPaced(indexed);
});

test('delete files are matched only with the data files that are read', async () => {
  const { values } = await open(icebergTable, { files: 500, deleteFiles: 500 });
  const matched = vi.spyOn(DeleteIndex.prototype, 'deletesOf');
  expect(await values(FIRST_FILE)).toEqual([1n, 0n]);
  expect(matched).toHaveBeenCalledTimes(1);
});

test.each(['position', 'equality'])('many rows that Iceberg deletes by %s are gathered over many turns', async (by) => {
  const { values } = await open(icebergTable, { deleted: MANY, by });
  const gathered = meterOf(PositionSet.prototype, 'add');
  expect(await values(FIRST_FILE)).toEqual([BigInt(MANY), BigInt(2 - 2 * MANY)]);
  expectPaced(gathered);
});

test('a long deletion vector takes its rows from each row group', async () => {
  const { db, t, values } = await open(() => undefined);
  await db.query('SET coppice.write.rowGroupRows = 1001');
  await deltaTable(db, t, { deleted: MANY });
  expect(await values('SELECT count(*), count_if(id % 2 = 0) FROM t')).toEqual([BigInt(MANY), BigInt(MANY)]);
});

test('a long deletion vector is unpacked over many turns', async () => {
  const { values } = await open(deltaTable, { deleted: MANY });
  const unpacked = meterOf(roaring.RoaringBitmap32Iterator.prototype, 'next');
  expect(await values(FIRST_FILE)).toEqual([BigInt(MANY), BigInt(2 - 2 * MANY)]);
  expectPaced(unpacked);
});

test('many keys that Iceberg deletes are not held in one Map, which would grow in one step', async () => {
  const { values } = await open(icebergTable, { deleted: 40_000, by: 'equality' });
  const { mock } = vi.spyOn(Map.prototype, 'set');
  expect(await values(FIRST_FILE)).toEqual([40_000n, -79_998n]);
  expect(mock.contexts.reduce((most, { size }) => Math.max(most, size), 0)).toBeLessThan(20_000);
});

test('positions come out ascending, distinct and within their file', () => {
  const positions = new PositionSet(1000);
  for (const position of [999, 31, 0, 1000, 32, 31, 63, 2 ** 40, -1, 64]) positions.add(position);
  expect([...atOnce(positions.ascending())]).toEqual([0, 31, 32, 63, 64, 999]);
});

test.each([
  ['one long page', 1, MANY],
  ['many pages that arrive together', 12, MANY / 12],
])('the keys of S3 in %s are parsed over many turns', async (_, pages, length) => {
  const [directories, waiting] = [range(pages, (i) => `s3://lake/p=${i}`), []];
  const server = createServer(({ url }, reply) => {
    const prefix = new URLSearchParams(url).get('prefix');
    const keys = range(length, (i) => `<Contents><Key>${prefix}part-${i}</Key></Contents>`).join('');
    waiting.push(() => reply.end(`<ListBucketResult>${keys}<IsTruncated>false</IsTruncated></ListBucketResult>`));
    if (waiting.length === directories.length) for (const answer of waiting) answer();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const s3 = { endpoint: `http://127.0.0.1:${server.address().port}`, credentials: 'anonymous' };
  const storage = storageFor('s3://lake', { remote: new RemoteAccess({ s3 }) });
  const parsed = meterOf(Array.prototype, 'unshift', (name) => name === 'Key');
  const listings = await Promise.all(directories.map((directory) => storage.list(directory)));
  expect(listings.flat()).toHaveLength(MANY);
  expectPaced(parsed);
});
