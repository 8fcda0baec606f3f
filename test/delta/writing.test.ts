import { appendFileSync, cpSync, existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { open, parquetFiles } from '../catalog/support.ts';
import { failureOf, projectPath } from '../support/engine.ts';
import { deltaTables, field, logName, metaData } from './support.ts';

const table = deltaTables();
const legacy = (minWriterVersion) => ({ protocol: { minReaderVersion: 1, minWriterVersion } });

test('create, append, overwrite, drop a partition and replace', async () => {
  const { run, rows, code } = await table();
  const all = () => rows('SELECT * FROM s ORDER BY v');
  await run('CREATE TABLE s (p STRING, v INT NOT NULL) USING delta PARTITIONED BY (p)');
  expect(await all()).toEqual([]);
  await run(
    "INSERT INTO s VALUES ('a', 1), ('b/%', 2), (NULL, 3), ('__HIVE_DEFAULT_PARTITION__', 4)",
    "INSERT OVERWRITE s PARTITION (p = 'a') VALUES (5)",
  );
  expect(await all()).toEqual([
    ['b/%', 2],
    [null, 3],
    ['__HIVE_DEFAULT_PARTITION__', 4],
    ['a', 5],
  ]);
  await run(
    'SET spark.sql.sources.partitionOverwriteMode = dynamic',
    "INSERT OVERWRITE s VALUES ('b/%', 6), (NULL, 7)",
    "ALTER TABLE s DROP PARTITION (p = 'a')",
  );
  expect(await all()).toEqual([
    ['__HIVE_DEFAULT_PARTITION__', 4],
    ['b/%', 6],
    [null, 7],
  ]);
  expect(await code("INSERT INTO s VALUES ('a', NULL)")).toBe('NOT_NULL_ASSERT_VIOLATION');
  await run('CREATE OR REPLACE TABLE s USING delta AS SELECT sum(v) AS v FROM s');
  expect(await all()).toEqual([[17]]);
  expect(await rows('SELECT count(*) FROM s VERSION AS OF 1')).toEqual([[4]]);
  expect(await rows('DESCRIBE EXTENDED s')).toContainEqual(['Provider', 'delta', '']);
});

test('a write that names no format goes through the log, and none goes inside the table', async () => {
  const { write, db, rows, run, path } = await table();
  await write('SELECT 1 AS v, 1 AS p', { partitionBy: ['p'] });
  await db.write([{ v: 2, p: 1 }], path, { mode: 'overwrite' });
  await run(`INSERT INTO parquet.\`${path}\` VALUES (3, 2)`);
  expect(await rows('SELECT v FROM t ORDER BY v')).toEqual([[2], [3]]);
  for (const inside of ['p=1', '_delta_log']) {
    expect((await failureOf(db.write('SELECT 1 AS v', `${path}/${inside}`, { mode: 'overwrite' }))).code).toBe(
      'NOT_A_TABLE',
    );
  }
  expect((await failureOf(write('SELECT 1 AS v', { mode: 'error' }))).code).toBe('PATH_ALREADY_EXISTS');
  expect(await write('SELECT 1 AS other', { mode: 'ignore' })).toMatchObject({ rows: 0 });
  expect(parquetFiles(path)).toHaveLength(3);
  expect(readdirSync(path).sort()).toEqual(['_delta_log', 'p=1', 'p=2']);
});

test('a log is not started over plain files', async () => {
  const { write, path } = await table();
  await write('SELECT 1 AS v', { format: 'parquet' });
  expect((await failureOf(write('SELECT 2 AS v'))).code).toBe('NOT_A_TABLE');
  expect(existsSync(`${path}/_delta_log`)).toBe(false);
});

test('columns change only when asked to', async () => {
  const { write, rows, db, path, actions } = await table();
  await write("SELECT 1 AS a, named_struct('x', 1) AS s");
  const wider = "SELECT named_struct('y', 2) AS s, TIMESTAMP_NTZ '2024-01-01 00:00:00' AS b";
  expect((await failureOf(write(wider))).code).toBe('INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS');
  await db.sql(wider).write.format('delta').mode('append').option('mergeSchema', true).save(path);
  expect(await rows('SELECT a, s.x, s.y, year(b) FROM t ORDER BY a')).toEqual([
    [null, null, 2, 2024],
    [1, 1, null, null],
  ]);
  expect(actions(1).find((action) => action.protocol).protocol.readerFeatures).toEqual(['timestampNtz']);
  await write("SELECT 'z' AS c, 1 AS p", { mode: 'overwrite', overwriteSchema: true, partitionBy: ['p'] });
  expect(await rows('SELECT * FROM t')).toEqual([['z', 1]]);
});

test('overwriteSchema is refused in the dynamic mode, which CREATE OR REPLACE ignores', async () => {
  const { write, rows, run, path } = await table();
  await write("SELECT * FROM VALUES (1, 'a'), (2, 'b') AS v(p, v)", { partitionBy: ['p'] });
  const anew = { mode: 'overwrite', overwriteSchema: true };
  const refusal = async (options) => (await failureOf(write('SELECT 1 AS p, 9 AS v', { ...anew, ...options }))).code;
  const code = 'DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE';
  expect(await refusal({ partitionOverwriteMode: 'dynamic' })).toBe(code);
  await run('SET spark.sql.sources.partitionOverwriteMode = dynamic');
  expect(await refusal({ partitionBy: ['v'] })).toBe(code);
  expect([await rows('SELECT v FROM t ORDER BY p'), parquetFiles(path).length]).toEqual([[['a'], ['b']], 2]);
  await write('SELECT 1 AS p, 9 AS v', { ...anew, partitionOverwriteMode: 'static' });
  expect(await rows('SELECT * FROM t')).toEqual([[1, 9]]);
  for (const p of [1, 2])
    await run(`CREATE OR REPLACE TABLE s USING delta PARTITIONED BY (p) AS SELECT 'z' AS w, ${p} AS p`);
  expect(await rows('SELECT w, p FROM s')).toEqual([['z', 2]]);
});

test('constraints, invariants, generated columns and appendOnly hold', async () => {
  const { commit, code, rows, path } = await table();
  const invariant = { 'delta.invariants': JSON.stringify({ expression: { expression: 'a < 10' } }) };
  const fields = [field('a', 'integer', invariant), field('b', 'integer', { 'delta.generationExpression': 'a * 2' })];
  commit(0, legacy(4), metaData(fields, [], { 'delta.constraints.positive': 'a > 0', 'delta.appendOnly': 'true' }));
  await rows('INSERT INTO t VALUES (1, 2)');
  for (const row of ['(0, 0)', '(10, 20)', '(2, 5)', '(NULL, NULL)']) {
    expect(await code(`INSERT INTO t VALUES (1, 2), ${row}`), row).toBe('CHECK_CONSTRAINT_VIOLATION');
  }
  expect(await code('INSERT OVERWRITE t VALUES (2, 4)')).toBe('DELTA_CANNOT_MODIFY_APPEND_ONLY');
  expect(parquetFiles(path)).toHaveLength(1);
  await rows('OPTIMIZE t ZORDER BY a');
  expect(await rows('SELECT * FROM t')).toEqual([[1, 2]]);
});

test('a writer feature that we lack is refused by name, and the table still reads', async () => {
  const { commit, db, rows } = await table();
  commit(
    0,
    { protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ['rowTracking'] } },
    metaData([field('a', 'integer')]),
  );
  expect((await failureOf(db.query('INSERT INTO t VALUES (1)'))).message).toMatch(/writer feature rowTracking/);
  expect(await rows('SELECT count(*) FROM t')).toEqual([[0]]);
});

