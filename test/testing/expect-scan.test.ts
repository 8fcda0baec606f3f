import { AssertionError } from 'node:assert';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, sql as tagged } from '../../packages/coppice/src/index.ts';
import { declareLake, expectScan } from '../../packages/coppice/src/testing/index.ts';
import { corpusLake } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newPath = temporaryDirectories();
const ORDERS = {
  schema:
    'id BIGINT, total DOUBLE, country STRING, dt DATE, ship STRUCT<city: STRING, zip: INT>, year INT, area STRING',
  partitionedBy: ['year', 'area'],
};
const lake = declareLake({
  tables: {
    orders: ORDERS,
    years: { schema: 'y INT, label STRING', size: '1MB', rows: 30 },
    'shop.visits': { schema: 'user BIGINT, site INT', buckets: { columns: ['USER'], count: 8 } },
  },
  views: { recent: 'SELECT * FROM orders WHERE year >= 2024', italian: "SELECT id FROM recent WHERE country = 'IT'" },
});
const orders = (sql, options = {}) => expectScan(lake.plan(sql), 'orders', options);
const where = (predicate) => orders(`SELECT total FROM orders WHERE ${predicate}`);
const failsWith = (code) => expect.objectContaining({ name: 'CoppiceError', code });

/** The assertion passes and its negation fails, or the reverse. */
function verify(scan, expected, assertion, ...columns) {
  const [passing, failing] = expected ? [scan, scan.not] : [scan.not, scan];
  passing[assertion](...columns);
  expect(() => failing[assertion](...columns)).toThrow(AssertionError);
}

