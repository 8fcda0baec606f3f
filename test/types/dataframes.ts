import {
  type ActionOptions,
  broadcast,
  type Col,
  type Connection,
  col,
  type DataFrame,
  type DataFrameNaFunctions,
  type DataFrameReader,
  type DataFrameStatFunctions,
  type DataFrameWriter,
  expr,
  functions as F,
  type Functions,
  type GroupedData,
  type JoinType,
  lit,
  type Row,
  type SaveMode,
  type SortOrder,
  type SqlValue,
  type When,
  type Window,
  type WindowSpec,
  type WriteResult,
  when,
} from 'coppice';
import { exactly } from './exactly.ts';

declare const db: Connection;
declare function rowOf<R>(frame: DataFrame<R>): R;
type Sale = { id: number; shop: number; note: string | null };
const sales = db.table<Sale>('sales');
const shops = db.createDataFrame([{ shop: 1, city: 'Pisa' }]);

const rows = await sales.where(col('id').gt(1)).orderBy(col('id').desc()).limit(1).collect();
exactly<typeof rows, Sale[]>();
const picked = rowOf(
  sales.select(
    'id',
    col('note').as('text'),
    col('id').cast('STRING').as('s'),
    lit(1).as('one'),
    expr<Date>('now()').as('at'),
  ),
);
exactly<typeof picked, { id: number; text: string | null; s: string | null; one: number; at: Date }>();
const changed = rowOf(sales.withColumn('id', F.upper('note')).withColumnRenamed('shop', 'store').drop('note'));
exactly<typeof changed, { id: string | null; store: number }>();
const loose = rowOf(db.table('t').select('a', 't.b').withColumn('c', col('a').isNull()));
exactly<typeof loose, { a: SqlValue; b: SqlValue; c: boolean }>();
exactly<typeof sales.na, DataFrameNaFunctions<Sale>>();
const renamedTwice = rowOf(sales.select('id', 'note').withColumnsRenamed({ id: 'key' }).fillna('').dropna('all'));
exactly<typeof renamedTwice, { key: number; note: string | null }>();
// @ts-expect-error
sales.withColumnsRenamed({ id: 'key', nmae: 'n' });
const swapped = rowOf(sales.withColumnsRenamed({ id: 'note', note: 'id' }));
exactly<typeof swapped, { [name: string]: SqlValue; shop: number }>();
const bySpare = rowOf(sales.withColumnsRenamed({ id: 'spare', note: 'id', spare: 'note' }));
exactly<typeof bySpare, typeof swapped>();
const recased = rowOf(sales.withColumnsRenamed({ id: 'ID', shop: 'shop' }));
exactly<typeof recased, { ID: number; shop: number; note: string | null }>();
const part = rowOf(sales.transform((frame, n) => frame.limit(n), 1).randomSplit([1, 1])[0]);
exactly<typeof part, Sale>();
const cleaned = rowOf(sales.na.fill({ note: '' }).na.fill(0, ['id']).na.drop('all').sample(0.1).repartition(2, 'shop'));
exactly<typeof cleaned, Sale>();
// @ts-expect-error
sales.na.drop({ subset: ['idd'] });
let growing = db.table('t');
for (const name of ['a', 'b']) growing = growing.withColumn(name, lit(1)).withColumn('c', lit(2));
// @ts-expect-error
sales.select('idd');
// @ts-expect-error
sales.join(shops, 'city');

const left = rowOf(sales.join(broadcast(shops), 'shop', 'left'));
exactly<typeof left, { id: number; shop: number; note: string | null; city: string | null }>();
const semi = rowOf(sales.join(shops, sales.col('shop').eq(shops.col('shop')), 'left_semi'));
exactly<typeof semi, Sale>();
// @ts-expect-error
'sideways' satisfies JoinType;

const groups = sales.groupBy('shop');
exactly<typeof groups, GroupedData<Sale, { shop: number }>>();
const totals = rowOf(groups.agg(F.count('*').as('n'), F.sum('id').as('total')));
exactly<typeof totals, { shop: number; n: bigint; total: SqlValue }>();
const byName = rowOf(groups.agg({ id: 'sum', '*': 'count' }));
exactly<typeof byName, { [name: string]: SqlValue; shop: number }>();
const overall = rowOf(sales.agg({ id: 'max' }));
exactly<typeof overall, Row>();
// @ts-expect-error
sales.agg({ idd: 'max' });
const rolled = rowOf(sales.rollup('shop').count());
exactly<typeof rolled, { shop: number | null; count: bigint }>();

