import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { byteSizeOf } from '../../packages/core/src/index.ts';
import { Lane } from '../../packages/executor/src/threads/lane.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const NO_WORKERS = { config: { 'coppice.parallel.threshold': '1p' } };

afterEach(() => vi.restoreAllMocks());

const open = (options) => connect({ warehouse: newDirectory(), ...options });

/** The last statement's rows, and whether the calling thread computed any of its expressions. */
async function placed(sql, options) {
  await using db = await open(options);
  const statements = sql.split(';');
  for (const statement of statements.slice(0, -1)) await db.query(statement);
  const post = vi.spyOn(pool.calling, 'post');
  const rows = (await db.query(statements.at(-1))).rows();
  const isHere = post.mock.calls.some(([{ pipeline }]) => pipeline?.steps.length > 0);
  post.mockRestore();
  return { rows, isHere };
}

describe('a call that may take long for one row', () => {
  test.each([
    'sequence(1, 20000)[int(id)]',
    'size(sequence(id, 5))',
    "sequence(DATE '1900-01-01', DATE '2000-01-01')[int(id)]",
    "sequence(TIMESTAMP '2000-01-01', TIMESTAMP '2000-01-02', INTERVAL 1 SECOND)[int(id)]",
    'size(array_repeat(id, 20000))',
    'size(array_insert(array(id), 20000, 1))',
    'size(flatten(transform(sequence(1, 200), x -> array_repeat(id, 200))))',
    'exists(array(array(id)), a -> exists(a, y -> size(a) = y))',
    'length(repeat(repeat(string(id), 100), 100))',
    'length(space(int(id)))',
    'length(lpad(string(id), 1000000))',
    'levenshtein(string(id), string(id + 1))',
    "string(id) RLIKE '.*1'",
    "string(id) RLIKE '^(a|aa)+$'",
    "size(str_to_map(string(id), ',+'))",
  ])('leaves the calling thread, unless workers are off: %s', async (call) => {
    const sql = `SELECT ${call} AS n FROM range(3) LIMIT 2`;
    const [alone, usual] = [await placed(sql, NO_WORKERS), await placed(sql)];
    expect(alone.isHere).toBe(true);
    expect(usual).toEqual({ rows: alone.rows, isHere: false });
  });

  test.each([
    'size(sequence(1, 10 * 10))',
    "size(sequence(DATE '1900-01-01', DATE '2000-01-01', INTERVAL 1 YEAR))",
    "lpad(string(id), 10, '0')",
    'repeat(string(id), 3)',
    "split(string(id), '\\\\+')",
    "regexp_extract('100-200', '(\\\\d+)-(\\\\d+)')",
    "regexp_extract('landing/2024-01-05_batch_0001_final.csv', '(\\\\w+)/(\\\\d+)-(\\\\d+)-(\\\\d+)_(\\\\w+)')",
    "string(id) RLIKE '[0-9]{4}'",
    'transform(array(id), x -> x + id)',
    "levenshtein(string(id), 'kitten')",
  ])('is told from a quick one: %s', async (call) => {
    expect((await placed(`SELECT ${call} AS n FROM range(3)`)).isHere).toBe(true);
  });

  test('is one on a long value of a table', async () => {
    const table = 'CREATE TABLE t USING parquet AS SELECT sequence(id, id + 49999) AS a FROM range(2)';
    const rows = [{ n: 50_000 }, { n: 50_000 }];
    expect(await placed(`${table}; SELECT size(array_distinct(a)) AS n FROM t`)).toEqual({ rows, isHere: false });
  });

  test('reads no more files under a LIMIT for being on a worker', async () => {
    await using db = await open();
    await db.query('CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT string(id) AS s, id AS p FROM range(20)');
    const { scans } = await db.query("SELECT concat(s, 'x') RLIKE '.+x' FROM t LIMIT 3");
    expect(scans[0].metrics.filesRead).toBe(3);
  });
});

describe('an expression that takes long to start', () => {
  const ors = (count) => Array.from({ length: count }, (_, i) => `id % ${i + 2} = 1`).join(' OR ');
  const search = (length) => `contains('${'ab'.repeat(length / 2)}1', string(id))`;

  test.each([
    ['many nodes', ors(4000), ors(400)],
    ['a long literal', search(400_000), search(40_000)],
  ])('leaves the calling thread for %s', async (_, long, short) => {
    const sql = (condition) => `SELECT id FROM range(3) WHERE ${condition}`;
    expect(await placed(sql(long))).toEqual({ rows: [{ id: 1n }], isHere: false });
    expect(await placed(sql(short))).toEqual({ rows: [{ id: 1n }], isHere: true });
  });
});