describe('pruning', () => {
  test.each([
    ['year = 2024', true],
    ['YEAR + 1 IN (2024, 2025)', true],
    ['year IS NULL', true],
    ['(year = 2024 AND total > 5) OR (year = 2025 AND total < 2)', true],
    ["year = 2024 OR country = 'IT'", false],
    ['year IS NOT NULL', false],
    ['year = year', false],
    ['year IN (2024, year)', false],
    ['year = 2024 OR year <> 2024', false],
    ['year IS NULL OR year IS NOT NULL', false],
    ['(year < 2025 AND total > 5) OR (year >= 2025 AND total > 50)', false],
    ['(year = 2024 AND total > 5) OR (year <> 2024 AND total > 50)', false],
    ['(year IN (1, 3) AND total > 5) OR (year NOT IN (1, 3) AND total > 50)', false],
    ['year <= 2024 OR 2025 <= year', false],
    ['year <= 2023 OR 2025 <= year', true],
    ["year < 2020 OR area = 'n' OR year BETWEEN 2020 AND 2022 OR year > 2021", false],
    ["year < 2020 OR (area = 'n' AND year >= 2020)", true],
    ['year NOT IN (1, NULL) OR year = 1', true],
    ["area < 'm' OR area > 'c'", false],
    ["area < 'm' OR area > 'm'", true],
    ["area <= 'm' OR area >= 'n'", true],
    ["upper(area) < 'M' OR upper(area) > 'C'", false],
    ['year = year(dt)', false],
    ["area >= ''", false],
    ["'' <= area", false],
    ["area > ''", true],
    ["instr(area, '_') <= 1", true],
    ["area >= '' AND area < 'm'", true],
    ["area LIKE '%'", false],
    ["area ILIKE '%%'", false],
    ["area RLIKE '.*'", false],
    ["startswith(area, '') AND endswith(area, '') AND contains(area, '')", false],
    ["area LIKE 'n%'", true],
    ["area LIKE coalesce(nullif('', ''), area)", false],
    ['area ILIKE area', false],
    ['area RLIKE area', false],
    ["area LIKE '%' ESCAPE '!'", false],
    ["instr(area, '') > 0", false],
    ["locate('', lower(area)) >= 1", false],
    ["area RLIKE '^.*$'", false],
    ["CAST(year AS STRING) LIKE '%%'", false],
    ['length(area) >= 0', false],
    ['length(area) > 0', true],
    ['length(area) < 30', true],
    ["instr(area, '_') = 0", true],
    ["area RLIKE '^[^#]*$'", true],
    ["area RLIKE '^(?!tmp)'", true],
    ["area NOT LIKE '___'", true],
    ["area <= '~'", true],
    ['area = trim(area)', true],
    ['length(area) < year', true],
  ])('%s: %s', (predicate, prunes) => {
    verify(where(predicate), prunes, 'toPrune');
    verify(where(predicate), prunes, 'toPruneStatically');
    verify(where(predicate), false, 'toPruneDynamically');
  });

  test.each([
    ["orders JOIN years ON year = y WHERE label = 'leap'", true],
    ["orders WHERE year IN (SELECT y FROM years WHERE label = 'leap')", true],
    ['orders WHERE year = (SELECT max(y) FROM years)', true],
    ['orders WHERE year > (SELECT y FROM years LIMIT 1)', true],
    ['orders WHERE year = (SELECT y FROM years)', true],
    ['orders JOIN VALUES (1), (2) AS v(y) ON year = y', true],
    ['orders JOIN years ON year = y', false],
    ["orders JOIN years ON year > y WHERE label = 'leap'", false],
    ["orders LEFT JOIN years ON year = y AND label = 'leap'", false],
    ["orders JOIN years ON id = y WHERE label = 'leap'", false],
    ["orders WHERE year IN (SELECT y FROM years WHERE label = 'leap' UNION ALL SELECT y FROM years)", false],
  ])('%s: %s', (from, prunes) => {
    const scan = orders(`SELECT total FROM ${from}`);
    verify(scan, prunes, 'toPruneDynamically', 'year');
    verify(scan, prunes, 'toPrune');
    verify(scan, false, 'toPruneStatically');
  });

  test.each([
    ['SELECT max(year) FROM orders', true],
    ['SELECT min(year * 100 + month) FROM orders', true],
    ['SELECT max(month) FROM orders', true],
    ['SELECT sum(qty) FROM orders WHERE year = (SELECT max(year) FROM orders)', true],
    ['SELECT qty FROM orders ORDER BY year DESC, qty LIMIT 1', true],
    ['SELECT qty FROM orders WHERE hash(qty) = 0 ORDER BY year LIMIT 1', false],
    ['SELECT max(year), min(year) FROM orders', false],
    ['SELECT max(year) FROM orders WHERE hash(qty) <> 0', false],
    ['SELECT max(year) FROM orders GROUP BY month', false],
    ['SELECT year FROM orders ORDER BY qty LIMIT 1', false],
    ['SELECT max(year) FROM orders', false, { 'coppice.pruning.enabled': false }],
    ['SELECT max(year) FROM orders', false, { 'spark.sql.parquet.filterPushdown': false }],
  ])('%s skips directories by their order: %s', async (sql, prunes, config = {}) => {
    const db = await connect({ tables: { orders: corpusLake('orders') }, config });
    onTestFinished(() => db.close());
    const { scans } = await db.query(sql);
    expect(scans.every(({ metrics }) => metrics.directoriesPruned > 0)).toBe(prunes);
    verify(expectScan(await db.explain(sql), 'orders'), prunes, 'toPruneDynamically');
  });

  test('a join with an unfiltered table counts on request, unless a setting rules it out', () => {
    const sql = 'SELECT total FROM orders JOIN years ON year = y';
    verify(orders(sql, { anyJoin: true }), true, 'toPruneDynamically', 'year');
    const plan = lake.plan(sql, { config: { 'spark.sql.optimizer.dynamicPartitionPruning.enabled': false } });
    expect(plan.scans[0].partitionFilters).toEqual(['isnotnull(year)']);
    verify(expectScan(plan, 'orders', { anyJoin: true }), false, 'toPrune');
  });

  test.each([
    ['orders', 'WHERE year = 1', true],
    ['orders', 'WHERE (year = 1 AND id = 1) OR (year = 2 AND id = 2)', true],
    ['orders', "JOIN years ON year = y WHERE label = 'x'", false],
    ['orders', 'JOIN years ON year = y', false],
    ['shop.visits', 'WHERE user = 1', false],
  ])('with pruning off, %s %s leaves files unopened: %s', (table, rest, expected) => {
    const plan = lake.plan(`SELECT * FROM ${table} ${rest}`, { config: { 'coppice.pruning.enabled': false } });
    verify(expectScan(plan, table, { anyJoin: true }), expected, 'toPrune');
  });

  test('of several columns, all must prune, and after `not` none may', () => {
    verify(where("year = 1 AND area = 'n'"), true, 'toPrune', 'Year', 'area');
    expect(() => where('year = 1').toPrune('year', 'area')).toThrow(AssertionError);
    expect(() => where('year = 1').not.toPrune('year', 'area')).toThrow(AssertionError);
  });

  test('a table that is scanned twice must prune in both scans', () => {
    const sql = 'SELECT id FROM orders WHERE year = 2024 UNION ALL SELECT id FROM orders';
    expect(() => orders(sql).toPrune()).toThrow('at index 1, one of 2');
    expect(() => orders(sql).not.toPrune()).toThrow('at index 0, one of 2');
    verify(orders(sql, { index: 0 }), true, 'toPrune');
    expect(() => orders(sql, { index: 2 })).toThrow(failsWith('INVALID_ARGUMENT'));
  });

  test.each([
    ['user = 7', true],
    ['user IN (1, 2) OR user IS NULL', true],
    ['user > 7', false],
    ['user = 7 OR site = 1', false],
  ])('buckets, %s: %s', (predicate, prunes) => {
    verify(expectScan(lake.plan(`SELECT * FROM shop.visits WHERE ${predicate}`), 'shop.visits'), prunes, 'toPrune');
  });

  test('views, CTEs and parameters are seen through', () => {
    const scan = orders('WITH c AS (SELECT * FROM default.Italian) SELECT count(*) FROM c');
    verify(scan, true, 'toPrune', 'year');
    verify(scan, true, 'toPush', 'country');
    const optional = (year) =>
      lake.plan('SELECT id FROM orders WHERE :year IS NULL OR year = :year', { params: { year } });
    verify(expectScan(optional(2024), 'orders'), true, 'toPrune');
    verify(expectScan(optional(null), 'orders'), false, 'toPrune');
  });
});

