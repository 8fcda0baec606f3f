import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { Snapshot } from '../../packages/scanner/src/index.ts';
import { storageFor } from '../../packages/storage/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { smallLake } from './support.ts';

const lake = smallLake();

/** A folder with a file for each entry, which holds one id or else the rows of a query. `null` makes an empty folder. */
async function folderOf(files) {
  const root = lake.newDirectory();
  for (const [name, rows] of Object.entries(files)) {
    mkdirSync(rows === null ? `${root}/${name}` : dirname(`${root}/${name}`), { recursive: true });
    if (rows === null) continue;
    const written = lake.newDirectory();
    await lake.db.write(typeof rows === 'number' ? `SELECT ${rows} AS id` : rows, written);
    copyFileSync(`${written}/${readdirSync(written).find((each) => each.endsWith('.parquet'))}`, `${root}/${name}`);
  }
  const within = (names) => names.map((name) => `${root}/${name}`);
  return {
    root,
    within,
    read: (...names) => lake.db.read.parquet(...within(names)),
    based: (...names) => lake.db.read.option('basePath', root).parquet(...within(names)),
  };
}

const idsOf = async (frame) => (await frame.orderBy('id').collect()).map(({ id }) => id);

describe.each(['based', 'read'])('several paths, %s', (way) => {
  test('one in a plain subfolder of another is read, and its neighbours are not', async () => {
    const read = (await folderOf({ 'a/p': 1, 'a/x/p': 2, 'a/x/q': 3, 'a/x/y/p': 4, p: 5 }))[way];
    expect(await idsOf(read('a', 'a/x/p'))).toEqual([1, 2]);
    expect(await idsOf(read('a', 'a/x/y'))).toEqual([1, 4]);
    expect(await idsOf(read('', 'a/x'))).toEqual([2, 3, 5]);
    expect(await idsOf(read('a', '*/x/q*'))).toEqual([1, 3]);
    expect(await idsOf(read('{a,a/x/y}'))).toEqual([1, 4]);
    expect(await idsOf(read('{a,a/x}/p*'))).toEqual([1, 2]);
    expect((await read('a', 'a/x', 'a/x/y').result()).warnings).toEqual([]);
  });

  test('a hidden folder is read if it is spelled, and never by a wildcard alone', async () => {
    const read = (await folderOf({ '_x/p': 1, '.d/p': 2, 'yy/p': 3, 'yy/_t/p': 4, '_coppice/p': 5 }))[way];
    expect(await idsOf(read('_x'))).toEqual([1]);
    expect(await idsOf(read('_x/p', '.d', 'yy'))).toEqual([1, 2, 3]);
    expect(await idsOf(read('yy', '*/_t/*'))).toEqual([3, 4]);
    for (const pattern of ['{_x,yy}', '{_x,yy}/*', '{_{x,z},y?}']) expect(await idsOf(read(pattern))).toEqual([1, 3]);
    expect(await idsOf(read('_*'))).toEqual([1]);
    for (const pattern of ['*', '??', '**', '*/[p]']) expect(await idsOf(read(pattern))).toEqual([3]);
  });

  test("hidden files and the journal are left out of a folder's list", async () => {
    const { root, [way]: read } = await folderOf({ p: 1, _copy: 2, '_coppice/staged': 3 });
    for (const name of ['_SUCCESS', '.p.crc']) writeFileSync(`${root}/${name}`, 'no Parquet');
    expect(await idsOf(read(...readdirSync(root)))).toEqual([1]);
  });

  test('an empty folder adds nothing, but a path or a pattern that finds nothing fails', async () => {
    const { root, [way]: read } = await folderOf({ 'y=1/m=1/p': 1, 'y=2/m=1': null, 'y=[3]': null });
    for (const empty of ['y=2', 'y=2/*', 'y=[2]', 'y=[3]']) expect(await idsOf(read(empty, 'y=1'))).toEqual([1]);
    for (const missing of ['y=4', 'y=4*', 'y=2/m=1/*'])
      expect(await failureOf(read('y=1', missing).count())).toMatchObject({
        code: 'PATH_NOT_FOUND',
        message: expect.stringContaining(missing),
      });
    for (const names of [['y=2'], ['y=2', 'y=2/m=1']])
      expect(await failureOf(read(...names).count())).toMatchObject({
        code: 'UNABLE_TO_INFER_SCHEMA',
        message: expect.stringContaining(`${root}/y=2`),
        hint: expect.stringContaining('Declare a schema'),
      });
  });
});

describe('below a basePath', () => {
  test('the types of partition columns fit every value that is named, or lies directly in a named folder', async () => {
    const leaves = Array.from({ length: 31 }, (_, i) => `day=${10 + i}/code=${i === 1 ? 'abc' : '007'}`);
    const { based } = await folderOf(Object.fromEntries(leaves.map((leaf, i) => [`${leaf}/p`, i])));
    for (const names of [leaves, leaves.map(dirname), leaves.map((leaf) => `${leaf}/*`), [`{${leaves}}`]]) {
      const codes = based(...names).select('code');
      expect(await codes.distinct().orderBy('code').collect()).toEqual([{ code: '007' }, { code: 'abc' }]);
    }
  });

  test('a file that two paths reach is read once, and a hidden folder keeps its partition', async () => {
    const { based } = await folderOf({ 'k=1/p': 1, 'k=1/x/p': 2, 'k=1/x/q': 3, 'k=2/_t/p': 4 });
    expect(await idsOf(based('k=1', 'k=1/x/p'))).toEqual([1, 2, 3]);
    expect(await idsOf(based('', 'k=2/_t').where('k = 2'))).toEqual([4]);
  });
});

