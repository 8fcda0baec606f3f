import { expect, test } from 'vitest';
import { col, expr, functions as F, lit } from '../../packages/coppice/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { ROWS, smallLake } from './support.ts';

// The expected columns, rows and codes are PySpark 4.1's.

const lake = smallLake();
const rows = () => lake.db.sql(ROWS).limit(2);
const first = (frame) => frame.limit(1);
const nested = (frame) => first(frame).select('id', F.struct('qty', 'k').as('s'));

test.each([
  [(s) => s.unpivot('id', ['qty', 'k'], 'n', 'v'), 'id int', 'int', '0 qty 0; 0 k null; 1 qty 7; 1 k 1'],
  [(s) => s.select('id', 'qty', 'k').melt('id', null, 'n', 'v'), 'id int', 'int', '0 qty 0; 0 k null; 1 qty 7; 1 k 1'],
  [
    (s) => s.unpivot(['id', 'shop'], ['qty', 'd'], 'n', 'v'),
    'id int, shop int',
    'double',
    '0 0 qty 0; 0 0 d NaN; 1 1 qty 7; 1 1 d null',
  ],
  [(s) => first(s).select('id', 'qty').unpivot([], null, 'n', 'v'), '', 'int', 'id 0; qty 0'],
  [(s) => s.unpivot('id', ['id', 'qty'], 'n', 'v'), 'id int', 'int', '0 id 0; 0 qty 0; 1 id 1; 1 qty 7'],
  [(s) => first(s).unpivot('ID', 'QTY', 'n', 'v'), 'ID int', 'int', '0 QTY 0'],
  [
    (s) => s.unpivot(col('id').plus(1).as('j'), [col('qty').as('q'), col('k').multiply(2).as('kk')], 'n', 'v'),
    'j int',
    'int',
    '1 q 0; 1 kk null; 2 q 7; 2 kk 2',
  ],
  [
    (s) => s.unpivot(col('id').plus(1), [col('k').multiply(2), lit(1)], 'n', 'v'),
    '(id + 1) int',
    'int',
    '1 (k * 2) null; 1 1 1; 2 (k * 2) 2; 2 1 1',
  ],
  [(s) => nested(s).unpivot('id', ['s.qty', 's.k'], 'n', 'v'), 'id int', 'int', '0 qty 0; 0 k null'],
  [(s) => nested(s).unpivot('id', 's.*', 'n', 'v'), 'id int', 'int', '0 qty 0; 0 k null'],
  [
    (s) => s.unpivot('id', [expr('(SELECT max(id) FROM range(5))').as('top'), 'qty'], 'n', 'v'),
    'id int',
    'bigint',
    '0 top 4; 0 qty 0; 1 top 4; 1 qty 7',
  ],
])('%s', async (build, ids, valueType, expected) => {
  const frame = build(rows());
  const columns = (await frame.schema()).map(({ name, type }) => `${name} ${type}`);
  expect([columns.slice(0, -2).join(', '), ...columns.slice(-2)]).toEqual([ids, 'n string', `v ${valueType}`]);
  expect((await frame.collect()).map((row) => Object.values(row).map(String).join(' ')).join('; ')).toBe(expected);
});

test.each([
  [(s) => s.unpivot('id', [], 'n', 'v'), 'UNPIVOT_REQUIRES_VALUE_COLUMNS'],
  [(s) => s.select('id').unpivot('id', null, 'n', 'v'), 'UNPIVOT_REQUIRES_VALUE_COLUMNS'],
  [(s) => s.unpivot('id', ['qty', 'note'], 'n', 'v'), 'UNPIVOT_VALUE_DATA_TYPE_MISMATCH'],
  [(s) => s.unpivot(col('id').as('j'), null, 'n', 'v'), 'UNPIVOT_REQUIRES_ATTRIBUTES'],
  [(s) => nested(s).unpivot('s.qty', null, 'n', 'v'), 'UNPIVOT_REQUIRES_ATTRIBUTES'],
  [(s) => s.unpivot('id', F.sum('qty'), 'n', 'v'), 'UNSUPPORTED_EXPR_FOR_OPERATOR'],
])('%s fails', async (build, code) => {
  expect((await failureOf(build(rows()).collect())).code).toBe(code);
});

test('both new columns need a name', () => {
  expect(() => rows().unpivot('id', 'n', 'v')).toThrow('The name of the value column');
});

test('an id is still the column of its DataFrame, and what was dropped before is out of reach', async () => {
  const frame = rows();
  const long = frame.select('id', 'k').unpivot('id', 'k', 'n', 'v');
  expect(await long.select(frame.col('id')).collect()).toEqual([{ id: 0 }, { id: 1 }]);
  await expect(long.where('qty > 0').collect()).rejects.toThrow('no column named "qty"');
});

test('a filter on an id prunes', async () => {
  const long = lake.db.table('sales').unpivot('year', ['qty', 'shop'], 'n', 'v');
  const { scans } = await long.where('year = 2021').result();
  expect(scans[0].metrics.directoriesPruned).toBe(3);
});
