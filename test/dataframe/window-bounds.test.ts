import { expect, test } from 'vitest';
import { functions as F, Window } from '../../packages/coppice/src/index.ts';
import { smallLake } from './support.ts';

const lake = smallLake();

test.each([
  ['rowsBetween', Number.MAX_SAFE_INTEGER, [4n, 4n, 4n, 4n]],
  ['rowsBetween', 2 ** 63, [4n, 4n, 4n, 4n]],
  ['rowsBetween', Infinity, [4n, 4n, 4n, 4n]],
  ['rangeBetween', Number.MAX_SAFE_INTEGER, [1n, 2n, 2n, 1n]],
  ['rangeBetween', 2 ** 63, [4n, 4n, 4n, 4n]],
  ['rangeBetween', Number.MAX_VALUE, [4n, 4n, 4n, 4n]],
  ['rangeBetween', Infinity, [4n, 4n, 4n, 4n]],
])('%s reaching %d either way', async (method, distance, expected) => {
  const keys = lake.db.createDataFrame([[null], [1n], [2n], [2n ** 60n]], 'k BIGINT');
  const count = F.count(F.lit(1)).over(Window.orderBy('k')[method](-distance, distance));
  const rows = await keys.withColumn('n', count).orderBy('k').collect();
  expect(rows.map(({ n }) => n)).toEqual(expected);
});

test('a large distance is exact', async () => {
  const keys = lake.db.createDataFrame([[0n], [2n ** 62n], [2n ** 62n + 1n]], 'k BIGINT');
  const count = F.count(F.lit(1)).over(Window.orderBy('k').rangeBetween(-(2 ** 62), 0));
  const rows = await keys.withColumn('n', count).orderBy('k').collect();
  expect(rows.map(({ n }) => n)).toEqual([1n, 2n, 2n]);
});
