import { expect, onTestFinished, test, vi } from 'vitest';
import { col, connect, functions as F, lit, Window } from '../../packages/coppice/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { ROWS, smallLake } from './support.ts';

const lake = smallLake();
const rows = () => lake.db.sql(ROWS);
const valuesOf = async (frame) => (await frame.collect()).flatMap(Object.values);
const numbered = F.row_number().over(Window.orderBy('id'));

// By id, qty is 0, 7, 3, 10, 6, 2, 9, 5.
test.each([
  [(s) => s.select('id').where('qty > 8'), [3, 6]],
  [(s) => s.select('id').where(s.col('qty').gt(8)), [3, 6]],
  [(s) => s.drop('qty').withColumn('z', lit(1)).where('qty > 8').select('id'), [3, 6]],
  [(s) => s.withColumnRenamed('qty', 'q').where('qty > 8').select('q'), [10, 9]],
  [(s) => s.withColumn('qty', col('id')).where(s.col('qty').gt(8)).select('qty'), [3, 6]],
  [(s) => s.select(col('id').as('qty')).where('qty > 6'), [7]],
  [(s) => s.select('id').limit(4).where('qty > 8'), [3]],
  [(s) => s.select(numbered).where('qty > 8'), [4, 7]],
  [(s) => s.select('id', 'shop').select('id').where('id < 4').orderBy('qty'), [0, 2, 1, 3]],
  [
    (s) =>
      s
        .select('id')
        .where('qty > 8')
        .intersect(s.select('shop').where('qty = 0').union(s.select('k'))),
    [],
  ],
  [(s) => s.select('shop').where('qty > 8').distinct(), [0]],
  [
    (s) =>
      s
        .select('id')
        .where('id < 3')
        .orderBy(F.sum('qty').over(Window.partitionBy('shop'))),
    [0, 2, 1],
  ],
  [(s) => s.select('id').where('EXISTS (SELECT 1 FROM range(9, 10) r WHERE r.id = qty)'), [6]],
  [(s) => s.groupBy('shop').agg(F.sum('qty').as('t')).select('t').where('shop > 1'), [5n]],

  [(s) => s.na.drop().select('id'), [7]],
  [(s) => s.na.drop({ how: 'all', subset: ['note', 'd'] }).select('id'), [1, 2, 3, 5, 6, 7]],
  [(s) => s.na.drop({ thresh: 2, subset: ['note', 'k', 'd'] }).select('id'), [1, 2, 3, 5, 6, 7]],
  [(s) => s.na.drop({ thresh: 4, subset: ['note', 'k', 'd'] }).select('id'), []],
  [(s) => s.limit(1).na.fill(1.7).select('note', 'k', 'b', 'd'), [null, 1, null, 1.7]],
  [(s) => s.limit(1).na.fill('x').na.fill(true).select('note', 'k', 'b', 'd'), ['x', null, true, NaN]],
  [(s) => s.limit(2).na.fill(5, ['note', 'k']).select('note', 'k', 'd'), [null, 5, NaN, 'n1', 1, null]],
  [(s) => s.limit(2).na.fill({ note: 7, d: '2.5' }).select('note', 'd'), ['7', 2.5, 'n1', 2.5]],

  [(s) => s.repartition(3, 'shop').coalesce(1).repartition('qty').select('id'), [0, 1, 2, 3, 4, 5, 6, 7]],
  [(s) => s.sample(1).select(F.count('*')), [8n]],
  [(s) => s.sample(1e-30).select(F.count('*')), [0n]],
  [(s) => s.select('shop').subtract(s.select('k')), [0]],
  [(s) => s.join(s.select(col('id').as('j')), [col('j').eq(col('qty')), col('j').gt(6)]).select('id'), [1]],
  [(s) => s.dropDuplicates([]).select(F.count('*')), [1n]],
  [(s) => s.limit(1).select(F.array(F.struct('qty')).getField('QTY')), [[0]]],
  [(s) => s.agg(F.countDistinct('note')), [3n]],
  [(s) => s.limit(1).select(F.create_map('id', 'shop')), [new Map([[0, 0]])]],
  [
    (s) => s.limit(1).select(...[F.trim, F.ltrim, F.rtrim].map((trim) => trim(lit('xax'), lit('x')))),
    ['a', 'ax', 'xa'],
  ],
  [(s) => s.limit(1).select(F.trim(lit(' a '))), ['a']],

  [(s) => s.dropna({ subset: ['note', 'k'] }).select('id'), [1, 2, 5, 7]],
  [(s) => s.limit(1).fillna(5, 'k').fillna({ note: '-' }).select('note', 'k'), ['-', 5]],
  [(s) => s.limit(1).withColumnsRenamed({ id: 'x', qty: 'y' }).select('x', 'y'), [0, 0]],
  [(s) => s.transform((frame, least) => frame.where(col('qty').gt(least)), 8).select('id'), [3, 6]],
  [(s) => s.unionAll(s).persist().dropDuplicates('shop', 'b').select(F.count('*')), [6n]],
  [(s) => s.dropDuplicates(['shop'], 'b').select(F.count('*')), [6n]],
  [(s) => s.groupBy().mean('id'), [3.5]],
  [(s) => s.orderBy(F.desc_nulls_first('k'), 'id').select('id'), [0, 3, 6, 7, 5, 4, 2, 1]],
  [(s) => s.orderBy(F.asc_nulls_last('k'), 'id').select('id'), [1, 2, 4, 5, 7, 0, 3, 6]],
  [
    (s) =>
      s
        .join(F.broadcast(s.select('id').limit(2)), 'id')
        .select('qty')
        .orderBy('qty'),
    [0, 7],
  ],

  [(s) => s.where('id = 1').select(F.array(['id', col('qty')]), F.array([]), F.array(lit([1]))), [[1, 7], [], [[1]]]],
  [(s) => s.where('id = 1').select(F.struct(['id', 'qty'])), [{ id: 1, qty: 7 }]],
  [(s) => s.where('id = 1').select(F.map_concat([F.create_map(['id', 'qty'])])), [new Map([[1, 7]])]],
  [(s) => s.limit(1).select(F.concat_ws('-', ['id', 'qty']), F.coalesce(['k', 'id'])), ['0-0', 0]],
  [(s) => s.agg(F.countDistinct(['id', 'shop'])), [8n]],
  [(s) => s.limit(1).select(F.concat(F.array('note'), ['id']), F.size(['id', 'x'])), [[null, 'id'], 2]],
  [(s) => s.limit(1).select(F.to_json(F.struct('k'), { ignoreNullFields: false })), ['{"k":null}']],
  [(s) => s.limit(1).select(F.from_csv(lit('1;2'), 'a INT, b INT', { sep: ';' })), [{ a: 1, b: 2 }]],
  [(s) => s.limit(1).select(F.from_json(lit('{"a":1}'), 'a INT', {})), [{ a: 1 }]],

  [(s) => s.select('id').dropna('any', null, undefined).select(F.count('*')), [8n]],
  [(s) => s.select('shop', 'b').toDF('a', 'A').dropDuplicates('a').select(F.count('*')), [6n]],
  [(s) => s.withColumnRenamed('shop', 'a.b').dropDuplicates('a.b').select(F.count('*')), [3n]],
  [(s) => s.withColumnRenamed('shop', 'a.b').dropDuplicates('`a.b`').select(F.count('*')), [3n]],
  [(s) => s.alias('a').crossJoin(s.alias('b')).dropDuplicates('b.shop').select(F.count('*')), [3n]],
])('%s', async (build, expected) => {
  expect(await valuesOf(build(rows()))).toEqual(expected);
});

