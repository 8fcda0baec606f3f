import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect, functions as F } from '../../packages/coppice/src/index.ts';
import { expectScan } from '../../packages/coppice/src/testing/index.ts';
import { parquetFiles } from '../catalog/support.ts';
import { writeWithDuckDb } from '../pruning/support/files.ts';
import { failureOf } from '../support/engine.ts';
import { smallLake } from './support.ts';

const lake = smallLake();
const sales = () => lake.db.table('sales');
const valuesOf = async (frame) => (await frame.collect()).flatMap(Object.values);

test('holds rows until unpersist, for the DataFrames made from it too', async () => {
  const path = lake.newDirectory();
  await lake.db.range(4).write.parquet(path);
  const frame = lake.db.read.parquet(path).withColumn('r', F.rand()).alias('f');
  const derived = frame.where(frame.col('id').gt(0)).select('f.r');
  frame.cache();
  expect((await derived.explain()).scans).toHaveLength(1);
  const [first, second] = await Promise.all([derived.collect(), derived.collect()]);
  expect(second).toEqual(first);
  rmSync(path, { recursive: true });
  const again = await derived.result();
  expect([again.rows(), again.scans]).toEqual([first, []]);
  frame.unpersist();
  await expect(derived.collect()).rejects.toThrow(path);
});

test('keeps both columns of one name', async () => {
  const [a, b] = [lake.db.range(1), lake.db.range(5, 6)];
  const joined = a.crossJoin(b).cache();
  expect(await valuesOf(joined.select(b.col('id'), a.col('id')))).toEqual([5n, 0n]);
});

describe('the scan that fills a cache', () => {
  const filesRead = ({ scans }) => scans.map(({ table, metrics }) => [table, metrics.filesRead]);

  test('is pruned by no later filter or join, in the plan or in the run', async () => {
    const era = lake.db.table('years').where("era = 'new'");
    for (const frame of [sales().cache().where('year = 2023'), sales().cache().join(era, 'year')]) {
      for (const plan of [await frame.explain(), await frame.explain({ analyze: true }), await frame.result()])
        expect(() => expectScan(plan, 'sales').toPrune('year')).toThrow();
      expect(await frame.count()).toBe(15);
    }
    const plan = await sales().cache().where('year = 2023').explain();
    expect(() => expectScan(plan, 'sales').toPrune('year')).toThrow('before cache()');
  });

  test('is pruned by an earlier filter, and is reported by the action that runs it', async () => {
    const frame = sales().where('year > 2022').cache().where('year = 2023');
    expectScan(await frame.explain(), 'sales').toPrune('year');
    expect(filesRead(await frame.explain({ analyze: true }))).toEqual([['sales', 2]]);
    expect(filesRead(await frame.result())).toEqual([['sales', 2]]);
    expect([filesRead(await frame.result()), filesRead(await frame.explain())]).toEqual([[], []]);
  });

  test('is planned once for all its readers, with the columns that they cannot see', async () => {
    const [left, right] = [sales(), lake.db.table('shops')];
    const cached = left.join(right, 'shop', 'full').cache();
    const frame = cached.select(right.col('shop')).union(cached.select('boss'));
    const { scans, text } = await frame.explain({ analyze: true });
    expect(scans.map(({ table }) => table).sort()).toEqual(['sales', 'shops']);
    expect(text).toContain(`${await frame.count()} rows`);
  });
});

describe('a warning about a table', () => {
  async function withStrayFile() {
    const path = lake.newDirectory();
    await lake.db.write('SELECT id, id % 2 AS p FROM range(4)', path, { partitionBy: ['p'] });
    cpSync(`${path}/${parquetFiles(path)[0]}`, `${path}/stray.parquet`);
    return lake.db.read.parquet(path);
  }
  const LEFT_OUT = [expect.stringContaining('stray.parquet')];

  test('comes with each action on its cache, or on a cache of that', async () => {
    const cached = (await withStrayFile()).cache();
    for (const frame of [cached, cached, cached.select('id').cache()])
      expect((await frame.result()).warnings).toEqual(LEFT_OUT);
    expect((await cached.write.parquet(lake.newDirectory())).warnings).toEqual(LEFT_OUT);
  });

  test.each(['toLocalIterator', 'stream'])('comes though %s is left early', async (method) => {
    const emit = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => emit.mockRestore());
    for await (const _ of (await withStrayFile())[method]()) break;
    expect(emit.mock.calls.map(([text]) => text)).toEqual(LEFT_OUT);
  });
});

