import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();

class Base {
  readonly #a = 1;
  get a() {
    return this.#a;
  }
  describe() {
    return 'a method';
  }
}

class Point extends Base {
  readonly b = 2;
}

class Costly extends Point {
  get derived() {
    throw new Error('Nobody asked for this.');
  }
}

test.each([
  ['getters', new Point()],
  ['inherited values', Object.assign(Object.create({ a: 1, method() {} }), { b: 2 })],
  ['an object from another realm', runInNewContext('({ a: 1, b: 2 })')],
])('%s fill the fields that a type names', async (_, given) => {
  await using db = await connect();
  const row = { a: 1, b: 2 };
  db.registerFunction('given', { params: [], returns: 'STRUCT<a: INT, b: INT>' }, () => given);
  expect((await db.query('SELECT given() f')).rows()).toEqual([{ f: row }]);
  expect(await db.createDataFrame([given], 'A INT, b INT').collect()).toEqual([{ A: 1, b: 2 }]);
  expect(await db.createDataFrame([[given]], 's STRUCT<a: INT, b: INT>').collect()).toEqual([{ s: row }]);
});

test('without a type, no getter is called or becomes a column', async () => {
  await using db = await connect();
  const path = newDirectory();
  await db.write('SELECT 2 b', path);
  await db.write([new Costly()], path, { mode: 'append' });
  const both = db.read.parquet(path).union(db.createDataFrame([new Costly()]));
  expect(await both.collect()).toEqual([{ b: 2 }, { b: 2 }, { b: 2 }]);
});

test('an own property wins over a getter in another letter case', async () => {
  await using db = await connect();
  expect(await db.createDataFrame([Object.assign(new Base(), { A: 7 })], 'a INT').collect()).toEqual([{ a: 7 }]);
});

test('a declared type calls only the getters that it names, and takes no method for a field', async () => {
  await using db = await connect();
  const fields = 'a: INT, b: INT, describe: INT, constructor: INT';
  const row = { a: 1, b: 2, describe: null, constructor: null };
  db.registerFunction('given', { params: [], returns: `STRUCT<${fields}>` }, () => new Costly());
  expect((await db.query('SELECT given() f')).rows()).toEqual([{ f: row }]);
  expect(await db.createDataFrame([new Costly()], `STRUCT<${fields}>`).collect()).toEqual([row]);
});