describe('without a basePath', () => {
  test('a thousand files are one scan', async () => {
    const { root, read } = await folderOf({ p: 1 });
    const names = Array.from({ length: 1000 }, (_, i) => `p${i}`);
    for (const name of names) copyFileSync(`${root}/p`, `${root}/${name}`);
    const result = await read(...names).result();
    expect([result.rows().length, result.scans.map(({ metrics }) => metrics.filesRead)]).toEqual([1000, [1000]]);
    expect((await read(...names).explain()).text).toContain(`Location: 1000 paths in ${root},`);
  });

  test('schemas are merged as in one folder', async () => {
    const { read, within } = await folderOf({
      'a/p': "SELECT 1 AS id, named_struct('x', 1, 'y', 2) AS s",
      'b/p': "SELECT 2 AS id, named_struct('z', 5, 'y', 4) AS s",
      'c/p': "SELECT 3 AS id, named_struct('y', 7, 'x', 6) AS s",
      'text/p': "SELECT '4' AS id",
    });
    const merged = (...names) => lake.db.read.option('mergeSchema', true).parquet(...within(names));
    const structsOf = async (frame) => (await frame.orderBy('id').collect()).map(({ s }) => Object.values(s));
    expect(await structsOf(read('c', 'a'))).toEqual([
      [1, 2],
      [6, 7],
    ]);
    expect(await structsOf(merged('a', 'b', 'c'))).toEqual([
      [1, 2, null],
      [null, 4, 5],
      [6, 7, null],
    ]);
    expect((await failureOf(read('a', 'text').collect())).code).toMatch(/PARQUET_COLUMN_DATA_TYPE_MISMATCH/);
    expect((await failureOf(merged('a', 'text').collect())).code).toBe('CANNOT_MERGE_SCHEMAS');
  });

  test('partitions below each path are typed together and pruned', async () => {
    const { read } = await folderOf({ 'y=1/k=07/p': 1, 'y=1/k=8/p': 2, 'y=2/k=07/p': 3, 'y=2/k=x/p': 4 });
    const result = await read('y=1', 'y=2').where("k = '07'").orderBy('id').result();
    expect(result.rows()).toEqual([1, 3].map((id) => ({ id, k: '07' })));
    expect(result.scans).toMatchObject([{ metrics: { directoriesPruned: 2, filesRead: 2 } }]);
  });

  test('a path given twice is read twice unless it is partitioned, as in Spark', async () => {
    const { read } = await folderOf({ 'a/p': 1, 't/k=1/p': 2 });
    expect([await idsOf(read('a', 'a', 'a/p')), await idsOf(read('t', 't'))]).toEqual([[1, 1, 1], [2]]);
  });

  test('paths with different layouts are refused, in either order', async () => {
    const { read } = await folderOf({ 'a/p': 1, 't/k=1/p': 2, 'z/p': 3 });
    for (const other of ['a', 'a/p', 'z', 'z/p'])
      expect(await failureOf(read('t', other).count())).toMatchObject({
        code: expect.stringMatching(/^CONFLICTING_/),
        hint: expect.stringContaining('unionByName'),
      });
  });

  test('each path must be allowed, and the folder above need not be', async () => {
    const { within } = await folderOf({ 'a/p': 1, 'b/p': 2, 'c/p': 3 });
    const db = await connect({ allowedPaths: within(['a', 'b']) });
    onTestFinished(() => db.close());
    expect(await idsOf(db.read.parquet(...within(['a', 'b/p'])))).toEqual([1, 2]);
    expect((await failureOf(db.read.parquet(...within(['a', 'c'])).count())).code).toBe('PATH_NOT_ALLOWED');
  });

  test('a write to any of them shows in the columns and in a cache', async () => {
    const [first, second] = [lake.newDirectory(), lake.newDirectory()];
    for (const path of [first, second]) await lake.db.write('SELECT 1 AS id', path);
    const read = () => lake.db.read.option('mergeSchema', true).parquet(first, second);
    const cached = read().select('id').cache();
    expect(await idsOf(cached)).toEqual([1, 1]);
    await lake.db.write('SELECT 2 AS id, 3 AS more', second, { mode: 'overwrite' });
    expect([await idsOf(cached), await read().columns()]).toEqual([
      [1, 2],
      ['id', 'more'],
    ]);
  });

  test('a walk notices the first commit to any of its roots', async () => {
    const roots = (await folderOf({ 'a/p': 1, 'b/p': 2 })).within(['a', 'b']);
    const snapshot = new Snapshot(storageFor(roots[0], undefined));
    for (const root of roots) await snapshot.list(root);
    expect(await snapshot.change()).toBeUndefined();
    await lake.db.write('SELECT 3 AS id', roots[1], { mode: 'append' });
    expect(await snapshot.change()).toMatchObject({ code: 'CONCURRENT_WRITE', path: roots[1] });
  });

  test.each(['delta', 'iceberg'])('a %s table among them is read through its records', async (format) => {
    const [table, plain] = [lake.newDirectory(), lake.newDirectory()];
    for (const id of [1, 2]) await lake.db.write(`SELECT ${id} AS id`, table, { format, mode: 'overwrite' });
    await lake.db.write('SELECT 3 AS id', plain);
    for (const paths of [
      [table, plain],
      [plain, table],
    ])
      expect(await idsOf(lake.db.read.parquet(...paths))).toEqual([2, 3]);
    expect(await idsOf(lake.db.read.format(format).load(table, table))).toEqual([2, 2]);
  });
});
