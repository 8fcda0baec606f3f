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
])('%s give the same fields by every way in', async (_, given) => {
  await using db = await connect();
  const [path, row] = [newDirectory(), { a: 1, b: 2 }];
  db.registerFunction('given', { params: [], returns: 'STRUCT<a: INT, b: INT>' }, () => given);
  expect((await db.query('SELECT given() f, ? p', { params: [given] })).rows()).toEqual([{ f: row, p: row }]);
  expect(await db.createDataFrame([given]).collect()).toEqual([row]);
  expect(await db.createDataFrame([given], 'A INT, b INT').collect()).toEqual([{ A: 1, b: 2 }]);
  expect(await db.createDataFrame([[given, given]], 's STRUCT<a: INT, b: INT>, m MAP<STRING, INT>').collect()).toEqual([
    { s: row, m: new Map(Object.entries(row)) },
  ]);
  await db.write('SELECT 1 a, 2 b', path);
  await db.write([given], path, { mode: 'append' });
  expect(await db.read.parquet(path).collect()).toEqual([row, row]);
});

test('a declared type calls only the getters that it names, and takes no method for a field', async () => {
  await using db = await connect();
  const fields = 'a: INT, b: INT, describe: INT, constructor: INT';
  const row = { a: 1, b: 2, describe: null, constructor: null };
  db.registerFunction('given', { params: [], returns: `STRUCT<${fields}>` }, () => new Costly());
  expect((await db.query('SELECT given() f')).rows()).toEqual([{ f: row }]);
  expect(await db.createDataFrame([new Costly()], `STRUCT<${fields}>`).collect()).toEqual([row]);
});
