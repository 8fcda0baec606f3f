import { describe, expect, test } from 'vitest';
import { col, functions as F } from '../../packages/coppice/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { ROWS, smallLake } from './support.ts';

// The expected values are PySpark 4.1's, except where a test says otherwise.

const lake = smallLake();
const rows = () => lake.db.sql(ROWS);
const mixed = () =>
  lake.db.sql(`SELECT * FROM VALUES
    (1Y, 10000000000L, 0.1F, 1.25BD, '10', DATE'2024-01-02', true, array(1)),
    (2Y, 3L, 2.5F, 3.50BD, '9', DATE'2024-01-03', false, array(2)),
    (NULL, NULL, NULL, NULL, 'x', NULL, NULL, NULL) t(y, l, f, m, s, day, b, a)`);

async function linesOf(frame) {
  const values = (await frame.collect()).map((row) => Object.values(row).map((value) => value ?? 'NULL'));
  return [await frame.columns(), ...values].map((line) => line.join(' '));
}

describe('describe and summary', () => {
  test('summary has the quartiles, and describe does not', async () => {
    const expected = [
      'summary id note k d',
      'count 8 6 5 6',
      'mean 3.5 NULL 3.8 NaN',
      'stddev 2.449489742783178 NULL 2.3874672772626644 NaN',
      'min 0 n0 1 0.5',
      '25% 1 NULL 2 0.75',
      '50% 3 NULL 4 1.5',
      '75% 5 NULL 5 NaN',
      'max 7 n2 7 NaN',
    ];
    const frame = rows().drop('shop', 'qty');
    expect(await linesOf(frame.summary())).toEqual(expected);
    expect(await linesOf(frame.describe())).toEqual(expected.filter((line) => !line.includes('%')));
    expect(new Set((await frame.summary().schema()).map(({ type }) => type))).toEqual(new Set(['string']));
  });

  test('each type is written as a cast writes it, and strings are read as numbers', async () => {
    expect(await linesOf(mixed().summary('count', 'mean', 'stddev', 'min', '50%', 'max'))).toEqual([
      'summary y l f m s',
      'count 2 2 2 2 3',
      'mean 1.5 5.0000000015E9 1.300000000745058 2.375000 9.5',
      'stddev 0.7071067811865476 7.071067809744155E9 1.697056273794043 1.590990257669732 0.7071067811865476',
      'min 1 3 0.1 1.25 10',
      '50% 1 3 0.1 1.25 9.0',
      'max 2 10000000000 2.5 3.50 x',
    ]);
  });

  test.each([
    [
      () => rows().select('qty', 'note').summary('count_distinct', 'approx_count_distinct', 'COUNT', 'Max', 'count'),
      'summary qty note; count_distinct 8 3; approx_count_distinct 8 3; COUNT 8 6; Max 10 n2; count 8 6',
    ],
    [
      () => rows().select('qty').summary('10%', '99.5%', '0%', '100%', '.5%'),
      'summary qty; 10% 0; 99.5% 10; 0% 0; 100% 10; .5% 0',
    ],
    [() => lake.db.range(100).summary('7%', '55%', '56%', '57%'), 'summary id; 7% 7; 55% 55; 56% 56; 57% 56'],
    [
      () => rows().where('false').select('id', 'note').summary('count', 'mean', '50%', 'max'),
      'summary id note; count 0 0; mean NULL NULL; 50% NULL NULL; max NULL NULL',
    ],
    [() => rows().limit(1).describe('id'), 'summary id; count 1; mean 0.0; stddev NULL; min 0; max 0'],
    [() => mixed().describe('day'), 'summary; count; mean; stddev; min; max'],
    [() => rows().select(F.struct('qty').as('s')).describe('s.qty').where("summary = 'max'"), 'summary qty; max 10'],
  ])('%s', async (build, expected) => {
    expect((await linesOf(build())).join('; ')).toBe(expected);
  });

  test('any name will do, even those on which Spark fails', async () => {
    const frame = rows().select(col('id').as('summary'), col('qty').as('x.y'), col('k').as('x.y'));
    expect(await linesOf(frame.summary('max'))).toEqual(['summary summary x.y x.y', 'max 7 10 7']);
  });

  test('a table is read once', async () => {
    const { scans } = await lake.db.table('sales').summary('count_distinct', 'mean', '50%').result();
    expect(scans).toHaveLength(1);
  });

  test.each([
    [(s) => s.summary('median'), 'UNRECOGNIZED_STATISTIC'],
    [(s) => s.summary('x%'), 'UNRECOGNIZED_STATISTIC'],
    [(s) => s.summary('%'), 'UNRECOGNIZED_STATISTIC'],
    [(s) => s.summary('101%'), 'from 0% to 100%'],
    [(s) => s.describe('qtty'), 'Did you mean "qty"?'],
  ])('%s fails', async (build, words) => {
    expect((await failureOf((async () => build(rows()).collect())())).message).toContain(words);
  });
});
