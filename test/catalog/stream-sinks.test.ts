import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { tableAt } from '../inspect/support.ts';
import { writeWithDuckDb } from '../pruning/support/files.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { open, parquetFiles } from './support.ts';

const newDirectory = temporaryDirectories();

const pathOf = (id: number) => `k=${id % 2}/part-0000${id}-c000.parquet`;
const lineOf = (id: number) => JSON.stringify({ path: `file:///elsewhere/${pathOf(id)}`, size: 1, action: 'add' });

/** A sink with the files 0 to 4, each of which holds its id. A record is a list of ids, or its text. */
async function sinkWith(records) {
  const t = newDirectory();
  for (const id of [0, 1, 2, 3, 4]) await writeWithDuckDb(`${t}/${pathOf(id)}`, `SELECT ${id} AS id`);
  mkdirSync(`${t}/_spark_metadata`);
  for (const [name, ids] of Object.entries(records))
    writeFileSync(`${t}/_spark_metadata/${name}`, Array.isArray(ids) ? ['v1', ...ids.map(lineOf)].join('\n') : ids);
  const session = await open({ tables: { t }, warehouse: newDirectory() });
  const ids = async (from = 't') => (await session.rows(`SELECT id FROM ${from} ORDER BY id`)).flat();
  return { ...session, t, ids };
}

test('a sink has the files that its log lists, and warns of one other', async () => {
  const { t, run, ids } = await sinkWith({ 0: [0, 1], 1: [], 2: [2], '.3.tmp': [3] });
  expect([await ids(), await ids('t WHERE k = 1')]).toEqual([[0, 1, 2], [1]]);
  expect((await run('SELECT * FROM t')).warnings).toEqual([expect.stringContaining(`Left out ${t}/${pathOf(4)}`)]);
  writeFileSync(`${t}/_spark_metadata/3`, `v1\r\n${lineOf(3)}\r\n${lineOf(4)}\r\n`);
  expect([await ids(), (await run('SELECT * FROM t')).warnings]).toEqual([[0, 1, 2, 3, 4], []]);
});

test('the last compaction outranks all before it', async () => {
  const { ids } = await sinkWith({ 8: [0], '4.compact': [1], '9.compact': [2], 10: [3] });
  expect(await ids()).toEqual([2, 3]);
});

test('a file that was never finished is not opened', async () => {
  const { t, ids } = await sinkWith({ 0: [2] });
  for (const id of [0, 1, 3, 4]) writeFileSync(`${t}/${pathOf(id)}`, 'PAR1, and no more');
  expect(await ids()).toEqual([2]);
});

test('a sink with no batch yet has no rows, and takes no write', async () => {
  const { t, db, ids } = await sinkWith({});
  await expect(ids()).rejects.toThrow(/no data.*does not list that file/s);
  expect(await db.read.schema('id INT').parquet(t).count()).toBe(0);
  await expect(db.write('SELECT 9 AS id', t, { mode: 'overwrite' })).rejects.toThrow(/Spark stream/);
});

test.each(['delta', 'iceberg'])('no %s table is started in a sink that has no file yet', async (format) => {
  const t = newDirectory();
  mkdirSync(`${t}/_spark_metadata`, { recursive: true });
  const { db, run } = await open({ warehouse: newDirectory() });
  await expect(db.write('SELECT 1 AS id', t, { format, mode: 'append' })).rejects.toThrow(/Spark stream/);
  await expect(run(`CREATE TABLE s (id INT) USING ${format} LOCATION '${t}'`)).rejects.toThrow(/Spark stream/);
});

test('the log holds for a table of the catalog, and below a basePath', async () => {
  const { t, db, run, ids } = await sinkWith({ 0: [0, 1] });
  for (const [name, columns] of [
    ['a', ''],
    ['b', '(id INT, k INT) PARTITIONED BY (k)'],
  ]) {
    await run(`CREATE TABLE ${name} ${columns} LOCATION '${t}'`);
    expect(await ids(name)).toEqual([0, 1]);
    await expect(run(`INSERT INTO ${name} VALUES (9, 1)`)).rejects.toThrow(/Spark stream/);
  }
  expect(await db.read.option('basePath', dirname(t)).parquet(t).count()).toBe(2);
  expect(await db.read.parquet(t, t).count()).toBe(5);
});

test('a pattern and a partition have every file', async () => {
  const { t, ids } = await sinkWith({ 0: [0] });
  expect([await ids(`parquet.\`${t}/*\``), await ids(`parquet.\`${t}/k=1\``)]).toEqual([
    [0, 1, 2, 3, 4],
    [1, 3],
  ]);
});

test.each([
  [{ 0: [0], 2: [2] }, '1'],
  [{ 0: [0], 99999999999: [2] }, '1'],
  [{ 0: '' }, '0'],
  [{ 0: `v2\n${lineOf(0)}` }, '0'],
  [{ 0: [0], 1: 'v1\n{"path":' }, '1'],
])('a broken log fails and names its record: %j', async (records, name) => {
  const { t, ids } = await sinkWith(records);
  await expect(ids()).rejects.toThrow(`${t}/_spark_metadata/${name}`);
});

test('nothing is written to a sink until its log has gone', async () => {
  const { t, db, run, ids } = await sinkWith({ 0: [0, 1, 2, 3] });
  const before = parquetFiles(t);
  for (const sql of [
    'OPTIMIZE t',
    'INSERT INTO t VALUES (9, 1)',
    'INSERT OVERWRITE t VALUES (9, 1)',
    'ALTER TABLE t DROP PARTITION (k = 1)',
  ])
    await expect(run(sql)).rejects.toThrow(/Spark stream/);
  for (const path of [t, `${t}/k=1`])
    await expect(db.write('SELECT 9 AS id', path, { mode: 'overwrite' })).rejects.toThrow(/Spark stream/);
  await expect(db.write('SELECT 9 AS id', t)).rejects.toThrow(/Spark stream/);
  expect((await db.write('SELECT 9 AS id', t, { mode: 'ignore' })).files).toBe(0);
  expect(parquetFiles(t)).toEqual(before);
  rmSync(`${t}/_spark_metadata`, { recursive: true });
  await run('OPTIMIZE t');
  expect(await ids()).toEqual([0, 1, 2, 3, 4]);
});

test('inspect advises a copy of a sink, and no merge in place', async () => {
  const { t, run, rows } = await sinkWith({ 0: [0, 1, 2, 3] });
  const { statement } = (await tableAt(t)).findings.find(({ code }) => code === 'SMALL_FILES');
  expect(statement).not.toContain('OPTIMIZE');
  for (const sql of statement.split(';\n')) await run(sql);
  expect(await rows(`SELECT count(*) FROM parquet.\`${t}_rewritten\``)).toEqual([[4]]);
});

test("inspect says that a copy cannot replace a sink's partition", async () => {
  const { t } = await sinkWith({ 0: [0, 1, 2, 3, 4] });
  const { advice } = (await tableAt(`${t}/k=0`)).findings.find(({ code }) => code === 'SMALL_FILES');
  expect(advice).toContain(`table ${t} lists its files. Only once that table is no longer used, write a copy`);
});
