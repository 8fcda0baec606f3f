import { DuckDBInstance } from '@duckdb/node-api';
import { makeData, Table, Utf8, Vector } from 'apache-arrow';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { ON_WORKERS, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const [fact, monthly, flat, padded] = [newDirectory(), newDirectory(), newDirectory(), newDirectory()];

const DPP = 'spark.sql.optimizer.dynamicPartitionPruning';
const NO_BROADCAST = { 'spark.sql.autoBroadcastJoinThreshold': '-1' };

const tables = {
  // One file for each k from 0 to 9, and one for NULL.
  fact,
  monthly,
  flat,
  padded,
  dim: Array.from({ length: 10 }, (_, k) => ({ k, zone: Math.floor(k / 2), name: `n${k}` })),
  few: [{ k: 3 }, { k: 4 }],
  nullable: [{ k: 3 }, { k: null }],
  zones: Array.from({ length: 5 }, (_, zone) => ({ zone, label: `z${zone}` })),
};

beforeAll(async () => {
  const duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const copy = (select, path, options) => duckDb.run(`COPY (${select}) TO '${path}' (FORMAT parquet, ${options})`);
  await copy('SELECT i AS id, nullif(i % 11, 10)::INT AS k FROM range(11000) t(i)', fact, 'PARTITION_BY (k)');
  await copy(
    'SELECT i AS id, 2023 + i % 2 AS year, 1 + i // 2 % 12 AS month FROM range(240) t(i)',
    monthly,
    'PARTITION_BY (year, month)',
  );
  await copy(
    "SELECT i AS id, lpad((i % 3)::TEXT, 1 + (i % 2)::INT, '0') || ' ' AS k FROM range(600) t(i)",
    padded,
    'PARTITION_BY (k)',
  );
  await copy("SELECT i AS id, if(i = 5, 'nan'::DOUBLE, i) AS x FROM range(20480) t(i)", flat, 'ROW_GROUP_SIZE 2048');
});

/** Runs a query, and checks that it gives the rows that it gives with nothing pruned. */
async function run(sql: string, config = {}, more = {}) {
  const options = { tables: { ...tables, ...more } };
  const result = await queryOnce(sql, { ...options, config });
  const unpruned = await queryOnce(sql, {
    ...options,
    config: { ...config, 'coppice.pruning.enabled': false, [`${DPP}.enabled`]: false },
  });
  expect(result.rows()).toEqual(unpruned.rows());
  const plan = await (await connect({ ...options, config })).explain(sql);
  const files = result.scans.reduce((sum, { metrics }) => sum + metrics.filesRead, 0);
  return { n: Number(result.rows()[0].n), files, metrics: result.scans[0]?.metrics, verdicts: plan.toJSON().joins };
}

const count = (from: string) => `SELECT count(*) AS n FROM ${from}`;
const FILTERED = count("fact f JOIN dim d ON f.k = d.k WHERE d.name IN ('n3', 'n4')");

describe('prunes where Spark reads every file', () => {
  test.each([
    ['a sort-merge join', FILTERED.replace('SELECT', 'SELECT /*+ MERGE(d) */'), {}, 2000, /not broadcast/],
    ['a shuffled hash join', FILTERED.replace('SELECT', 'SELECT /*+ SHUFFLE_HASH(d) */'), {}, 2000, /not broadcast/],
    ['broadcast switched off', FILTERED, NO_BROADCAST, 2000, /not broadcast/],
    [
      'a right outer join',
      count('fact f RIGHT JOIN (SELECT * FROM dim WHERE zone = 1) d ON f.k = d.k'),
      {},
      2000,
      /join type/,
    ],
    ['an unfiltered dimension', count('fact f JOIN few d ON f.k = d.k'), {}, 2000, /selective filter/],
    ['null-safe keys', count('fact f JOIN nullable d ON f.k <=> d.k'), {}, 2000, /<=>/],
    [
      'a snowflake',
      count("fact f JOIN dim d ON f.k = d.k JOIN zones z ON d.zone = z.zone WHERE z.label = 'z1'"),
      {},
      2000,
      /filter/,
    ],
    [
      'a snowflake joined in the order written',
      count("fact f JOIN dim d ON f.k = d.k JOIN zones z ON d.zone = z.zone WHERE z.label = 'z1'"),
      { 'spark.sql.optimizer.excludedRules': 'ReorderJoin' },
      2000,
      /filter/,
    ],
  ])('%s', async (_, sql, config, rows, why) => {
    const { n, files, verdicts } = await run(sql, config);
    expect([n, files]).toEqual([rows, 2]);
    expect(verdicts).toContainEqual(expect.objectContaining({ prunes: true, beyondSpark: expect.stringMatching(why) }));
  });

  test('a key that is not a partition column skips row groups, by its set rather than its range', async () => {
    const { n, metrics, verdicts } = await run(
      count('flat f JOIN ends e ON f.id = e.id'),
      {},
      { ends: [{ id: 1n }, { id: 20_000n }] },
    );
    expect([n, metrics.rowGroupsRead, metrics.rowGroupsSkipped]).toEqual([2, 2, 8]);
    expect(verdicts).toMatchObject([
      { prunes: false, reason: expect.stringMatching(/not a partition column.*row groups/) },
    ]);
  });

  test('too many keys skip by their range', async () => {
    const many = Array.from({ length: 3000 }, (_, i) => ({ id: BigInt(5000 + i) }));
    const { n, metrics } = await run(count('flat f JOIN many m ON f.id = m.id'), {}, { many });
    expect([n, metrics.rowGroupsRead]).toEqual([3000, 2]);
  });
});

describe('prunes as Spark does', () => {
  test('by a filtered broadcast, without claiming more', async () => {
    const { files, verdicts } = await run(FILTERED, { [`${DPP}.reuseBroadcastOnly`]: true });
    expect(files).toBe(2);
    expect(verdicts).toEqual([
      { id: expect.any(Number), name: 'BroadcastHashJoin', prunes: true, reason: expect.stringContaining('fact by k') },
    ]);
  });

  test('by an expression of several partition columns', async () => {
    const sql = count(
      'monthly m JOIN (SELECT make_date(2024, k, 1) AS day FROM few) d ON make_date(m.year, m.month, 1) = d.day',
    );
    expect(await run(sql)).toMatchObject({ n: 20, files: 2 });
  });

  test('by a scalar subquery in any comparison', async () => {
    expect(await run(count('fact WHERE k > (SELECT max(k) FROM few) + 2'))).toMatchObject({ n: 3000, files: 3 });
  });
});

describe('chooses the side that prunes', () => {
  const filesOf = async (sql) =>
    (await queryOnce(sql, { tables })).scans.map(({ table, metrics }) => `${table} ${metrics.filesRead}`).sort();
  const BOTH = count('fact f JOIN monthly m ON f.k = m.month');

  test.each([
    ['f.id = 3', ['fact 10', 'monthly 2']],
    ['m.id = 4', ['fact 1', 'monthly 24']],
    ['m.month = (SELECT max(k) FROM few) AND f.id > 5', ['fact 1', 'monthly 2']],
    ['f.k = (SELECT max(k) FROM few)', ['fact 1', 'monthly 2']],
  ])('of two partitioned tables, the one with the filter %s', async (filter, files) => {
    expect(await filesOf(`${BOTH} WHERE ${filter}`)).toEqual(files);
  });

  test.each([
    ['f', ['fact 10', 'monthly 2']],
    ['m', ['fact 1', 'monthly 24']],
  ])('of two filtered tables, the one that Spark broadcasts: %s', async (name, files) => {
    const sql = `${BOTH.replace('SELECT', `SELECT /*+ BROADCAST(${name}) */`)} WHERE f.id = 3 AND m.id = 4`;
    expect(await filesOf(sql)).toEqual(files);
  });
});

describe('prunes by an uncorrelated subquery', () => {
  test.each([
    ['fact WHERE NOT EXISTS (SELECT 1 FROM few)', 0, 0],
    ['fact WHERE NOT EXISTS (SELECT 1 FROM few WHERE k = 0)', 11_000, 11],
    ['fact WHERE k = 1 OR EXISTS (SELECT 1 FROM few WHERE k = 0)', 1000, 1],
    ['dim d LEFT JOIN fact f ON f.id % 10 = d.k AND f.k > (SELECT max(k) + 4 FROM few)', 1000, 1],
  ])('%s', async (from, n, files) => {
    expect(await run(count(from))).toMatchObject({ n, files });
  });
});

describe('finds an equality that is written in other words', () => {
  test.each([
    ['f.k IN (d.k)', 1],
    ['(f.k = d.k) IS TRUE', 1],
    ['CASE WHEN f.k = d.k THEN true ELSE false END', 1],
    ['f.k = d.k OR (d.k IS NULL AND f.k IS NULL)', 2],
    ['(f.k IS NULL AND d.k IS NULL) OR f.k = d.k', 2],
  ])('%s', async (condition, files) => {
    const sql = count(`fact f JOIN (SELECT CAST(k AS BIGINT) AS k FROM nullable) d ON ${condition}`);
    expect(await run(sql)).toMatchObject({ n: 1000 * files, files, verdicts: [{ name: 'BroadcastHashJoin' }] });
  });

  test('but not in an OR that says more', async () => {
    const { n } = await run(count('fact f JOIN nullable d ON f.k = d.k OR d.k IS NULL'));
    expect(n).toBe(12_000);
  });
});

describe('tells whether Spark would prune', () => {
  test.each([
    ["(SELECT * FROM dim WHERE name LIKE ANY ('_3', '_4'))", false],
    ['(SELECT k FROM dim WHERE zone = 1 UNION ALL SELECT k FROM few)', false],
    ['(SELECT k FROM dim WHERE zone > 1 ORDER BY name LIMIT 2)', false],
    ['(SELECT * FROM dim WHERE zone = 1 OR name IS NULL)', true],
    ['VALUES (1) t(k)', true],
  ])('by %s', async (dimension, isBeyond) => {
    const { verdicts } = await run(count(`fact f JOIN (SELECT k FROM ${dimension}) d ON f.k = d.k`));
    expect(verdicts.map(({ prunes, beyondSpark }) => [prunes, beyondSpark !== undefined])).toEqual([[true, isBeyond]]);
  });
});

describe('says why it cannot prune', () => {
  test.each([
    [FILTERED, { [`${DPP}.enabled`]: false }, /switched off/],
    [FILTERED, { ...NO_BROADCAST, [`${DPP}.reuseBroadcastOnly`]: true }, /reuseBroadcastOnly/],
    [count('fact f LEFT JOIN dim d ON f.k = d.k AND d.zone = 1'), {}, /keeps every row of the left side/],
    [count('fact f FULL JOIN few d ON f.k = d.k'), {}, /keeps every row/],
    [count('fact f JOIN few d ON f.id + f.k = d.k'), {}, /not a partition column/],
    [count('fact f JOIN few d ON array(f.k) = array(d.k) AND f.k IS NOT NULL'), {}, /struct or an array/],
    [count('fact f JOIN few d ON f.k < d.k'), {}, /no equality/],
    [count('(SELECT * FROM fact ORDER BY id LIMIT 50) f JOIN few d ON f.k = d.k'), {}, /a limit/],
  ])('%s %j', async (sql, config, reason) => {
    const { files, verdicts } = await run(sql, config);
    // An inner join still leaves out the NULL partition, by its inferred IS NOT NULL.
    expect(files).toBe(/LEFT|FULL|LIMIT/.test(sql) ? 11 : 10);
    expect(verdicts).toMatchObject([{ prunes: false, reason: expect.stringMatching(reason) }]);
  });
});

describe('never changes an answer', () => {
  test('the NULL partition survives INTERSECT, and not =', async () => {
    expect(await run(count('(SELECT k FROM fact INTERSECT SELECT k FROM nullable)'))).toMatchObject({ n: 2, files: 2 });
    expect(await run(count('fact f JOIN nullable d ON f.k = d.k'))).toMatchObject({ n: 1000, files: 1 });
  });

  test('keys from every batch of the build side count', async () => {
    const config = { ...ON_WORKERS.config, 'spark.sql.parquet.columnarReaderBatchSize': 1 };
    expect(await run(count('fact f JOIN ends e ON f.k = e.k'), config, { ends: [{ k: 1 }, { k: 9 }] })).toMatchObject({
      n: 2000,
      files: 2,
    });
  });

  test("a cast key is evaluated on each partition's own text", async () => {
    const sql = count('padded p JOIN ones o ON CAST(p.k AS INT) = o.k');
    expect(await run(sql, {}, { ones: [{ k: 1 }, { k: 7 }] })).toMatchObject({ n: 200, files: 2 });
  });

  test.each([2, 3000])('NaN joins NaN among %i keys', async (length) => {
    const keys = Array.from({ length }, (_, i) => ({ x: i === 0 ? Number.NaN : 10_000.5 + i }));
    expect((await run(count('flat f JOIN keys d ON f.x = d.x'), {}, { keys })).n).toBe(1);
  });

  test('a random dimension is evaluated once', async () => {
    const sql =
      'SELECT count(f.id) AS n, count(DISTINCT d.k) AS keys FROM fact f RIGHT JOIN (SELECT k FROM dim WHERE rand() < 0.5) d ON f.k = d.k';
    for (let round = 0; round < 5; round++) {
      const result = await queryOnce(sql, { tables });
      const [{ n, keys }] = result.rows();
      expect([n, result.scans[0].metrics.filesRead]).toEqual([1000n * keys, Number(keys)]);
    }
  });

  test('keys from a CTE prune, and a constant crosses a semi join', async () => {
    expect(await run(`WITH d AS (SELECT k FROM dim WHERE zone = 0) ${count('fact JOIN d USING (k)')}`)).toMatchObject({
      n: 2000,
      files: 2,
    });
    expect(
      await run(count('fact f SEMI JOIN dim d ON f.k = d.k AND d.k = 7'), { [`${DPP}.enabled`]: false }),
    ).toMatchObject({ n: 1000, files: 1 });
  });
});

describe('EXPLAIN and adaptive execution', () => {
  const explain = async (sql, config = {}, options = {}) =>
    (await (await connect({ tables, config })).explain(sql, options)).text;

  test('show the dynamic filter and its subquery', async () => {
    const text = await explain(FILTERED, {}, { mode: 'formatted' });
    expect(text).toMatch(/PartitionFilters: \[.*dynamicpruningexpression\(k#\d+ IN dynamicpruning#1\)\]/);
    expect(text).toMatch(/===== Subqueries =====\n\nSubquery:1 Hosting operator id = \d+/);
  });

  test.each([
    ['', {}, 'BroadcastHashJoin'],
    ['', { 'spark.sql.autoBroadcastJoinThreshold': '100m' }, 'BroadcastHashJoin'],
    ['', NO_BROADCAST, 'SortMergeJoin'],
    ['/*+ BROADCAST(d) */', NO_BROADCAST, 'BroadcastHashJoin'],
    ['/*+ MERGE(f) */', {}, 'SortMergeJoin'],
    ['/*+ SHUFFLE_HASH(d) */', {}, 'ShuffledHashJoin'],
    ['/*+ MERGE(f), BROADCAST(d) */', {}, 'BroadcastHashJoin'],
  ])('hint %j with %j chooses %s', async (hint, config, name) => {
    expect(await explain(FILTERED.replace('SELECT', `SELECT ${hint}`), config, { analyze: true })).toContain(name);
  });

  test('a side that turns out small is broadcast', async () => {
    const config = { ...NO_BROADCAST, 'spark.sql.adaptive.autoBroadcastJoinThreshold': '10m' };
    expect(await explain(FILTERED, config)).toMatch(/AdaptiveSparkPlan isFinalPlan=false.*SortMergeJoin/s);
    expect(await explain(FILTERED, config, { analyze: true })).toMatch(
      /isFinalPlan=true.*BroadcastHashJoin.*Adapted: the right side/s,
    );
    const fixed = await explain(FILTERED, { ...config, 'spark.sql.adaptive.enabled': false }, { analyze: true });
    expect(fixed).toContain('SortMergeJoin');
    expect(fixed).not.toContain('AdaptiveSparkPlan');
  });

  test('an empty side skips the other', async () => {
    const { n, metrics } = await run(count("fact f JOIN dim d ON f.id = d.k WHERE d.name = 'none'"));
    expect([n, metrics.directoriesListed]).toEqual([0, 0]);
  });

  test.each(['RIGHT', 'FULL'])('a shuffled %s join builds on the side that turns out smaller', async (type) => {
    const db = await connect({ config: NO_BROADCAST });
    const sql = `SELECT count(a.id) AS lefts, count(b.id) AS rights
      FROM (SELECT id FROM range(6000000) WHERE id % 6000000 NOT BETWEEN 1000 AND 6000000) a
      ${type} JOIN range(2000000) b ON a.id = b.id`;
    expect(await explain(sql, NO_BROADCAST)).toMatch(/ShuffledHashJoin.*BuildRight/);
    expect(await explain(sql, NO_BROADCAST, { analyze: true })).toMatch(
      /ShuffledHashJoin.*BuildLeft.*Adapted: the left side/s,
    );
    expect((await db.query(sql)).rows()).toEqual([{ lefts: 1000n, rights: 2_000_000n }]);
    await db.close();
  });
});

test('LIMIT stops a cross join that would not end', async () => {
  const result = await queryOnce('SELECT a.id FROM flat a, flat b, flat c WHERE a.id + b.id + c.id > 10 LIMIT 5', {
    tables,
  });
  expect(result.table.numRows).toBe(5);
});

test('a key that is not UTF-8 is not ruled out by its bloom filter', async () => {
  const [path, latin1] = [newDirectory(), Buffer.from('café', 'latin1')];
  const duckDb = await (await DuckDBInstance.create(':memory:')).connect();
  // Neither engine writes such text, so a file of bytes is declared as text.
  await duckDb.run(
    `COPY (SELECT if(i % 2 = 0, 'caf\\xE9'::BLOB, 'tea'::BLOB) AS k FROM range(5000) t(i)) TO '${path}' (FORMAT parquet)`,
  );
  const data = makeData({ type: new Utf8(), valueOffsets: Int32Array.of(0, latin1.length), data: latin1 });
  const both = { f: { path, schema: 'k STRING' }, d: new Table({ k: new Vector([data]) }) };
  for (const sql of ['FROM f JOIN d USING (k)', 'FROM f WHERE k IN (SELECT k FROM d)'])
    expect((await queryOnce(`SELECT count(*) AS n ${sql}`, { tables: both })).rows()).toEqual([{ n: 2500n }]);
});
