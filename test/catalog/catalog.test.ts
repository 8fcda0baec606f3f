import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { failureOf, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { open, parquetFiles } from './support.ts';

const newDirectory = temporaryDirectories();

async function fresh(options = {}) {
  const warehouse = newDirectory();
  return { ...(await open({ warehouse, ...options })), warehouse };
}

describe('tables', () => {
  test('nothing is created until something is stored', async () => {
    const { rows, code, run, warehouse } = await fresh();
    expect(await rows('SHOW DATABASES')).toEqual([['default']]);
    expect(await code('SELECT * FROM t')).toBe('TABLE_OR_VIEW_NOT_FOUND');
    await run('DROP TABLE IF EXISTS t', 'CREATE TEMP VIEW v AS SELECT 1', 'CREATE DATABASE IF NOT EXISTS default');
    expect(existsSync(warehouse)).toBe(false);
  });

  test('an empty table has its columns and no rows, in a later connection and after the warehouse moves', async () => {
    const { run, warehouse } = await fresh();
    await run(
      "CREATE DATABASE shop COMMENT 'ours'",
      "CREATE TABLE shop.Sales (id BIGINT COMMENT 'key', s STRUCT<`a``b c`: ARRAY<INT>>) PARTITIONED BY (day DATE) STORED AS PARQUET",
    );
    expect(parquetFiles(`${warehouse}/shop.db/sales`)).toEqual([]);
    renameSync(warehouse, `${warehouse}-moved`);
    const { rows } = await open({ config: { 'spark.sql.warehouse.dir': `${warehouse}-moved` } });
    expect(await rows('SELECT * FROM spark_catalog.shop.sales')).toEqual([]);
    expect(await rows('DESCRIBE shop.sales')).toEqual([
      ['id', 'bigint', 'key'],
      ['s', 'struct<a`b c:array<int>>', null],
      ['day', 'date', null],
      ['# Partition Information', '', ''],
      ['# col_name', 'data_type', 'comment'],
      ['day', 'date', null],
    ]);
    expect(await rows('SHOW COLUMNS FROM sales IN shop')).toEqual([['id'], ['s'], ['day']]);
    expect(await rows('DESCRIBE DATABASE shop')).toContainEqual(['Comment', 'ours']);
  });

  test('AS SELECT keeps the types of partition columns, and the options', async () => {
    const { run, rows, warehouse } = await fresh();
    await run(
      `CREATE TABLE t USING parquet OPTIONS (compression 'zstd') PARTITIONED BY (zip) CLUSTERED BY (id) SORTED BY (id)
       INTO 4 BUCKETS COMMENT 'people' TBLPROPERTIES ('team' = 'a') AS SELECT '01001' AS zip, 1 AS id`,
      "INSERT INTO t VALUES (2, '01001')",
      `INSERT INTO parquet.\`${warehouse}/t\` VALUES (3, '007')`,
    );
    expect(await rows('SELECT * FROM t ORDER BY id')).toEqual([
      [1, '01001'],
      [2, '01001'],
      [3, '007'],
    ]);
    for (const file of parquetFiles(`${warehouse}/t`)) expect(file).toMatch(/_0000[0-3]\.c000\.zstd\.parquet$/);
    expect(Object.fromEntries(await rows('DESCRIBE EXTENDED t'))).toMatchObject({
      Type: 'MANAGED',
      'Num Buckets': '4',
      'Bucket Columns': '[`id`]',
      Comment: 'people',
      'Table Properties': '[team=a]',
      Location: `${warehouse}/t`,
    });
  });

  test('a failed AS SELECT leaves nothing behind', async () => {
    const { code, rows, warehouse } = await fresh({ tables: { numbers: [{ n: 1 }, { n: 0 }] } });
    expect(await code('CREATE TABLE t AS SELECT 1 / n AS x FROM numbers')).toBe('DIVIDE_BY_ZERO');
    expect(await rows("SHOW TABLES LIKE 't'")).toEqual([]);
    expect(existsSync(warehouse)).toBe(false);
  });

  test('OR REPLACE swaps rows and columns, and keeps the table if its query fails', async () => {
    const { run, rows, code, warehouse } = await fresh();
    await run('CREATE TABLE t AS SELECT 1 AS a', 'CREATE TABLE IF NOT EXISTS t AS SELECT 5 AS z');
    await run('CREATE OR REPLACE TABLE t AS SELECT a + 1 AS a FROM t');
    expect(await code('CREATE OR REPLACE TABLE t AS SELECT 1 / (a - 2) AS b FROM t')).toBe('DIVIDE_BY_ZERO');
    await run("CREATE OR REPLACE TABLE t PARTITIONED BY (a) AS SELECT a, 'x' AS b FROM t");
    expect(await rows('SELECT * FROM t')).toEqual([['x', 2]]);
    expect(parquetFiles(warehouse)).toHaveLength(1);
    await run('CREATE OR REPLACE TABLE t (b STRING, a INT) PARTITIONED BY (a)');
    expect(await rows('SELECT * FROM t')).toEqual([]);
  });

  test('DROP deletes the files of a managed table, and leaves those at a LOCATION', async () => {
    const { db, run, rows, code, warehouse } = await fresh();
    const folder = newDirectory();
    await db.write([{ v: 1, p: 2 }], folder, { partitionBy: ['p'] });
    await run(`CREATE TABLE own USING parquet LOCATION '${folder}'`, 'CREATE TABLE managed AS TABLE own');
    expect(await rows('SHOW PARTITIONS own')).toEqual([['p=2']]);
    expect(await code(`CREATE TABLE other LOCATION '${folder}' AS SELECT 1`)).toBe('LOCATION_ALREADY_EXISTS');
    await run('DROP TABLE own', 'DROP TABLE managed');
    expect(parquetFiles(folder)).toHaveLength(1);
    expect(readdirSync(warehouse)).toEqual(['_coppice-catalog']);
    expect(await code('DROP TABLE own')).toBe('TABLE_OR_VIEW_NOT_FOUND');
  });

  test('a table at a LOCATION takes from its files what it does not declare', async () => {
    const { db, run, rows } = await fresh();
    const folder = newDirectory();
    await db.write([{ v: 1, zip: '01001' }], folder, { partitionBy: ['zip'] });
    expect((await run(`CREATE TABLE a (v BIGINT) LOCATION '${folder}'`)).warnings.join()).toContain('leading zeros');
    await run(`CREATE TABLE b (v INT, zip STRING) LOCATION '${folder}'`);
    await run(`CREATE TABLE c PARTITIONED BY (zip STRING) LOCATION '${folder}'`);
    expect(await rows('SELECT * FROM a, b, c')).toEqual([[1, 1001, 1, '01001', 1, '01001']]);
  });

  test('a managed table never adopts files that DROP would then delete', async () => {
    const { code, warehouse } = await fresh();
    mkdirSync(`${warehouse}/t`, { recursive: true });
    writeFileSync(`${warehouse}/t/notes.txt`, 'mine');
    expect(await code('CREATE TABLE t (a INT)')).toBe('LOCATION_ALREADY_EXISTS');
    expect(readdirSync(`${warehouse}/t`)).toEqual(['notes.txt']);
  });

  test.each([
    ['CREATE TABLE `../t` (a INT)', 'INVALID_SCHEMA_OR_RELATION_NAME'],
    ['CREATE DATABASE `a/b`', 'INVALID_SCHEMA_OR_RELATION_NAME'],
    ['CREATE DATABASE parquet', 'INVALID_SCHEMA_OR_RELATION_NAME'],
    ['CREATE TABLE nowhere.t (a INT)', 'SCHEMA_NOT_FOUND'],
    ['CREATE TABLE a.b.t (a INT)', 'REQUIRES_SINGLE_PART_NAMESPACE'],
    ['CREATE TABLE t', 'UNABLE_TO_INFER_SCHEMA'],
    ['CREATE TABLE t (a INT, A INT)', 'COLUMN_ALREADY_EXISTS'],
    ['CREATE TABLE t (a INT) PARTITIONED BY (a)', 'ALL_PARTITION_COLUMNS_NOT_ALLOWED'],
    ['CREATE TABLE t (a INT) PARTITIONED BY (b)', 'COLUMN_NOT_DEFINED_IN_TABLE'],
    ['CREATE TABLE t (a INT) PARTITIONED BY (b STRUCT<x: INT>)', 'INVALID_PARTITION_COLUMN_DATA_TYPE'],
    ['CREATE TABLE t (a INT) CLUSTERED BY (a) INTO 0 BUCKETS', 'INVALID_BUCKET_COUNT'],
    ['CREATE TABLE t (a INT) AS SELECT 1', 'INVALID_SQL_SYNTAX'],
    ['CREATE TABLE t AS SELECT NULL AS a', 'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE'],
    ["CREATE TABLE t (a INT) COMMENT 'a' COMMENT 'b'", 'DUPLICATE_CLAUSES'],
    ["CREATE TABLE t (a INT) OPTIONS (compression 'lzo')", 'INVALID_ARGUMENT'],
    ["CREATE TABLE t (a INT) OPTIONS (compresion 'zstd')", 'UNSUPPORTED_FEATURE'],
    ['CREATE TABLE t (a INT) USING orc', 'UNSUPPORTED_FEATURE'],
    ['CREATE TABLE t (a INT DEFAULT 1)', 'UNSUPPORTED_FEATURE'],
    ['CREATE TABLE t (a DATE) PARTITIONED BY (years(a))', 'UNSUPPORTED_FEATURE'],
    ['CREATE TABLE t LIKE u', 'UNSUPPORTED_FEATURE'],
    ['CREATE FUNCTION f() RETURN 1', 'UNSUPPORTED_FEATURE'],
    ['ALTER TABLE t ADD COLUMN b INT', 'UNSUPPORTED_FEATURE'],
    ['SHOW CREATE TABLE t', 'UNSUPPORTED_FEATURE'],
    ['DROP DATABASE default', 'UNSUPPORTED_FEATURE'],
    ['USE nowhere', 'SCHEMA_NOT_FOUND'],
  ])('%s is refused, and stores nothing', async (sql, expected) => {
    const { code, warehouse } = await fresh();
    expect(await code(sql)).toBe(expected);
    expect(existsSync(warehouse)).toBe(false);
  });
});

test('databases hold names apart, and go only when empty or with CASCADE', async () => {
  const { run, rows, code, warehouse } = await fresh({ tables: { Memory: [{ a: 1 }] } });
  await run('CREATE SCHEMA shop', 'CREATE TABLE t AS SELECT 1', 'USE SHOP', 'CREATE TABLE t AS SELECT 2');
  expect(await rows('SELECT * FROM t UNION ALL SELECT * FROM default.t ORDER BY 1')).toEqual([[1], [2]]);
  expect(await rows('SELECT current_database()')).toEqual([['shop']]);
  expect(await rows("SHOW DATABASES LIKE 's*p | none'")).toEqual([['shop']]);
  expect(await rows('SHOW TABLES')).toEqual([
    ['shop', 't', false],
    ['', 'memory', true],
  ]);
  expect(await code('CREATE DATABASE shop')).toBe('SCHEMA_ALREADY_EXISTS');
  expect(await code('CREATE TABLE T (a INT)')).toBe('TABLE_OR_VIEW_ALREADY_EXISTS');
  expect(await code('DROP DATABASE shop')).toBe('SCHEMA_NOT_EMPTY');
  await run('DROP DATABASE shop CASCADE', 'DROP DATABASE IF EXISTS shop');
  expect(await rows('SELECT * FROM t')).toEqual([[1]]);
  expect(parquetFiles(warehouse)).toHaveLength(1);
});

describe('views', () => {
  test('filters reach the scan through views, which keep the names that they were made with', async () => {
    const { db, run, rows, warehouse } = await fresh();
    await run(
      'CREATE TABLE t PARTITIONED BY (p) AS SELECT * FROM VALUES (1, 1), (2, 2) AS x(v, p)',
      'CREATE VIEW doubled (twice, part) AS SELECT v * 2, p FROM t',
      'CREATE DATABASE other',
      'USE other',
      'CREATE TEMPORARY VIEW t AS SELECT * FROM default.doubled',
    );
    const result = await db.query('WITH doubled AS (SELECT 0) SELECT t.twice FROM t WHERE part = 2');
    expect(result.rows()).toEqual([{ twice: 4 }]);
    expect(result.scans[0].metrics.filesRead).toBe(1);
    expect(await rows('SELECT count(*) FROM t a JOIN t b ON a.twice < b.twice')).toEqual([[1]]);
    expect(await rows('SHOW VIEWS IN default')).toEqual([
      ['default', 'doubled', false],
      ['', 't', true],
    ]);
    const later = await open({ warehouse });
    expect(await later.rows('SHOW VIEWS')).toEqual([['default', 'doubled', false]]);
    expect(await later.rows('DESCRIBE EXTENDED doubled')).toContainEqual(['View Text', 'SELECT v * 2, p FROM t', '']);
  });

  test('a view keeps its columns when its table changes, and says so if it cannot', async () => {
    const { run, rows, code } = await fresh();
    await run('CREATE TABLE t AS SELECT 1 AS a', 'CREATE VIEW v AS SELECT * FROM t');
    await run('CREATE OR REPLACE TABLE t AS SELECT 2 AS b, 3 AS a');
    expect(await rows('SELECT * FROM v')).toEqual([[3]]);
    await run('CREATE OR REPLACE TABLE t AS SELECT 2 AS b');
    expect(await code('SELECT * FROM v')).toBe('INCOMPATIBLE_VIEW_SCHEMA_CHANGE');
  });

  test("an error inside a view points at the view's name", async () => {
    const { db, run } = await fresh({ tables: { numbers: [{ n: 0 }] } });
    expect((await run('CREATE VIEW v AS SELECT n, n + 1 AS m, 1 / n AS x FROM numbers')).warnings).toHaveLength(1);
    expect(await failureOf(db.query('SELECT *\nFROM v'))).toMatchObject({ position: { line: 2, column: 6 } });
  });

  test('a folder can be a temporary view', async () => {
    const { db, run, rows, code } = await fresh();
    const folder = newDirectory();
    await db.write('SELECT 1 AS a', folder);
    await run(`CREATE TEMP VIEW v USING parquet OPTIONS (path '${folder}')`);
    expect(await rows('TABLE v')).toEqual([[1]]);
    await run('DROP VIEW v');
    expect(await code('TABLE v')).toBe('TABLE_OR_VIEW_NOT_FOUND');
  });

  test('cycles and mix-ups are refused', async () => {
    const { run, code } = await fresh();
    await run('CREATE VIEW a AS SELECT 1 AS x', 'CREATE VIEW b AS TABLE a', 'CREATE TABLE t (x INT)');
    await run('CREATE TEMP VIEW c AS TABLE b', 'CREATE TEMP VIEW d AS TABLE c');
    for (const [sql, expected] of [
      ['CREATE OR REPLACE VIEW a AS SELECT (SELECT max(x) FROM b) AS x', 'RECURSIVE_VIEW'],
      ['CREATE OR REPLACE TEMP VIEW c AS TABLE d', 'RECURSIVE_VIEW'],
      ['CREATE VIEW e AS TABLE c', 'INVALID_TEMP_OBJ_REFERENCE'],
      ['CREATE TEMP VIEW c AS SELECT 1', 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS'],
      ['CREATE TEMP VIEW default.e AS SELECT 1', 'TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS'],
      ['CREATE VIEW e (x, y) AS SELECT 1', 'CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS'],
      ['CREATE VIEW e AS SELECT :p', 'UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT'],
      ['CREATE OR REPLACE VIEW t AS SELECT 1', 'WRONG_COMMAND_FOR_OBJECT_TYPE'],
      ['DROP VIEW t', 'WRONG_COMMAND_FOR_OBJECT_TYPE'],
      ['DROP TABLE a', 'WRONG_COMMAND_FOR_OBJECT_TYPE'],
      ['INSERT INTO a VALUES (1)', 'EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE'],
    ]) {
      expect(await code(sql), sql).toBe(expected);
    }
  });
});

describe('the stored catalog', () => {
  test('racing connections lose no table, and one wins each name', async () => {
    const warehouse = newDirectory();
    const sessions = await Promise.all([0, 1, 2, 3].map(() => open({ warehouse })));
    await Promise.all(sessions.map(({ run }, i) => run(`CREATE VIEW v${i} AS SELECT 1`, `CREATE TABLE t${i} (a INT)`)));
    await Promise.all(
      sessions.map(({ run }) => run('CREATE TABLE IF NOT EXISTS shared (a INT)', 'INSERT INTO shared VALUES (1)')),
    );
    const outcomes = await Promise.allSettled(
      sessions.map(({ run }, i) => run(`CREATE TABLE one AS SELECT ${i} AS a`)),
    );
    const [{ rows }] = sessions;
    expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(3).fill('TABLE_OR_VIEW_ALREADY_EXISTS'));
    expect(await rows('TABLE one')).toEqual([[outcomes.findIndex(({ status }) => status === 'fulfilled')]]);
    expect(await rows('SELECT count(*) FROM shared')).toEqual([[4]]);
    expect(await rows('SHOW TABLES')).toHaveLength(10);
  });

  test('format 1 opens, and takes changes', async () => {
    const warehouse = newDirectory();
    cpSync(projectPath('test/catalog/fixtures/format-1'), warehouse, { recursive: true });
    const { run, rows } = await open({ warehouse });
    expect(await rows('DESCRIBE EXTENDED shop.sales')).toContainEqual(['Num Buckets', '2', '']);
    expect(await rows('DESCRIBE EXTENDED shop.sales id')).toContainEqual(['distinct_count', '2']);
    await run("INSERT INTO shop.sales VALUES (3, 'FR', 2024)", 'CREATE TABLE t (a INT)');
    expect(await rows('SELECT * FROM shop.recent ORDER BY id')).toEqual([
      [2, 'DE'],
      [3, 'FR'],
    ]);
  });

  const escaping = { kind: 'table', database: 'default', name: 't', managed: true, location: '../elsewhere' };
  const relations = [{ ...escaping, columns: [], partitionBy: [], options: {}, properties: {} }];
  test.each([
    [JSON.stringify({ format: 3 }), 'UNSUPPORTED_CATALOG_VERSION'],
    ['{"format": 1, "datab', 'CORRUPT_CATALOG'],
    [JSON.stringify({ format: 1, databases: [], relations }), 'CORRUPT_CATALOG'],
  ])('%s is refused, and left alone', async (text, expected) => {
    const { code, warehouse } = await fresh();
    mkdirSync(`${warehouse}/_coppice-catalog`, { recursive: true });
    writeFileSync(`${warehouse}/_coppice-catalog/0000000001.json`, text);
    expect(await code('CREATE DATABASE shop')).toBe(expected);
    expect(readdirSync(`${warehouse}/_coppice-catalog`)).toEqual(['0000000001.json']);
  });
});