describe('a constant that may take long', () => {
  const SLOW = 'size(sequence(1, 20000))';

  test('is folded before it is pruned by, and on a worker', async () => {
    await using db = await open();
    await db.query('CREATE TABLE t USING parquet AS SELECT id FROM range(5)');
    const workers = vi.spyOn(pool, 'workers');
    const { scans } = await db.query(`SELECT id FROM t WHERE id > 1 + ${SLOW} AND id <> ${SLOW}`);
    expect(scans[0].pushedFilters).toContain('GreaterThan(id,20001)');
    expect([scans[0].metrics.rowGroupsRead, workers.mock.calls.length]).toEqual([0, 2]);
  });

  test.each([
    [SLOW, 20_000, 1],
    ['sequence(1, 300000)', Array.from({ length: 300_000 }, (_, i) => i + 1), 1],
    ['size(sequence(1, 10 * 10))', 100, 0],
  ])('in VALUES goes to a worker unless it proves quick: %s', async (constant, value, runs) => {
    await using db = await open();
    const workers = vi.spyOn(pool, 'workers');
    const sql = `VALUES (${constant}), (${constant})`;
    await db.explain(sql);
    expect(workers).toHaveBeenCalledTimes(runs);
    expect((await db.query(sql)).rows()).toEqual([{ col1: value }, { col1: value }]);
  });

  test.each([
    [`FROM range((VALUES (${SLOW})))`, 'NON_FOLDABLE_ARGUMENT'],
    [`FROM range(1) PIVOT (count(*) FOR id IN ((VALUES (${SLOW}))))`, 'NON_LITERAL_PIVOT_VALUES'],
    [
      `SELECT sum(id) OVER (ORDER BY id ROWS (VALUES (${SLOW})) PRECEDING) FROM range(1)`,
      'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE',
    ],
  ])('in a subquery that may not stand there gives the usual error: %s', async (sql, code) => {
    await using db = await open();
    await expect(db.query(sql)).rejects.toMatchObject({ code });
  });

  test('is folded once the optimizer has made it one', async () => {
    await using db = await open();
    const { text } = await db.explain(
      'SELECT id + size(sequence(1, n)) AS x FROM (SELECT id, 20000 AS n FROM range(3))',
    );
    expect(text).toMatch(/\(id#\d+L? \+ 20000\)/);
  });

  test('is left to run time if it is an array or is large', async () => {
    await using db = await open();
    const isLeft = async (name, args) => (await db.explain(`SELECT ${name}(${args}) AS x`)).text.includes(`${name}(`);
    expect([await isLeft('sequence', '1, 10 * 10'), await isLeft('sequence', '1, 1000 * 1000')]).toEqual([false, true]);
    expect([await isLeft('repeat', "'a', 500000"), await isLeft('repeat', "'a', 5000000")]).toEqual([false, true]);
  });

  test.each([
    [`${SLOW} + 1 DIV 0`, 'DIVIDE_BY_ZERO'],
    ['sequence(1, 20000, -1)', 'ILLEGAL_SEQUENCE_BOUNDARIES'],
    ['sequence(1, 99999)[99999]', 'INVALID_ARRAY_INDEX'],
  ])('fails as any constant does: %s', async (constant, code) => {
    await using db = await open();
    await expect(db.query(`SELECT ${constant} FROM range(0)`)).rejects.toMatchObject({ code });
    await expect(db.query(`VALUES (${constant})`)).rejects.toMatchObject({ code });
    const guarded = (id) => db.query(`SELECT if(id = ${id}, ${constant}, NULL) FROM range(3)`);
    expect((await guarded(3)).rows()).toHaveLength(3);
    await expect(guarded(2)).rejects.toMatchObject({ code });
  });

  test('can be cancelled', async () => {
    await using db = await open();
    const endless = db.query("SELECT repeat('a', 99) || 'b' RLIKE '^(a|aa)+$'", { signal: AbortSignal.timeout(200) });
    await expect(endless).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
  });

  test('is made once for all batches if it is left', async () => {
    await using db = await open({ config: { 'spark.sql.parquet.columnarReaderBatchSize': 7 } });
    const twice = vi.fn((n) => 2 * n);
    db.registerFunction('twice', { params: ['INT'], returns: 'INT', deterministic: true }, twice);
    const sql = 'SELECT sum(transform(sequence(1, 10000), x -> twice(x))[int(id)]) AS n FROM range(100)';
    expect((await db.query(sql)).rows()).toEqual([{ n: 10_100n }]);
    expect(twice.mock.calls.length).toBeLessThanOrEqual(20_000);
  });
});

describe.each(['parquet', 'delta', 'iceberg'])('a slow call on the partitions of a %s table', (format) => {
  const ENDLESS = (text) => `(repeat('a', 99) || ${text}) RLIKE '^(a|aa)+$'`;
  const SLOW = (number) => `size(sequence(1, 20000 + ${number})) - 20000`;

  async function withTable(options) {
    const db = await open(options);
    await db.query(`CREATE TABLE t USING ${format} PARTITIONED BY (p, q)
      AS SELECT id, int(id DIV 2) AS p, nullif('q' || id % 2, 'q0') AS q FROM range(8)`);
    return db;
  }

  test.each([
    ['a filter', `SELECT id FROM t WHERE ${ENDLESS('q')}`],
    ['a filter on two levels', `SELECT id FROM t WHERE ${ENDLESS('p')} OR q = 'x'`],
    ['a filter on statistics too', `SELECT id FROM t WHERE ${ENDLESS('id')} OR p = 9`],
    ['the order of a top list', `SELECT id FROM t ORDER BY ${ENDLESS('p')} LIMIT 1`],
    ['a key that prunes', `SELECT t.id FROM t JOIN range(2) r ON t.p = int(${ENDLESS('r.id')}) WHERE r.id > 0`],
    ['a key that is pruned', `SELECT t.id FROM t JOIN range(2) r ON int(${ENDLESS('p')}) = r.id WHERE r.id > 0`],
    ['a comparison with a subquery', `SELECT id FROM t WHERE p = int(${ENDLESS('(SELECT max(id) FROM range(2))')})`],
  ])('can be cancelled in %s', async (_, sql) => {
    await using db = await withTable();
    const endless = db.query(sql, { signal: AbortSignal.timeout(200) });
    await expect(endless).rejects.toMatchObject({ code: 'OPERATION_CANCELED' });
  });

  test.each([
    ['on a worker', {}],
    ['without workers', NO_WORKERS],
  ])('prunes exactly %s', async (_, options) => {
    await using db = await withTable(options);
    for (const sql of [
      `SELECT id FROM t WHERE ${SLOW('p')} = 2`,
      `SELECT t.id FROM t JOIN range(3) r ON ${SLOW('p')} = ${SLOW('r.id')} WHERE r.id = 2`,
    ]) {
      const result = await db.query(`${sql} ORDER BY 1`);
      expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ id: 4n }, { id: 5n }], 2]);
    }
  });

  test('fails only for a partition that nothing else excludes', async () => {
    await using db = await withTable();
    const sql = `SELECT count(*) AS n FROM t WHERE 6 DIV (${SLOW('p')}) = 3`;
    await expect(db.query(sql)).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
    expect((await db.query(`${sql} AND p + length(q) > 2`)).rows()).toEqual([{ n: 1n }]);
  });

  test('skips files by an ordinary pattern with a group that repeats', async () => {
    await using db = await withTable();
    const named = "concat('some.long.name.of.a.service.', p)";
    const { scans } = await db.query(
      String.raw`SELECT id FROM t ORDER BY regexp_replace(${named}, r'(\w+\.)+', '') LIMIT 1`,
    );
    expect(scans[0].metrics.filesRead).toBe(2);
  });

  test('stays on the calling thread if its values prove it quick', async () => {
    await using db = await withTable();
    const workers = vi.spyOn(pool, 'workers');
    const { scans } = await db.query("SELECT id FROM t WHERE concat(q, p) RLIKE '^(q|1)+$'");
    expect([scans[0].metrics.filesRead, workers.mock.calls.length]).toEqual([1, 0]);
  });
});

