import { copyFileSync, cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { expectScan } from '../../packages/coppice/src/testing/index.ts';
import { Snapshot } from '../../packages/scanner/src/index.ts';
import { storageFor } from '../../packages/storage/src/index.ts';
import { LocalStorage } from '../../packages/storage/src/local/local-storage.ts';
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
const rowsOf = async (frame) => (await frame.orderBy('id').collect()).map((row) => Object.values(row));

async function outcomeOf(frame) {
  const result = await frame.orderBy('id').result();
  return [result.rows().map(({ id }) => id), result.warnings];
}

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

  test('a hidden name that is spelled lets no wildcard find another', async () => {
    const files = { '_in/a/p': 1, '_in/a/_incomplete/p': 2, 'b/p': 3, '_inner/p': 4, 'b/_in/p': 5, '_temporary/p': 6 };
    const read = (await folderOf(files))[way];
    expect(await idsOf(read('{_in/a,b}/?*'))).toEqual([1, 3]);
    expect(await idsOf(read('{_in/a,*}'))).toEqual([1, 3]);
    expect(await idsOf(read('{_i?,*}/p'))).toEqual([3]);
    for (const pattern of ['_*/p', '_?*/p']) expect(await idsOf(read(pattern))).toEqual([4]);
  });

  test("markers and the journal are left out of a folder's list, and other hidden files with a warning", async () => {
    const { root, [way]: read } = await folderOf({ p: 1, '_coppice/staged': 3 });
    for (const name of ['_SUCCESS', '.p.crc']) writeFileSync(`${root}/${name}`, 'no Parquet');
    expect(await outcomeOf(read(...readdirSync(root)))).toEqual([[1], []]);
    copyFileSync(`${root}/p`, `${root}/_copy`);
    expect(await outcomeOf(read(...readdirSync(root)))).toEqual([[1], [expect.stringContaining(`${root}/_copy:`)]]);
    expect((await failureOf(read('p', '_missing').count())).code).toBe('PATH_NOT_FOUND');
  });

  test.each(['.spark-staging-1', '_temporary'])('what is staged in %s is left out with a warning', async (staging) => {
    const { root, within, [way]: read } = await folderOf({ 'k=1/p': 1, [`${staging}/k=1/q`]: 2 });
    for (const staged of [staging, `${staging}/k=1/q`, `${staging}/*`])
      expect(await outcomeOf(read('k=1', staged))).toEqual([[1], [expect.stringContaining(`${root}/${staged}:`)]]);
    expect(await idsOf(lake.db.read.parquet(...within([staging, `${staging}/k=1`])))).toEqual([2]);
  });

  test('expectScan knows the scan by any of its paths', async () => {
    const { root, [way]: read } = await folderOf({ 'a=1/k=1/p': 1, 'a=2/k=2/p': 2, 'a=3/k=1/p': 3 });
    const plan = await read('a=1', 'a=2').where('k = 1').explain();
    for (const name of ['a=1', 'a=2']) expectScan(plan, `${root}/${name}`).toPrune('k');
    expect(() => expectScan(plan, `${root}/a=3`)).toThrow('has no scan of');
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

  test('each pattern is checked in its own folder, and selects by its own ending', async () => {
    const days = Array.from({ length: 20 }, (_, i) => i);
    const { based, root } = await folderOf(
      Object.fromEntries([...days.map((i) => [`k=${i}/a`, i]), ['k=0/b', 20], ['k=1/b', 21]]),
    );
    const list = vi.spyOn(LocalStorage.prototype, 'list');
    onTestFinished(() => list.mockRestore());
    expect(await idsOf(based('k=1/b*', ...days.map((i) => `k=${i}/a*`)))).toEqual([...days, 21]);
    expect(list.mock.calls.filter(([path]) => path === root).length).toBeLessThan(4);
    for (const slip of ['k=1/c*', 'k=99/a*'])
      expect((await failureOf(based('k=0/a*', slip).count())).code).toBe('PATH_NOT_FOUND');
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

  test('a file is read once for each path that reaches it, unless the table has partitions', async () => {
    const { read } = await folderOf({ 'a/p': 1, 't/k=1/p': 2 });
    expect(await idsOf(read('a', 'a', 'a/p'))).toEqual([1, 1, 1]);
    expect(await idsOf(read('t', 't/'))).toEqual([2]);
    for (const other of ['t/*', 't/k=1', 't/k=1/p', 't/*/p'])
      expect(await idsOf(read(other, 't').where('k = 1'))).toEqual([2]);
    expect(await idsOf(read('t/k=*', 't/k=*'))).toEqual([2]);
    expect(await idsOf(read('t/k=1', 't/k=1'))).toEqual([2, 2]);
  });

  test('a column that one path has is filled from the names that another spells', async () => {
    const { read, within } = await folderOf({ 'y=1/d=1/p': 1, 'y=1/d=2/p': 2, 'y=2/d=3/p': 3, 'z/p': 4 });
    const days = [1, 2, 3].map((id) => [id, id]);
    for (const pattern of ['y=1', 'y=1/*', 'y=1/d={1,2}'])
      for (const literal of ['y=2/d=3', 'y=2/d=3/p', 'y=2/d=3/*']) {
        expect(await rowsOf(read(literal, pattern))).toEqual(days);
        expect(await rowsOf(lake.db.read.schema('id INT').parquet(...within([pattern, literal])))).toEqual(days);
      }
    expect(await rowsOf(read('y=1/*', 'z', 'y=2/d=3'))).toEqual([...days, [4, null]]);
    expect(await rowsOf(read('y=1*', 'y=2/d=3').where('id = 3'))).toEqual([[3, 2, 3]]);
    expect(await read('y=1/d=1', 'y=2/d=3').columns()).toEqual(['id']);
  });

  test('a name that recurs below a path is not taken from it', async () => {
    const { read } = await folderOf({ 'k=9/a/k=1/p': 1, 'k=9/b/k=2/p': 2 });
    expect(await rowsOf(read('k=9/a', 'k=9/b/k=2'))).toEqual([1, 2].map((id) => [id, id]));
  });

  test('hundreds of partitions beside a pattern are one scan, typed together and pruned', async () => {
    const { root, read } = await folderOf({ 'd=x/p': 1 });
    const names = Array.from({ length: 400 }, (_, i) => `d=${i}`);
    for (const name of names) cpSync(`${root}/d=x`, `${root}/${name}`, { recursive: true });
    const result = await read(...names, 'd=x*')
      .where("d = '7'")
      .result();
    expect(result.rows()).toEqual([{ id: 1, d: '7' }]);
    expect(result.scans).toMatchObject([{ metrics: { directoriesPruned: 400, filesRead: 1 } }]);
  });

  test('paths with different layouts are a table for each layout, in any order', async () => {
    const { read } = await folderOf({ 'a/p': 1, 'a/k=9': null, 't/k=1/p': 2, 'z/p': 3, e: null });
    for (const names of [
      ['a', 't', 'z/p', 'e'],
      ['e', 't', 'z', 'a'],
    ]) {
      const result = await read(...names)
        .orderBy('id')
        .result();
      expect(result.rows().map(({ k }) => k)).toEqual([null, 1, null]);
      expect([result.scans.length, result.warnings]).toEqual([2, []]);
    }
  });

  test('hundreds of layouts are united', async () => {
    const { root, read } = await folderOf({ p: 1 });
    const names = Array.from({ length: 300 }, (_, i) => `t${i}`);
    for (const [i, name] of names.entries())
      cpSync(`${root}/p`, `${root}/${name}/a${i % 20}=1/b${Math.floor(i / 20)}=1/p`);
    expect(Number(await read(...names).count())).toBe(300);
  });

  test('each path may have plain folders above its partitions', async () => {
    const { read } = await folderOf({ 'a/k=1/p': 1, 'n/data/k=2/p': 2, 'o/x/y/k=3/p': 3, 'z/k=4/p': 4 });
    expect(await rowsOf(read('a', 'n', 'o', 'z'))).toEqual([1, 2, 3, 4].map((id) => [id, id]));
    expect(await idsOf(read('o', 'n').where('k = 3'))).toEqual([3]);
  });

  test('a subfolder is reported unless other paths read all of it', async () => {
    const { root, read } = await folderOf({ 'a/p': 1, 'a/x/p': 2, 'a/x/q': 3 });
    expect(await outcomeOf(read('a', 'a/x/p'))).toEqual([[1, 2], [expect.stringContaining(`${root}/a/x:`)]]);
    expect(await outcomeOf(read('a', 'a/x/p', 'a/x/q'))).toEqual([[1, 2, 3], []]);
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
    const { root, within } = await folderOf({ e: null, _SUCCESS: 4, _copy: 5 });
    expect(await outcomeOf(lake.db.read.parquet(table, ...within(['e', '_SUCCESS', '_copy'])))).toEqual([
      [2],
      [expect.stringContaining(`${root}/_copy:`)],
    ]);
  });

  test("an Iceberg table's metadata file may stand anywhere among them", async () => {
    const { root, read } = await folderOf({ 'a/p': 1, 'z/k=1/p': 2 });
    await lake.db.write('SELECT 3 AS id', `${root}/i`, { format: 'iceberg' });
    const file = `i/metadata/${readdirSync(`${root}/i/metadata`)
      .sort()
      .findLast((name) => name.endsWith('.json'))}`;
    expect([await idsOf(read(file, 'a', 'z')), await idsOf(read('z', file))]).toEqual([
      [1, 2, 3],
      [2, 3],
    ]);
  });
});

test("a key=value folder above another table's own is no partition of it", async () => {
  const { read } = await folderOf({ 't/k=1/sub/p': 1, 't/k=20/sub/p': 2, 'old/k=3/t/p': 'SELECT 3 AS id, 9 AS k' });
  expect((await rowsOf(read('t', 'old/k=3/t'))).map(([, k]) => k)).toEqual([1, 20, 9]);
  expect((await rowsOf(read('t/k=?/sub', 't/k=20/sub'))).map(([, k]) => k)).toEqual([1, 20]);
});

describe('a path that was empty', () => {
  const FILES = { 'a/k=1/p': 1, 'b/p': 2, c: null };

  test('is read in its own layout once another writer fills it', async () => {
    const { root, read } = await folderOf(FILES);
    const frame = read('a', 'c');
    expect(await idsOf(frame)).toEqual([1]);
    copyFileSync(`${root}/b/p`, `${root}/c/p`);
    expect(await idsOf(frame)).toEqual([1, 2]);
  });

  test('outdates a cache when the connection writes to it', async () => {
    const { root, read } = await folderOf(FILES);
    const frame = read('a', 'b', 'c').cache();
    expect(await idsOf(frame)).toEqual([1, 2]);
    await lake.db.write('SELECT 7 AS id', `${root}/c`, { mode: 'append' });
    expect(await idsOf(frame)).toEqual([1, 2, 7]);
  });
});