describe.each(['parquet', 'delta', 'iceberg'])('an overwrite of a %s table from its own cache', (format) => {
  async function twoConnections() {
    const warehouse = lake.newDirectory();
    const [db, other] = [await connect({ warehouse }), await connect({ warehouse })];
    onTestFinished(() => Promise.all([db.close(), other.close()]));
    await db.query(`CREATE TABLE t USING ${format} AS SELECT id FROM range(2)`);
    return {
      db,
      append: () => other.query('INSERT INTO t VALUES 7'),
      ids: () => valuesOf(other.table('t').orderBy('id')),
    };
  }

  test.each([
    ['insertInto', (writer) => writer.insertInto('t')],
    ['saveAsTable', (writer) => writer.format(format).saveAsTable('t')],
  ])("by %s keeps another connection's rows, and then reads them", async (_, write) => {
    const { db, append, ids } = await twoConnections();
    const cached = db.table('t').cache().selectExpr('id + 10 AS id').cache();
    await cached.count();
    await append();
    expect((await failureOf(write(cached.write.mode('overwrite')))).code).toBe('CONCURRENT_WRITE');
    expect(await ids()).toEqual([0n, 1n, 7n]);
    await write(cached.write.mode('overwrite'));
    expect(await ids()).toEqual([10n, 11n, 17n]);
  });

  test('is the only one that a later commit stops', async () => {
    const { db, append } = await twoConnections();
    const cached = db.table('t').cache();
    await cached.count();
    await append();
    expect((await cached.write.mode('overwrite').parquet(lake.newDirectory())).rows).toBe(2);
  });
});