test('pushed, derived and residual filters are told apart, and an inferred IS NOT NULL is none of them', () => {
  const scan = where("upper(country) = 'IT' AND year(dt) = 2024 AND ship.city = 'Rome'");
  verify(scan, true, 'toPush', 'ship.city', 'ship');
  verify(scan, false, 'toPush', 'country', 'dt', 'ship.zip');
  verify(scan, true, 'toDerive', 'dt');
  verify(scan, false, 'toDerive', 'country');
  verify(scan, true, 'toLeaveResidual', 'country', 'dt');
  verify(where('total > 1'), false, 'toLeaveResidual');
  verify(where('rand() < 0.1'), true, 'toLeaveResidual');
});

test('the columns that are read include those of filters, and go down to fields', () => {
  const scan = where("ship.city = 'Rome' AND year = 1");
  verify(scan, true, 'toReadOnly', 'total', 'ship.city');
  verify(scan, true, 'toReadOnly', 'total', 'ship', 'id');
  verify(scan, false, 'toReadOnly', 'total');
  verify(scan, false, 'toRead', 'ship.zip', 'id', 'year');
  verify(orders('SELECT count(*) FROM orders WHERE year = 1'), true, 'toReadOnly');
});

test('a failure gives the classification, the reasons and the rewrites', () => {
  expect(() => where('year(dt) = 2024').toPrune('year')).toThrow(
    /^Expected orders to prune by year\..*Partitioned by: year, area.*residual \(year\(dt\) = 2024\): Statistics.*Rewrite: dt >= DATE '2024-01-01'.*add a condition on year or area/s,
  );
  expect(() => orders('SELECT id FROM orders LEFT JOIN years ON year = y WHERE label IS NULL').toPrune()).toThrow(
    'The join type keeps every row of the left side.',
  );
});

