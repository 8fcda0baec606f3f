import { cpSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ON_WORKERS } from '../support/engine.ts';
import { range } from '../support/writing.ts';
import { editMetadata, fixture, metadataFiles, metadataOf, useEngine } from './support.ts';

const { open, copyOf, fresh } = useEngine();
const on = (t, options = {}) => open({ tables: { t }, ...options });
const BIG = 2n ** 53n + 1n;

describe('a schema that has changed', () => {
  test('columns go by id: a renamed one keeps its data, and one added again has none', async () => {
    const { rows } = await on(fixture('evolved'));
    expect(await rows('SELECT id, renamed, again, level, ratio, price, region FROM t ORDER BY id')).toEqual([
      [1n, 'kept', null, 7, 0.5, '-1.25', 'eu'],
      [5_000_000_000n, 'new', 'back', 1, 2.5, '300.00', 'a/b:c'],
      [BIG, 'new', 'back', 1, 2.5, '300.00', 'us'],
    ]);
    expect(await rows("SELECT points[0].east, points[0].y, named['k'].b FROM t WHERE id = 1")).toEqual([[1, 2, 1]]);
    expect(await rows('SELECT id FROM t WHERE level = 7 AND again IS NULL')).toEqual([[1n]]);
  });

  test.each([
    ['id = 1', 1],
    ['id = 2', 0],
    [`id = ${BIG}`, 1],
    [`id = ${BIG - 1n}`, 0],
    ['ratio < 1', 1],
    ['price < 0', 1],
    ["region = 'us'", 1],
    ["region = 'eu'", 1],
  ])('bounds from before a promotion, and each spec, prune %s', async (filter, files) => {
    const { filesRead, rows } = await on(fixture('evolved'));
    expect(await filesRead(`SELECT * FROM t WHERE ${filter}`)).toBe(files);
    expect(await rows(`SELECT id FROM t WHERE ${filter}`)).toHaveLength(files);
  });

  test('files without ids go by the name mapping, in version 1', async () => {
    const { column } = await on(fixture('imported'));
    expect(await column('SELECT number FROM t ORDER BY 1')).toEqual([0n, 1n, 2n, 2n, 3n]);
  });

  test('a column that a file lacks comes from its partition, and types that Spark lacks are read', async () => {
    const { rows } = await on(fixture('unusual'));
    const key = 'f79c3e09-677c-4bbd-a479-3f349cb785e7';
    expect(await rows(`SELECT key, string(clock), string(code), source FROM t WHERE key = '${key}'`)).toEqual([
      [key, "INTERVAL '01:02:03' HOUR TO SECOND", 'ab', 'hive'],
    ]);
  });
});

describe('day(ts)', () => {
  test("keeps the day of the filter's bound, and checks its rows", async () => {
    const { filesRead, column } = await on(fixture('imported'));
    const sql = "SELECT number FROM t WHERE ts > '2024-01-02 10:00' ORDER BY 1";
    expect([await filesRead(sql), await column(sql)]).toEqual([2, [2n, 3n]]);
  });

  test('finds a row before 1970', async () => {
    const { filesRead, column } = await on(fixture('imported'));
    const sql = "SELECT number FROM t WHERE date(ts) = '1969-12-25'";
    expect([await filesRead(sql), await column(sql)]).toEqual([1, [0n]]);
    expect(await column('SHOW PARTITIONS t')).toContain('ts_day=1969-12-25');
  });

  test('spares the manifests of other days, unless the transform is unknown', async () => {
    const table = copyOf('imported');
    const manifests = readdirSync(join(table, 'metadata')).filter((name) => name.endsWith('-m0.avro'));
    const sql = "SELECT number FROM t WHERE ts >= '2024-01-03'";
    let needed = 0;
    for (const name of manifests) {
      const path = join(table, 'metadata', name);
      renameSync(path, `${path}.away`);
      await (await on(table)).rows(sql).catch(() => needed++);
      renameSync(`${path}.away`, path);
    }
    expect([manifests.length, needed]).toEqual([4, 1]);

    editMetadata(table, (metadata) => {
      metadata['partition-specs'][0].fields[0].transform = 'fortnight';
    });
    expect(await (await on(table)).column(sql)).toEqual([3n]);
  });
});

