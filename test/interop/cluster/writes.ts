import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startProxy } from './proxy.ts';
import { lastJob, local, newDirectory, outcomeOf, remote, spark, urlOf } from './support.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`.slice(folder.length + 1));
const dataFilesIn = (folder) => filesIn(folder).filter((path) => !path.startsWith('_'));
const partitionsIn = (folder) => [...new Set(dataFilesIn(folder).map(dirname))].sort();
const all = (db, folder) => outcomeOf(db.query(`SELECT * FROM parquet.\`${folder}\` ORDER BY 1`));

describe('a write on the cluster', () => {
  test('gives a table that reads on either side, as one written here does', async () => {
    const [here, there] = [await local(), await remote()];
    const [ours, theirs] = [newDirectory(), newDirectory()];
    const options = { partitionBy: ['year', 'month'], compression: 'zstd' };
    const { rows, partitions } = await here.write('SELECT * FROM orders', ours, options);
    const before = await lastJob();
    expect(await there.write('SELECT * FROM orders', theirs, options)).toMatchObject({
      rows,
      partitions,
      files: partitions,
    });
    expect((await lastJob()).jobId).toBeGreaterThan(before?.jobId ?? -1);
    expect(dataFilesIn(theirs).filter((path) => !/\/part-[^/]*\.zstd\.parquet$/.test(path))).toEqual([]);
    const expected = await all(here, ours);
    expect(expected.rows).toHaveLength(3480);
    expect(await all(here, theirs)).toEqual(expected);
    expect(await all(there, ours)).toEqual(expected);
  });

  test('names directories as this process does, in any time zone', async () => {
    const config = { 'spark.sql.session.timeZone': 'Asia/Kolkata' };
    const rows = `SELECT * FROM VALUES (1, 'a/b:c=d%2F é', TIMESTAMP'2024-01-01 00:00:00.5', 1.50, X'61'),
      (2, '', NULL, -0.01, X'2F'), (3, NULL, NULL, -0.01, X'2F') t(k0, s, t, d, b)`;
    const written = async (db) => {
      const folder = newDirectory();
      const { warnings } = await db.write(rows, folder, { partitionBy: ['s', 't', 'd', 'b'] });
      return [partitionsIn(folder), warnings, await all(await local({ config }), folder)];
    };
    expect(await written(await remote({ config }))).toEqual(await written(await local({ config })));
  });

  test('has every mode, and can replace the table that it reads', async () => {
    const [db, folder] = [await remote(), newDirectory()];
    const write = (data, options) => db.write(data, folder, { partitionBy: ['p'], ...options });
    await write([
      { id: 1, p: 1 },
      { id: 2, p: 2 },
    ]);
    await expect(write([{ id: 9, p: 9 }])).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    expect(await write([{ id: 9, p: 9 }], { mode: 'ignore' })).toMatchObject({ rows: 0 });
    await write([{ p: 3, id: 3 }], { mode: 'append' });
    expect(await write([{ id: 4, p: 2 }], { mode: 'overwrite', partitionOverwriteMode: 'dynamic' })).toMatchObject({
      filesRemoved: 1,
    });
    await write(`SELECT id * 10 AS id, p FROM parquet.\`${folder}\``, { mode: 'overwrite' });
    expect((await all(await local(), folder)).rows).toEqual([
      { id: 10, p: 1 },
      { id: 30, p: 3 },
      { id: 40, p: 2 },
    ]);
  });

  test('fills tables of the warehouse, with their buckets, order and constraints', async () => {
    const warehouse = newDirectory();
    const [here, there] = [await local({ warehouse }), await remote({ warehouse })];
    await there
      .range(100)
      .selectExpr('99 - id AS id', 'id % 2 AS p')
      .write.partitionBy('p')
      .bucketBy(4, 'id')
      .sortBy('id')
      .saveAsTable('t');
    await there.query('INSERT INTO t PARTITION (p = 7) VALUES (1000)');
    const found = await here.query('SELECT id, p FROM t WHERE id IN (42, 1000) ORDER BY id');
    expect(found.rows()).toEqual([
      { id: 42n, p: 1n },
      { id: 1000n, p: 7n },
    ]);
    expect(found.scans[0].metrics.filesRead).toBeLessThan(9);
    const [file] = dataFilesIn(`${warehouse}/t`);
    const ids = (await here.query(`SELECT id FROM parquet.\`${warehouse}/t/${file}\``))
      .rows()
      .map(({ id }) => Number(id));
    expect(ids).toEqual(ids.toSorted((a, b) => a - b));

    await there.query('CREATE TABLE strict (n TINYINT NOT NULL) USING parquet');
    await expect(there.query('INSERT INTO strict SELECT id * 100 FROM range(3)')).rejects.toMatchObject({
      code: 'CAST_OVERFLOW_IN_TABLE_INSERT',
    });
    await expect(there.query('INSERT INTO strict SELECT nullif(id, 1) FROM range(3)')).rejects.toMatchObject({
      code: 'NOT_NULL_ASSERT_VIOLATION',
    });
    expect((await there.query('SELECT * FROM strict')).rows()).toEqual([]);
  });

  test('keeps an ORDER BY, a row group size and the columns of no rows', async () => {
    const [here, there] = [await local(), await remote()];
    const [ordered, empty] = [newDirectory(), newDirectory()];
    await there.write('SELECT id FROM range(1000) ORDER BY id DESC', ordered, { rowGroupRows: 100 });
    const result = await here.query(`SELECT id FROM parquet.\`${ordered}\``);
    expect(result.rows().map(({ id }) => Number(id))).toEqual(Array.from({ length: 1000 }, (_, i) => 999 - i));
    expect(result.scans[0].metrics.rowGroupsRead).toBeGreaterThanOrEqual(10);
    await there.write('SELECT id FROM range(5) WHERE id > 9', empty);
    expect(await all(here, empty)).toMatchObject({ columns: [{ name: 'id', type: 'bigint' }], rows: [] });
  });

  test('that fails leaves the table as it was', async () => {
    const [db, folder] = [await remote(), newDirectory()];
    await (await local()).write('SELECT 1L AS n', folder);
    const before = filesIn(folder);
    await expect(
      db.write('SELECT 1 DIV (id - 5) AS n FROM range(9) ORDER BY id', folder, { mode: 'overwrite' }),
    ).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
    expect(filesIn(folder)).toEqual(before);
  });
});

