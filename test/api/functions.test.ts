import { beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { failureOf, ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const sales = newDirectory();
const SPRING = { params: ['INT'], returns: 'BOOLEAN', deterministic: true };
const isSpring = (month) => month >= 3 && month <= 5;

beforeAll(async () => {
  const db = await connect();
  await db.write('SELECT id, int(id % 12) + 1 AS month FROM range(1200)', sales, { partitionBy: ['month'] });
});

const firstOf = async (db, sql, options?) => Object.values((await db.query(sql, options)).rows()[0])[0];

describe.each([
  ['one thread', { threads: 1 }],
  ['workers', ON_WORKERS],
])('on %s', (_, options) => {
  const open = async () => {
    const db = await connect({ tables: { sales }, ...options });
    db.registerFunction('is_spring', SPRING, isSpring);
    return db;
  };

  test('a deterministic function prunes partitions in a filter', async () => {
    const result = await (await open()).query('SELECT count(id + 1) AS n FROM sales WHERE IS_SPRING(month)');
    expect(result.rows()).toEqual([{ n: 300n }]);
    expect(result.scans[0].partitionFilters).toContain('is_spring(month)');
    expect(result.scans[0].metrics).toMatchObject({ filesRead: 3, directoriesPruned: 9 });
  });

  test('it prunes as a join key', async () => {
    const db = await open();
    const seasons = ['winter', 'spring', 'summer', 'autumn'];
    db.registerFunction('season', { ...SPRING, returns: 'STRING' }, (month) => seasons[Math.floor(month / 3) % 4]);
    const result = await db.query(`SELECT count(id + 1) AS n FROM sales
      JOIN (VALUES ('summer', 1), ('winter', 0)) AS s(name, hot) ON season(month) = name WHERE hot = 1`);
    expect(result.rows()).toEqual([{ n: 300n }]);
    expect(result.scans[0].metrics).toMatchObject({ filesRead: 3, directoriesPruned: 9 });
  });

  test.each([
    'SELECT sum(twice(id)) FROM sales',
    'SELECT count(*) FROM sales WHERE twice(id) > 100 + month',
    'SELECT twice(month) k, count(*) FILTER (WHERE twice(id) > 9) FROM sales GROUP BY twice(month) HAVING twice(k) > 8 ORDER BY k',
    'SELECT id FROM sales ORDER BY twice(id) DESC LIMIT 3',
    'SELECT id FROM sales ORDER BY -twice(id)',
    'SELECT twice(id) FROM sales LIMIT 2',
    'SELECT id, sum(twice(id)) OVER (PARTITION BY twice(month) ORDER BY twice(id)) FROM sales ORDER BY id',
    'SELECT /*+ MERGE(b) */ count(*) FROM sales a JOIN sales b ON twice(a.id) = b.id AND twice(a.month) > b.month',
    'SELECT /*+ BROADCAST(b) */ count(*) FROM sales a JOIN sales b ON a.id = twice(b.id) AND twice(a.month) > b.month',
    'SELECT sum(e) FROM sales LATERAL VIEW explode(transform(array(id, 1), x -> twice(x))) AS e',
    'SELECT count(*) FROM sales WHERE twice(month) = (SELECT twice(max(month)) FROM sales)',
  ])('%s agrees with its SQL', async (sql) => {
    const db = await open();
    const factor = 2n;
    db.registerFunction('twice', { params: ['BIGINT'], returns: 'BIGINT', deterministic: true }, (n) => factor * n);
    const valuesOf = async (text) => (await db.query(text)).rows().map(Object.values);
    expect(await valuesOf(sql)).toEqual(await valuesOf(sql.replaceAll('twice(', 'bigint(2 * ')));
  });

  test.each([
    'SELECT draw(month) FROM sales',
    'SELECT draw(1) FROM sales',
    'SELECT count(*) FROM sales WHERE draw(month) > 5',
    'SELECT d + d FROM (SELECT draw(month) AS d FROM sales) WHERE d > 2 AND d < 9',
    'SELECT count(*) FROM sales WHERE draw(month) BETWEEN 2 AND 9',
    'SELECT draw(month) IN (id, id + 1, 3) FROM sales',
    'SELECT draw(month) <=> nullif(id, 3) FROM sales',
    'SELECT nullif(draw(month), 3), 1 FROM sales',
    'SELECT CASE draw(month) WHEN 1 THEN 1 WHEN 2 THEN 2 END FROM sales',
    'SELECT draw(month) AS d FROM sales ORDER BY d LIMIT 1',
    'SELECT draw(month) AS d, d + 1 FROM sales',
    'SELECT d, count(*) FROM (SELECT draw(month) AS d FROM sales) GROUP BY d',
    'SELECT count(*) FROM (SELECT draw(month) AS d FROM sales) JOIN (VALUES (3)) v(m) ON d = m',
    'SELECT sum(draw(month)) FROM sales',
    'SELECT draw(month) IN (SELECT 3) FROM sales',
  ])('%s calls a non-deterministic function once for each row', async (sql) => {
    const db = await open();
    let calls = 0;
    db.registerFunction('draw', { params: ['INT'], returns: 'INT' }, (month) => {
      calls++;
      return month;
    });
    const { scans } = await db.query(sql);
    expect({ calls, pruned: scans[0].metrics.directoriesPruned }).toEqual({ calls: 1200, pruned: 0 });
  });

  test.each([{ status: 404 }, 'text'])('the cause is what was thrown, even %j', async (cause) => {
    await using db = await connect();
    db.registerFunction('bad', { params: ['BIGINT'], returns: 'INT' }, () => {
      throw cause;
    });
    expect((await failureOf(db.query('SELECT bad(id) FROM range(3)'))).cause).toBe(cause);
  });

  test('a throw fails the query with the name, the arguments and the cause', async () => {
    const db = await open();
    const cause = new RangeError('too late');
    db.registerFunction('check', { params: ['INT', 'STRING'], returns: 'BOOLEAN', deterministic: true }, (n) => {
      if (n === 7) throw cause;
      return true;
    });
    for (const column of ['month', 'id']) {
      const error = await failureOf(db.query(`SELECT id FROM sales WHERE check(${column}, 'a')`));
      expect(error).toMatchObject({ code: 'FAILED_EXECUTE_UDF', position: { column: 28 }, cause });
      expect(error.message).toContain("check(7, 'a') threw RangeError: too late");
    }
    expect(await firstOf(db, "SELECT count(*) FROM sales WHERE id > 7 AND check(id, 'a')")).toBe(1192n);
  });
});

describe.each([{ threads: 1 }, ON_WORKERS])('a call that is computed below its operator, with %j', (options) => {
  test.each([
    'SELECT half(id) AS h, count(*), sum(half(id + month)) FROM sales GROUP BY half(id) ORDER BY h',
    'SELECT sum(even(id)) FILTER (WHERE id % 2 = 0), count(DISTINCT even(id)) FILTER (WHERE id % 4 = 0) FROM sales',
    'SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY even(id)) FILTER (WHERE id % 2 = 0) FROM sales',
    'SELECT * FROM sales ORDER BY half(id) DESC, id',
    '(SELECT * FROM sales ORDER BY half(id) DESC, id LIMIT 5) UNION ALL SELECT 1, 2',
    'SELECT sum(even(id)) FILTER (WHERE id % 2 = 0) OVER (PARTITION BY half(month) ORDER BY id) FROM sales ORDER BY id',
    'SELECT count(*) OVER (ORDER BY half(id) RANGE 2 PRECEDING) FROM sales ORDER BY id',
    'SELECT * FROM sales a FULL JOIN range(700) b ON half(a.id) = b.id AND a.id + b.id > 9 ORDER BY 1, 3',
    'SELECT * FROM sales a LEFT JOIN range(9) b ON half(a.id) <=> half(b.id) AND half(a.id + b.id) < 7 ORDER BY 1, 3',
    'SELECT id, half(id) IN (SELECT half(id * 3) FROM range(1, 9)) FROM sales ORDER BY id',
    'SELECT id FROM sales WHERE half(id) NOT IN (SELECT id FROM range(9)) ORDER BY id',
  ])('gives what the same expression gives: %s', async (sql) => {
    await using db = await connect({ tables: { sales }, ...options });
    const signature = { params: ['BIGINT'], returns: 'BIGINT', deterministic: true };
    db.registerFunction('half', signature, (n) => (n === 0n ? null : n / 2n));
    db.registerFunction('even', signature, (n) => (n % 2n === 0n ? n : expect.unreachable()));
    const valuesOf = async (text) => (await db.query(text)).table.toArray().map((row) => row.toArray());
    const builtIn = sql.replaceAll(/half\((.*?)\)/g, '(nullif($1, 0) DIV 2)').replaceAll('even(', '(');
    expect(await valuesOf(sql)).toEqual(await valuesOf(builtIn));
  });
});

test('the scan below a function stays on the workers', async () => {
  const db = await connect({ tables: { sales }, ...ON_WORKERS });
  db.registerFunction('same', { params: ['BIGINT'], returns: 'BIGINT' }, (id) => id);
  db.registerFunction('is_spring', SPRING, isSpring);
  const post = vi.spyOn(pool.calling, 'post');
  expect(await firstOf(db, 'SELECT sum(same(id)) FROM sales WHERE NOT is_spring(month)')).toBe(540_300n);
  const sourcesHere = post.mock.calls.flatMap(([{ pipeline }]) => pipeline?.source.kind ?? []);
  post.mockRestore();
  expect(sourcesHere).toContain('batches');
  expect(sourcesHere).not.toContain('fileScan');
});

test.each([
  ['BOOLEAN', 'true'],
  ['TINYINT', '-128Y'],
  ['SMALLINT', '300S'],
  ['BIGINT', '9223372036854775807'],
  ['FLOAT', "float('0.1')"],
  ['DOUBLE', "double('NaN')"],
  ['DECIMAL(38,2)', '123456789012345678901234567890.12'],
  ['STRING', "'né😀'"],
  ['BINARY', "X'00FF'"],
  ['DATE', "DATE'1500-02-28'"],
  ['TIMESTAMP', "TIMESTAMP'1969-12-31 23:59:59.123'"],
  ['TIMESTAMP_NTZ', "TIMESTAMP_NTZ'2024-03-31 02:30:00'"],
  ['INTERVAL DAY TO SECOND', "INTERVAL '-1 02:03:04.5' DAY TO SECOND"],
  ['INTERVAL YEAR TO MONTH', "INTERVAL '1-2' YEAR TO MONTH"],
  ['ARRAY<DATE>', "array(DATE'2024-01-01', NULL)"],
  ['MAP<STRING,ARRAY<BIGINT>>', "map('a', array(1L), 'b', NULL)"],
  ['STRUCT<a:INT,b:DECIMAL(3,1)>', "named_struct('a', NULL, 'b', 1.5)"],
])('a %s comes as rows() gives it, and goes back', async (type, sql) => {
  const db = await connect({ config: { 'spark.sql.session.timeZone': 'Europe/Rome' } });
  const seen = [];
  db.registerFunction('echo', { params: [type], returns: type }, (value) => {
    seen.push(value);
    return value;
  });
  const rows = (
    await db.query(`SELECT v, echo(v) AS e FROM (SELECT if(id = 0, ${sql}, NULL) AS v FROM range(2))`)
  ).rows();
  expect(rows.map(({ e }) => e)).toEqual([rows[0].v, null]);
  expect(seen).toEqual([rows[0].v]);
});

test('arguments are cast and counted, and NULL is passed only on request', async () => {
  const db = await connect();
  db.registerFunction(
    'show',
    { params: ['DOUBLE', 'DATE'], returns: 'STRING', callOnNull: true },
    (a, b) => `${a} ${b}`,
  );
  db.registerFunction('nothing', { params: [], returns: 'INT' }, () => undefined);
  expect(await firstOf(db, "SELECT show(1, '2024-1-2')")).toBe('1 2024-01-02');
  expect(await firstOf(db, 'SELECT show(NULL, NULL)')).toBe('null null');
  expect((await db.query('SELECT nothing()')).rows()).toEqual([{ 'nothing()': null }]);
  expect((await failureOf(db.query('SELECT show(1)'))).hint).toBe('Call it as show(arg1 DOUBLE, arg2 DATE).');
  expect((await failureOf(db.query('SELECT show(array(1), NULL)'))).code).toBe(
    'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
  );
  expect((await failureOf(db.query('SELECT nothin()'))).hint).toBe('Did you mean "nothing"?');
});

test.each([
  ['INT', () => 1.5, 'returned 1.5, which is not a value of INT'],
  ['TINYINT', () => 128, 'returned 128'],
  ['BOOLEAN', () => 1, 'returned 1'],
  ['STRING', () => 1, 'returned 1'],
  ['DECIMAL(3,1)', () => 100, 'returned 100'],
  ['TIMESTAMP', () => new Date(Number.NaN), 'returned Invalid Date'],
  ['ARRAY<INT>', () => [1, 'b'], "returned [ 1, 'b' ]"],
  ['MAP<INT,INT>', () => new Map([[null, 1]]), 'returned Map(1)'],
  ['STRUCT<a:INT>', () => ({ b: 1 }), 'returned { b: 1 }'],
  ['STRUCT<a:INT>', () => Promise.reject(new Error('late')), 'returned a promise'],
])('a wrong %s fails the query', async (returns, body, problem) => {
  const db = await connect();
  db.registerFunction('f', { params: ['BIGINT'], returns, deterministic: true }, body);
  const error = await failureOf(db.query('SELECT f(4)'));
  expect(error.code).toBe('FAILED_EXECUTE_UDF');
  expect(error.message).toContain(`f(4n) ${problem}`);
});

test('a function belongs to its connection, serves views and writes, and can be replaced', async () => {
  const warehouse = newDirectory();
  const [db, other] = [await connect({ warehouse }), await connect({ warehouse })];
  db.registerFunction('Answer', { params: [], returns: 'INT', deterministic: true }, () => 1);
  await db.query('CREATE VIEW v AS SELECT answer() AS a');
  await db.query('CREATE TABLE t AS SELECT answer() AS a');
  db.registerFunction('answer', { params: [], returns: 'INT' }, () => 2);
  expect((await db.query('SELECT * FROM t UNION ALL SELECT * FROM v')).rows()).toEqual([{ a: 1 }, { a: 2 }]);
  expect((await db.query("SHOW FUNCTIONS LIKE 'ans*'")).rows()).toEqual([{ function: 'answer' }]);
  expect(JSON.stringify(await db.query('DESCRIBE FUNCTION answer'))).toContain('returns INT');
  expect((await db.explain('SELECT * FROM v', { mode: 'json' })).text).toContain('answer()');
  expect((await other.query("SHOW FUNCTIONS LIKE 'ans*'")).rows()).toEqual([]);
  expect((await failureOf(other.query('SELECT * FROM v'))).code).toBe('UNRESOLVED_ROUTINE');
});

test.each([
  ['upper', SPRING, isSpring, 'ROUTINE_ALREADY_EXISTS'],
  ['SUM', SPRING, isSpring, 'ROUTINE_ALREADY_EXISTS'],
  ['not', SPRING, isSpring, 'ROUTINE_ALREADY_EXISTS'],
  ['a b', SPRING, isSpring, 'INVALID_ARGUMENT'],
  ['f', { returns: 'INT' }, isSpring, 'INVALID_ARGUMENT'],
  ['f', { ...SPRING, deterministic: 'no' }, isSpring, 'INVALID_ARGUMENT'],
  ['f', { ...SPRING, pure: true }, isSpring, 'INVALID_ARGUMENT'],
  ['f', { ...SPRING, returns: 'NUMBR' }, isSpring, 'UNSUPPORTED_DATATYPE'],
  ['f', SPRING, 'month => true', 'INVALID_ARGUMENT'],
])('registering %s with %j is refused', async (name, options, body, code) => {
  const db = await connect();
  expect(() => db.registerFunction(name, options, body)).toThrow(expect.objectContaining({ code }));
});
