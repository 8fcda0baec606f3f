import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { failureOf } from '../support/engine.ts';
import { smallLake } from './support.ts';

const lake = smallLake();
const sales = () => lake.db.table('sales');

test('a setter changes its writer, so a dynamic overwrite keeps the other partitions', async () => {
  const path = lake.newDirectory();
  await sales().write.partitionBy('year').parquet(path);
  const writer = sales().where('id = 0').write.mode('overwrite').partitionBy('year');
  expect(writer.option('partitionOverwriteMode', 'dynamic')).toBe(writer);
  await writer.parquet(path);
  expect(await lake.db.read.parquet(path).count()).toBe(46);
});

test('a setter changes its reader, but no DataFrame that it has made', async () => {
  const reader = lake.db.read;
  reader.schema('qty INT');
  const first = reader.parquet(lake.paths.sales);
  expect(reader.schema('id INT')).toBe(reader);
  expect([await first.columns(), await reader.parquet(lake.paths.sales).columns()]).toEqual([
    ['qty', 'year'],
    ['id', 'year'],
  ]);
});

test('each use of read and write starts afresh', async () => {
  const frame = sales();
  frame.write.mode('overwrite');
  lake.db.read.schema('qty INT');
  expect((await failureOf(frame.write.parquet(lake.paths.years))).code).toBe('PATH_ALREADY_EXISTS');
  expect(await lake.db.read.parquet(lake.paths.years).columns()).toEqual(['year', 'era']);
});

test('a running write keeps the settings that it began with', async () => {
  const path = lake.newDirectory();
  const writer = sales().write.partitionBy('year');
  const running = [writer.parquet(path), writer.saveAsTable('begun')];
  writer.partitionBy('shop').format('noop').option('compression', 'unknown');
  expect((await Promise.all(running)).map(({ partitions }) => partitions)).toEqual([4, 4]);
});

test('an option that is a path may be a URL', async () => {
  const [path, { sales: base }] = [lake.newDirectory(), lake.paths];
  const year = lake.db.read.option('basePath', pathToFileURL(base)).parquet(`${base}/year=2021`).select('year');
  await year.write.option('path', pathToFileURL(path)).save();
  expect(await lake.db.read.parquet(path).distinct().collect()).toEqual([{ year: 2021 }]);
});
