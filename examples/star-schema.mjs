// Builds a star schema of made-up sales through DataFrames, and queries it.
import assert from 'node:assert/strict';
import { broadcast, col, connect, functions as F, lit, Window, when } from 'coppice';

const db = await connect({ warehouse: '.cache/star-schema', values: { bigint: 'number' } });
const id = col('id');
const dayAfter = (days) => F.date_add(lit('2026-11-01').cast('date'), days.cast('int'));

await db
  .range(30)
  .select(dayAfter(id).as('day'), when(id.between(26, 27), 'black_friday').otherwise('none').as('campaign'))
  .write.mode('overwrite')
  .saveAsTable('days');

const STORES = [
  [0, 'Cluj', 'east'],
  [1, 'Iasi', 'east'],
  [2, 'Porto', 'west'],
  [3, 'Vigo', 'west'],
];
await db
  .createDataFrame(STORES, 'store_id INT, city STRING, region STRING')
  .write.mode('overwrite')
  .saveAsTable('stores');

await db
  .range(30_000)
  .select(id.as('sale_id'), dayAfter(id.mod(30)).as('day'), F.pmod(F.hash(id), 4).as('store_id'))
  .withColumn('amount', col('sale_id').mod(997).divide(10).cast('decimal(9,2)'))
  .write.mode('overwrite')
  .partitionBy('day')
  .bucketBy(2, 'store_id')
  .saveAsTable('sales');

// Nothing is read until an action. Then the two days of the campaign choose the partitions of the sales.
const campaign = db.table('days').where(col('campaign').eq('black_friday'));
const ranking = db
  .table('sales')
  .join(broadcast(campaign), 'day')
  .join(db.table('stores'), 'store_id')
  .groupBy('region', 'city')
  .agg(F.count('*').as('sales'), F.sum('amount').as('revenue'))
  .withColumn('place', F.rank().over(Window.partitionBy('region').orderBy(F.desc('revenue'))))
  .orderBy('region', 'place');

const result = await ranking.result();
console.table(result.rows());
const { metrics } = result.scans.find(({ table }) => table.endsWith('sales'));
console.log(`The join skipped ${metrics.directoriesPruned} of 30 days, and read ${metrics.filesRead} files.`);

assert.equal(metrics.directoriesPruned, 28);
assert.equal(
  result.rows().reduce((sum, { sales }) => sum + sales, 0),
  2000,
);
await db.close();
