import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { arrayType, BOOLEAN, INT, STRING, structType, typeName, VOID } from '@coppice/core';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mergeFields } from '../src/lake/merge-schemas.ts';
import { formatSegment, parseSegment, unescapeName } from '../src/lake/segments.ts';
import { lakeMaker, openLake } from './lake-fixture.ts';

const lake = lakeMaker();
const keyed = (...spellings) => lake(...spellings.map((spelling) => `k=${spelling}/f`));
const fields = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));
const NULL = '__HIVE_DEFAULT_PARTITION__';

describe('partition values', () => {
  test.each([
    [['100%', 'a%2Fb', 'a%3Db', 'a+b', 'a=b', 'b%2541'], 'string', ['100%', 'a/b', 'a=b', 'a+b', 'a=b', 'b%41']],
    [['S%C3%A3o%20Paulo', 'São Paulo', 'caf%E9'], 'string', ['São Paulo', 'São Paulo', 'café']],
    [['1', NULL], 'int', [1, null]],
    [[NULL], 'void', [null]],
    [['1', 'NULL'], 'string', ['1', 'NULL']],
    [['123', 'abc'], 'string', ['123', 'abc']],
    [['1', '3000000000'], 'bigint', [1n, 3000000000n]],
    [['1', '1.5', 'NaN'], 'double', [1, 1.5, Number.NaN]],
    [['1.5', '3000000000'], 'string', ['1.5', '3000000000']],
    [['3000000000', '4.5'], 'string', ['3000000000', '4.5']],
    [['1', '2024-01-01'], 'string', ['1', '2024-01-01']],
    [['1', '99999999999999999999'], 'decimal(20,0)', [1n, 99999999999999999999n]],
    [['1e3', '2147483647'], 'decimal(10,0)', [1000n, 2147483647n]],
    [['false', 'true'], 'string', ['false', 'true']],
    [['1d', '7d'], 'string', ['1d', '7d']],
    [['0x10'], 'string', ['0x10']],
    [['1970-01-02'], 'date', [1]],
    [['2023-02-29'], 'string', ['2023-02-29']],
    [['1970-01-01 00%3A00%3A01.5', '1970-01-02'], 'timestamp', [1500000n, 86400000000n]],
  ])('%j is %s', async (spellings, type, values) => {
    const table = await openLake(keyed(...spellings));
    expect(table.schema).toBe(`id int, v string, k ${type}`);
    expect((await table.values()).flat()).toEqual(values);
  });

  test('padding is dropped, with a warning past two digits, unless the column is text', async () => {
    const path = keyed('01001');
    expect((await openLake(keyed('01'))).table.warnings).toEqual([]);
    const inferred = await openLake(path);
    expect(await inferred.values()).toEqual([[1001]]);
    expect(inferred.table.warnings).toEqual([expect.stringContaining(`${path}/k=01001`)]);
    for (const table of [
      await openLake(path, { inferPartitionTypes: false }),
      await openLake({ path, schema: fields({ id: INT, k: STRING }) }),
    ]) {
      expect([await table.values(), table.table.warnings]).toEqual([[['01001']], []]);
    }
  });

  test('a declared type is cast to, and comes last', async () => {
    const source = { schema: fields({ k: BOOLEAN, id: INT }), partitionedBy: ['K'] };
    const table = await openLake({ path: keyed('False', 'true'), ...source });
    expect([table.schema, await table.values()]).toEqual(['id int, k boolean', [[false], [true]]]);
    const wrong = await openLake({ path: keyed('maybe'), ...source });
    await expect(wrong.values()).rejects.toThrow(/INVALID_PARTITION_VALUE.*k=maybe/);
  });

  test('a directory without data changes no type', async () => {
    expect((await openLake(lake('k=1/f', 'k=later/.keep', 'k=/', 'j=2/'))).schema).toContain('k int');
  });

  test('a value met late fails with both remedies, and full discovery is one', async () => {
    const path = lake(...Array.from({ length: 40 }, (_, a) => `a=${10 + a}/k=${a === 1 ? 'x' : a}/f`));
    const sampled = await openLake(path);
    await expect(sampled.values()).rejects.toThrow(/a=11\/k=x does not fit int.*Declare.*coppice.discovery.full/s);
    expect(await (await openLake(path, { fullDiscovery: true })).values()).toContainEqual([11, 'x']);
  });

  test('escaping is undone by parsing', () => {
    expect([formatSegment('k', 'a/b:c é+'), formatSegment('k', '')]).toEqual(['k=a%2Fb%3Ac é+', `k=${NULL}`]);
    const text = fc.string({ unit: 'binary-ascii', minLength: 1 });
    const property = fc.property(text, text, (key, value) => {
      const segment = parseSegment(formatSegment(key, value));
      expect([segment.key, unescapeName(segment.spelling)]).toEqual([key, value]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('layouts', () => {
  test('hidden names are skipped, and _src=web is a partition', async () => {
    const junk = ['_SUCCESS!', '_temporary/f', '_delta_log/f', '_src=web/.f.crc!', '_src=web/x._COPYING_'];
    const path = lake('_src=web/f', ...junk);
    const table = await openLake(path);
    expect([await table.paths(), [...table.profile.warnings]]).toEqual([[`${path}/_src=web/f`], []]);
  });

  test('only directories below the root are columns, and basePath moves the root up', async () => {
    const basePath = lake('year=2023/m=1/f', 'year=2024/m=2/f', 'year=2024/m=2/g');
    expect((await openLake(`${basePath}/year=2024`)).table.partitionColumns).toEqual(['m']);
    expect(await (await openLake({ path: `${basePath}/year=2023`, basePath })).values()).toEqual([[2023, 1]]);
    expect(await (await openLake({ path: `${basePath}/year=2024/m=2/g`, basePath })).values()).toEqual([[2024, 2]]);
    await expect(openLake({ path: basePath, basePath: `${basePath}/year=2023` })).rejects.toThrow('INVALID_BASE_PATH');
  });

  test('a single file is a table, and its directory is not listed', async () => {
    const path = `${lake('k=1/_f', 'k=1/g')}/k=1/_f`;
    const table = await openLake(path);
    expect([table.schema, await table.paths(), table.listed()]).toEqual(['id int, v string', [path], []]);
  });

  test.each([
    [['a=1/b=2/f', 'a=1/c=3/f'], 'CONFLICTING_PARTITION_COLUMN_NAMES', 'a=1/c=3/f'],
    [['a=1/b=2/f', 'b=2/a=1/f'], 'CONFLICTING_PARTITION_COLUMN_NAMES', 'b=2/a=1/f'],
    [['a=1/b=2/f', 'a=2/f'], 'CONFLICTING_PARTITION_COLUMN_NAMES', 'a=2/f'],
    [['a=1/f', 'a=2/b=1/f'], 'CONFLICTING_PARTITION_COLUMN_NAMES', 'a=2/b=1/f'],
    [['a=1/f', 'backup/a=1/f'], 'CONFLICTING_DIRECTORY_STRUCTURES', 'backup/a=1/f'],
    [['k=/f', 'k=1/f'], 'EMPTY_PARTITION_COLUMN_VALUE', 'k='],
    [['a=1/A=2/f'], 'COLUMN_ALREADY_EXISTS', ''],
    [[], 'UNABLE_TO_INFER_SCHEMA', ''],
    [['2024/01/f'], 'UNABLE_TO_INFER_SCHEMA', '**/*.parquet'],
    [['k=1/f!'], 'FAILED_READ_FILE', 'k=1/f!'],
    [['f', '_delta_log/00000000000000000000.json'], 'Delta Lake format', ''],
    [['data/k=1/f', 'metadata/v1.metadata.json'], 'Iceberg format', ''],
  ])('%j is refused with %s', async (names, cause, named) => {
    const path = lake(...names);
    const { message } = await openLake(path).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).toContain(join(path, named));
  });

  test.each([
    [['stray', 'k=1/f'], ['k=1/f'], ['stray']],
    [['f', 'old/f', 'empty/'], ['f'], ['old']],
    [['k=1/f', 'k=1/sub/f'], ['k=1/f', 'k=1/sub/f'], []],
    [['data/k=1/f', 'data/K=2/f'], ['data/K=2/f', 'data/k=1/f'], []],
  ])('%j reads %j and warns of %j', async (names, read, reported) => {
    const path = lake(...names);
    const table = await openLake(path);
    expect(await table.paths()).toEqual(read.map((name) => join(path, name)));
    expect([...table.profile.warnings]).toEqual(reported.map((name) => expect.stringContaining(join(path, name))));
  });

  test.each([
    ['**/*.parquet', ['1a', '2a', '2b', '3a']],
    ['*/*/x*.parquet', ['1a', '2a', '3a']],
    ['a=[12]', ['1a', '2a', '2b']],
    ['a={1,2}/*/*.parquet', ['1a', '2a', '2b']],
    ['a=*/b=b/?.parquet', ['2b']],
    ['{a=1/b=a,a=2/b=b}', ['1a', '2b']],
    ['a={3,2/b={b,c}}/**/*.parquet', ['2b', '3a']],
    ['**/b=b', ['2b']],
  ])('the glob %s keeps the columns below its root', async (pattern, partitions) => {
    const files = [
      'a=1/b=a/x.parquet',
      'a=2/b=a/x.parquet',
      'a=2/b=b/y.parquet',
      'a=3/b=a/x.parquet',
      'a=3/b=a/x.csv!',
    ];
    const table = await openLake(`${lake(...files.map((name) => `t[0]/${name}`))}/t[0]/${pattern}`);
    expect((await table.values()).map((values) => values.join(''))).toEqual(partitions);
  });

  test('a glob reads plain subfolders, and fails when it matches nothing', async () => {
    const path = lake('2024/01/f', '2024/02/f', 'f');
    expect(await (await openLake(`${path}/**`)).paths()).toHaveLength(3);
    for (const missing of ['*.csv', 'x?/*', 'absent', 'absent/*']) {
      await expect(openLake(`${path}/${missing}`)).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
    }
  });
});

describe('the cost of discovery', () => {
  const path = lake(...Array.from({ length: 120 }, (_, i) => `a=${i % 40}/b=${i}/f`));

  test('is 16 listings a level and two footers, which also estimate the size', async () => {
    const { table, discoveryCalls } = await openLake(path);
    expect(table.discovery).toMatchObject({ directoriesListed: 33, filesRead: 2 });
    expect(discoveryCalls.filter(({ method }) => method === 'list')).toHaveLength(33);
    expect(table.estimatedBytes).toBe(120 * 677);
  });

  test('is nothing with a declared schema and partitioning, and no footer with a schema alone', async () => {
    const schema = fields({ id: INT, a: STRING, b: INT });
    expect((await openLake({ path, schema, partitionedBy: ['a', 'b'] })).discoveryCalls).toEqual([]);
    const partly = await openLake({ path, schema: schema.slice(0, 2) });
    expect([partly.schema, partly.table.discovery.filesRead]).toEqual(['id int, a string, b int', 0]);
    await expect(openLake({ path, schema, partitionedBy: ['c'] })).rejects.toThrow('PARTITION_COLUMN_NOT_FOUND');
    expect(await (await openLake({ path: lake(), schema })).paths()).toEqual([]);
  });
});

describe('schemas across files', async () => {
  const duckdb = await (await DuckDBInstance.create()).connect();
  async function lakeOf(...selects) {
    const root = lake();
    for (const [i, select] of selects.entries()) {
      const path = `${root}/k=${i}/f.parquet`;
      mkdirSync(dirname(path));
      await duckdb.run(`COPY (SELECT ${select}) TO '${path}'`);
    }
    return root;
  }

  test.each([
    ['1 a, 2 b', '1 b, 2 a', 'a int, b int'],
    ['1 a', '1 a, 2 c', 'a int, c int'],
    ['[{i: 1}] s', '[{j: 1, I: 2::BIGINT}] s', 's array<struct<i:bigint,j:int>>'],
    ['1 userId', '1 userid', 'userId int'],
    ['1 a, 1::FLOAT b, 1 c', '1::BIGINT a, 1::DOUBLE b, 1::FLOAT c', 'a bigint, b double, c double'],
    ['1::DECIMAL(4,2) d', '1000::DECIMAL(5,1) d', 'd decimal(6,2)'],
    ['1 "service.name"', '1 "service.name"', 'service.name int'],
  ])('%s and %s unite', async (first, last, united) => {
    expect((await openLake(await lakeOf(first, last))).schema).toBe(`${united}, k int`);
  });

  test('the directory types a column that the files store, and the files place it', async () => {
    const table = await openLake(await lakeOf("1 a, 'x' k, 2 b", '1 a, 1.5 k'), { mergeSchema: true });
    expect(table.schema).toBe('a int, k int, b int');
  });

  test('only mergeSchema reads the files in between, and fails on a clash', async () => {
    const path = await lakeOf('1 a', '1 a, 2 b', '1 a');
    expect((await openLake(path)).schema).toBe('a int, k int');
    expect((await openLake(path, { mergeSchema: true })).schema).toBe('a int, b int, k int');
    const clashing = await lakeOf('1::BIGINT a', '1::DOUBLE a');
    expect((await openLake(clashing)).schema).toBe('a bigint, k int');
    await expect(openLake(clashing, { mergeSchema: true })).rejects.toThrow(/CANNOT_MERGE_SCHEMAS.*"a".*k=1/);
  });

  test.each([false, true])('damaged and empty files are passed over (mergeSchema: %s)', async (mergeSchema) => {
    const path = lake('k=1/f!', 'k=2/f', 'k=3/f!');
    writeFileSync(`${path}/k=2/empty`, '');
    expect((await openLake(path, { mergeSchema })).schema).toBe('id int, v string, k int');
  });

  test('the NULL type takes on the other, and b stays apart from B of the same file', () => {
    const merged = (a, b) => typeName(structType(mergeFields(fields(a), fields(b), expect.unreachable)));
    expect(merged({ a: VOID, b: arrayType(INT) }, { a: INT, b: arrayType(VOID) })).toBe('struct<a:int,b:array<int>>');
    expect(merged({ b: INT }, { B: STRING, b: INT })).toBe('struct<b:int,B:string>');
  });
});
