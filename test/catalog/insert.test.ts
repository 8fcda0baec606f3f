import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { open, parquetFiles } from './support.ts';

const newDirectory = temporaryDirectories();
const ALL = 'SELECT * FROM t ORDER BY ALL';

async function withTable(definition = '(v INT, a INT, b STRING) USING parquet PARTITIONED BY (a, b)') {
  const warehouse = newDirectory();
  const session = await open({ warehouse });
  await session.run(`CREATE TABLE t ${definition}`);
  return { ...session, folder: `${warehouse}/t` };
}

test('rows go in by position, by a column list, by name and with static partitions', async () => {
  const { db, run, rows } = await withTable();
  const result = await run(
    "INSERT INTO t VALUES (1, 1, 'x'), (2, NULL, 'a/b:c')",
    "INSERT INTO TABLE t (b, v) SELECT 'y', 3",
    "INSERT INTO t BY NAME SELECT 'z' AS B, 4L AS v, 2 AS a",
    "INSERT INTO t PARTITION (a = '7', b) (SELECT 5, 'x')",
    'INSERT INTO t PARTITION (b = 9, a = 8) VALUES (6)',
    "WITH w AS (SELECT 7) INSERT INTO t SELECT *, 1, 'w' FROM w",
    "INSERT INTO t VALUES (8, DEFAULT, 'd')",
  );
  await db.query('INSERT INTO t PARTITION (a = ?) VALUES (?, ?)', { params: [3, 9, '../up'] });
  expect(result.columns).toEqual([]);
  expect(await rows(ALL)).toEqual([
    [1, 1, 'x'],
    [2, null, 'a/b:c'],
    [3, null, 'y'],
    [4, 2, 'z'],
    [5, 7, 'x'],
    [6, 8, '9'],
    [7, 1, 'w'],
    [8, null, 'd'],
    [9, 3, '../up'],
  ]);
});

describe('INSERT OVERWRITE', () => {
  const DYNAMIC = 'SET spark.sql.sources.partitionOverwriteMode = dynamic';
  test.each([
    [[`INSERT OVERWRITE t VALUES (9, 1, 'y')`], [9]],
    [
      [DYNAMIC, `INSERT OVERWRITE t VALUES (9, 1, 'y')`],
      [1, 3, 9],
    ],
    [[`INSERT OVERWRITE t PARTITION (a = 1, b) VALUES (9, 'y')`], [3, 9]],
    [
      [DYNAMIC, `INSERT OVERWRITE t PARTITION (a = 1, b) VALUES (9, 'y')`],
      [1, 3, 9],
    ],
    [[`INSERT OVERWRITE t PARTITION (a = 1) SELECT 9, 'y' WHERE false`], [3]],
    [
      [DYNAMIC, `INSERT OVERWRITE t SELECT 9, 1, 'y' WHERE false`],
      [1, 2, 3],
    ],
    [
      [DYNAMIC, `INSERT OVERWRITE t PARTITION (a = 1, b = 'y') SELECT 9 WHERE false`],
      [1, 3],
    ],
    [[`INSERT OVERWRITE t PARTITION (a = 1, b = 'y') IF NOT EXISTS VALUES (9)`], [1, 2, 3]],
    [[`INSERT OVERWRITE t PARTITION (a = 5, b = 'y') IF NOT EXISTS VALUES (9)`], [1, 2, 3, 9]],
    [['INSERT OVERWRITE TABLE t SELECT v * 10, a, b FROM t'], [10, 20, 30]],
    [['INSERT OVERWRITE t SELECT * FROM t LIMIT 0'], []],
  ])('%j', async (statements, left) => {
    const { run, rows } = await withTable();
    await run("INSERT INTO t VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, 'x')", ...statements);
    expect((await rows('SELECT v FROM t ORDER BY v')).flat()).toEqual(left);
  });

  test('warns of the partitions that it removed and did not replace', async () => {
    const { run } = await withTable();
    const { warnings } = await run("INSERT INTO t VALUES (1, 1, 'x')", "INSERT OVERWRITE t VALUES (2, 2, 'x')");
    expect(warnings.join()).toMatch(/a=1\/b=x.*dynamic/s);
  });
});

