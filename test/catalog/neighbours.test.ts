import { randomBytes, randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { diskError } from '../../packages/storage/src/local/errors.ts';
import { Target } from '../../packages/writer/src/commit/target.ts';
import { writersDisk } from '../support/disk.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { open, parquetFiles } from './support.ts';

const newDirectory = temporaryDirectories();
const ORDERS = 'SELECT 1 AS id, 2 AS total';
const CUSTOMERS = "SELECT 1 AS id, 'a' AS name";

/** `registered` has paths below the lake. */
async function inLake(registered: Record<string, string> = {}) {
  const root = newDirectory();
  const lake = `${root}/lake`;
  const tables = Object.fromEntries(Object.entries(registered).map(([name, path]) => [name, `${lake}/${path}`]));
  const session = await open({ warehouse: `${root}/warehouse`, tables });
  const { db } = session;
  const overwriting = (sql = 'SELECT 1 AS z') => db.sql(sql).write.mode('overwrite');
  const ways = [
    () => overwriting().parquet(lake),
    () => overwriting().option('path', lake).saveAsTable('n'),
    () => db.query(`INSERT OVERWRITE DIRECTORY '${lake}' USING parquet SELECT 1 AS z`),
  ];
  return {
    ...session,
    lake,
    overwriting,
    /** Leaves files as another engine would, with no journal. */
    async put(sql: string, ...paths: string[]) {
      const source = `${root}/${randomUUID()}`;
      await db.write(sql, source);
      const [file] = parquetFiles(source);
      for (const path of paths) {
        mkdirSync(dirname(`${lake}/${path}`), { recursive: true });
        copyFileSync(`${source}/${file}`, `${lake}/${path}`);
      }
    },
    async expectRefused(reason: string, writes: (() => Promise<unknown>)[] = ways) {
      const before = parquetFiles(lake);
      for (const write of writes)
        expect(await failureOf(write())).toMatchObject({
          code: 'NOT_A_TABLE',
          message: expect.stringContaining(reason),
        });
      expect(parquetFiles(lake)).toEqual(before);
    },
  };
}

function countFooters() {
  const spy = vi.spyOn(Target.prototype, 'columnsIn');
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.length;
}

describe('an overwrite is refused', () => {
  test.each(['env=prod/orders', 'env=prod/orders/year=1'])('over a table that was written to %s', async (path) => {
    const { db, lake, expectRefused } = await inLake();
    await db.write(ORDERS, `${lake}/${path}`);
    await expectRefused('it holds the table env=prod/orders');
  });

  test.each([
    ['2024_orders.parquet', '2024_customers.parquet'],
    ['s3_orders', 's3_customers'],
    ['2024заказы.parquet', '2024клиенты.parquet'],
    ['env=prod/orders.parquet', 'env=prod/customers.parquet'],
    ['env=prod/orders/part-0.parquet', 'env=prod/customers/part-0.parquet'],
    ['env=prod/orders/y=1/000000_0', 'env=dev/customers/y=1/000000_0'],
  ])("over another engine's %s and %s", async (orders, customers) => {
    const { put, expectRefused } = await inLake();
    await put(ORDERS, orders);
    await put(CUSTOMERS, customers);
    await expectRefused('different columns');
  });

  test.each([
    ['SELECT 1 AS id', 'active'],
    [`${ORDERS}, 'a' AS name`, 'combined'],
  ])('though the first file, %s, fits both of the others', async (sql, name) => {
    const { put, expectRefused } = await inLake();
    await put(sql, `${name}.parquet`);
    await put(ORDERS, 'orders.parquet');
    await put(CUSTOMERS, 'customers.parquet');
    await expectRefused('customers.parquet and orders.parquet have different columns, such as "name" and "total"');
  });

  test.each([
    ['accounts.parquet', 'PAR1', ''],
    ['customers_1.parquet', '', '_2'],
  ])('though the first file, %s, is damaged', async (first, contents, suffix) => {
    const { lake, put, expectRefused } = await inLake();
    await put(ORDERS, `orders${suffix}.parquet`);
    await put(CUSTOMERS, `customers${suffix}.parquet`);
    writeFileSync(`${lake}/${first}`, contents);
    await expectRefused('different columns');
  });

  test.each([
    ['words', (n) => `customers_${n}.parquet`, 'orders_1.parquet', CUSTOMERS],
    ['folder', (n) => `env=dev/customers/part-${n}.parquet`, 'env=prod/orders/part-0.parquet', CUSTOMERS],
    ['writer', (n) => `data_${n}.parquet`, 'part-0.parquet', 'SELECT 1 AS other'],
  ])('though only a file in the middle of those with one %s is sound', async (_, nameOf, orders, sql) => {
    const { lake, put, expectRefused } = await inLake();
    await put(ORDERS, orders);
    await put(sql, nameOf(30));
    for (let n = 10; n < 50; n++) if (n !== 30) writeFileSync(`${lake}/${nameOf(n)}`, 'PAR1');
    await expectRefused('different columns');
  });

  test('though the first file of one name is empty, or an earlier partition had those names alike', async () => {
    const [empty, earlier] = [await inLake(), await inLake()];
    await empty.put(ORDERS, 'orders_2.parquet');
    await empty.put(CUSTOMERS, 'customers_1.parquet');
    writeFileSync(`${empty.lake}/orders_1.parquet`, '');
    await earlier.put(ORDERS, 'p=1/a.parquet', 'p=1/b.parquet', 'p=2/a.parquet');
    await earlier.put(CUSTOMERS, 'p=2/b.parquet');
    for (const { expectRefused } of [empty, earlier]) await expectRefused('different columns');
  });

  test('if the disk fails to give a footer', async () => {
    const { lake, put, overwriting } = await inLake();
    await put(ORDERS, 'orders.parquet');
    await put(CUSTOMERS, 'customers.parquet');
    const open = vi.spyOn(writersDisk, 'open').mockRejectedValueOnce(diskError({ code: 'EIO' }, 'open', lake));
    onTestFinished(() => open.mockRestore());
    expect((await failureOf(overwriting().parquet(lake))).code).toBe('IO_ERROR');
    expect(parquetFiles(lake)).toEqual(['customers.parquet', 'orders.parquet']);
  });

  test('over separate writes with no column in common', async () => {
    const [written, mixed] = [await inLake(), await inLake()];
    await written.db.write(ORDERS, `${written.lake}/table=orders`);
    await written.db.write("SELECT 'a' AS name", `${written.lake}/table=customers`);
    await mixed.put(ORDERS, 'part-0.parquet');
    await mixed.put("SELECT 'a' AS name", 'data_0.parquet');
    for (const { expectRefused } of [written, mixed]) await expectRefused('different columns');
  });

  test.each(['env=prod/orders', 'table=orders'])('over a table registered at %s', async (path) => {
    const { put, expectRefused } = await inLake({ orders: path });
    await put(ORDERS, `${path}/part-0.parquet`);
    await expectRefused('it holds the table orders');
  });

  test('in INSERT too', async () => {
    const { db, lake, put, expectRefused } = await inLake({ orders: 'env=prod/orders' });
    await put(ORDERS, 'env=prod/orders/part-0.parquet');
    const insert = () => db.query(`INSERT OVERWRITE parquet.\`${lake}\` SELECT 1, 2, 'dev'`);
    await expectRefused('it holds the table orders', [insert]);
  });

  test('over stored tables in folders that are named like partitions', async () => {
    const { lake, run, overwriting, expectRefused } = await inLake();
    await run(
      `CREATE TABLE o LOCATION '${lake}/t=o' AS ${ORDERS}`,
      `CREATE TABLE c LOCATION '${lake}/t=c' AS ${CUSTOMERS}`,
    );
    await expectRefused('it holds the table default.');
    await expectRefused('default.c', [() => overwriting(`${ORDERS}, 'o' AS t`).partitionBy('t').parquet(lake)]);
  });

  test.each(['', '/d=1'])('in place, if it would break the table at lake%s', async (below) => {
    const { lake, run, rows, overwriting, expectRefused } = await inLake();
    const replace = (sql) => run(`CREATE OR REPLACE TABLE n PARTITIONED BY (d) LOCATION '${lake}' AS ${sql}`);
    await replace('SELECT 1 AS v, 1 AS d');
    await run(`CREATE TABLE o LOCATION '${lake}${below}'`);
    await expectRefused('it holds the table default.o', [
      () => overwriting('SELECT 1 AS v').option('path', lake).saveAsTable('n'),
      () => replace('SELECT 1 AS w, 1 AS d'),
    ]);
    await replace('SELECT 2 AS v, 3 AS added, 1 AS d');
    expect(await rows('SELECT v FROM o')).toEqual([[2]]);
  });
});

describe('an overwrite goes through', () => {
  const hex = (bytes) => randomBytes(bytes).toString('hex');
  const letters = (i) => [...String(i).padStart(5, '0')].map((digit) => 'ghijklmnop'[digit]).join('');
  const NAMES: Record<string, (i: number) => string> = {
    Spark: (i) => `part-0000${i}-${i % 3 ? '' : 'tid-12-'}${randomUUID()}-c000.${i % 2 ? 'snappy' : 'lz4raw'}.parquet`,
    Hive: (i) => `00000${i}_0${i % 2 ? '_copy_1' : ''}`,
    'Hive unions': (i) => `d=1/${i % 2 ? `HIVE_UNION_SUBDIR_${i}/` : ''}00000${i}_0`,
    'Hive deltas': (i) => `d=1/${i % 2 ? `delta_000${i}_000${i}_0000` : `base_000${i}`}/bucket_00000`,
    DuckDB: (i) => `data_${i}.parquet`,
    'DuckDB ids': () => `${randomUUID()}.parquet`,
    pyarrow: (i) => `d=${i % 4}/${hex(16)}-0.parquet`,
    Trino: (i) => `20240101_120000_00001_${letters(i)}_${randomUUID()}`,
    'a script': (i) => `orders_2024-01-${i}.parquet`,
  };

  test.each(Object.keys(NAMES))('for the files of %s, with any columns and no footer read', async (writer) => {
    const { lake, put, overwriting } = await inLake();
    const names = Array.from({ length: 40 }, (_, i) => NAMES[writer](i));
    await put(ORDERS, ...names.slice(0, 20));
    await put('SELECT 1 AS renamed', ...names.slice(20));
    const footers = countFooters();
    expect(await overwriting().parquet(lake)).toMatchObject({ filesRemoved: 40 });
    expect(footers()).toBe(0);
  });

  test.each([
    ['d=1/part-0.parquet', 'd=1/000000_0'],
    ['m=1/jan.parquet', 'm=2/feb.parquet'],
    ['d=1/part-0.parquet', 'd=2/backfill/part-0.parquet'],
  ])('for %s and %s, after a column was renamed', async (older, newer) => {
    const { lake, put, overwriting } = await inLake();
    await put(ORDERS, older);
    await put('SELECT 1 AS id, 2 AS amount', newer);
    expect(await overwriting().parquet(lake)).toMatchObject({ filesRemoved: 2 });
  });

  test('for partitions that are each alike within', async () => {
    const { lake, put, overwriting } = await inLake();
    await put(ORDERS, 'p=1/east.parquet', 'p=1/west.parquet');
    await put(CUSTOMERS, 'p=2/east.parquet', 'p=2/north.parquet');
    expect(await overwriting().parquet(lake)).toMatchObject({ filesRemoved: 4 });
  });

  test('for partitions written by path, of which it reads a sample', async () => {
    const { db, lake, overwriting } = await inLake();
    for (let d = 0; d < 40; d++) await db.write(`SELECT 1 AS id, 2 AS c${d}`, `${lake}/d=${d}`);
    const footers = countFooters();
    expect(await overwriting().parquet(lake)).toMatchObject({ filesRemoved: 40 });
    // The trial and the commit each look.
    expect(footers()).toBe(2 * 16);
  });

  test('for a table whose partitions have names of their own', async () => {
    const { db, lake, run, rows, put, overwriting } = await inLake({ two: 'd=2', some: 'd=*/*.parquet', later: 'x' });
    await put('SELECT 1 AS v', 'd=1/000000_0', 'd=2/000000_0');
    await run(`CREATE TABLE one (V BIGINT) LOCATION '${lake}/d=1'`);
    await overwriting("VALUES (2, 'a', 1), (3, 'b', 2) AS t(v, added, d)").partitionBy('d').parquet(lake);
    await db.write("SELECT 4 AS v, 'c' AS added, 1 AS d", lake, { mode: 'append' });
    expect((await rows('SELECT v FROM one UNION ALL SELECT v FROM two ORDER BY v')).flat()).toEqual([2, 3, 4]);
  });
});

describe('a journal that has outlasted its files', () => {
  test('is in the way of no write below it', async () => {
    const { db, lake, run, rows } = await inLake();
    await db.write(ORDERS, lake);
    for (const file of parquetFiles(lake)) rmSync(`${lake}/${file}`);
    await db.range(1).write.parquet(`${lake}/a`);
    await db.range(2).write.option('path', `${lake}/b`).saveAsTable('b');
    await run(`INSERT INTO parquet.\`${lake}/a\` SELECT * FROM b`);
    expect(await rows(`SELECT count(*) = 3 FROM parquet.\`${lake}/a\``)).toEqual([[true]]);
  });

  test('is named if partition folders are left too', async () => {
    const { db, lake } = await inLake();
    await db.write(ORDERS, lake, { partitionBy: ['id'] });
    for (const file of parquetFiles(lake)) rmSync(`${lake}/${file}`);
    const error = await failureOf(db.range(1).write.option('path', `${lake}/b`).saveAsTable('b'));
    expect(error.hint).toContain(`${lake}/_coppice`);
  });
});

describe('a name that the connection has taken', () => {
  test.each(['error', 'ignore', 'append', 'overwrite'])('for a table is refused by saveAsTable in %s', async (mode) => {
    const { db, put, code } = await inLake({ orders: 'orders' });
    await put(ORDERS, 'orders/part-0.parquet');
    const writer = db.sql(ORDERS).write.mode(mode);
    expect((await failureOf(writer.saveAsTable('Orders'))).hint).toMatch(/insertInto\('orders'\).*'default\.orders'/);
    expect(await code('SELECT * FROM default.orders')).toBe('TABLE_OR_VIEW_NOT_FOUND');
    expect((await writer.saveAsTable('default.orders')).warnings).toEqual([]);
    expect([await db.table('orders').count(), await db.table('default.orders').count()]).toEqual([1, 1]);
  });

  test('for a view is passed over in every mode', async () => {
    const { db, run } = await inLake();
    await run('CREATE DATABASE shop', 'USE shop', 'CREATE TEMPORARY VIEW v AS SELECT * FROM range(2)');
    for (const mode of ['append', 'overwrite', 'append']) await db.table('v').write.mode(mode).saveAsTable('v');
    expect([await db.table('v').count(), await db.table('shop.v').count()]).toEqual([2, 4]);
  });

  test('makes CREATE TABLE warn', async () => {
    const { run } = await inLake({ orders: 'orders' });
    expect((await run(`CREATE TABLE orders AS ${ORDERS}`)).warnings).toEqual([
      expect.stringContaining('default.orders'),
    ]);
  });
});
