import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BINARY, INT, STRING, structType, TIMESTAMP } from '../../packages/core/src/index.ts';
import { dropPartitions } from '../../packages/executor/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import {
  askDuckDB,
  dataFilesOf,
  fieldsOf,
  leftoversOf,
  range,
  readRows,
  treeOf,
  writeContext,
  writeRows,
} from '../support/writing.ts';

const fresh = temporaryDirectories();
const OLD = [
  [1, 'a'],
  [2, 'b'],
];
const STATIC = { mode: 'overwrite' };
const DYNAMIC = { mode: 'overwrite', overwrite: { kind: 'dynamic' } };
const NESTED = { columns: fieldsOf({ v: INT, a: INT, b: INT }), partitionBy: ['a', 'b'] };
const within = (...partition) => ({ mode: 'overwrite', overwrite: { kind: 'static', partition } });
const valuesOf = async (t) => (await readRows(t, 'SELECT v FROM t ORDER BY v')).flat();

async function tableOf(rows = OLD, request = {}) {
  const t = fresh();
  await writeRows(t, rows, request);
  return t;
}

function put(t, path, text) {
  mkdirSync(dirname(join(t, path)), { recursive: true });
  writeFileSync(join(t, path), text);
}

describe('layout', () => {
  test("is Spark's, with the partition columns left out of the files", async () => {
    const t = await tableOf([[1, 2024, 3]], NESTED);
    const file = expect.stringMatching(/^a=2024\/b=3\/part-00000-[\da-f-]{36}-c000\.snappy\.parquet$/);
    expect(treeOf(t)).toEqual(['_SUCCESS', '_coppice/00000000000000000001.commit', file]);
    expect(await askDuckDB(`FROM read_parquet('${t}/**/*.parquet', hive_partitioning = false)`)).toEqual([[1]]);
  });

  test('escapes values, which stay inside the table and read back', async () => {
    const values = ['a/b:c', '../x', '..', 'a b+é', '100%', '\0\n', 'x=y'];
    const rows = values.map((value, i) => [i, value]);
    const t = await tableOf(rows);
    const names = ['d=%00%0A', 'd=..', 'd=..%2Fx', 'd=100%25', 'd=a b+é', 'd=a%2Fb%3Ac', 'd=x%3Dy'];
    expect(dataFilesOf(t).map(dirname)).toEqual(names);
    expect(await readRows(t)).toEqual(rows);
  });

  test('stores NULL and the empty string together, and warns', async () => {
    const t = fresh();
    const summary = await writeRows(t, [
      [1, null],
      [2, ''],
      [3, 'a'],
    ]);
    expect(summary).toMatchObject({
      partitions: 2,
      files: 2,
      warnings: [expect.stringContaining('reads back as NULL')],
    });
    expect(await readRows(t)).toEqual([
      [1, null],
      [2, null],
      [3, 'a'],
    ]);
  });
});

