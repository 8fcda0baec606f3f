import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failureOf, ON_WORKERS } from '../support/engine.ts';
import { dataFilesOf, range, treeOf } from '../support/writing.ts';
import { editMetadata, metadataFiles, metadataOf, useEngine } from './support.ts';

const { open, fresh, copyOf } = useEngine();
const DYNAMIC = 'SET spark.sql.sources.partitionOverwriteMode = dynamic';
/** Without metrics, only a partition can rule out a file. */
const NO_METRICS = "TBLPROPERTIES ('write.metadata.metrics.default' = 'none')";

async function created(definition, options) {
  const path = fresh();
  const engine = await open(options);
  await engine.db.query(`CREATE TABLE t ${definition.replace('USING iceberg', `USING iceberg LOCATION '${path}'`)}`);
  return { ...engine, path };
}

describe('hidden partitioning', () => {
  const ROWS = `SELECT id, int(id - 6) AS n, date_add(DATE'2023-11-20', int(id) * 10) AS d,
    timestampadd(MINUTE, int(id) * 30, TIMESTAMP'2024-01-01 22:00:00') AS ts, concat(char(97 + id % 3), 'é', id) AS s,
    CAST(id * 0.25 AS DECIMAL(5, 2)) AS amount, named_struct('k', id % 2) AS nested FROM range(12)`;

  test.each([
    ['years(d)', 2, 'd', "DATE'2023-12-30'"],
    ['months(d)', 5, 'd', "DATE'2024-01-29'"],
    ['days(ts)', 2, 'ts', "TIMESTAMP'2024-01-01 23:30:00'"],
    ['hours(ts)', 6, 'ts', "TIMESTAMP'2024-01-02 00:00:00'"],
    ['bucket(4, id)', 4, 'id', '7L'],
    ['bucket(3, s)', 3, 's', "'bé4'"],
    ['truncate(5, n)', 4, 'n', '-1'],
    ['truncate(s, 2)', 3, 's', "'bé4'"],
    ['truncate(100, amount)', 3, 'amount', '1.75'],
    ['identity(nested.k)', 2, 'nested.k', '1L'],
    ['d', 12, 'd', "DATE'2024-01-29'"],
  ])('%s: a filter or a join opens one of %i files', async (term, files, column, value) => {
    const { path, rows, filesRead } = await created(`USING iceberg PARTITIONED BY (${term}) ${NO_METRICS} AS ${ROWS}`);
    expect(dataFilesOf(path)).toHaveLength(files);
    expect(await rows('SELECT * FROM t ORDER BY id')).toEqual(await rows(ROWS));
    const expected = await rows(`SELECT id FROM (${ROWS}) WHERE ${column} = ${value} ORDER BY id`);
    expect(expected).not.toEqual([]);
    const joined = `SELECT t.id FROM t JOIN (SELECT DISTINCT ${column} AS key FROM (${ROWS}) WHERE ${column} = ${value}) k ON t.${column} = k.key ORDER BY 1`;
    for (const sql of [`SELECT id FROM t WHERE ${column} = ${value} ORDER BY id`, joined])
      expect([await filesRead(sql), await rows(sql)]).toEqual([1, expected]);
  });

  test('ranges, functions and NULL prune too', async () => {
    const { db, filesRead, rows } = await created(`USING iceberg PARTITIONED BY (months(d)) ${NO_METRICS} AS ${ROWS}`);
    await db.query('INSERT INTO t (id) VALUES (99)');
    const filters = ["d >= '2024-02-01'", 'year(d) = 2023', 'd IS NULL', "d IN ('2023-11-01', '2024-03-31')", 'id = 1'];
    const counts = [];
    for (const filter of filters) counts.push(await filesRead(`SELECT * FROM t WHERE ${filter}`));
    expect(counts).toEqual([2, 2, 1, 2, 6]);
    expect((await rows('DESCRIBE t')).at(-1)).toEqual(['Part 0', 'months(d)', '']);
  });

  test.each([
    ['INT', 32n, 'int'],
    ['BIGINT', 64n, 'long'],
    ['INT', 32n, 'long'],
  ])('the least %s, whose %s bits wrap when it is truncated, is found in a column of %s', async (type, bits, now) => {
    const [least, most] = [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
    const { db, column, path } = await created(`(x ${type}) USING iceberg PARTITIONED BY (truncate(100, x))`);
    await db.query(`INSERT INTO t VALUES (${least}), (0), (${most})`);
    editMetadata(path, ({ schemas: [{ fields }] }) => Object.assign(fields[0], { type: now }));
    for (const filter of ['x < 0', `x = ${least}`])
      expect(await column(`SELECT string(x) FROM t WHERE ${filter}`)).toEqual([String(least)]);
  });

  test('workers compute the same partitions, in UTC whatever the time zone', async () => {
    const config = { ...ON_WORKERS.config, 'spark.sql.session.timeZone': 'Asia/Tokyo' };
    const { column } = await created(`USING iceberg PARTITIONED BY (days(ts)) AS ${ROWS}`, { ...ON_WORKERS, config });
    expect(await column('SHOW PARTITIONS t')).toEqual(['ts_day=2024-01-01']);
  });

  test('any text can be a partition', async () => {
    const values = ['', null, 'null', '../x', 'a%3Ab', 'A', 'a', '_x', 'é'.repeat(300), `${'é'.repeat(300)}!`];
    const { db, column, path } = await created('(i INT, s STRING) USING iceberg PARTITIONED BY (s)');
    await db.write(
      values.map((s, i) => ({ i, s })),
      path,
      { mode: 'append' },
    );
    expect(await column('SELECT s FROM t ORDER BY i')).toEqual(values);
    expect(new Set(dataFilesOf(path).map((file) => file.toLowerCase())).size).toBe(values.length);
  });

  test.each([
    ['hours(d)', 'INVALID_PARTITION_TRANSFORM'],
    ['bucket(0, d)', 'INVALID_PARTITION_TRANSFORM'],
    ['bucket(4, x)', 'INVALID_PARTITION_TRANSFORM'],
    ['weeks(d)', 'INVALID_PARTITION_TRANSFORM'],
    ['years(d), months(d)', 'INVALID_PARTITION_TRANSFORM'],
    ['months(e)', 'COLUMN_NOT_DEFINED_IN_TABLE'],
  ])('%s is refused', async (terms, code) => {
    const { failure } = await open();
    expect((await failure(`CREATE TABLE t (d DATE, x DOUBLE) USING iceberg PARTITIONED BY (${terms})`)).code).toBe(
      code,
    );
  });
});

describe('overwrites', () => {
  const TABLE = '(v INT, d DATE, r STRING) USING iceberg PARTITIONED BY (months(d), r)';
  const FIRST =
    "INSERT INTO t VALUES (1, DATE'2024-01-05', 'a'), (2, DATE'2024-02-05', 'a'), (3, DATE'2024-02-06', 'b')";

  test.each([
    ["INSERT OVERWRITE t VALUES (9, DATE'2024-02-20', 'a')", false, [9]],
    ["INSERT OVERWRITE t VALUES (9, DATE'2024-02-20', 'a')", true, [1, 3, 9]],
    ["INSERT OVERWRITE t PARTITION (r = 'a') VALUES (9, DATE'2024-02-20')", false, [3, 9]],
    ["INSERT OVERWRITE t PARTITION (r = 'a') VALUES (9, DATE'2024-02-20')", true, [1, 3, 9]],
    ['INSERT OVERWRITE t SELECT * FROM t WHERE false', true, [1, 2, 3]],
    ['INSERT OVERWRITE t SELECT v + 1, d, r FROM t', false, [2, 3, 4]],
  ])('%s, dynamic: %s', async (sql, isDynamic, expected) => {
    const { db, column } = await created(TABLE);
    await db.query(FIRST);
    const [first] = await column('DESCRIBE HISTORY t');
    if (isDynamic) await db.query(DYNAMIC);
    await db.query(sql);
    expect(await column('SELECT v FROM t ORDER BY v')).toEqual(expected);
    expect(await column(`SELECT v FROM t VERSION AS OF ${first} ORDER BY v`)).toEqual([1, 2, 3]);
  });

  test('a file of an earlier spec goes or stays whole, or the overwrite is refused', async () => {
    const { db, column, failure, path } = await created('(v INT, d DATE) USING iceberg');
    await db.query("INSERT INTO t VALUES (1, DATE'2024-01-05'), (2, DATE'2024-01-25')");
    await db.query("INSERT INTO t VALUES (3, DATE'2024-02-05'), (4, DATE'2024-03-05')");
    editMetadata(path, (metadata) => {
      const fields = [{ 'source-id': 2, 'field-id': 1000, name: 'd_month', transform: 'month' }];
      metadata['partition-specs'].push({ 'spec-id': 1, fields });
      Object.assign(metadata, { 'default-spec-id': 1, 'last-partition-id': 1000 });
    });
    await db.query(DYNAMIC);
    await db.query("INSERT OVERWRITE t VALUES (9, DATE'2024-01-10')");
    const before = dataFilesOf(path);
    expect((await failure("INSERT OVERWRITE t VALUES (8, DATE'2024-03-10')")).code).toBe(
      'CANNOT_OVERWRITE_PART_OF_FILE',
    );
    expect([await column('SELECT v FROM t ORDER BY v'), dataFilesOf(path)]).toEqual([[3, 4, 9], before]);
  });

  test('an earlier file whose least value wraps when it is truncated may hold any partition', async () => {
    const { db, failure, path } = await created(
      'USING iceberg AS SELECT explode(array(-2147483648, 0, 2147483647)) AS x',
    );
    editMetadata(path, (metadata) => {
      const fields = [{ 'source-id': 1, 'field-id': 1000, name: 'x_trunc', transform: 'truncate[100]' }];
      metadata['partition-specs'].push({ 'spec-id': 1, fields });
      Object.assign(metadata, { 'default-spec-id': 1, 'last-partition-id': 1000 });
    });
    await db.query(DYNAMIC);
    expect((await failure('INSERT OVERWRITE t VALUES (1)')).code).toBe('CANNOT_OVERWRITE_PART_OF_FILE');
  });

  test('a field that version 1 has dropped does not shield the files that it divided', async () => {
    const { db, column, path } = await created(
      "(v INT, p INT, q INT) USING iceberg PARTITIONED BY (p, q) TBLPROPERTIES ('format-version' = 1)",
    );
    await db.query('INSERT INTO t VALUES (1, 1, 1), (2, 1, 2), (3, 1, NULL), (4, 2, 1)');
    editMetadata(path, (metadata) => {
      const [p, q] = metadata['partition-specs'][0].fields;
      metadata['partition-specs'].push({ 'spec-id': 1, fields: [p, { ...q, transform: 'void' }] });
      metadata['default-spec-id'] = 1;
    });
    await db.query(DYNAMIC);
    for (const v of [8, 9]) {
      await db.query(`INSERT OVERWRITE t VALUES (${v}, 1, ${v})`);
      expect(await column('SELECT v FROM t ORDER BY v')).toEqual([4, v]);
    }
  });

  test('a new definition replaces every row, so the dynamic mode refuses it', async () => {
    const { db, rows, path } = await created(TABLE);
    await db.query(FIRST);
    const options = { mode: 'overwrite', overwriteSchema: true, partitionOverwriteMode: 'dynamic', partitionBy: ['r'] };
    const before = await rows('SELECT * FROM t ORDER BY v');
    const anew = "SELECT 'new' AS v, 'a' AS r";
    await expect(db.write(anew, path, options)).rejects.toThrow('a dynamic overwrite keeps some');
    expect(await rows('SELECT * FROM t ORDER BY v')).toEqual(before);
    await db.write(anew, path, { ...options, partitionOverwriteMode: 'static' });
    expect(await rows('SELECT * FROM t')).toEqual([['new', 'a']]);
  });

  test('OPTIMIZE applies deletes, and merges only within a partition', async () => {
    const path = copyOf('deletes');
    const [file] = metadataFiles(path);
    cpSync(file, join(path, 'metadata', 'v1.metadata.json'));
    rmSync(file);
    const { db, column, filesRead } = await open({ tables: { t: path } });
    const before = await column('SELECT id FROM t ORDER BY id');
    await db.query('OPTIMIZE t');
    expect([await column('SELECT id FROM t ORDER BY id'), await filesRead('SELECT * FROM t')]).toEqual([before, 2]);
    await db.query("INSERT OVERWRITE t PARTITION (region = 'eu') VALUES (2)");
    expect(await column('SELECT id FROM t ORDER BY id')).toEqual([2n, ...before.filter((id) => id >= 50n && id < 60n)]);
  });
});

describe('commits', () => {
  test('appends at once are all kept, even those that create the table', async () => {
    const path = fresh();
    const engines = await Promise.all(range(5, () => open({ tables: { t: path } })));
    const options = { format: 'iceberg', mode: 'append', partitionBy: ['bucket(2, v)'] };
    await Promise.all(engines.map(({ db }, v) => db.write(`SELECT ${v} AS v`, path, options)));
    expect(await engines[0].column('SELECT v FROM t ORDER BY v')).toEqual(range(5));
    expect(readFileSync(join(path, 'metadata', 'version-hint.text'), 'utf8')).toBe('5');
    // A list and a manifest for each, and nothing from the attempts that lost.
    expect(treeOf(path).filter((name) => name.endsWith('.avro'))).toHaveLength(10);
  });

  test.each([
    ['a', 'CONCURRENT_WRITE', [1, 2]],
    ['b', undefined, [2, 9]],
  ])('an overwrite of a, while another write adds to %s', async (partition, code, expected) => {
    const { db, column, path } = await created('(v INT, r STRING) USING iceberg PARTITIONED BY (r)');
    await db.query("INSERT INTO t VALUES (1, 'a')");
    const rival = fresh();
    cpSync(path, rival, { recursive: true });
    await (await open({ tables: { t: rival } })).db.query(`INSERT INTO t VALUES (2, '${partition}')`);
    // The function runs after the overwrite was planned, and lays the other commit into the table.
    db.registerFunction('interrupt', { params: ['BIGINT'], returns: 'INT' }, () => {
      cpSync(rival, path, { recursive: true });
      return 9;
    });
    const outcome = await db
      .query("INSERT OVERWRITE t PARTITION (r = 'a') SELECT interrupt(id) FROM range(1)")
      .catch((error) => error);
    expect([outcome.code, await column('SELECT v FROM t ORDER BY v')]).toEqual([code, expected]);
  });

  test('many small manifests are merged', async () => {
    const { db, column, path } = await created(
      "(v INT) USING iceberg TBLPROPERTIES ('commit.manifest.min-count-to-merge' = 3)",
    );
    for (const v of range(3)) await db.query(`INSERT INTO t VALUES (${v})`);
    const early = readdirSync(join(path, 'metadata')).filter((name) => name.endsWith('.avro'));
    await db.query('INSERT INTO t VALUES (3)');
    for (const name of early) rmSync(join(path, 'metadata', name));
    expect(await (await open({ tables: { t: path } })).column('SELECT v FROM t ORDER BY v')).toEqual(range(4));
    expect(await column('SELECT count(*) FROM t')).toEqual([4n]);
  });

  test("a catalog's table, or one version of a table, is not written behind its back", async () => {
    const { path } = await created('(number BIGINT, ts TIMESTAMP) USING iceberg');
    for (const [t, code] of [
      [copyOf('imported'), 'UNSUPPORTED_INSERT.NOT_ALLOWED'],
      [metadataFiles(path)[0], 'NOT_A_TABLE'],
    ]) {
      const { failure } = await open({ tables: { t } });
      expect((await failure('INSERT INTO t VALUES (1, NULL)')).code).toBe(code);
    }
  });
});

describe('columns', () => {
  test('new ones get new ids at any depth, and a replaced table keeps its past', async () => {
    const { db, rows, column, path } = await created("USING iceberg AS SELECT 1 AS a, named_struct('x', 1) AS s");
    const wider = "SELECT 2 AS a, named_struct('x', 2, 'y', 3) AS s, 'new' AS b";
    await db.write(wider, path, { mode: 'append', mergeSchema: true });
    expect(await rows('SELECT a, s.y, b FROM t ORDER BY a')).toEqual([
      [1, null, null],
      [2, 3, 'new'],
    ]);
    const [before] = await column('DESCRIBE HISTORY t');
    await db.query(
      `CREATE OR REPLACE TABLE t USING iceberg PARTITIONED BY (a) LOCATION '${path}' AS SELECT 'text' AS a`,
    );
    expect(await rows('SELECT * FROM t')).toEqual([['text']]);
    expect(await column(`SELECT a FROM t VERSION AS OF ${before} ORDER BY a`)).toEqual([1, 2]);
    expect(metadataOf(path).schemas.map(({ fields }) => fields.map(({ id }) => id))).toEqual([[1, 2], [1, 2, 5], [6]]);
  });

  const MERGE = { mode: 'append', mergeSchema: true };

  test.each([
    'uuid',
    'fixed[4]',
    'time',
    { type: 'list', 'element-id': 3, 'element-required': false, element: 'uuid' },
  ])('a merge does not replace a column of %j with one that coppice can write', async (type) => {
    const { db, path } = await created('(a INT, b STRING) USING iceberg');
    editMetadata(path, ({ schemas: [{ fields }] }) => Object.assign(fields[1], { type }));
    const before = treeOf(path);
    const { code } = await failureOf(db.write('SELECT 1 AS a', path, MERGE));
    expect([code, treeOf(path)]).toEqual(['UNSUPPORTED_FEATURE', before]);
  });

  test('a merge keeps identifier fields, docs and defaults, and a replacement revives none', async () => {
    const { db, path } = await created("(a INT NOT NULL COMMENT 'key', s STRUCT<x: INT>) USING iceberg");
    editMetadata(path, (metadata) => {
      metadata.schemas.push({ ...metadata.schemas[0], 'schema-id': 1, 'identifier-field-ids': [1] });
      metadata['current-schema-id'] = 1;
    });
    await db.write('SELECT 1 AS a', path, MERGE);
    expect(metadataOf(path)['current-schema-id']).toBe(1);

    const details = { doc: 'inner', 'initial-default': 4, 'write-default': 5 };
    editMetadata(path, ({ schemas }) => Object.assign(schemas[1].fields[1].type.fields[0], details));
    await db.write("SELECT 2 AS a, named_struct('y', 1) AS s, 3 AS b", path, MERGE);
    expect(metadataOf(path).schemas[2]).toMatchObject({
      'identifier-field-ids': [1],
      fields: [
        { id: 1, required: true, doc: 'key' },
        { type: { fields: [{ id: 3, ...details }, { id: 4 }] } },
        { id: 5 },
      ],
    });

    await db.query(`CREATE OR REPLACE TABLE t (a INT NOT NULL COMMENT 'key', s STRUCT<x: INT, y: INT>, b INT)
      USING iceberg LOCATION '${path}'`);
    const { schemas, 'current-schema-id': current } = metadataOf(path);
    expect([current, schemas[current]['identifier-field-ids']]).toEqual([3, undefined]);
  });

  test.each([
    [
      'a',
      undefined,
      [
        [1, null],
        [2, 'theirs'],
        [9, null],
      ],
    ],
    [
      'a, 0 AS c',
      'CONCURRENT_WRITE',
      [
        [1, null],
        [2, 'theirs'],
      ],
    ],
  ])('a merge of %s keeps a column that another write has just added', async (columns, code, expected) => {
    const { db, rows, path } = await created('USING iceberg AS SELECT 1 AS a');
    const rival = fresh();
    cpSync(path, rival, { recursive: true });
    await (await open()).db.write("SELECT 2 AS a, 'theirs' AS b", rival, MERGE);
    db.registerFunction('interrupt', { params: ['BIGINT'], returns: 'INT' }, () => {
      cpSync(rival, path, { recursive: true });
      return 9;
    });
    const outcome = await db
      .write(`SELECT interrupt(id) AS ${columns} FROM range(1)`, path, MERGE)
      .catch((error) => error);
    expect([outcome.code, await rows('SELECT * FROM t ORDER BY a')]).toEqual([code, expected]);
  });

  test.each(['prototype', 'constructor', '__proto__'])(
    'a tag or a property named %s outlives a commit',
    async (name) => {
      const { db, column, path } = await created('USING iceberg AS SELECT 1 AS v');
      editMetadata(path, (metadata) => {
        metadata.refs = { ...metadata.refs, [name]: { ...metadata.refs.main, type: 'tag' } };
        metadata.properties = { [name]: 'kept' };
      });
      await db.query('INSERT INTO t VALUES (2)');
      expect(Object.entries(metadataOf(path).properties)).toEqual([[name, 'kept']]);
      expect(await column(`SELECT v FROM t VERSION AS OF '${name}'`)).toEqual([1]);
    },
  );

  test('required parts and write defaults hold', async () => {
    const { db, rows, failure, path } = await created('(a INT NOT NULL, l ARRAY<INT>, b STRING) USING iceberg');
    editMetadata(path, ({ schemas: [{ fields }] }) => {
      fields[1].type['element-required'] = true;
      fields[2]['write-default'] = 'given';
    });
    for (const values of ['NULL, array(1)', '1, array(1, NULL)'])
      expect((await failure(`INSERT INTO t (a, l) VALUES (${values})`)).code).toBe('NOT_NULL_ASSERT_VIOLATION');
    await db.query('INSERT INTO t (a, l) VALUES (1, array(1)), (2, NULL)');
    expect(await rows('SELECT * FROM t ORDER BY a')).toEqual([
      [1, [1], 'given'],
      [2, null, 'given'],
    ]);
  });

  test('an initial default fills a field, but not in a NULL struct', async () => {
    const { rows, path } = await created(
      "USING iceberg AS SELECT id, if(id = 0, NULL, named_struct('x', id)) AS s FROM range(2)",
    );
    editMetadata(path, ({ schemas: [{ fields }] }) => {
      const y = { id: 8, name: 'y', required: false, type: 'date', 'initial-default': '2024-01-02' };
      fields[1].type.fields.push(y);
      fields.push({
        id: 9,
        name: 'p',
        required: false,
        type: { type: 'struct', fields: [{ ...y, id: 10 }] },
        'initial-default': {},
      });
    });
    expect(await rows('SELECT s.y, p.y AS py FROM t ORDER BY id')).toEqual([
      [null, '2024-01-02'],
      ['2024-01-02', '2024-01-02'],
    ]);
    expect(await rows("SELECT id FROM t WHERE s.y = '2024-01-02' AND p.y = '2024-01-02'")).toEqual([[1n]]);
    expect(await rows('SELECT id FROM t WHERE s.y IS NULL')).toEqual([[0n]]);
  });

  test('cut bounds and NaN never hide a row', async () => {
    const long = `${'z'.repeat(15)}\u{10FFFF}tail`;
    const { db, column, filesRead } = await created('(s STRING, x DOUBLE) USING iceberg');
    await db.query(`INSERT INTO t VALUES ('${long}', double('NaN')), ('m', 1)`);
    await db.query("INSERT INTO t VALUES ('a', 2)");
    for (const filter of [`s = '${long}'`, 'x > 5']) {
      const sql = `SELECT s FROM t WHERE ${filter}`;
      expect([await column(sql), await filesRead(sql)]).toEqual([[long], 1]);
    }
  });

  test('what Iceberg or coppice cannot store is refused by name', async () => {
    const { db, failure } = await open();
    expect((await failure("CREATE TABLE t USING iceberg AS SELECT INTERVAL '1' DAY AS i")).message).toContain(
      'INTERVAL',
    );
    expect(
      (await failure("CREATE TABLE t (a INT) USING iceberg TBLPROPERTIES ('format-version' = 3)")).message,
    ).toContain('version 3');
    expect((await failure('CREATE TABLE t (a INT, d DATE) PARTITIONED BY (months(d))')).message).toContain('Iceberg');
    const { path } = await created('(key STRING) USING iceberg');
    editMetadata(path, ({ schemas: [{ fields }] }) => Object.assign(fields[0], { type: 'uuid' }));
    expect((await failureOf(db.write([{ key: 'k' }], path, { mode: 'append' }))).message).toContain('type uuid');
  });
});