test('appends at once all land, and of two overwrites at once one is refused', async () => {
  const { write, rows } = await table();
  await Promise.all([1, 2, 3, 4].map((v) => write(`SELECT ${v} AS v`)));
  expect(await rows('SELECT sum(v) FROM t')).toEqual([[10]]);
  const outcomes = await Promise.allSettled([5, 6].map((v) => write(`SELECT ${v} AS v`, { mode: 'overwrite' })));
  expect(outcomes.flatMap((outcome) => outcome.reason?.code ?? [])).toEqual(['CONCURRENT_WRITE']);
  expect(await rows('SELECT v FROM t')).toEqual([[outcomes[0].status === 'fulfilled' ? 5 : 6]]);
});

test("a checkpoint carries other programs' transactions and the tombstones", async () => {
  const { commit, write, rows, path } = await table();
  commit(0, legacy(2), metaData([field('v', 'integer')], [], { 'delta.checkpointInterval': '2' }), {
    txn: { appId: 'stream', version: 7 },
  });
  for (const v of [1, 2, 3, 4]) await write(`SELECT ${v} AS v`, { mode: 'overwrite' });
  const checkpoint = `${path}/_delta_log/00000000000000000004.checkpoint.parquet`;
  expect(await rows(`SELECT count(add), count(remove), max(txn.version) FROM parquet.\`${checkpoint}\``)).toEqual([
    [1, 3, 7],
  ]);
});

