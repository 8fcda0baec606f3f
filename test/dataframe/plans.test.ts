import { expect, test } from 'vitest';
import { broadcast, col, expr, functions as F, lit, sql, Window, when } from '../../packages/coppice/src/index.ts';
import { smallLake } from './support.ts';

const lake = smallLake();
const frames = () => {
  const { db } = lake;
  return { db, s: db.table('sales'), y: db.table('years'), p: db.table('shops') };
};

/** Columns are numbered in the order in which they were made, which may differ between equal plans. */
function renumbered(text) {
  const numbers = new Map();
  return text.replace(/#\d+/g, (id) => `#${numbers.get(id) ?? numbers.set(id, numbers.size).get(id)}`);
}

const JOINS = ['inner', 'left', 'right', 'full', 'semi', 'anti'];
const SET_OPERATIONS = {
  union: 'UNION ALL',
  intersect: 'INTERSECT',
  intersectAll: 'INTERSECT ALL',
  except: 'EXCEPT',
  exceptAll: 'EXCEPT ALL',
};

test.each([
  [
    'SELECT id FROM sales WHERE year = 2023 AND qty > 5',
    ({ s }) => s.where(col('year').eq(2023).and(col('qty').gt(5))).select('id'),
  ],
  ['SELECT * FROM sales WHERE year = 2023 OR qty < 2', ({ s }) => s.filter('year = 2023 OR qty < 2')],
  ["SELECT * FROM sales WHERE note = 'n1'", ({ s }) => s.where(sql`note = ${'n1'}`)],
  [
    "SELECT * FROM sales WHERE year IN (2021, 2024) AND note LIKE 'n%' AND qty BETWEEN 2 AND 8 AND NOT id <=> 3",
    ({ s }) =>
      s.where(
        col('year')
          .isin([2021, 2024])
          .and(col('note').like('n%'))
          .and(col('qty').between(2, 8))
          .and(col('id').eqNullSafe(3).not()),
      ),
  ],
  [
    "SELECT id + 1, id - 1, id * 2, id / 2, id % 2, id & 1, id | 2, id ^ 3, id <> 1, id <= 2, id >= 3, note IS NULL, note IS NOT NULL, tags[0], CAST(id AS STRING), try_cast(note AS INT), startswith(note, 'n'), endswith(note, '1'), contains(note, '2'), substr(note, 1, 1), note ILIKE 'N_', note RLIKE '^n', isnan(id), NULL, true, 1.5D FROM sales",
    ({ s }) => {
      const [id, note] = [col('id'), col('note')];
      return s.select(
        ...[
          id.plus(1),
          id.minus(1),
          id.multiply(2),
          id.divide(2),
          id.mod(2),
          id.bitwiseAND(1),
          id.bitwiseOR(2),
          id.bitwiseXOR(3),
        ],
        ...[id.notEqual(1), id.leq(2), id.geq(3), note.isNull(), note.isNotNull(), col('tags').getItem(0)],
        ...[id.cast('string'), note.tryCast('int'), note.startsWith('n'), note.endsWith('1'), note.contains('2')],
        ...[note.substr(1, 1), note.ilike('N_'), note.rlike('^n'), id.isNaN(), lit(null), lit(true), lit(1.5)],
      );
    },
  ],
  ['SELECT id, qty * 2 AS twice FROM sales', ({ s }) => s.selectExpr('id', 'qty * 2 AS twice')],
  [
    'SELECT id, shop AS store, qty + 1 AS qty, year, id * 2 AS d FROM sales',
    ({ s }) =>
      s
        .withColumn('qty', col('qty').plus(1))
        .withColumnRenamed('SHOP', 'store')
        .withColumn('d', expr('id * 2'))
        .drop('note', col('tags'), 'absent'),
  ],
  [
    'SELECT qty AS id, id AS qty FROM sales',
    ({ s }) => s.select('id', 'qty').withColumns({ id: col('qty'), qty: col('id') }),
  ],
  ['SELECT year AS a, era AS b FROM years', ({ y }) => y.toDF('a', 'b')],
  [
    "SELECT CASE WHEN qty > 5 THEN 'big' WHEN qty > 2 THEN note ELSE 'small' END AS size FROM sales",
    ({ s }) => s.select(when(col('qty').gt(5), 'big').when('qty > 2', col('note')).otherwise('small').as('size')),
  ],
  [
    "SELECT concat_ws('-', note, note), date_format(make_date(year, 1, 2), 'yyyy'), array_contains(tags, 3), transform(tags, a -> filter(tags, b -> b > a)) t FROM sales",
    ({ s }) =>
      s.select(
        F.concat_ws('-', 'note', 'note'),
        F.date_format(F.make_date('year', 1, 2), 'yyyy'),
        F.array_contains('tags', 3),
        F.transform('tags', (a) => F.filter('tags', (b) => b.gt(a))).as('t'),
      ),
    'rows only',
  ],
  ['SELECT id, posexplode(tags) AS (p, t) FROM sales', ({ s }) => s.select('id', F.posexplode('tags').as('p', 't'))],
  ['SELECT *, explode(tags) AS t FROM sales', ({ s }) => s.withColumn('t', F.explode('tags'))],
  [
    'SELECT shop, sum(qty) AS q, count(*), count(DISTINCT note), max(id) FILTER (WHERE qty > 3) FROM sales GROUP BY shop HAVING q > 55',
    ({ s }) =>
      s
        .groupBy('shop')
        .agg(F.sum('qty').as('q'), F.count('*'), F.count_distinct('note'), F.max('id').filter('qty > 3'))
        .where('q > 55'),
  ],
  [
    'SELECT id % 2 AS id, count(*) AS count FROM sales GROUP BY id % 2',
    ({ s }) => s.groupBy(col('id').mod(2).as('id')).count(),
  ],
  [
    'SELECT shop, sum(qty) FROM sales GROUP BY shop ORDER BY sum(qty) DESC, shop LIMIT 2',
    ({ s }) => s.groupBy('shop').sum('qty').orderBy(F.sum('qty').desc(), 'shop').limit(2),
  ],
  ...['sum', 'avg', 'min', 'max'].map((f) => [
    `SELECT shop, ${f}(id), ${f}(shop), ${f}(qty), ${f}(year) FROM sales GROUP BY shop`,
    ({ s }) => s.groupBy('shop')[f](),
  ]),
  [
    'SELECT max(`a.b`) FROM (SELECT year / 2 `a.b` FROM years)',
    ({ y }) => y.selectExpr('year / 2 `a.b`').groupBy().max(),
  ],
  ['SELECT note FROM sales GROUP BY note', ({ s }) => s.select('note', 'tags').groupBy('note').sum()],
  [
    "SELECT * FROM (SELECT note, id, qty FROM sales) PIVOT (sum(id), sum(qty) FOR note IN ('n1', 'n2'))",
    ({ s }) => s.select('note', 'id', 'qty').groupBy().pivot('note', ['n1', 'n2']).sum(),
  ],
  ['SELECT min(year), max(year) FROM sales', ({ s }) => s.agg(F.min('year'), F.max('year'))],
  [
    'SELECT shop, year, grouping_id(), avg(qty) FROM sales GROUP BY ROLLUP (shop, year)',
    ({ s }) => s.rollup('shop', s.col('year')).agg(F.grouping_id(), F.avg('qty')),
  ],
  ['SELECT shop, year, max(qty) FROM sales GROUP BY CUBE (shop, year)', ({ s }) => s.cube('shop', 'year').max('qty')],
  [
    'SELECT * FROM (SELECT shop, year, qty FROM sales) PIVOT (sum(qty) FOR year IN (2021, 2023))',
    ({ s }) => s.groupBy('shop').pivot('year', [2021, 2023]).sum('qty'),
  ],
  [
    "SELECT * FROM (SELECT id % 2 AS odd, note, qty FROM sales) PIVOT (min(qty) FOR note IN (NULL, 'n0', 'n1', 'n2'))",
    ({ s }) => s.groupBy(col('id').mod(2).as('odd')).pivot('sales.note').min('qty'),
    'rows only',
  ],
  [
    'SELECT note FROM sales ORDER BY qty DESC NULLS FIRST, id LIMIT 3 OFFSET 1',
    ({ s }) => s.select('note').orderBy(col('qty').desc('first'), 'id').offset(1).limit(3),
  ],
  ['SELECT DISTINCT shop FROM sales', ({ s }) => s.select('shop').distinct()],
  [
    'SELECT id, rank() OVER (PARTITION BY shop ORDER BY qty DESC) r, sum(qty) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING) m, count(id) OVER (ORDER BY qty RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) c FROM sales',
    ({ s }) =>
      s.select(
        'id',
        F.rank()
          .over(Window.partitionBy('shop').orderBy(F.desc('qty')))
          .as('r'),
        F.sum('qty').over(Window.orderBy('id').rowsBetween(-2, Window.unboundedFollowing)).as('m'),
        F.count('id').over(Window.orderBy('qty').rangeBetween(Window.currentRow, 1)).as('c'),
      ),
  ],
  ...JOINS.flatMap((how) => [
    [`SELECT * FROM sales ${how} JOIN shops USING (shop)`, ({ s, p }) => s.join(p, 'shop', how)],
    [
      `SELECT sales.note FROM sales ${how} JOIN shops ON sales.shop = shops.shop`,
      ({ s, p }) => s.join(p, s.col('shop').eq(p.col('shop')), how).select(s.col('note')),
    ],
  ]),
  [
    'SELECT shops.shop FROM sales LEFT JOIN shops USING (shop)',
    ({ s, p }) => s.join(p, ['shop'], 'left_outer').select(p.col('shop')),
  ],
  [
    'SELECT b.* FROM shops a JOIN shops b ON a.boss = b.shop',
    ({ p }) => p.alias('a').join(p.alias('b'), expr('a.boss = b.shop')).select('b.*'),
  ],
  [
    'SELECT a.note, b.* FROM shops a JOIN (SELECT * FROM shops WHERE shop < 5) b ON a.boss = b.shop',
    ({ p }) => {
      const b = p.where(p.col('shop').lt(5));
      return p.join(b, p.col('boss').eq(b.col('shop'))).select(p.col('note'), b.col('*'));
    },
  ],
  [
    'SELECT shops.*, era FROM shops JOIN years ON shop + 2021 = year',
    ({ p, y }) => p.join(y, sql`shop + ${2021} = year`).drop(y.col('year')),
  ],
  ['SELECT * FROM years CROSS JOIN shops', ({ y, p }) => y.crossJoin(p)],
  ['SELECT /*+ BROADCAST(sales) */ * FROM sales JOIN years USING (year)', ({ s, y }) => broadcast(s).join(y, 'year')],
  ['SELECT /*+ MERGE(years) */ * FROM sales JOIN years USING (year)', ({ s, y }) => s.join(y.hint('merge'), 'year')],
  ...Object.entries(SET_OPERATIONS).map(([method, operator]) => [
    `SELECT year FROM sales ${operator} SELECT year FROM years`,
    ({ s, y }) => s.select('year')[method](y.select('year')),
  ]),
  [
    'SELECT year, era, NULL AS id FROM years UNION ALL SELECT year, NULL, id FROM sales',
    ({ s, y }) => y.unionByName(s.select('id', 'year'), { allowMissingColumns: true }),
    'rows only',
  ],
  ['SELECT * FROM range(2, 9, 3)', ({ db }) => db.range(2, 9n, 3)],
  [
    'SELECT id FROM sales WHERE year = 2022 AND shop IN (SELECT shop FROM shops)',
    ({ db }) =>
      db
        .sql('WITH c AS (SELECT * FROM sales WHERE year = :y) SELECT * FROM c', { params: { y: 2022 } })
        .where('shop IN (SELECT shop FROM shops)')
        .select('id'),
  ],
])('%s', async (text, build, rowsOnly = false) => {
  const frame = build(frames());
  const [built, written] = [await frame.result(), await lake.db.query(text)];
  expect(built.columns).toEqual(written.columns);
  expect(built.rows().length).toBeGreaterThan(0);
  const lines = (result) => result.toJSON().rows.map((row) => JSON.stringify(row));
  expect(lines(built).sort()).toEqual(lines(written).sort());
  // Names that the user did not choose, such as a lambda's parameters, show in the others' plans.
  if (typeof rowsOnly !== 'string')
    expect(renumbered((await frame.explain()).text)).toBe(renumbered((await lake.db.explain(text)).text));
});

test('a join prunes partitions dynamically, as in SQL', async () => {
  const { db, s, y } = frames();
  const frame = s.join(y.where(col('era').eq('new')), s.col('year').eq(y.col('year'))).agg(F.sum('qty'));
  const text = "SELECT sum(qty) FROM sales s JOIN years y ON s.year = y.year WHERE era = 'new'";
  const mode = 'formatted';
  expect(renumbered((await frame.explain({ mode })).text)).toBe(renumbered((await db.explain(text, { mode })).text));
  const sales = (await frame.result()).scans.find(({ table }) => table === 'sales');
  expect(sales.dynamicFilters).toHaveLength(1);
  expect(sales.metrics).toMatchObject({ directoriesPruned: 3, filesRead: 1 });
});
