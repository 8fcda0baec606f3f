import { copyFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { open } from '../catalog/support.ts';
import { failureOf } from '../support/engine.ts';
import { deltaTables, field, inlineVector, logName, metaData, protocol } from './support.ts';

const table = deltaTables();
const ID = [field('id', 'long')];
const stats = (numRecords, minValues, maxValues, more = {}) => ({
  stats: JSON.stringify({ numRecords, minValues, maxValues, ...more }),
});

describe('the log', () => {
  test('paths are decoded once and may be absolute, and values come from the log', async () => {
    const { add, commit, rows, path } = await table();
    commit(
      0,
      protocol(),
      metaData([field('d', 'string'), ...ID], ['d']),
      await add('d=a%3Ab/f.parquet', 'SELECT 1L AS id', { path: 'd=a%253Ab/f.parquet', partitionValues: { d: 'a:b' } }),
      await add('d=x/f.parquet', 'SELECT 2L AS id', { partitionValues: { d: '' } }),
      await add('a b.parquet', 'SELECT 3L AS id', {
        path: pathToFileURL(`${path}/a b.parquet`).href,
        partitionValues: { d: null },
      }),
    );
    expect(await rows('SELECT * FROM t ORDER BY id')).toEqual([
      ['a:b', 1],
      [null, 2],
      [null, 3],
    ]);
    expect(await rows('SHOW PARTITIONS t')).toEqual([['d=__HIVE_DEFAULT_PARTITION__'], ['d=a%3Ab']]);
  });

  test('a reader feature that we lack is refused by name', async () => {
    const { commit, db } = await table();
    commit(0, protocol('deletionVectors', 'catalogManaged'), metaData(ID));
    expect((await failureOf(db.query('SELECT * FROM t'))).message).toMatch(/reader feature catalogManaged\./);
  });

  test('an incomplete checkpoint is ignored, and commits after the pointer count', async () => {
    const { run, write, rows, path } = await table();
    await run(
      `CREATE TABLE c (id BIGINT) USING delta LOCATION '${path}' TBLPROPERTIES ('delta.checkpointInterval' = '2')`,
    );
    for (const id of [1, 2, 3]) await write(`SELECT ${id}L AS id`);
    copyFileSync(
      `${path}/${logName(2, 'checkpoint.parquet')}`,
      `${path}/${logName(3, 'checkpoint.0000000001.0000000002.parquet')}`,
    );
    for (const version of [0, 1]) rmSync(`${path}/${logName(version)}`);
    const fresh = await open({ tables: { t: path } });
    expect(await fresh.rows('SELECT id FROM t ORDER BY id')).toEqual([[1], [2], [3]]);
    expect(await rows('SELECT count(*) FROM t VERSION AS OF 2')).toEqual([[2]]);
    expect(await fresh.code('SELECT * FROM t VERSION AS OF 1')).toBe('DELTA_VERSION_NOT_FOUND');
  });

  test('a missing or damaged commit is an error, not fewer rows', async () => {
    const { add, commit, code, path } = await table();
    commit(0, protocol(), metaData(ID));
    commit(2, await add('f.parquet', 'SELECT 1L AS id'));
    expect(await code('SELECT * FROM t')).toBe('DELTA_CORRUPT_LOG');
    writeFileSync(`${path}/${logName(1)}`, '{"add":{"pa');
    expect(await code('SELECT * FROM t')).toBe('DELTA_CORRUPT_LOG');
  });

  test('a connection sees later commits, and a table that was made again', async () => {
    const { write, rows, path } = await table();
    await write('SELECT 1 AS a');
    expect(await rows('SELECT * FROM t')).toEqual([[1]]);
    rmSync(path, { recursive: true });
    const other = await open({});
    await other.db.write("SELECT 'x' AS b", path, { format: 'delta' });
    expect(await rows('SELECT * FROM t')).toEqual([['x']]);
    await other.db.write("SELECT 'y' AS b", path, { mode: 'append' });
    expect(await rows('SELECT * FROM t ORDER BY b')).toEqual([['x'], ['y']]);
  });

  test('time travel and history', async () => {
    const { write, rows, code, db, path } = await table();
    for (const id of [0, 1, 2]) {
      await write(`SELECT ${id} AS id`, { mode: 'overwrite' });
      utimesSync(`${path}/${logName(id)}`, 0, new Date(`2025-01-0${id + 1}T12:00:00Z`));
    }
    expect(
      await rows(
        `SELECT a.id, b.id AS b, t.id AS c FROM t VERSION AS OF 0 a, delta.\`${path}\` FOR TIMESTAMP AS OF '2025-01-03' b, t`,
      ),
    ).toEqual([[0, 1, 2]]);
    expect((await db.read.format('delta').option('versionAsOf', 1).load(path).collect()).map(({ id }) => id)).toEqual([
      1,
    ]);
    expect(await code("SELECT * FROM t TIMESTAMP AS OF '2024-12-31'")).toBe(
      'DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION',
    );
    expect(await code('SELECT * FROM t VERSION AS OF 3')).toBe('DELTA_VERSION_NOT_FOUND');
    const history = (await db.query('DESCRIBE HISTORY t LIMIT 2')).rows();
    expect(history.map(({ version, operation, timestamp }) => [version, operation, timestamp.getUTCDate()])).toEqual([
      [2n, 'WRITE', 3],
      [1n, 'WRITE', 2],
    ]);
  });
});

describe('deletion vectors', () => {
  test.each([
    { storageType: null, pathOrInlineDv: null, offset: null, sizeInBytes: null, cardinality: null },
    { storageType: '', pathOrInlineDv: '', offset: 0, sizeInBytes: 0, cardinality: 0 },
  ])('%j is no vector, in an add or in a remove', async (deletionVector) => {
    const { add, commit, rows, write, actions } = await table();
    const files = [];
    for (const [id, more] of [{ deletionVector }, {}, { deletionVector }].entries())
      files.push(await add(`${id}.parquet`, `SELECT ${id}L AS id`, more));
    commit(0, protocol('deletionVectors'), metaData(ID), ...files);
    commit(1, { remove: { path: '0.parquet' } }, { remove: { path: '1.parquet', deletionVector } });
    expect(await rows('SELECT id FROM t')).toEqual([[2]]);
    await write('SELECT 3L AS id', { mode: 'overwrite' });
    expect(actions(2).find(({ remove }) => remove).remove).not.toHaveProperty('deletionVector');
    expect(await rows('SELECT id FROM t')).toEqual([[3]]);
  });

  test('one that has lost its storage type is an error, not more rows', async () => {
    const { add, commit, code } = await table();
    const deletionVector = { ...inlineVector([0]), storageType: '' };
    commit(0, protocol('deletionVectors'), metaData(ID), await add('f.parquet', 'SELECT 1L AS id', { deletionVector }));
    expect(await code('SELECT * FROM t')).toMatch(/UNSUPPORTED/);
  });

  test.each([1, 2])('a file that is added again with one stays, less those rows, on %i threads', async (threads) => {
    const { add, commit, rows } = await table({ threads, config: { 'coppice.parallel.threshold': '1' } });
    const file = await add(
      'f.parquet',
      'SELECT id FROM range(3000)',
      stats(3000, { id: 0 }, { id: 2999 }, { tightBounds: false }),
      { rowGroupRows: 1000 },
    );
    commit(0, protocol('deletionVectors'), metaData(ID), file);
    commit(
      1,
      { add: { ...file.add, deletionVector: inlineVector([0, 1, 2500, 2999]) } },
      { remove: { path: 'f.parquet', dataChange: true } },
    );
    expect(await rows('SELECT count(*), min(id), max(id) FROM t')).toEqual([[2996, 2, 2998]]);
    expect(await rows('SELECT count(*) FROM t')).toEqual([[2996]]);
    expect(await rows('SELECT id FROM t WHERE id BETWEEN 2499 AND 2501')).toEqual([[2499], [2501]]);
    expect(await rows('SELECT id FROM t ORDER BY id DESC LIMIT 1')).toEqual([[2998]]);
    expect(await rows('SELECT count(*) FROM t VERSION AS OF 0')).toEqual([[3000]]);
    await rows('OPTIMIZE t ZORDER BY id');
    expect(await rows('SELECT count(*), min(id), max(id) FROM t')).toEqual([[2996, 2, 2998]]);
  });
});

describe('statistics', () => {
  test('bounds that were cut short lose no row', async () => {
    const { add, commit, scan } = await table();
    const bounds = { ts: '2024-01-01T01:02:03.456Z', s: 'abc', d: 1234567890123456.8, x: 1 };
    const row =
      "SELECT TIMESTAMP '2024-01-01 01:02:03.456789' AS ts, 'abc😀' AS s, 1234567890123456.81 AS d, explode(array(1D, double('NaN'))) AS x";
    const fields = [field('ts', 'timestamp'), field('s', 'string'), field('d', 'decimal(18,2)'), field('x', 'double')];
    commit(0, protocol(), metaData(fields), await add('f.parquet', row, stats(2, bounds, bounds)));
    for (const kept of ["ts > '2024-01-01 01:02:03.4565'", "s = 'abc😀'", 'd = 1234567890123456.81']) {
      expect((await scan(`SELECT count(*) FROM t WHERE ${kept}`)).rows, kept).toEqual([[2]]);
    }
    expect((await scan('SELECT count(*) FROM t WHERE x > 5')).rows).toEqual([[1]]);
    for (const skipped of ["ts > '2024-01-01 01:02:03.458'", "s >= 'abd'", 'd < 1', 'x < 1']) {
      expect((await scan(`SELECT * FROM t WHERE ${skipped}`)).files, skipped).toBe(0);
    }
  });

  test.each([
    ['decimal(38,0)', '100000000000000000000', '5', '9223372036854775807', 'd < 5'],
    ['decimal(19,0)', '-9999999999999999999', '-9223372036854775808', '1', 'd > 1'],
    ['decimal(38,0)', '100000000000000000000', '5', '9.223372036854776E18', 'd < 5'],
  ])('a bound of %s that was clamped to 64 bits does not hide %s', async (type, value, min, max, skipped) => {
    const { add, commit, scan } = await table();
    const clamped = { stats: `{"numRecords":1,"minValues":{"d":${min}},"maxValues":{"d":${max}}}` };
    const file = await add('f.parquet', `SELECT CAST(${value} AS ${type}) AS d`, clamped);
    commit(0, protocol(), metaData([field('d', type)]), file);
    expect((await scan(`SELECT count(*) FROM t WHERE d = ${value}`)).rows).toEqual([[1]]);
    expect((await scan(`SELECT * FROM t WHERE ${skipped}`)).files).toBe(0);
  });

  test.each([
    ['a', 'a\uFFFD'],
    ['a\uFFFD', 'a\uFFFD\uFFFD'],
    ['a', 'a?\uFFFD'],
  ])('%s and an emoji are within the maximum %s of an older Spark', async (start, max) => {
    const { add, commit, scan } = await table();
    const file = await add('f.parquet', `SELECT '${start}😀 and more' AS s`, stats(1, { s: 'a' }, { s: max }));
    commit(0, protocol(), metaData([field('s', 'string')]), file);
    expect((await scan(`SELECT count(*) FROM t WHERE s = '${start}😀 and more'`)).rows).toEqual([[1]]);
    expect((await scan("SELECT * FROM t WHERE s >= 'b'")).files).toBe(0);
  });

  test('64-bit bounds are exact, and a column without any keeps its files', async () => {
    const { write, scan } = await table();
    const wide = Array.from({ length: 32 }, (_, i) => `id AS c${i + 2}`);
    for (const id of ['9007199254740993', '9007199254740992'])
      await write(`SELECT id, ${wide} FROM VALUES (${id}) AS v(id)`);
    expect(await scan('SELECT count(*) FROM t WHERE id = 9007199254740993')).toEqual({ rows: [[1]], files: 1 });
    expect(await scan('SELECT count(*) FROM t WHERE c33 = 9007199254740993')).toEqual({ rows: [[1]], files: 2 });
  });

  test('filters, joins and top-k leave files unopened', async () => {
    const { write, scan, run } = await table();
    await write('SELECT id, id DIV 100 AS p, named_struct("n", id) AS s FROM range(1000)', { partitionBy: ['p'] });
    expect(await scan('SELECT count(*) FROM t WHERE p IN (1, 2)')).toEqual({ rows: [[200]], files: 2 });
    expect(await scan('SELECT p FROM t WHERE id = 512')).toEqual({ rows: [[5]], files: 1 });
    expect(await scan('SELECT p FROM t WHERE s.n = 512')).toEqual({ rows: [[5]], files: 1 });
    expect(await scan('SELECT max(p) FROM t')).toEqual({ rows: [[9]], files: 1 });
    expect(await scan('SELECT id FROM t ORDER BY id DESC LIMIT 1')).toMatchObject({
      rows: [[999]],
      files: expect.toBeOneOf([1, 2]),
    });
    await run('CREATE TEMP VIEW keys AS SELECT * FROM VALUES (3L, 7L, true), (4L, 950L, false) AS v(p, id, wanted)');
    expect(await scan('SELECT count(*) FROM t JOIN keys USING (p) WHERE wanted')).toEqual({ rows: [[100]], files: 1 });
    expect(await scan('SELECT count(*) FROM t JOIN keys USING (id) WHERE wanted')).toEqual({ rows: [[1]], files: 1 });
    await run('SET coppice.pruning.enabled = false');
    expect(await scan('SELECT p FROM t WHERE id = 512')).toEqual({ rows: [[5]], files: 10 });
  });

  test('a Z-ordered table skips files by either column', async () => {
    const { write, scan, run, actions } = await table();
    await write('SELECT id % 128 AS x, id DIV 128 AS y FROM range(16384) ORDER BY hash(id)');
    await run(
      'SET coppice.write.rowGroupRows = 1024',
      'SET coppice.write.targetFileBytes = 1',
      'OPTIMIZE t ZORDER BY (x, y)',
    );
    expect(actions(1).flatMap(({ add, remove }) => (add ?? remove)?.dataChange ?? [])).toEqual(Array(17).fill(false));
    for (const column of ['x', 'y']) {
      const { rows, files } = await scan(`SELECT count(*) FROM t WHERE ${column} = 5`);
      expect(rows).toEqual([[128]]);
      expect(files).toBeLessThanOrEqual(6);
    }
  });
});

describe('columns', () => {
  test.each(['name', 'id'])('mapping by %s follows a rename, and a column added again is NULL', async (mode) => {
    const { run, actions, commit, scan, path } = await table();
    await run(
      `CREATE TABLE c (a INT, b INT, s ARRAY<STRUCT<x: INT>>, m MAP<STRING, STRUCT<y: INT>>, p INT) USING delta PARTITIONED BY (p) LOCATION '${path}' TBLPROPERTIES ('delta.columnMapping.mode' = '${mode}')`,
      "INSERT INTO c VALUES (1, 2, array(struct(3)), map('k', struct(4)), 5), (6, 7, NULL, NULL, 8)",
    );
    const { schemaString, configuration } = actions(0).find((action) => action.metaData).metaData;
    const [a, , s, m, p] = JSON.parse(schemaString.replace('"x"', '"z"')).fields;
    const again = field('b', 'integer', {
      'delta.columnMapping.id': 99,
      'delta.columnMapping.physicalName': 'col-new',
    });
    // By id, the name in the files does not matter.
    if (mode === 'id') s.metadata['delta.columnMapping.physicalName'] = 'other';
    commit(2, metaData([{ ...a, name: 'renamed' }, again, s, m, { ...p, name: 'q' }], ['q'], configuration));
    expect(await scan("SELECT renamed, b, s[0].z, m['k'].y, q FROM t WHERE renamed = 1")).toEqual({
      rows: [[1, null, 3, 4, 5]],
      files: 1,
    });
    expect(await scan('SELECT renamed FROM t WHERE q = 8')).toEqual({ rows: [[6]], files: 1 });
  });

  test('widened types read their older files and bounds', async () => {
    const { add, commit, rows } = await table();
    const widened = (name, type) => field(name, type, { 'delta.typeChanges': [] });
    const bounds = { i: 1, f: 1.1, d: '2024-01-02', n: 1.5, k: 7 };
    const fields = [
      widened('i', 'long'),
      widened('f', 'double'),
      widened('d', 'timestamp_ntz'),
      widened('n', 'decimal(10,3)'),
      widened('k', 'decimal(12,2)'),
    ];
    const file = await add(
      'f.parquet',
      "SELECT 1 AS i, 1.1F AS f, DATE '2024-01-02' AS d, 1.5 AS n, 7 AS k",
      stats(1, bounds, bounds),
    );
    commit(0, protocol('typeWidening', 'timestampNtz'), metaData(fields), file);
    const filter = "i = 1 AND f = double(1.1F) AND d = TIMESTAMP_NTZ '2024-01-02 00:00:00' AND n = 1.5 AND k = 7";
    expect(await rows(`SELECT string(d), string(n), string(k) FROM t WHERE ${filter}`)).toEqual([
      ['2024-01-02 00:00:00', '1.500', '7.00'],
    ]);
  });
});