test.each([
  [(s) => s.select('shop').distinct().where('qty > 8'), 'no column named "qty"'],
  [(s) => s.groupBy('shop').count().where('qty > 8'), 'no column named "qty"'],
  [(s) => s.select('id').alias('a').orderBy('qty'), 'no column named "qty"'],
  [(s) => s.select('id').select('qty'), 'no column named "qty"'],
  [() => lake.db.sql('FROM sales |> SELECT id |> WHERE qty > 8'), 'no column named "qty"'],
  [(s) => s.select(['id']), 'Spread an array'],
  [(s) => s.na.fill({ nope: 1 }), 'Did you mean "note"?'],
  [(s) => s.na.fill(null), 'a number, a string or a boolean'],
  [(s) => s.na.drop('some'), "'any' or 'all'"],
  [(s) => s.select(F.struct('id', 'shop').as('st')).dropDuplicates('st.shop'), 'a field of a struct'],
  [(s) => s.na.drop('any', ['k']), '{ how, thresh, subset }'],
  [(s) => s.dropna('any', null, ['k']), '{ how, thresh, subset }'],
  [(s) => s.sample(true, 0.5), 'from 0 to 1'],
  [(s) => s.repartition(2, 'shp'), 'Did you mean "shop"?'],
  [(s) => s.coalesce(0), 'from 1 up'],
  [(s) => s.agg({}), 'at least one column'],
  [(s) => s.agg({ qty: F.sum('qty') }), "a name, such as 'sum'"],
  [(s) => s.agg({ qty: 'summ' }), 'Did you mean'],
  [(s) => s.agg({ qtty: 'sum' }), 'Did you mean "qty"?'],
])('%s fails', async (build, words) => {
  expect((await failureOf((async () => build(rows()).collect())())).message).toContain(words);
});

