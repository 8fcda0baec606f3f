import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tableFromIPC, tableToIPC } from 'apache-arrow';
import { afterAll, describe, expect, test } from 'vitest';
import { connect } from '../../../dist/index.js';
import { temporaryDirectories } from '../../support/temporary.ts';
import { startDeltalake } from './peer.mjs';

const projectPath = (path) => join(import.meta.dirname, '../../..', path);
const fresh = temporaryDirectories();
const peer = startDeltalake();
afterAll(peer.stop);

async function rowsOf(source, sql = 'SELECT * FROM t') {
  await using db = await connect({ threads: 1, tables: { t: source } });
  return (await db.query(sql))
    .toJSON()
    .rows.map((row) => JSON.stringify(row))
    .sort();
}

async function expectSameRows(path, count, where = 'true') {
  const file = fresh();
  await peer.ask('read', path, { file, where });
  const ours = await rowsOf(path, `SELECT * FROM t WHERE ${where}`);
  expect(ours).toEqual(await rowsOf(tableFromIPC(readFileSync(file))));
  if (count !== undefined) expect(ours).toHaveLength(count);
  return ours;
}

const rowsFrom = (first, more = '') => `
  SELECT id, CAST(id AS INT) AS i, id / 3 AS x, CAST(id / 7 AS DECIMAL(20, 4)) AS n, id % 2 = 0 AS b,
    if(id % 5 = 0, NULL, repeat('é', 40) || id) AS s, unhex(hex(id)) AS bytes,
    timestamp_micros(id * 1000001) AS ts, array(id, NULL) AS a, map('k', id) AS m, named_struct('f', id) AS st,
    element_at(array('a b', 'c:d%/é+', NULL), CAST(id % 3 AS INT) + 1) AS p, date_add(DATE '2024-02-28', CAST(id % 2 AS INT)) AS d,
    timestamp_micros(1500000) AS moment ${more}
  FROM range(${first}, ${first + 12})`;
const PARTITIONS = ['p', 'd', 'moment'];

