import { expect, test } from 'vitest';
import { functions as F } from '../../packages/coppice/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { ROWS, smallLake } from './support.ts';

// The expected values are PySpark 4.1's, except where a test says otherwise.

const lake = smallLake();
const rows = () => lake.db.sql(ROWS).limit(3);
const numbers = () => lake.db.sql('SELECT * FROM VALUES (1Y, 0.1F, 1.25BD), (2Y, 2.5F, 3.50BD) t(y, f, m)');
const valuesOf = async (frame) => (await frame.collect()).flatMap(Object.values);

test.each([
  [(s) => s.limit(1).replace(0, 100), [100, 100, 100, null, null, null, NaN]],
  [(s) => s.replace(0, 1.7).select('id'), [1, 1, 2]],
  [(s) => s.replace(0.5, 9).select('id', 'd'), [0, NaN, 1, null, 2, 9]],
  [(s) => s.replace([1, 2], [2, 1], ['id', 'note']).select('id', 'shop'), [0, 0, 2, 1, 1, 2]],
  [(s) => s.na.replace([1, 2], 9, 'ID').select('id'), [0, 9, 9]],
  [(s) => s.replace([1, 2], [null, 7.9], 'id').select('id'), [0, null, 7]],
  [(s) => s.replace([1, 1], [5, 6], 'id').select('id'), [0, 6, 2]],
  [(s) => s.replace({ n1: 'one', n2: null }).select('note'), [null, 'one', null]],
  [(s) => s.replace(new Map([[1, null]]), ['k']).select('id', 'k'), [0, null, 1, null, 2, 2]],
  [(s) => s.replace({ n1: null, 0: null }).select('id', 'note'), [0, null, 1, null, 2, 'n2']],
  [(s) => s.replace(NaN, -1).select('d'), [-1, null, 0.5]],
  [(s) => s.replace(false, true).select('id', 'b'), [0, null, 1, true, 2, null]],
  [(s) => s.replace({}).replace(1, 2, []).select('id'), [0, 1, 2]],
  [(s) => s.replace(1, 9, 'id').select('id').where(s.col('id').eq(1)), [9]],
  [() => numbers().replace(77, 1000, 'y').replace(1000, 1).select('y'), [1, 2]],
  [() => numbers().replace([0.1, 2.5], 7).select('f'), [Math.fround(0.1), 7]],
  [() => numbers().replace(1.25, 7.126).select('m'), ['7.13', '3.50']],
  [() => lake.db.sql('SELECT -0.0D z').replace(0, 5), [5]],
])('%s', async (build, expected) => {
  expect(await valuesOf(build(rows()))).toEqual(expected);
});

test('every column keeps its type', async () => {
  for (const frame of [rows(), numbers()])
    expect(await frame.replace([1, 2], [0.5, null]).schema()).toEqual(await frame.schema());
});

test('unlike in Spark, a bigint is not rounded', async () => {
  const big = 2n ** 53n;
  expect(await valuesOf(lake.db.range(big, big + 2n).replace(big + 1n, big + 3n))).toEqual([big, big + 3n]);
});

test.each([
  [(s) => s.replace(1, 'x'), 'MIXED_TYPE_REPLACEMENT'],
  [(s) => s.replace({ 1: 2 }), 'give numbers in a Map'],
  [(s) => s.replace({ 0: null, [-999]: null }), 'Write replace(0, null)'],
  [(s) => s.replace({ false: null }), 'Write replace(false, null)'],
  [(s) => s.replace(null, 1), 'use na.fill'],
  [(s) => s.replace(1), 'The new value cannot be undefined'],
  [(s) => s.replace([1, 2], [1]), 'an array of 2'],
  [(s) => s.replace({ a: 'b' }, undefined, ['note']), 'the subset follows'],
  [(s) => s.replace(1, 2, 'qtty'), 'Did you mean "qty"?'],
  [(s) => s.select(F.struct('id').as('s')).replace(1, 9, 's.id'), 'a field of a struct'],
  [(s) => s.replace(1, NaN, 'id'), 'CAST_OVERFLOW'],
  [() => numbers().replace(1, 1000, 'y'), 'CAST_OVERFLOW'],
])('%s fails', async (build, words) => {
  expect((await failureOf((async () => build(rows()).collect())())).message).toContain(words);
});