test.each([
  [(s) => s.select(col('id').as('z').cast('string'), col('id').plus(1).alias('y').tryCast('int')), ['z', 'y']],
  [(s) => s.select(col('id').cast('long').cast('string'), col('id').as('z').cast('long').cast('int')), ['id', 'z']],
  [(s) => s.groupBy(col('shop').as('z').cast('long')).agg(F.sum('id').as('s').cast('int')), ['z', 's']],
  [(s) => s.select(F.posexplode(F.array('id')).alias('p', 'v')), ['p', 'v']],
  [(s) => s.agg(F.mean('qty')), ['avg(qty)']],
  [(s) => s.select(F.pow('id', 2), F.log('id'), F.log(2, 'id')), ['POWER(id, 2)', 'ln(id)', 'LOG(2, id)']],
])('%s names its columns as PySpark does', async (build, names) => {
  expect(await build(rows()).columns()).toEqual(names);
});

test('agg takes the names of functions, and names its columns as Spark does', async () => {
  expect(await rows().agg({ qty: 'SUM', id: 'mean', '*': 'count', k: 'std' }).collect()).toEqual([
    { 'sum(qty)': 42n, 'avg(id)': 3.5, 'count(1)': 8n, 'stddev(k)': expect.closeTo(2.3874672772626644, 12) },
  ]);
  const shops = rows().groupBy('shop');
  const firstOf = (frame) => frame.orderBy(F.desc('shop')).first();
  const plain = { shop: 2, 'avg(id)': 3.5, 'count(k)': 2n, 'max(note)': 'n2' };
  expect(await firstOf(shops.agg({ id: 'average', k: 'size', note: 'max' }))).toEqual(plain);
  const pivoted = { shop: 2, 'false_sum(qty)': 2n, 'false_max(id)': 5 };
  expect(await firstOf(shops.pivot('b', [false]).agg({ qty: 'sum', id: 'max' }))).toEqual(pivoted);
});

test.each([
  [{ a: 'b', b: 'a' }, ['a', 'a', 'c']],
  [{ a: 'z', z: 'y' }, ['y', 'b', 'c']],
  [{ b: 'z', a: 'b' }, ['b', 'z', 'c']],
  [{ a: 't', b: 'a', t: 'b' }, ['b', 'a', 'c']],
])('withColumnsRenamed(%o) renames in order, as PySpark 4.1 does', async (names, expected) => {
  expect(await lake.db.sql("SELECT 1 a, 'x' b, true c").withColumnsRenamed(names).columns()).toEqual(expected);
});

