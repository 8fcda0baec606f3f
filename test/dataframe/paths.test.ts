import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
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

describe.each(['based'])('several paths, %s', (way) => {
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

  test('a hidden file among them is left out', async () => {
    const { root, [way]: read } = await folderOf({ p: 1, _copy: 2 });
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