describe('modes', () => {
  test('error refuses a table, ignore leaves it, and append adds to it', async () => {
    const t = await tableOf();
    expect((await failureOf(writeRows(t, [[3, 'a']]))).code).toBe('PATH_ALREADY_EXISTS');
    expect(await writeRows(t, [[3, 'a']], { mode: 'ignore' })).toMatchObject({ rows: 0, files: 0 });
    expect(await writeRows(t, [[4, 'a']], { mode: 'append' })).toMatchObject({ rows: 1, files: 1, filesRemoved: 0 });
    expect(await valuesOf(t)).toEqual([1, 2, 4]);
    expect(leftoversOf(t)).toEqual([]);
  });

  test('a static overwrite replaces the table, and names what it did not replace', async () => {
    const t = await tableOf();
    const { warnings, filesRemoved } = await writeRows(t, [[3, 'b']], STATIC);
    expect([filesRemoved, warnings]).toEqual([
      2,
      [expect.stringMatching(/replace: d=a\. .*partitionOverwriteMode=dynamic/)],
    ]);
    expect(await readRows(t)).toEqual([[3, 'b']]);
    expect(leftoversOf(t)).toEqual([]);
  });

  test.each([
    [DYNAMIC, {}],
    [STATIC, { partitionOverwriteMode: 'dynamic' }],
  ])('a dynamic one keeps other partitions', async (request, settings) => {
    const t = await tableOf();
    expect((await writeRows(t, [[3, 'b']], request, { settings })).warnings).toEqual([]);
    expect(await valuesOf(t)).toEqual([1, 3]);
  });

  test('a static partition is cleared, and nothing else', async () => {
    const t = await tableOf(
      [
        [1, 1, 1],
        [2, 1, 2],
        [3, 10, 1],
      ],
      NESTED,
    );
    await writeRows(t, [[4, 1, 3]], { ...NESTED, ...within(['A', 1]) });
    expect(await valuesOf(t)).toEqual([3, 4]);
  });

  test('with no rows, a dynamic overwrite changes nothing and a static one empties', async () => {
    const t = await tableOf();
    await writeRows(t, [], DYNAMIC);
    expect(await valuesOf(t)).toEqual([1, 2]);
    await writeRows(t, [], within(['d', 'a']));
    expect(await valuesOf(t)).toEqual([2]);
  });

  test('an emptied table without partitions keeps its schema', async () => {
    const t = await tableOf(OLD, { partitionBy: [] });
    expect((await writeRows(t, [], { partitionBy: [], mode: 'append' })).files).toBe(0);
    await writeRows(t, [], { partitionBy: [], ...DYNAMIC });
    expect(await readRows(t, 'SELECT v, d FROM t')).toEqual([]);
  });

  test('every old file of a partition goes, with its checksum', async () => {
    const t = fresh();
    for (const v of range(4)) await writeRows(t, [[v, 'a']], { mode: 'append' });
    renameSync(join(t, dataFilesOf(t)[0]), join(t, 'd=a/000000_0'));
    put(t, 'd=a/.000000_0.crc', 'crc');
    expect((await writeRows(t, [[9, 'a']], DYNAMIC)).filesRemoved).toBe(4);
    expect([await valuesOf(t), leftoversOf(t)]).toEqual([[9], []]);
  });

  test('a _metadata file goes with the first file that it lists', async () => {
    const t = fresh();
    await writeRows(t, OLD);
    for (const name of ['_metadata', '_common_metadata', 'd=b/_metadata']) put(t, name, 'PAR1');
    expect((await writeRows(t, [[9, 'a']], DYNAMIC)).filesRemoved).toBe(1);
    const stays = (name) => existsSync(join(t, name));
    expect(['_metadata', '_common_metadata', 'd=b/_metadata'].map(stays)).toEqual([false, true, true]);
  });

  test.each([DYNAMIC, { mode: 'append' }])('a _metadata file goes once a file comes that it lacks', async (request) => {
    const t = fresh();
    await writeRows(t, OLD);
    const names = ['_metadata', '._metadata.crc', 'd=a/_metadata'];
    for (const name of names) put(t, name, 'PAR1');
    await writeRows(t, [], request);
    expect(existsSync(join(t, '_metadata'))).toBe(true);
    expect((await writeRows(t, [[8, 'c']], request)).filesRemoved).toBe(0);
    expect(names.filter((name) => existsSync(join(t, name)))).toEqual(['d=a/_metadata']);
  });

  test.each([DYNAMIC, within(['a', 1], ['b', 1])])('b=01 is the partition b=1', async (request) => {
    const t = await tableOf(
      [
        [1, 1, 1],
        [2, 1, 2],
      ],
      NESTED,
    );
    renameSync(join(t, 'a=1/b=1'), join(t, 'a=1/B=01'));
    expect((await writeRows(t, [[3, 1, 1]], { ...NESTED, ...request })).warnings).toEqual([]);
    expect(await valuesOf(t)).toEqual([2, 3]);
  });

  test('compaction replaces exactly its files, and fails if one has gone', async () => {
    const t = await tableOf();
    const request = { mode: 'overwrite', overwrite: { kind: 'files', paths: [join(t, dataFilesOf(t)[0])] } };
    await writeRows(t, [[3, 'a']], { mode: 'append' });
    await writeRows(t, [[10, 'a']], request);
    expect((await failureOf(writeRows(t, [[11, 'a']], request))).code).toBe('CONCURRENT_WRITE');
    expect(await valuesOf(t)).toEqual([2, 3, 10]);
  });

  test('partitions are dropped by any of their columns', async () => {
    const t = await tableOf(
      [
        [1, 1, 1],
        [2, 1, 2],
        [3, 2, 1],
      ],
      NESTED,
    );
    const drop = () => dropPartitions({ location: t }, NESTED.columns.slice(1), [['b', 1]], writeContext());
    expect(await drop()).toMatchObject({ partitions: 2, filesRemoved: 2 });
    expect(await drop()).toMatchObject({ partitions: 0, filesRemoved: 0 });
    expect([await valuesOf(t), leftoversOf(t)]).toEqual([[2], []]);
  });
});