describe('deletes', () => {
  const without = (...gone) => [...range(30), ...range(10, (i) => 50 + i)].filter((id) => !gone.includes(id));
  const idsIn = async (from, options) =>
    (await (await on(fixture('deletes'), options)).column(`SELECT id FROM ${from} ORDER BY id`)).map(Number);

  test('of the same commit apply by position, and not by equality', async () => {
    expect(await idsIn('t VERSION AS OF 5184430069070270604')).toEqual(without(0, 25));
  });

  test('by equality stay in their partition', async () => {
    expect(await idsIn('t VERSION AS OF 2')).toEqual(without(0, 25, 2));
  });

  test.each([{}, ON_WORKERS, { config: { 'coppice.pruning.enabled': false } }])(
    'on a dropped column match NULL, in every partition, and spare newer rows (%j)',
    async (options) => {
      expect(await idsIn('t', options)).toEqual([...without(0, 25, 2, 7, 53, 57), 107]);
    },
  );

  test('count their positions from the start of the file, past pruned row groups', async () => {
    const { db } = await on(fixture('deletes'));
    const result = await db.query('SELECT id FROM t WHERE id BETWEEN 24 AND 26 ORDER BY id');
    expect(result.rows()).toEqual([{ id: 24n }, { id: 26n }]);
    expect(result.scans[0].metrics.rowGroupsSkipped).toBeGreaterThanOrEqual(2);
  });

  test('are not overlooked by answers from metadata, or by a top-k', async () => {
    const { rows } = await on(fixture('deletes'));
    expect(await rows('SELECT count(*), min(id) FROM t')).toEqual([[35n, 1n]]);
    expect(await rows('SELECT id FROM t ORDER BY id LIMIT 2')).toEqual([[1n], [3n]]);
  });
});

describe('time travel', () => {
  test('a tag has the schema of its time, and a branch the present one', async () => {
    const { rows } = await on(fixture('evolved'));
    expect(await rows("SELECT id, old, again FROM t VERSION AS OF 'first'")).toEqual([[1, 'kept', 'gone']]);
    expect(await rows("SELECT id, renamed, again FROM t VERSION AS OF 'side'")).toEqual([[1n, 'kept', null]]);
  });

  test('a timestamp picks the snapshot that was current, to the millisecond', async () => {
    const { rows, failure } = await on(fixture('evolved'));
    const [first, second] = metadataOf(fixture('evolved'))['snapshot-log'].map((entry) => entry['timestamp-ms']);
    const at = (time) => `SELECT count(*) FROM t TIMESTAMP AS OF timestamp_millis(${time})`;
    expect([await rows(at(first)), await rows(at(second - 1)), await rows(at(second))]).toEqual([
      [[1n]],
      [[1n]],
      [[3n]],
    ]);
    expect((await failure(at(first - 1))).code).toBe('VERSION_NOT_FOUND');
  });

  test.each(['5184430069070270605', "'constructor'"])('version %s is not taken for another', async (version) => {
    const { failure } = await on(fixture('deletes'));
    expect((await failure(`SELECT * FROM t VERSION AS OF ${version}`)).code).toBe('VERSION_NOT_FOUND');
  });

  test('DESCRIBE HISTORY lists exact ids, the newest first', async () => {
    const { db } = await on(fixture('deletes'));
    const history = (await db.query('DESCRIBE HISTORY t')).rows();
    expect(history.map(({ version, parent, refs }) => [version, parent, refs])).toEqual([
      [3n, 2n, ['main']],
      [2n, 5184430069070270604n, []],
      [5184430069070270604n, null, []],
    ]);
  });
});

describe('finding the current version', () => {
  const countIn = async (t) => (await (await on(t)).column('SELECT count(number) FROM t'))[0];
  const inMetadata = (table, name) => join(table, 'metadata', name);

  test('by folder, metadata file, URL or path in SQL', async () => {
    const table = fixture('imported');
    for (const source of [table, metadataFiles(table)[0], pathToFileURL(table)]) expect(await countIn(source)).toBe(5n);
    expect(await (await open()).column(`SELECT count(*) FROM iceberg.\`${table}\``)).toEqual([5n]);
  });

  test('a hint that lags is passed', async () => {
    const table = copyOf('imported');
    cpSync(metadataFiles(table)[0], inMetadata(table, 'v5.metadata.json'));
    renameSync(metadataFiles(table)[0], inMetadata(table, 'v4.metadata.json'));
    writeFileSync(inMetadata(table, 'v4.metadata.json'), 'not this one');
    writeFileSync(inMetadata(table, 'version-hint.text'), '4');
    expect(await countIn(table)).toBe(5n);
  });

  test.each(['v10.gz.metadata.json', 'v10.metadata.json.gz', '00010-a.gz.metadata.json'])('as %s', async (name) => {
    const table = copyOf('imported');
    const [file] = metadataFiles(table);
    writeFileSync(inMetadata(table, name), gzipSync(readFileSync(file)));
    rmSync(file);
    writeFileSync(inMetadata(table, name.replace('10', name.startsWith('v') ? '9' : '09')), 'older');
    expect(await countIn(table)).toBe(5n);
  });

  test('two files of one number are refused, unless the hint names one', async () => {
    const table = copyOf('imported');
    const [file] = metadataFiles(table);
    writeFileSync(file.replace(/-[^/]*$/, '-rival.metadata.json'), '{}');
    await expect(countIn(table)).rejects.toMatchObject({ code: 'AMBIGUOUS_ICEBERG_VERSION' });
    writeFileSync(inMetadata(table, 'version-hint.text'), `${basename(file, '.metadata.json')}\r\n`);
    expect(await countIn(table)).toBe(5n);
  });

  test('version 1 may have only its oldest keys', async () => {
    const table = copyOf('imported');
    editMetadata(table, (metadata) => {
      metadata.schema = metadata.schemas.at(-1);
      metadata['partition-spec'] = metadata['partition-specs'][0].fields.map((field) => ({
        ...field,
        'field-id': undefined,
      }));
      const later = [
        'schemas',
        'current-schema-id',
        'partition-specs',
        'default-spec-id',
        'refs',
        'sort-orders',
        'table-uuid',
      ];
      for (const key of later) delete metadata[key];
      const manifests = readdirSync(join(table, 'metadata')).filter((name) => name.endsWith('-m0.avro'));
      Object.assign(metadata.snapshots.at(-1), {
        'manifest-list': undefined,
        manifests: manifests.map((name) => `file:///warehouse/imported/metadata/${name}`),
      });
    });
    expect(await countIn(table)).toBe(5n);
  });
});