test('a filter on a dropped partition column prunes', async () => {
  const { scans } = await lake.db.table('sales').select('id').where('year = 2021').result();
  expect(scans[0].metrics.directoriesPruned).toBe(3);
});

test('a field is named after its struct', async () => {
  const frame = rows().select(F.struct('id').as('s'));
  expect(await frame.select(col('s').getField('id'), 's.id').columns()).toEqual(['s.id', 'id']);
});

test('a string argument is a column or a constant as it is in PySpark', async () => {
  const row = lake.db.createDataFrame([['a-b', '-', 'a', 'a%', 2]], ['s', 'sep', 'k', 'pat', 'n']);
  const asColumns = [F.replace('s', 'sep', 'k'), F.like('s', 'pat'), F.split_part('s', 'sep', 'n'), F.btrim('s', 'k')];
  expect(await valuesOf(row.select(...asColumns, F.position('sep', 's')))).toEqual(['aab', true, 'b', '-b', 2]);
  const asConstants = [F.locate('b', 's'), F.regexp_replace('s', '-', 'k'), F.format_string('%s!', 's')];
  expect(await valuesOf(row.select(...asConstants))).toEqual([3, 'akb', 'a-b!']);
});

test('names alone give arrays their columns, in order', async () => {
  const frame = lake.db.createDataFrame([['x', 1, 2.5]], ['id', '2025', '2024']);
  expect(await frame.schema()).toEqual([
    { name: 'id', type: 'string' },
    { name: '2025', type: 'int' },
    { name: '2024', type: 'double' },
  ]);
  expect(() => lake.db.createDataFrame([['x']], ['a', 'b'])).toThrow('an array of 2 values');
});

test('an error in arrays names the column as the caller did', () => {
  const frameOf = (...data) => lake.db.createDataFrame(data, ['id', 'day']);
  expect(() => frameOf([1, 'x'], [2, 3])).toThrow('Column data.day mixes string and int');
  expect(() => frameOf([{ n: Symbol() }, 1])).toThrow('Column data.id.n holds a Symbol');
  expect(() => frameOf()).toThrow('UNABLE_TO_INFER_SCHEMA');
});

test('names alone may repeat', async () => {
  expect(await lake.db.createDataFrame([[1, 2, 3]], ['a', 'A', 'a']).columns()).toEqual(['a', 'A', 'a']);
});

test('head, isEmpty, printSchema, read.table and a mode for explain', async () => {
  const ids = lake.db.read.table('sales').select('id').orderBy('id');
  expect([await ids.head(), await ids.head(2)]).toEqual([{ id: 0 }, [{ id: 0 }, { id: 1 }]]);
  expect([await ids.isEmpty(), await ids.where('id < 0').isEmpty()]).toEqual([false, true]);
  expect((await ids.explain('extended')).text).toBe((await ids.explain({ mode: 'extended' })).text);
  expect(() => lake.db.read.option('versionAsOf', 1).table('sales')).toThrow('VERSION AS OF');
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await ids.printSchema();
  expect(log.mock.calls).toEqual([['root\n |-- id: int']]);
});

test('what is random without a seed is the same in every action', async () => {
  const all = lake.db.range(1000);
  const sample = all.sample(0.8);
  expect(await all.except(sample).intersect(sample).count()).toBe(0);
  expect(await valuesOf(all.sample(0.8))).not.toEqual(await valuesOf(sample));
  const drawn = all.select(F.rand(), F.randn(), F.uuid(), F.uniform(0, 1e9), F.randstr(8), F.shuffle(F.array(1, 2, 3)));
  expect(await drawn.collect()).toEqual(await drawn.collect());
});