describe('64 MB of long values', () => {
  const repeated = "(SELECT repeat('x', 32000) || id AS s FROM range(1)), range(2000) b";
  test.each([
    ['made by a function', "SELECT repeat('x', 32000) || id AS s FROM range(2000)"],
    ['of a constant', "SELECT repeat('x', 32000) AS s FROM range(2000)"],
    ['repeated by a join', `SELECT s FROM ${repeated}`],
    ['grouped', `SELECT max(s) AS s FROM ${repeated} GROUP BY b.id`],
    ['kept by a top list', `SELECT s FROM ${repeated} ORDER BY b.id DESC LIMIT 2000`],
  ])('%s come a part at a time', async (_, sql) => {
    await using db = await open();
    const read = vi.spyOn(Lane.prototype, 'read');
    const lengths = [];
    for await (const batch of db.stream(sql)) lengths.push(batch.numRows);
    expect(lengths.reduce((sum, length) => sum + length)).toBe(2000);
    expect(Math.max(...lengths)).toBeLessThan(600);
    const received = read.mock.results.flatMap(({ value }) => value?.output?.batch ?? []);
    expect(Math.max(...received.map(byteSizeOf))).toBeLessThan(48e6);
  });

  test.each([
    ['made by a function', "SELECT repeat('x', 32000) || id AS s FROM range(2000)"],
    ['repeated by a join', `SELECT s FROM ${repeated}`],
  ])('%s are copied a few megabytes at a time, however quick the copies seem', async (_, sql) => {
    await using db = await connect({ config: { 'coppice.parallel.threshold': '1p' } });
    vi.spyOn(performance, 'now').mockReturnValue(0);
    const read = vi.spyOn(Lane.prototype, 'read');
    expect((await db.query(sql)).rows()).toHaveLength(2000);
    const received = read.mock.results.flatMap(({ value }) => value?.output?.batch ?? []);
    expect(Math.max(...received.map(byteSizeOf))).toBeLessThan(9e6);
  });
});