describe('names that differ only in letter case', () => {
  async function twins(partitioning) {
    const path = fresh();
    const engine = await open();
    await engine.db.query(`CREATE TABLE t USING iceberg ${partitioning} LOCATION '${path}'
      AS SELECT 0 AS id, 1 AS k, 2 AS j, named_struct('x', 3, 'y', 4, 'z', 5) AS s`);
    editMetadata(path, ({ schemas: [{ fields }] }) => {
      fields.find(({ name }) => name === 'j').name = 'K';
      fields.find(({ name }) => name === 's').type.fields[1].name = 'X';
    });
    return on(path);
  }

  test.each(['', 'PARTITIONED BY (k)', 'PARTITIONED BY (j)'])(
    'are named, and others read: %s',
    async (partitioning) => {
      const { failure, rows } = await twins(partitioning);
      for (const [sql, names] of [
        ['SELECT * FROM t', '"k" and "K"'],
        ['SELECT b FROM t AS u(a, b, c, d)', '"k" and "K"'],
        ['SELECT c FROM t AS u(a, b, c, d)', '"k" and "K"'],
        ['SELECT a FROM t AS u(a, b, c, d) WHERE b = 1', '"k" and "K"'],
        ['SELECT s FROM t', '"x" and "X"'],
      ]) {
        const { code, message } = await failure(sql);
        expect([code, message], sql).toEqual(['AMBIGUOUS_REFERENCE', expect.stringContaining(names)]);
      }
      expect(await rows('SELECT id, s.z FROM t')).toEqual([[0, 5]]);
    },
  );
});

describe('refusals', () => {
  test.each([
    [{ 'format-version': 3 }, 'UNSUPPORTED_FEATURE', 'format version 3'],
    [{ properties: { 'encryption.key-id': 'k' } }, 'UNSUPPORTED_FEATURE', 'encryption'],
    [
      { schemas: [{ 'schema-id': 1, fields: [{ id: 1, name: 'v', required: false, type: 'variant' }] }] },
      'UNSUPPORTED_FEATURE',
      'variant',
    ],
    [{ location: 7 }, 'INVALID_ICEBERG_METADATA', '"location"'],
    [{ snapshots: {} }, 'INVALID_ICEBERG_METADATA', '"snapshots"'],
    [{ snapshots: [{ 'snapshot-id': 'x' }] }, 'INVALID_ICEBERG_METADATA', '"snapshots.0.snapshot-id"'],
    [{ 'current-snapshot-id': 12 }, 'INVALID_ICEBERG_METADATA', 'current snapshot'],
  ])('%j', async (change, code, words) => {
    const table = copyOf('imported');
    editMetadata(table, (metadata) => Object.assign(metadata, change));
    const error = await (await on(table)).failure('SELECT * FROM t');
    expect([error.code, error.message]).toEqual([code, expect.stringContaining(words)]);
  });

  test.each(['eu.avro', 'own.avro', 'snap-3.avro'])('%s, cut short, is not taken for fewer rows', async (name) => {
    const table = copyOf('deletes');
    const path = join(table, 'metadata', name);
    const bytes = readFileSync(path);
    // The header ends with the marker that also ends each block.
    const headerEnd = bytes.indexOf(bytes.subarray(-16)) + 16;
    for (const length of [bytes.length - 5, ...(name.startsWith('snap') ? [] : [headerEnd]), 10, 0]) {
      truncateSync(path, length);
      expect(await (await on(table)).failure('SELECT * FROM t')).toMatchObject({
        code: 'INVALID_ICEBERG_METADATA',
        path,
      });
    }
  });

  test('allowedPaths holds for the files that metadata names', async () => {
    const [inside, outside] = [copyOf('imported'), fresh()];
    cpSync(inside, outside, { recursive: true });
    editMetadata(inside, ({ snapshots }) => {
      snapshots.at(-1)['manifest-list'] = join(outside, 'metadata', basename(snapshots.at(-1)['manifest-list']));
    });
    expect(await (await on(inside)).rows('SELECT * FROM t')).toHaveLength(5);
    const { failure } = await on(inside, { allowedPaths: [inside] });
    expect((await failure('SELECT * FROM t')).code).toBe('PATH_NOT_ALLOWED');
  });
});
