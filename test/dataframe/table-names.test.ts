import { beforeEach, expect, test } from 'vitest';
import { col, connect, expr, functions as F } from '../../packages/coppice/src/index.ts';
import { smallLake } from './support.ts';

const lake = smallLake();
const valuesOf = async (frame) => (await frame.collect()).flatMap(Object.values).sort();

beforeEach(async () => {
  for (const [name, value] of Object.entries({ a: 1, b: 2 })) {
    await lake.db.query(`CREATE DATABASE IF NOT EXISTS ${name}`);
    await lake.db.query(`CREATE TABLE IF NOT EXISTS ${name}.x AS SELECT ${value} v`);
  }
  await lake.db.query('USE a');
});

test.each([
  (db) => db.table('x'),
  (db) => db.read.table('x').cache(),
  (db) => db.sql('WITH c AS (SELECT * FROM x) SELECT (SELECT max(v) FROM c) v'),
  (db) => db.sql('SELECT explode(array(1, 2)) v').where('v IN (SELECT v FROM x)'),
  (db) => db.range(1).selectExpr('(SELECT max(v) FROM x) v'),
  (db) => db.table('a.x').join(db.range(1), expr('v IN (SELECT v FROM x)'), 'semi'),
  (db) =>
    db
      .table('a.x')
      .groupBy()
      .pivot('v')
      .agg(F.max(expr('(SELECT max(v) FROM x)'))),
])('%s keeps its table', async (build) => {
  const { db } = lake;
  const frame = build(db);
  await db.query('USE b');
  expect(await valuesOf(frame.union(db.table('x')))).toEqual([1, 2]);
  await db.sql('SELECT 3 v').createOrReplaceTempView('x');
  await frame.createOrReplaceTempView('kept');
  expect(await valuesOf(db.table('kept').union(db.table('x')))).toEqual([1, 3]);
  await db.query('DROP VIEW x');
});

test('a column means the table that each step finds', async () => {
  const { db } = lake;
  const most = expr('(SELECT max(v) FROM x)');
  const first = db.range(1).select(most);
  await db.query('USE b');
  expect(await valuesOf(first.union(db.range(1).select(most)))).toEqual([1, 2]);
});

test('a subquery keeps its temporary view', async () => {
  const { db } = lake;
  await db.sql('SELECT 7 v').createOrReplaceTempView('w');
  const frame = db.range(1).selectExpr('(SELECT max(v) FROM w)');
  await db.sql('SELECT 8 v').createOrReplaceTempView('w');
  expect(await valuesOf(frame)).toEqual([7]);
});

test('current_database and the target of a write are those of the action, as in Spark', async () => {
  const { db } = lake;
  const frame = db.sql('SELECT current_database() c, v FROM x').withColumn('v', col('v').plus(10));
  await db.query('USE b');
  await frame.write.saveAsTable('y');
  expect(await db.table('b.y').collect()).toEqual([{ c: 'b', v: 11 }]);
});

test('a view that comes too late is named as the cause', async () => {
  const frame = lake.db.table('late');
  await lake.db.range(1).createOrReplaceTempView('late');
  await expect(frame.collect()).rejects.toThrow('a view that was made after it');
});

test("a DataFrame's view may repeat a column's name, which SQL then cannot pick", async () => {
  await using db = await connect();
  const [left, right] = [db.sql('SELECT 1 id, 2 x, 3 a'), db.sql('SELECT 1 id, 4 x')];
  await left.join(right, 'id').createOrReplaceTempView('joined');
  await db.range(2).select('id', 'id').createOrReplaceTempView('twice');
  const valuesOf = async (sql) => (await db.query(sql)).rows().map(Object.values);
  expect(await valuesOf('SELECT *, a FROM joined')).toEqual([[1, 2, 3, 4, 3]]);
  expect(await valuesOf('SELECT * FROM twice LIMIT 1 OFFSET 1')).toEqual([[1n, 1n]]);
  await expect(db.query('SELECT x FROM joined')).rejects.toThrow('AMBIGUOUS_REFERENCE');
  await expect(db.query('CREATE TEMP VIEW v AS FROM joined')).rejects.toThrow('COLUMN_ALREADY_EXISTS');
  expect(() => left.withColumns({ k: left.col('a'), K: left.col('x') })).toThrow('COLUMN_ALREADY_EXISTS');
});