describe('a function that takes 0.3 ms a call has few calls in one turn of the event loop', () => {
  const paired = (hint, type) =>
    `SELECT /*+ ${hint}(b) */ sum(b.id) AS n FROM range(1000) a ${type} JOIN range(1000) b ON a.id = b.id AND slow(a.id + b.id) % 1 = 0`;
  test.each([
    ['a projection', 'SELECT sum(slow(id)) AS n FROM range(1000)'],
    ['a filter in a scan', 'SELECT sum(id) AS n FROM t WHERE slow(id) % 1 = 0'],
    ['the dictionary of a column', 'SELECT 499500 + count(*) AS n FROM coded WHERE slow(id) = -1'],
    ['a filter on partitions', 'SELECT 499500 + count(*) AS n FROM parts WHERE slow(p) = -1'],
    ['the order of partitions', 'SELECT 499500 + id AS n FROM parts ORDER BY slow(p) LIMIT 1'],
    ['a table in memory', 'SELECT sum(slow(id)) AS n FROM objects'],
    ['rows after many NULLs', 'SELECT sum(slow(if(id < 0, NULL, id))) AS n FROM range(-9000, 1000)'],
    [
      'the elements of a generator',
      'SELECT sum(slow(x)) AS n FROM range(1) LATERAL VIEW explode(sequence(0L, 999)) AS x',
    ],
    ['a product', 'SELECT sum(b.id) AS n FROM range(1) a JOIN range(1000) b ON slow(a.id + b.id) % 1 = 0'],
    ['a broadcast join', paired('BROADCAST', 'INNER')],
    ['a shuffled join', paired('SHUFFLE_HASH', 'FULL')],
    ['a merge join', paired('MERGE', 'LEFT')],
  ])('in %s', async (_, sql) => {
    const objects = Array.from({ length: 1000 }, (_, id) => ({ id: BigInt(id) }));
    await using db = await open({ tables: { objects } });
    await db.query('CREATE TABLE t USING parquet AS SELECT id FROM range(1000)');
    await db.query('CREATE TABLE coded USING parquet AS SELECT id % 1000 AS id FROM range(20000)');
    if (sql.includes('parts'))
      await db.query('CREATE TABLE parts USING parquet PARTITIONED BY (p) AS SELECT id, id AS p FROM range(400)');
    let [calls, most] = [0, 0];
    db.registerFunction('slow', { params: ['BIGINT'], returns: 'BIGINT', deterministic: true }, (n) => {
      if (calls++ === 0) setImmediate(() => (calls = 0));
      most = Math.max(most, calls);
      for (const until = performance.now() + 0.3; performance.now() < until; );
      return n;
    });
    expect((await db.query(sql)).rows()).toEqual([{ n: 499_500n }]);
    expect(most).toBeLessThan(200);
  });
});