test('rows that do not fit are refused, and the table stays as it was', async () => {
  const { run, rows, code, folder } = await withTable(
    '(n TINYINT NOT NULL, s VARCHAR(3), d DECIMAL(3,1), p INT) PARTITIONED BY (p)',
  );
  await run("INSERT INTO t VALUES (1.9, 'ab   ', 1.25, 1), (2, 'abc', NULL, 1)");
  const before = parquetFiles(folder);
  for (const [rest, expected] of [
    ["VALUES ('1', 'a', 1, 1)", 'INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST'],
    ["VALUES (128, 'a', 1, 1)", 'CAST_OVERFLOW_IN_TABLE_INSERT'],
    ['SELECT n, s, n * 70, p FROM t', 'CAST_OVERFLOW_IN_TABLE_INSERT'],
    ["VALUES (NULL, 'a', 1, 1)", 'NOT_NULL_ASSERT_VIOLATION'],
    ["VALUES (1, 'abcd', 1, 1)", 'EXCEED_LIMIT_LENGTH'],
    ['VALUES (1)', 'INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS'],
    ["PARTITION (p = 1) VALUES (1, 'a', 1, 1)", 'INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS'],
    ["PARTITION (p = 'one') VALUES (1, 'a', 1)", 'CAST_INVALID_INPUT'],
    ["PARTITION (n = 1) VALUES ('a', 1, 1)", 'NON_PARTITION_COLUMN'],
    ['PARTITION (p = 1) (n, p) VALUES (1, 1)', 'STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST'],
    ['(n, N) VALUES (1, 1)', 'COLUMN_ALREADY_EXISTS'],
    ['(m) VALUES (1)', 'UNRESOLVED_COLUMN.WITH_SUGGESTION'],
    ['BY NAME SELECT 1 AS n, 2 AS m', 'INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS'],
    ['SELECT 1 / (n - 2), s, d, p FROM t', 'DIVIDE_BY_ZERO'],
  ]) {
    expect(await code(`INSERT OVERWRITE t ${rest}`), rest).toBe(expected);
  }
  expect(parquetFiles(folder)).toEqual(before);
  expect(await rows(ALL)).toEqual([
    [1, 'ab ', '1.3', 1],
    [2, 'abc', null, 1],
  ]);
});

test('the fields of a struct go by position, and with BY NAME by name', async () => {
  const { run, rows, code } = await withTable('(s STRUCT<x: INT, y: INT>, l ARRAY<STRUCT<x: INT, y: INT>>)');
  const swapped = "named_struct('y', 1, 'x', 2)";
  await run(`INSERT INTO t SELECT ${swapped}, NULL`, `INSERT INTO t BY NAME SELECT ${swapped} AS s`);
  expect(await rows('SELECT s.x, s.y FROM t ORDER BY 1')).toEqual([
    [1, 2],
    [2, 1],
  ]);
  await run(`INSERT INTO t BY NAME SELECT array(${swapped}) AS l`);
  expect(await rows('SELECT l[0].x, l[0].y FROM t WHERE l IS NOT NULL')).toEqual([[2, 1]]);
  expect(await code("INSERT INTO t BY NAME SELECT array(named_struct('y', 1)) AS l")).toMatch(/CANNOT_FIND_DATA/);
});

test('a registered table and a path take rows, and the connection sees them at once', async () => {
  const folder = newDirectory();
  const { db, run, rows, code } = await open({ tables: { t: folder, some: `${folder}/m=0*`, memory: [{ v: 1 }] } });
  await db.write([{ v: 1, m: '01' }], folder, { partitionBy: ['m'] });
  await run("INSERT INTO t PARTITION (m = '02') VALUES (2)", `INSERT INTO parquet.\`${folder}\` VALUES (3, 3)`);
  await run('INSERT OVERWRITE t PARTITION (m = 1) VALUES (4)');
  expect(await rows('SHOW PARTITIONS t')).toEqual([['m=02'], ['m=1'], ['m=3']]);
  expect(await rows('SELECT v FROM t ORDER BY m')).toEqual([[4], [2], [3]]);
  expect(await code("INSERT INTO t VALUES (5, 'May')")).toBe('CAST_INVALID_INPUT');
  expect(await code('INSERT INTO some VALUES (1, 1)')).toBe('UNSUPPORTED_INSERT.NOT_ALLOWED');
  expect(await code('INSERT INTO memory VALUES (1)')).toBe('EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE');

  await run('INSERT OVERWRITE t SELECT * FROM t WHERE false');
  expect(await rows(ALL)).toEqual([]);
  await run(`INSERT OVERWRITE DIRECTORY '${folder}' USING parquet SELECT 'new' AS shape`);
  expect((await db.query(ALL)).rows()).toEqual([{ shape: 'new' }]);
});

test('EXPLAIN of a write shows its query and writes nothing', async () => {
  const { db, run, rows, folder } = await withTable();
  await run("INSERT INTO t VALUES (1, 1, 'x')");
  const { scans } = await db.explain('INSERT OVERWRITE t SELECT v + 1, a, b FROM t WHERE a = 1', { analyze: true });
  expect(scans[0].partitionFilters).toContain('(a = 1)');
  expect((await rows('EXPLAIN CREATE TABLE u AS SELECT v FROM t'))[0][0]).toContain('ReadSchema: struct<v:int>');
  expect((await failureOf(db.explain('DROP TABLE t'))).code).toBe('UNSUPPORTED_FEATURE');
  expect(await rows('SHOW TABLES')).toEqual([['default', 't', false]]);
  expect(parquetFiles(folder)).toHaveLength(1);
  expect(await rows(ALL)).toEqual([[1, 1, 'x']]);
});