describe('refusals', () => {
  const by = (type) => ({ columns: fieldsOf({ v: INT, d: type }), partitionBy: ['d'] });

  test.each([
    ['ALL_PARTITION_COLUMNS_NOT_ALLOWED', { partitionBy: ['v', 'd'] }, OLD],
    ['INVALID_PARTITION_COLUMN_DATA_TYPE', by(structType(fieldsOf({ x: INT }))), []],
    ['UNRESOLVED_COLUMN', { partitionBy: ['e'] }, OLD],
    ['COLUMN_ALREADY_EXISTS', { columns: fieldsOf({ v: INT, V: STRING }) }, OLD],
    ['INVALID_COLUMN_NAME_AS_PATH', { columns: fieldsOf({ v: INT, '.d': STRING }), partitionBy: ['.d'] }, OLD],
    ['EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE', { columns: fieldsOf({ s: structType([]) }) }, []],
    ['INVALID_BUCKET_COUNT', { buckets: { columns: ['v'], count: 0 } }, OLD],
    ['INVALID_WRITE_OPTION', { rowGroupRows: 0 }, OLD],
    ['INVALID_WRITE_OPTION', { zorderBy: ['d'] }, OLD],
    ['INVALID_PARTITION_VALUE', {}, [[1, 'é'.repeat(127)]]],
    ['INVALID_PARTITION_VALUE', {}, [[1, 'x._COPYING_']]],
    ['INVALID_PARTITION_VALUE', by(BINARY), [[1, new Uint8Array([255])]]],
    // The second 02:30 of 27 October 2024 in Rome, which has the same text as the first.
    ['INVALID_PARTITION_VALUE', by(TIMESTAMP), [[1, 1729992600000000n]]],
  ])('%s leaves nothing behind', async (code, request, rows) => {
    const parent = fresh();
    const write = writeRows(join(parent, 't'), rows, request, { settings: { timeZone: 'Europe/Rome' } });
    expect((await failureOf(write)).code).toBe(code);
    expect(existsSync(parent)).toBe(false);
  });

  test('too many partitions name the column and the setting', async () => {
    const t = await tableOf([[0, 0, 0]], NESTED);
    const before = treeOf(t);
    const error = await failureOf(
      writeRows(
        t,
        range(10_001, (i) => [i, i % 3, i]),
        { ...NESTED, ...STATIC },
      ),
    );
    expect(error).toMatchObject({ code: 'TOO_MANY_PARTITIONS', message: expect.stringContaining('column "b"') });
    expect(error.hint).toContain('coppice.write.maxPartitions');
    expect(treeOf(t)).toEqual(before);
    expect((await writeRows(fresh(), OLD, { maxPartitions: 2 })).partitions).toBe(2);
  });

  test.each([
    ['notes.txt', 'NOT_A_TABLE'],
    ['d=a/notes.txt', 'NOT_A_TABLE'],
    ['other/part-0.parquet', 'NOT_A_TABLE'],
    ['stray.parquet', 'NOT_A_TABLE'],
    ['_delta_log/00000000000000000000.json', 'UNSUPPORTED_FEATURE'],
  ])('a folder that holds %s is not overwritten', async (path, code) => {
    const t = await tableOf();
    put(t, path, 'mine');
    const before = treeOf(t);
    expect((await failureOf(writeRows(t, OLD, STATIC))).code).toBe(code);
    expect(treeOf(t)).toEqual(before);
  });

  test('nor is a file', async () => {
    const t = await tableOf();
    expect((await failureOf(writeRows(join(t, dataFilesOf(t)[0]), OLD, STATIC))).code).toBe('NOT_A_TABLE');
  });

  test('only a whole overwrite may change the partition columns', async () => {
    const t = await tableOf();
    for (const request of [
      { mode: 'append', partitionBy: [] },
      { ...DYNAMIC, partitionBy: ['v'] },
    ]) {
      expect((await failureOf(writeRows(t, OLD, request))).code).toBe('PARTITION_COLUMNS_MISMATCH');
    }
    await writeRows(t, OLD, { ...STATIC, partitionBy: ['v'] });
    expect(dataFilesOf(t).map(dirname)).toEqual(['v=1', 'v=2']);
  });
});