describe('an overwrite of plain Parquet from a cache notices', () => {
  async function partitioned() {
    const warehouse = lake.newDirectory();
    const [db, other] = [await connect({ warehouse }), await connect({ warehouse })];
    onTestFinished(() => Promise.all([db.close(), other.close()]));
    const create = (from) =>
      other.query(`CREATE TABLE t PARTITIONED BY (p) AS SELECT id, int(id % 2) AS p FROM range(${from}, ${from + 2})`);
    await create(0);
    return { db, other, create, t: `${warehouse}/t` };
  }

  test.each([
    [['p=0', 'p=1'], ''],
    [['p=0'], '/p=0'],
    [['p=*/*.parquet'], ''],
  ])('a commit to the table above the paths %j', async (paths, target) => {
    const { db, other, t } = await partitioned();
    const cached = db.read.parquet(...paths.map((path) => `${t}/${path}`)).cache();
    await cached.count();
    await other.query('INSERT INTO t VALUES (7, 0)');
    const writer = cached.withColumn('p', F.lit(0)).write.mode('overwrite');
    const write = target ? cached.write.mode('overwrite').parquet(t + target) : writer.partitionBy('p').parquet(t);
    expect([(await failureOf(write)).code, await other.table('t').count()]).toEqual(['CONCURRENT_WRITE', 3]);
  });

  test.each([
    ['the folder', (t) => lake.db.read.parquet(t)],
    ['a pattern', (t) => lake.db.read.parquet(`${t}/*.parquet`)],
    ['one file', (t) => lake.db.read.parquet(`${t}/${parquetFiles(t)[0]}`)],
  ])('a commit to a table whose name looks like a pattern, read as %s', async (_, read) => {
    const t = `${lake.newDirectory()}/lake [prod]/t`;
    await using other = await connect();
    await other.range(2).write.parquet(t);
    const cached = read(t).cache();
    await cached.count();
    await other.range(1).write.mode('append').parquet(t);
    expect((await failureOf(cached.write.mode('overwrite').parquet(t))).code).toBe('CONCURRENT_WRITE');
  });

  const byPartition = (name) => (other, t) => other.write('SELECT 7L AS id', `${t}/${name}`, { mode: 'append' });
  const byDuckDb = (name) => (_, t) => writeWithDuckDb(`${t}/${name}/duck.parquet`, 'SELECT 7::BIGINT AS id');

  test.each([
    ["a write by a partition's path", byPartition('p=1')],
    ["a write by a new partition's path", byPartition('p=5')],
    ["another engine's file", byDuckDb('p=1')],
    ["another engine's partition", byDuckDb('p=5')],
  ])('%s, and then reads it', async (_, add) => {
    for (const read of [(db) => db.table('t'), (db, t) => db.read.parquet(`${t}/p=*`)]) {
      const { db, other, t } = await partitioned();
      const cached = read(db, t).cache();
      await cached.count();
      await add(other, t);
      const overwrite = () => cached.write.mode('overwrite').insertInto('t');
      expect((await failureOf(overwrite())).code).toBe('CONCURRENT_WRITE');
      expect((await overwrite()).rows).toBe(3);
    }
  });

  test.each([
    ['rewritten', (t) => writeWithDuckDb(`${t}/${parquetFiles(t)[0]}`, 'SELECT * FROM range(5, 8) t(id)'), 4],
    ['removed', (t) => rmSync(`${t}/${parquetFiles(t)[0]}`), 1],
    ['removed with its partition', (t) => rmSync(`${t}/p=0`, { recursive: true }), 1],
  ])('a file that another engine has %s', async (_, change, rows) => {
    const { db, t } = await partitioned();
    const cached = db.table('t').cache();
    await cached.count();
    await change(t);
    const overwrite = () => cached.write.mode('overwrite').insertInto('t');
    expect((await failureOf(overwrite())).code).toBe('CONCURRENT_WRITE');
    expect((await overwrite()).rows).toBe(rows);
  });

  test('no folder that is empty or hidden, nor one beside the table, nor its own new partitions', async () => {
    const { db, t } = await partitioned();
    const cached = db.read.option('basePath', dirname(t)).parquet(t).cache();
    await cached.count();
    mkdirSync(`${t}/p=8`);
    for (const path of [`${t}/_temporary/a.parquet`, `${t}_copy/a.parquet`]) await writeWithDuckDb(path, 'SELECT 1');
    expect((await cached.selectExpr('id', 'p + 5').write.mode('overwrite').insertInto('t')).rows).toBe(2);
  });

  test('a file in a path that had no data', async () => {
    const { db } = await partitioned();
    const [delta, empty] = [lake.newDirectory(), lake.newDirectory()];
    mkdirSync(empty, { recursive: true });
    await db.range(2).write.format('delta').save(delta);
    const cached = db.read.parquet(delta, empty).cache();
    await cached.count();
    await writeWithDuckDb(`${empty}/duck.parquet`, 'SELECT 7::BIGINT AS id');
    expect((await failureOf(cached.write.mode('overwrite').parquet(empty))).code).toBe('CONCURRENT_WRITE');
  });

  test('a table that was dropped and made again', async () => {
    const { db, other, create } = await partitioned();
    const cached = db.table('t').cache();
    await cached.count();
    await other.query('DROP TABLE t');
    await create(100);
    expect((await failureOf(cached.write.mode('overwrite').insertInto('t'))).code).toBe('CONCURRENT_WRITE');
  });
});

test('a write to a folder that a cache reads is given the cached rows', async () => {
  const t = lake.newDirectory();
  await using db = await connect({ tables: { t } });
  await db.write('SELECT uuid() AS id', t);
  const cached = db.table('t').selectExpr('uuid() AS id').cache();
  const ids = await valuesOf(cached);
  await db.query('EXPLAIN INSERT INTO t SELECT uuid()');
  await cached.write.mode('append').parquet(t);
  expect(await valuesOf(db.table('t'))).toEqual(expect.arrayContaining(ids));
});

test('a chain of caches keeps no more states than a chain of two', async () => {
  const statesAfter = async (links) => {
    let frame = sales();
    for (let i = 0; i < links; i++) frame = frame.withColumn('id', F.col('id').plus(1)).cache();
    expect(await frame.count()).toBe(60);
    return frame.lineage.cache.rows.origin.states;
  };
  expect(await statesAfter(12)).toHaveLength((await statesAfter(2)).length);
});