test.each([
  ['SELECT * FROM (SELECT * FROM orders LIMIT 5) WHERE year = 1', 'after a LIMIT'],
  ['SELECT * FROM (SELECT year, rank() OVER (ORDER BY id) FROM orders) WHERE year = 1', 'after a window'],
  ['SELECT * FROM (SELECT redact(country), year FROM orders) WHERE year = 1', 'call of redact.*deterministic: true'],
  ['SELECT * FROM (SELECT upper(uuid()), year AS y FROM orders) WHERE y = 1', 'call of uuid.*Filter the rows'],
  ['SELECT * FROM (SELECT * FROM orders WHERE rand() < 0.5) WHERE year = 1', 'call of rand'],
  ['SELECT year, max(redact(country)) FROM orders GROUP BY year HAVING year = 1', 'call of redact'],
  ["SELECT id FROM orders WHERE redact(area) = 'n'", 'It calls redact.*deterministic: true'],
  [
    'WITH c AS (SELECT uuid() u, year FROM orders) SELECT u FROM c WHERE year = 1 UNION ALL SELECT u FROM c',
    'call of uuid',
  ],
])('%s is told what holds its condition back', (sql, obstacle) => {
  const functions = { redact: { params: ['STRING'], returns: 'STRING', body: (text) => text[0] } };
  const scan = expectScan(declareLake({ tables: { orders: ORDERS }, functions }).plan(sql), 'orders');
  expect(() => scan.toPrune()).toThrow(new RegExp(`above the scan .*${obstacle}[^\\n]*$`));
});

test.each(['toReadOnly', 'toPush', 'toDerive', 'toLeaveResidual'])(
  'a failed %s gives no advice on pruning',
  (assertion) => {
    const scan = orders('SELECT total FROM orders JOIN years ON year = y');
    expect(() => scan.toPrune()).toThrow(/does not count.*To prune/s);
    expect(() => scan[assertion]()).toThrow(/^(?!.*(?:does not count|To prune)).*Reads: total/s);
  },
);

test('nothing passes for a table or a column that is not there', () => {
  const plan = lake.plan('SELECT * FROM recent');
  expect(() => expectScan(plan, 'ordres')).toThrow('Did you mean "orders"?');
  for (const table of ['recent', 'years'])
    expect(() => expectScan(plan, table)).toThrow(failsWith('TABLE_NOT_SCANNED'));
  expect(() => where('false')).toThrow(failsWith('TABLE_NOT_SCANNED'));
  const { not, ...assertions } = expectScan(plan, 'orders');
  for (const assertion of [...Object.values(assertions), ...Object.values(not)]) {
    expect(() => assertion('yaer')).toThrow(failsWith('UNRESOLVED_COLUMN'));
    expect(() => assertion('ship.town')).toThrow(failsWith('UNRESOLVED_COLUMN'));
    expect(() => assertion(['year'])).toThrow(failsWith('INVALID_ARGUMENT'));
  }
  for (const wrong of [Promise.resolve(plan), undefined, JSON.parse(JSON.stringify(plan))]) {
    expect(() => expectScan(wrong, 'orders')).toThrow(failsWith('INVALID_ARGUMENT'));
  }
});