test('randomSplit puts every row in one part', async () => {
  const parts = await Promise.all(lake.db.range(4000).randomSplit([3, 0, 1], 7).map(valuesOf));
  expect(parts.map(({ length }) => Math.round(length / 250))).toEqual([12, 0, 4]);
  expect(parts.flat().sort((a, b) => Number(a - b))).toEqual(await valuesOf(lake.db.range(4000)));
  for (const weights of [[], [0], [-1, 2], 0.5]) expect(() => rows().randomSplit(weights)).toThrow('The weights');
});

test('randomSplit gives a row the same part in whatever order the rows come', async () => {
  const all = lake.db.range(200).withColumn('m', F.create_map('id', 'id'));
  const partOf = (frame) => valuesOf(frame.randomSplit([1, 1], 3)[0].select('id').orderBy('id'));
  expect(await partOf(all.orderBy(F.desc('id')))).toEqual(await partOf(all));
});

test('a seed picks the same sample again', async () => {
  const sampled = (seed) => valuesOf(lake.db.table('sales').sample(0.5, seed).select('id').orderBy('id'));
  const first = await sampled(1);
  expect(Math.abs(first.length - 30)).toBeLessThan(15);
  expect(await sampled(1)).toEqual(first);
  expect(await sampled(2)).not.toEqual(first);
});

test('a write outdates the caches that read its folder, and no others', async () => {
  const db = await connect({ warehouse: lake.newDirectory() });
  await db.range(2).write.saveAsTable('t');
  const cached = db.table('t').withColumn('r', F.rand()).cache();
  const derived = cached.select('id').cache();
  await derived.createOrReplaceTempView('v');
  const counts = () => Promise.all([cached, derived, db.table('v')].map((frame) => frame.count()));
  const before = await cached.collect();
  await cached.write.parquet(lake.newDirectory());
  expect(await cached.collect()).toEqual(before);
  await db.query('INSERT INTO t VALUES (9)');
  expect(await counts()).toEqual([3, 3, 3]);
  expect((await cached.result()).scans).toEqual([]);
  await db.range(5).write.mode('overwrite').saveAsTable('t');
  expect(await counts()).toEqual([5, 5, 5]);
});

test('a plan of many operators draws no warning from Node', async () => {
  const warn = vi.fn();
  process.on('warning', warn);
  onTestFinished(() => void process.off('warning', warn));
  const step = (frame) => frame.withColumn('c', F.sum('id').over()).distinct();
  expect(await Array.from({ length: 15 }).reduce(step, lake.db.range(3)).count()).toBe(3);
  await new Promise(setImmediate);
  expect(warn).not.toHaveBeenCalled();
});

test('a random function in SQL text draws the same for every use of its step, and keeps its name', async () => {
  const { db } = lake;
  const drawn = F.upper(F.expr('uuid()'));
  const frames = [
    db.range(200).selectExpr('id', 'rand()', 'uuid()'),
    db.range(200).select(drawn.as('a'), drawn.as('b')).where('a <> b'),
    db.sql('SELECT id, RANDOM() AS r FROM range(200)'),
    db.range(200).groupBy(drawn).count(),
    db.sql('SELECT id FROM (FROM range(2000)) TABLESAMPLE (50 PERCENT) LIMIT 200'),
  ];
  for (const frame of frames) expect([await frame.count(), await frame.subtract(frame).count()]).toEqual([200, 0]);
  expect(await frames[0].columns()).toEqual(['id', 'rand()', 'uuid()']);
});

test('a random key in SQL text labels the group that it made', async () => {
  const { db } = lake;
  const key = 'floor(rand() * 20)';
  const frames = [
    db.range(5000).groupBy(F.expr(key).as('k')).count(),
    db.range(5000).rollup(F.expr(key).as('k')).count().where('k IS NOT NULL'),
    db.sql(`SELECT ${key} AS k FROM range(5000) GROUP BY ${key}`),
  ];
  for (const frame of frames)
    expect([await frame.count(), await frame.select('k').distinct().count()]).toEqual([20, 20]);
});
