import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import parquet from 'parquet-wasm';
import { describe, expect, test } from 'vitest';
import * as core from '../../packages/core/src/index.ts';
import { queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { askDuckDB, dataFilesOf, fieldsOf, range, readRows, writeRows } from '../support/writing.ts';

const { INT, BIGINT, DOUBLE, STRING, arrayType, decimalType, mapType, structType } = core;
const fresh = temporaryDirectories();
const scanOf = async (t, sql) => (await queryOnce(sql, { tables: { t } })).scans[0].metrics;

/** A type, a value, and DuckDB's text for it. */
const TYPES = [
  [core.BOOLEAN, true, 'true'],
  [core.TINYINT, -128, '-128'],
  [core.SMALLINT, 32767, '32767'],
  [INT, -2147483648, '-2147483648'],
  [BIGINT, 9223372036854775807n, '9223372036854775807'],
  [core.FLOAT, 1.5, '1.5'],
  [DOUBLE, Number.NEGATIVE_INFINITY, '-inf'],
  [decimalType(1, 0), -9n, '-9'],
  [decimalType(9, 2), -12345n, '-123.45'],
  [decimalType(18, 4), 999999999999999999n, '99999999999999.9999'],
  [decimalType(38, 10), 1n - 10n ** 38n, '-9999999999999999999999999999.9999999999'],
  [STRING, 'naïve 🌳', 'naïve 🌳'],
  [core.BINARY, new Uint8Array([0, 255]), '\\x00\\xFF'],
  [core.DATE, -719162, '0001-01-01'],
  [core.TIMESTAMP, 253402300799999999n, '9999-12-31 23:59:59.999999+00'],
  [core.TIMESTAMP_NTZ, -1n, '1969-12-31 23:59:59.999999'],
  [core.YEAR_TO_MONTH, -14, '-14'],
  [{ kind: 'dayTimeInterval', from: 'hour', to: 'hour' }, 3600000000n, '3600000000'],
  [core.VOID, null, null],
  [arrayType(arrayType(DOUBLE)), [[1, null], [], null, [Number.NaN]], '[[1.0, NULL], [], NULL, [nan]]'],
  [
    mapType(STRING, arrayType(core.YEAR_TO_MONTH)),
    [
      ['a', [1]],
      ['b', null],
    ],
    '{a=[1], b=NULL}',
  ],
  [
    structType(fieldsOf({ 'a.b': INT, c: structType(fieldsOf({ d: STRING })) })),
    [null, ['x']],
    "{'a.b': NULL, 'c': {'d': x}}",
  ],
];

describe('types', () => {
  const columns = [{ name: 'id', type: INT }, ...TYPES.map(([type], i) => ({ name: `c${i}`, type }))];
  const rows = range(200, (id) => [id, ...TYPES.map(([, value]) => (id % 3 === 1 ? null : value))]);

  test.each(core.WRITE_CODECS)('all survive %s, for coppice and for DuckDB', async (codec) => {
    const t = fresh();
    await writeRows(t, rows, { columns, codec, rowGroupRows: 70 });
    const result = await queryOnce('SELECT * FROM t', { tables: { t } });
    expect(result.columns.map(({ type }) => type)).toEqual(columns.map(({ type }) => core.typeName(type)));
    const exact = TYPES.flatMap(([type], i) => (type.kind === 'void' ? [] : i + 1));
    const selected = await readRows(t, `SELECT ${exact.map((i) => `c${i - 1}`)} FROM t ORDER BY id`);
    expect(selected).toEqual(rows.map((row) => exact.map((i) => row[i])));

    const seen = await askDuckDB(
      `SET TimeZone = 'UTC'; SELECT COLUMNS(*)::VARCHAR FROM '${t}/*.parquet' ORDER BY id::INT`,
    );
    expect(seen).toEqual(rows.map(([id]) => [String(id), ...TYPES.map(([, , text]) => (id % 3 === 1 ? null : text))]));
  });

  test('all survive a row group that is large enough for dictionaries', async () => {
    const t = fresh();
    const many = range(5000, (id) => [id, ...rows[id % 200].slice(1)]);
    await writeRows(t, many, { columns });
    expect(await readRows(t, 'SELECT * FROM t WHERE id >= 4990')).toEqual(many.slice(4990));
    const encodings = `SELECT encodings LIKE '%DICTIONARY%' FROM parquet_metadata('${t}/*.parquet') WHERE path_in_schema IN ('id', 'c11')`;
    expect(await askDuckDB(encodings)).toEqual([[false], [true]]);
  });

  test('an empty result keeps them all', async () => {
    const t = fresh();
    expect(await writeRows(t, [], { columns })).toMatchObject({ rows: 0, files: 1 });
    const result = await queryOnce('SELECT * FROM t', { tables: { t } });
    expect(result.columns.map(({ type }) => type)).toEqual(columns.map(({ type }) => core.typeName(type)));
    expect(await askDuckDB(`SELECT count(c0)::INT FROM '${t}/*.parquet'`)).toEqual([[0]]);
  });

  test('each that is not nested survives as a partition value', async () => {
    const types = TYPES.filter(([type]) => !core.isNested(type) && type.kind !== 'void' && type.kind !== 'binary');
    const columns = [{ name: 'id', type: INT }, ...types.map(([type], i) => ({ name: `c${i}`, type }))];
    const partitionedBy = columns.slice(1).map(({ name }) => name);
    const rows = [
      [1, ...types.map(([, value]) => value)],
      [2, ...types.map(() => null)],
    ];
    const path = fresh();
    await writeRows(path, rows, { columns, partitionBy: partitionedBy });
    const schema = columns.map(({ name, type }) => `${name} ${core.typeName(type)}`).join();
    expect(await readRows({ path, schema, partitionedBy })).toEqual(rows);
  });
});

describe('statistics', () => {
  const columns = fieldsOf({ id: INT, x: DOUBLE });

  test('a DOUBLE without NaN is skipped by its bounds', async () => {
    const t = fresh();
    await writeRows(
      t,
      range(1000, (i) => [i, i]),
      { columns, rowGroupRows: 100 },
    );
    expect(await scanOf(t, 'SELECT id FROM t WHERE x > 950')).toMatchObject({ rowGroupsRead: 1, rowGroupsSkipped: 9 });
  });

  test('a NaN is hidden from no reader, and costs only its own row group', async () => {
    const t = fresh();
    await writeRows(
      t,
      range(1000, (i) => [i, i === 5 ? Number.NaN : i]),
      { columns, rowGroupRows: 100 },
    );
    expect(await readRows(t, 'SELECT id FROM t WHERE x > 998 ORDER BY 1')).toEqual([[5], [999]]);
    expect((await scanOf(t, 'SELECT id FROM t WHERE x > 998')).rowGroupsSkipped).toBe(8);
    expect(await askDuckDB(`SELECT id FROM '${t}/*.parquet' WHERE x > 998 ORDER BY 1`)).toEqual([[5], [999]]);
  });

  test('small partitions that are encoded together each keep their own rows, bounds and NaNs', async () => {
    const t = fresh();
    const nested = fieldsOf({ id: INT, x: DOUBLE, xs: arrayType(DOUBLE), p: INT });
    const rows = range(310, (i) => [
      i,
      i === 7 ? Number.NaN : i,
      range(i % 3, () => (i === 8 ? Number.NaN : i)),
      i % 30,
    ]);
    await writeRows(t, rows, { columns: nested, partitionBy: ['p'] });
    expect(await readRows(t, 'SELECT * FROM t ORDER BY id')).toEqual(rows);
    expect(await scanOf(t, 'SELECT id FROM t WHERE x > 308')).toMatchObject({ rowGroupsRead: 2, rowGroupsSkipped: 28 });
    const files = `'${t}/*/*.parquet'`;
    expect(await askDuckDB(`SELECT count(*)::INT FROM ${files} WHERE id % 30 = p`)).toEqual([[310]]);
    const unbounded = `SELECT path_in_schema[:2], regexp_extract(file_name, 'p=[0-9]+') FROM parquet_metadata(${files})
      WHERE stats_max_value IS NULL AND stats_null_count = 0 ORDER BY 2`;
    expect(await askDuckDB(unbounded)).toEqual([
      ['x', 'p=7'],
      ['xs', 'p=8'],
    ]);
  });

  test('the page index finds rows in every row group', async () => {
    const t = fresh();
    await writeRows(
      t,
      range(150_000, (i) => [i, i / 2]),
      { columns, rowGroupRows: 70_000 },
    );
    for (const id of [3, 135_000]) {
      const sql = `SELECT id, x FROM t WHERE x = ${id / 2}`;
      expect(await readRows(t, sql)).toEqual([[id, id / 2]]);
      expect((await scanOf(t, sql)).pagesSkipped).toBeGreaterThanOrEqual(3);
    }
    const table = tableFromIPC(parquet.readParquet(readFileSync(join(t, dataFilesOf(t)[0]))).intoIPCStream());
    expect([table.numRows, table.getChild('id').get(149_999)]).toEqual([150_000, 149_999]);
  });
});

describe('order', () => {
  const columns = fieldsOf({ a: INT, b: STRING, p: INT });
  const rows = range(25_600, (i) => [(i * 7919) % 10_007, `k${String((i * 4099) % 9973).padStart(4, '0')}`, i % 2]);

  test('after ZORDER a filter on either column skips most row groups', async () => {
    const t = fresh();
    await writeRows(t, rows, { columns, partitionBy: ['p'], zorderBy: ['a', 'b'], rowGroupRows: 200 });
    const filters = [
      ['a BETWEEN 5000 AND 5100', ([a]) => a >= 5000 && a <= 5100],
      ["b = 'k0777'", ([, b]) => b === 'k0777'],
    ];
    for (const [filter, holds] of filters) {
      const sql = `SELECT * FROM t WHERE ${filter}`;
      expect((await readRows(t, sql)).sort()).toEqual(rows.filter(holds).sort());
      expect((await scanOf(t, sql)).rowGroupsSkipped).toBeGreaterThanOrEqual(0.75 * 128);
    }
  });

  test.each([1 << 30, 400_000])('each partition is one sorted file, in %d bytes of memory', async (memoryLimit) => {
    const t = fresh();
    const { files } = await writeRows(
      t,
      rows,
      { columns, partitionBy: ['p'], sortBy: ['b', 'a'] },
      { memoryLimit, settings: { batchRows: 4096 } },
    );
    expect(files).toBe(2);
    const order = 'OVER (PARTITION BY filename ORDER BY file_row_number)';
    const pairs = `SELECT (b, a) < lag((b, a)) ${order} AS falls, file_row_number AS n FROM read_parquet('${t}/*/*.parquet', filename = true, file_row_number = true)`;
    expect(await askDuckDB(`SELECT count(*)::INT, count(*) FILTER (falls AND n > 0)::INT FROM (${pairs})`)).toEqual([
      [rows.length, 0],
    ]);
  });
});

test("NULL and '' share a partition, whose file is sorted as one", async () => {
  const t = fresh();
  const rows = range(900, (i) => [(i * 7) % 900, [null, '', '__HIVE_DEFAULT_PARTITION__'][i % 3]]);
  const summary = await writeRows(t, rows, { sortBy: ['v'], rowGroupRows: 70 });
  expect(summary).toMatchObject({ files: 1, warnings: [expect.anything(), expect.anything()] });
  expect(await readRows(t, 'SELECT v FROM t')).toEqual(range(900, (i) => [i]));
});

describe('sizes', () => {
  test('a file that reaches the target size is followed by another', async () => {
    const t = fresh();
    const rows = range(10_000, (i) => [i * 7919, 'a']);
    const { files } = await writeRows(t, rows, { rowGroupRows: 1000, targetFileBytes: 7000 });
    expect(files).toBe(5);
    expect(dataFilesOf(t).map((path) => path.slice(-19))).toEqual(range(5, (i) => `c00${i}.snappy.parquet`));
    expect(await readRows(t, 'SELECT * FROM t')).toEqual(rows);
  });

  test('workers short of memory still make one file for each partition', async () => {
    const t = fresh();
    const rows = range(20_000, (i) => [i, `p${(i * 31) % 150}`]);
    const options = { threads: 2, memoryLimit: 1 << 20, settings: { parallelThreshold: 0, batchRows: 1000 } };
    const summary = await writeRows(t, rows, {}, options);
    expect(summary).toMatchObject({
      rows: 20_000,
      files: 150,
      partitions: 150,
      warnings: [expect.stringContaining('150 tiny files')],
    });
    expect(await readRows(t)).toEqual(rows);
  });
});

test("buckets have Spark's hash and file names", async () => {
  const t = fresh();
  const columns = fieldsOf({ k: BIGINT, s: STRING, p: INT });
  const rows = range(300, (i) => [i % 50 === 0 ? null : BigInt(i), `s${i % 7}`, i % 2]);
  await writeRows(t, rows, { columns, partitionBy: ['p'], buckets: { columns: ['K', 's'], count: 4 } });
  const files = dataFilesOf(t);
  expect(files).toHaveLength(8);
  for (const file of files) {
    const [, bucket] = /^p=\d\/part-00000-[\da-f-]{36}_(\d{5})\.c000\.snappy\.parquet$/.exec(file);
    expect(await readRows(join(t, file), 'SELECT DISTINCT pmod(hash(k, s), 4) FROM t')).toEqual([[Number(bucket)]]);
  }
  expect(await readRows(t, 'SELECT count(*) FROM t')).toEqual([[300n]]);
});