test('each reads what the other writes, through overwrites, schema changes and checkpoints', async () => {
  await using db = await connect({ threads: 1 });
  for (const creator of ['coppice', 'deltalake']) {
    const path = fresh();
    const theirs = async (sql, options) => {
      const file = fresh();
      writeFileSync(file, tableToIPC((await db.query(sql)).table, 'stream'));
      await peer.ask('write', path, { file, partition_by: PARTITIONS, ...options });
    };
    const ours = async (sql, options) =>
      expect((await db.write(sql, path, { format: 'delta', partitionBy: PARTITIONS, ...options })).warnings).toEqual(
        [],
      );
    const dropCommitsBefore = (version) => {
      const older = readdirSync(`${path}/_delta_log`).filter((name) => Number.parseInt(name, 10) < version);
      for (const name of older) rmSync(`${path}/_delta_log/${name}`);
    };

    await (creator === 'coppice' ? ours : theirs)(rowsFrom(0), { mode: 'error' });
    expect(await expectSameRows(path, 12)).toEqual(await rowsOf(path, rowsFrom(0)));
    await theirs(rowsFrom(12), { mode: 'append' });
    await ours(rowsFrom(24), { mode: 'append' });
    await expectSameRows(path, 36);
    await expectSameRows(path, 4, "id > 31 AND n > 1 AND ts > '1970-01-01 00:00:32'");
    await ours(`${rowsFrom(36)} WHERE id = 37`, { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
    await peer.ask('delete', path, { where: 'id = 2' });
    await expectSameRows(path, 30);
    await theirs(rowsFrom(48, ', 1 AS theirs'), { mode: 'append', schema_mode: 'merge' });
    await peer.ask('checkpoint', path);
    dropCommitsBefore(5);
    await ours(rowsFrom(60, ", TIMESTAMP_NTZ '2024-01-01 10:00:00' AS ours"), { mode: 'append', mergeSchema: true });
    await db.query(`OPTIMIZE delta.\`${path}\` ZORDER BY (id, x)`);
    await expectSameRows(path, 54);
    for (const first of [72, 84, 96]) await ours(rowsFrom(first), { mode: first === 72 ? 'overwrite' : 'append' });
    dropCommitsBefore(10);
    await expectSameRows(path, 36);
    await ours('SELECT 1 AS only', { mode: 'overwrite', overwriteSchema: true, partitionBy: [] });
    await expectSameRows(path, 1);
  }
});

// deltalake 1.5 panics on any table that is mapped by id.
test('deltalake reads a table of ours with column mapping by name', async () => {
  const path = fresh();
  await using db = await connect({ threads: 1, warehouse: fresh() });
  const properties = `TBLPROPERTIES ('delta.columnMapping.mode' = 'name')`;
  await db.query(`CREATE TABLE t USING delta PARTITIONED BY (p) LOCATION '${path}' ${properties} AS ${rowsFrom(0)}`);
  await expectSameRows(path, 12);
});

test('eight processes that append at once lose no commit', async () => {
  const path = fresh();
  const script = `
    const db = await (await import(process.argv[1])).connect({ threads: 1 });
    for (let i = 0; i < 4; i++) await db.write([{ writer: process.argv[3], i }], process.argv[2], { format: 'delta', mode: 'append' });`;
  const args = ['--input-type=module', '-e', script, projectPath('dist/index.js'), path];
  await Promise.all([...'abcdefgh'].map((writer) => promisify(execFile)(process.execPath, [...args, writer])));
  expect(new Set(await expectSameRows(path, 32)).size).toBe(32);
  expect(await rowsOf(path, 'DESCRIBE HISTORY t')).toHaveLength(32);
});

const PUBLIC = process.env.DELTA_TESTING ?? projectPath('../shared/delta-testing');

describe.skipIf(!existsSync(PUBLIC))("delta-kernel-rs's test tables, where DELTA_TESTING names a copy", () => {
  test.each([
    ['table-with-dv-small', 8],
    ['with-short-dv', 7],
    ['timestamp-truncation-stats', 6],
    ['v1-multi-part-struct-stats-only', 5],
    ['v2-json-sidecars-struct-stats-only', 5],
    ['v2-parquet-sidecars-struct-stats-only', 5],
  ])('%s has %i rows', (name, count) => expectSameRows(`${PUBLIC}/${name}`, count));

  test('a timestamp past its truncated maximum is found', () =>
    expectSameRows(`${PUBLIC}/timestamp-truncation-stats`, 3, "ts_col > '1970-01-01 00:00:04.0001'"));

  test.each(['none', 'name', 'id'])('a copy of the empty partition_cm/%s takes rows', async (mode) => {
    const path = fresh();
    cpSync(`${PUBLIC}/partition_cm/${mode}`, path, { recursive: true });
    const rows = [{ value: 1, category: 'a' }];
    await using db = await connect({ threads: 1, tables: { t: path } });
    await db.write(rows, path, { mode: 'append' });
    expect((await db.query("SELECT * FROM t WHERE category = 'a'")).rows()).toEqual(rows);
    if (mode !== 'id') await expectSameRows(path, 1);
  });

  test('a checkpoint without a pointer leads to the one live file, which this table lacks', async () => {
    await expect(rowsOf(`${PUBLIC}/with_checkpoint_no_last_checkpoint`)).rejects.toThrow('part-00000-70b1dcdf');
  });

  test.each(['v1-multi-part', 'v2-json-sidecars', 'v2-parquet-sidecars'])(
    'statistics as a struct skip files in %s',
    async (name) => {
      await using db = await connect({ threads: 1, tables: { t: `${PUBLIC}/${name}-struct-stats-only` } });
      const result = await db.query('SELECT value FROM t WHERE id = 3');
      expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ value: 'value_3' }], 1]);
    },
  );
});