describe('the cluster gives no mix of two commits', () => {
  const entryOf = (folder, number) => join(folder, '_coppice', `${String(number).padStart(20, '0')}.commit`);

  test('after a writer has died, until the next write has finished its commit', async () => {
    const [here, there, folder] = [await local(), await remote(), newDirectory()];
    await here.write('SELECT 1 AS n', folder);
    const [old] = dataFilesIn(folder);
    await here.write('SELECT 2 AS n', folder, { mode: 'append' });
    // An overwrite that has moved its file into place, and not yet deleted the old one.
    const write = '1767225600000-4242-0123456789ab-ba9876543210';
    const add = [{ staged: '0.staged', path: dataFilesIn(folder).find((path) => path !== old) }];
    mkdirSync(join(folder, '_coppice', write));
    for (const name of ['marker', 'unapplied']) writeFileSync(join(folder, '_coppice', write, name), '');
    writeFileSync(entryOf(folder, 2), JSON.stringify({ version: 1, write, add, remove: [old] }));

    expect((await all(await local(), folder)).rows).toEqual([{ n: 2 }]);
    expect(await all(there, folder)).toEqual({ code: 'CONCURRENT_WRITE' });
    await there.write(`SELECT n * 10 AS n FROM parquet.\`${folder}\``, folder, { mode: 'append' });
    expect((await all(there, folder)).rows).toEqual([{ n: 2 }, { n: 20 }]);
  });

  test('when one lands while it lists the table', async () => {
    const [proxy, folder] = [await startProxy(spark.port), newDirectory()];
    await (await local()).write('SELECT 1 AS n', folder);
    const db = await remote({ remote: urlOf(proxy.port) });
    proxy.onRequest = () => writeFileSync(entryOf(folder, 2), '');
    expect(await all(db, folder)).toEqual({ code: 'CONCURRENT_WRITE' });
    expect((await all(db, folder)).rows).toEqual([{ n: 1 }]);
  });
});