const size = when(col('id').gt(1), 'big');
exactly<typeof size, When<string>>();
const sized = size.otherwise(0).as('size');
exactly<typeof sized, Col<string | number, 'size'>>();
exactly<ReturnType<Col['desc']>, SortOrder>();
// @ts-expect-error
sales.select(col('id').desc());
exactly<ReturnType<typeof Window.partitionBy>, WindowSpec>();
exactly<ReturnType<Functions['year']>, Col<number | null>>();
F.transform('tags', (tag) => tag.plus(1));
// @ts-expect-error
F.upper();
// @ts-expect-error
F.uper('a');

exactly<typeof db.read, DataFrameReader>();
const read = rowOf(db.read.schema('id INT').parquet('./a'));
exactly<typeof read, Row>();
exactly<ReturnType<DataFrameWriter['saveAsTable']>, Promise<WriteResult>>();
// @ts-expect-error
'replace' satisfies SaveMode;
exactly<keyof ActionOptions, 'signal' | 'onProgress'>();
growing = growing.select('a').groupBy('a').count().as();
// @ts-expect-error
growing satisfies DataFrame<Sale>;

await sales.show(5, false);
await sales.show(false);
await sales.show({ truncate: 30 });
await sales.show(5, 30, { signal: AbortSignal.abort() });
await sales.show(5, { signal: AbortSignal.abort() });
// @ts-expect-error
await sales.show(5, 'no');

const long = rowOf(sales.unpivot(['id', col('note').as('text')], ['shop'], 'name', 'value'));
exactly<typeof long, { id: number; text: string | null; name: string; value: SqlValue }>();
const melted = rowOf(sales.melt('note', null, 'name', 'value'));
exactly<typeof melted, { note: string | null; name: string; value: SqlValue }>();
const bare = rowOf(sales.unpivot([], 'id', 'name', 'value'));
exactly<typeof bare, { name: string; value: SqlValue }>();
// @ts-expect-error
sales.unpivot('id', ['shp'], 'name', 'value');

const described = rowOf(sales.describe('id', 'note'));
exactly<[typeof described.summary, typeof described.id], [string, string | null]>();
const summarized = rowOf(sales.summary('count', '99.5%'));
exactly<typeof summarized, typeof described>();
// @ts-expect-error
sales.describe('idd');
// @ts-expect-error
sales.summary('median');

const replaced = rowOf(
  sales
    .replace([1, 2], 0, 'id')
    .na.replace({ a: 'b' }, ['note'])
    .replace(new Map([[1, 2]])),
);
exactly<typeof replaced, Sale>();
const blanked = rowOf(sales.select('id').replace([1, 2], [null, 3]));
exactly<typeof blanked, { id: number | null }>();
const emptied = rowOf(sales.select('id').na.replace({ '': null }));
exactly<typeof emptied, typeof blanked>();
// @ts-expect-error
sales.replace(1, 2, 'idd');
// @ts-expect-error
sales.replace(null, 0);

exactly<typeof sales.stat, DataFrameStatFunctions<Sale>>();
const moments = [await sales.stat.corr('id', 'shop'), await sales.stat.cov('id', 'shop')];
exactly<typeof moments, number[]>();
const median = await sales.stat.approxQuantile('id', [0.5], 0);
exactly<typeof median, number[]>();
const medians = await sales.stat.approxQuantile(['id', 'shop'], [0.5], 0.01);
exactly<typeof medians, number[][]>();
// @ts-expect-error
sales.stat.corr('id', 'shp');

const counted = await sales.agg(F.countDistinct(['id', 'shop']).alias('n')).collect();
exactly<typeof counted, { n: bigint }[]>();
const placed = await sales.select(F.posexplode(F.array(['id', 'shop'])).alias('at', 'value')).collect();
exactly<typeof placed, { at: SqlValue; value: SqlValue }[]>();