describe('a declared lake', () => {
  test('plans as a connection does', async () => {
    const sql = `SELECT a.total FROM orders a JOIN orders b ON a.year = b.year WHERE year(b.dt) = 2024 AND b.area = 'n'`;
    const db = await connect({ tables: { orders: { path: 'nowhere', ...ORDERS } } });
    const { scans, text } = await db.explain(sql);
    expect(lake.plan(sql).scans).toEqual(scans.map(({ metrics: _, ...scan }) => scan));
    const bare = text.replace('== Physical Plan ==\n', '').replace(/(?<!dynamicpruning)#\d+/g, '');
    expect(lake.plan(sql).text).toBe(bare.replace(/Location: [^,]+/g, 'Location: orders'));
  });

  test('takes templates, and functions that prune if they are deterministic', () => {
    const leap = { params: ['INT'], returns: 'BOOLEAN', body: (year) => year % 4 === 0 };
    const functions = { leap, Pure_Leap: { ...leap, deterministic: true } };
    const own = declareLake({ tables: { orders: ORDERS }, functions });
    const scan = (condition) => expectScan(own.plan(tagged`SELECT id FROM orders WHERE ${condition}`), 'orders');
    verify(scan(tagged`year IN (${tagged.list([1, 2])})`), true, 'toPrune', 'year');
    verify(scan(tagged`pure_leap(year)`), true, 'toPrune', 'year');
    verify(scan(tagged`leap(year)`), false, 'toPrune');
  });

  test('chooses a join by the declared sizes and buckets', () => {
    expect(lake.plan('SELECT * FROM orders JOIN years ON id = y').text).toContain('BroadcastHashJoin');
    expect(lake.plan('SELECT * FROM shop.visits JOIN shop.visits v USING (user)').text).toContain('bucket by bucket');
  });

  test('has plan text that stays the same from day to day, and when a table gains a column', () => {
    const sql = "SELECT id, '#1' FROM orders WHERE year = year(current_date)";
    const wider = declareLake({ tables: { orders: { ...ORDERS, schema: `extra INT, ${ORDERS.schema}` } } });
    expect(wider.plan(sql).text).toBe(lake.plan(sql).text);
    expect(lake.plan(sql).text).toMatchInlineSnapshot(`
      "Project [id, #1 AS #1]
      +- FileScan parquet [id,year] DataFilters: [], Format: Parquet, Location: orders, PartitionFilters: [isnotnull(year), (year = 2000)], PushedFilters: [], ReadSchema: struct<id:bigint>
      "
    `);
    expect(lake.plan(sql, { now: new Date('2031-05-05') }).scans[0].partitionFilters).toContain('(year = 2031)');
  });

  test.each([
    [{ tables: { t: { schema: 'a INT', partitionBy: ['a'] } } }, 'Did you mean "partitionedBy"?'],
    [{ tables: { t: { schema: 'a INT', partitionedBy: ['b'] } } }, 'The partition column "b"'],
    [{ tables: { t: { schema: 'a INT, A INT' } } }, 'COLUMN_ALREADY_EXISTS'],
    [{ tables: { t: { schema: 'a INT', size: 'big' } } }, "a size such as '2GB'"],
    [{ tables: { t: { schema: 'a INT', buckets: { columns: ['b'], count: 2 } } } }, 'There is no "b"'],
    [{ tables: { t: { schema: 'a INT', buckets: { columns: ['a'], count: 0 } } } }, 'from 1 up'],
    [{ tables: { t: { schema: 'a INT' }, T: { schema: 'a INT' } } }, 'name the same table'],
    [{ tables: {}, views: { v: 'SELECT * FROM v' } }, 'There is no table named "v"'],
    [{ tables: {}, views: { v: 'DROP TABLE t' } }, 'plans only queries'],
    [{ tables: {}, config: { nonsense: 1 } }, 'nonsense'],
    [{}, 'tables cannot be undefined'],
  ])('refuses %j', (declaration, message) => {
    expect(() => declareLake(declaration)).toThrow(message);
  });
});

test("a connection's results are judged alike, and a run can prove that an unfiltered join prunes", async () => {
  const db = await connect({ tables: { orders: corpusLake('orders') } });
  await db.query(`CREATE TEMP VIEW first AS SELECT * FROM parquet.\`${corpusLake('orders')}/year=2025/month=1\``);
  for (const run of [db.query.bind(db), db.explain.bind(db)]) {
    verify(expectScan(await run('SELECT sum(total) FROM orders WHERE month = 3'), 'orders'), true, 'toPrune', 'month');
    verify(expectScan(await run('SELECT sum(total) FROM orders WHERE qty = 3'), 'orders'), false, 'toPrune');
  }
  const sql = 'SELECT count(*) FROM orders o LEFT SEMI JOIN first f ON o.month = f.qty + 10';
  verify(expectScan(await db.explain(sql), 'orders'), false, 'toPrune');
  verify(expectScan(await db.query(sql), 'orders'), true, 'toPruneDynamically', 'month');
});

test.each(['parquet', 'delta'])('in %s, a run proves only what the unfiltered join itself skipped', async (format) => {
  const db = await connect({ threads: 1, warehouse: newPath() });
  onTestFinished(() => db.close());
  await db.query(`CREATE TABLE facts USING ${format} PARTITIONED BY (a, b)
    AS SELECT id, nullif(id % 3, 2) AS a, id % 2 AS b FROM range(6)`);
  await db.query('CREATE TABLE keys USING parquet AS SELECT id AS k, id = 1 AS chosen FROM range(2)');
  const facts = async (joins: string) => {
    const result = await db.query(`SELECT sum(id) FROM facts ${joins}`);
    expect(result.scans.find(({ table }) => table.endsWith('facts')).metrics.directoriesPruned).toBeGreaterThan(0);
    return expectScan(result, 'facts');
  };
  verify(await facts('JOIN keys ON a = k'), false, 'toPrune');
  verify(await facts('JOIN keys ON a = k + 1'), true, 'toPruneDynamically', 'a');
  verify(await facts('JOIN keys x ON b = x.k JOIN keys y ON a = y.k AND y.chosen'), false, 'toPrune', 'b');
});

test("a filter on one element's field is on that field, and on what picks the element", () => {
  const lake = declareLake({ tables: { t: { schema: 'i INT, items ARRAY<STRUCT<u: INT, v: INT>>' } } });
  const scan = expectScan(lake.plan('SELECT 1 FROM t WHERE items[i].u = 1'), 't');
  for (const name of ['items.u', 'items', 'i']) verify(scan, true, 'toLeaveResidual', name);
  verify(scan, false, 'toLeaveResidual', 'items.v');
});

describe('a column with a dot in its name', () => {
  const dotted = declareLake({
    tables: {
      t: { schema: '`a.b` INT, a STRUCT<b: INT, `c.d`: INT>, `p.q` INT', partitionedBy: ['p.q'] },
      few: { schema: 'k INT', size: '1KB' },
    },
  });
  const scanOf = (sql) => expectScan(dotted.plan(sql), 't');

  test.each([
    ['`a.b`', ['a.b', 'a']],
    ['a.b', ['`a.b`']],
    ['`a`.`c.d`', ['a.b', '`a.b`']],
  ])('%s is not taken for %j', (used, others) => {
    const scan = scanOf(`SELECT ${used} FROM t WHERE ${used} > 1 AND hash(${used}) = 2`);
    for (const assertion of ['toRead', 'toReadOnly', 'toPush', 'toLeaveResidual']) {
      verify(scan, true, assertion, used);
      for (const other of others) verify(scan, false, assertion, other);
    }
  });

  test('needs its backquotes where two are spelled the same without them', () => {
    const lake = declareLake({ tables: { t: { schema: '`a.b` STRUCT<c: INT>, a STRUCT<`b.c`: INT>' } } });
    const scan = expectScan(lake.plan('SELECT a.`b.c` FROM t'), 't');
    expect(() => scan.not.toRead('a.b.c')).toThrow(failsWith('AMBIGUOUS_REFERENCE'));
    verify(scan, false, 'toRead', '`a.b`.c');
  });

  test('needs no backquotes where no field is spelled the same, and is no struct', () => {
    for (const rest of ['WHERE `p.q` = 1', 'WHERE `p.q` = (SELECT max(k) FROM few)']) {
      const scan = scanOf(`SELECT * FROM t ${rest}`);
      for (const name of ['p.q', '`P.Q`']) verify(scan, true, 'toPrune', name);
      expect(() => scan.toPrune('p')).toThrow(failsWith('UNRESOLVED_COLUMN'));
    }
  });
});