test('the versions of transactions keep all 64 bits, from one checkpoint to the next', async () => {
  const { commit, write, rows, path } = await table();
  const versions = ['-9223372036854775808', '9007199254740993', '1798912746123456789', '9223372036854775807'];
  commit(0, legacy(2), metaData([field('v', 'integer')], [], { 'delta.checkpointInterval': '1' }));
  for (const n of versions)
    appendFileSync(`${path}/${logName(0)}`, `\n{"txn":{"appId":"${n}","version":${n},"lastUpdated":${n}}}`);
  for (const version of [1, 2]) {
    await write('SELECT 1 AS v');
    const checkpoint = `parquet.\`${path}/${logName(version, 'checkpoint.parquet')}\``;
    const sql = `SELECT txn.appId, string(txn.version), string(txn.lastUpdated) FROM ${checkpoint}
      WHERE txn IS NOT NULL ORDER BY txn.version`;
    expect(await rows(sql)).toEqual(versions.map((n) => [n, n, n]));
  }
});

test('a checkpoint of many files is encoded in several row groups, which hold them all', async () => {
  const { commit, write, path } = await table();
  const adds = Array.from({ length: 5000 }, (_, i) => ({
    add: { path: `${i}.parquet`, size: 1, modificationTime: 0, dataChange: true, partitionValues: {} },
  }));
  commit(0, legacy(2), metaData([field('v', 'integer')], [], { 'delta.checkpointInterval': '1' }), ...adds);
  expect((await write('SELECT 1 AS v', { mode: 'append' })).warnings).toEqual([]);
  const checkpoint = `${path}/_delta_log/00000000000000000001.checkpoint.parquet`;
  const result = await (await connect()).query(`SELECT count(DISTINCT add.path) AS n FROM parquet.\`${checkpoint}\``);
  expect(result.rows()).toEqual([{ n: 5001n }]);
  expect(result.scans[0].metrics.rowGroupsRead).toBe(3);
});

test('a catalog of format 2 opens, and takes changes', async () => {
  const { path: warehouse } = await table();
  cpSync(projectPath('test/catalog/fixtures/format-2'), warehouse, { recursive: true });
  const { run, rows } = await open({ warehouse });
  await run("INSERT INTO events VALUES (3, 'c')");
  expect(await rows('SELECT * FROM events ORDER BY id')).toEqual([
    [1, 'a'],
    [2, 'b'],
    [3, 'c'],
  ]);
});

test('a partition column that the new columns lack is named, and the table stays', async () => {
  const { write, scan } = await table();
  await write('SELECT 1 AS id, 2 AS p', { partitionBy: ['p'] });
  for (const partitionBy of [undefined, ['nope']]) {
    const error = await failureOf(write('SELECT 1 AS id', { mode: 'overwrite', overwriteSchema: true, partitionBy }));
    expect(error.code).toBe('COLUMN_NOT_DEFINED_IN_TABLE');
  }
  expect((await scan('SELECT * FROM t')).rows).toEqual([[1, 2]]);
});

describe('OPTIMIZE of TIMESTAMP partitions', () => {
  async function partitionedAs(...texts) {
    const made = await table();
    const files = [];
    for (const [v, p] of texts.entries())
      files.push(await made.add(`${v}.parquet`, `SELECT ${v} AS v`, { partitionValues: { p } }));
    made.commit(0, legacy(2), metaData([field('v', 'integer'), field('p', 'timestamp')], ['p']), ...files);
    const optimized = async (zone) => {
      await made.run(`SET TIME ZONE '${zone}'`, 'OPTIMIZE t');
      return made.actions(1).flatMap(({ add }) => (add ? [add.partitionValues.p] : []));
    };
    return { ...made, optimized };
  }

  test('keeps the text of each, whatever the time zone', async () => {
    // The clocks of Los Angeles skip the second.
    const texts = ['2024-01-01 00:00:00', '2024-03-10 02:30:00', '2024-05-01T00:00:00.000000Z', null];
    const { optimized, run, rows } = await partitionedAs(...texts, ...texts);
    const inUtc = async () => {
      await run("SET TIME ZONE 'UTC'");
      return rows('SELECT v, string(p) FROM t ORDER BY v');
    };
    const before = await inUtc();
    expect((await optimized('America/Los_Angeles')).sort()).toEqual(texts);
    expect(await inUtc()).toEqual(before);
  });

  test('merges two spellings of one time in UTC, under the one that names its zone', async () => {
    const { optimized } = await partitionedAs('2024-01-01 00:00:00', '2024-01-01T00:00:00.000000Z');
    expect(await optimized('UTC')).toEqual(['2024-01-01T00:00:00.000000Z']);
  });

  test('does not merge partitions that only the time zone makes one', async () => {
    const { optimized, path } = await partitionedAs('2024-01-01 00:00:00', '2024-01-01T08:00:00.000000Z');
    expect((await failureOf(optimized('America/Los_Angeles'))).code).toBe('AMBIGUOUS_PARTITION_VALUE');
    expect([existsSync(`${path}/${logName(1)}`), parquetFiles(path).length]).toEqual([false, 2]);
  });
});
