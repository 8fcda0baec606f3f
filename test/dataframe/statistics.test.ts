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

describe('stat', () => {
  test.each([
    [(s) => s.stat.corr('id', 'qty'), 0.3208379391164707],
    [(s) => s.stat.cov('id', 'qty'), 2.7142857142857144],
    [(s) => s.stat.corr('k', 'qty'), -0.2750512767984519],
    [(s) => s.stat.cov('k', 'qty'), -2.535714285714286],
    [() => mixed().stat.cov('m', 'f'), 2.379166666418314],
    [(s) => s.select(F.struct('id', 'qty').as('s')).stat.cov('s.id', 's.qty'), 2.7142857142857144],
  ])('%s', async (ask, expected) => {
    expect(await ask(rows())).toBeCloseTo(expected, 12);
  });

  const FRACTIONS = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1];

  test.each([
    [(s) => s.stat.cov('d', 'qty'), NaN],
    [(s) => s.where('false').stat.corr('id', 'qty'), NaN],
    [(s) => s.where('false').stat.cov('id', 'qty'), 0],
    [(s) => s.limit(1).stat.corr('id', 'qty'), NaN],
    [(s) => s.limit(1).stat.cov('id', 'qty'), 0],
    [(s) => s.stat.approxQuantile('qty', FRACTIONS, 0), [0, 0, 2, 5, 7, 10, 10]],
    [(s) => s.stat.approxQuantile('qty', FRACTIONS, 0.01), [0, 0, 2, 5, 7, 10, 10]],
    [
      (s) => s.stat.approxQuantile(['k', 'd'], [0, 0.5, 1], 0),
      [
        [1, 4, 7],
        [0.5, 0.75, 1.75],
      ],
    ],
    [(s) => s.where('false').stat.approxQuantile(['k', 'd'], [0.5], 0), [[], []]],
    [() => mixed().stat.approxQuantile(['f', 'm'], [0.5], 0), [[Math.fround(0.1)], [1.25]]],
    [() => lake.db.range(100).stat.approxQuantile('id', [0.07, 0.14, 0.55], 0), [7, 14, 55]],
  ])('%s', async (ask, expected) => {
    expect(await ask(rows())).toEqual(expected);
  });

  test('an approximate quantile is within its error', async () => {
    const shuffled = lake.db.range(100_000).selectExpr('id * 7919 % 100000 AS n');
    const found = await shuffled.stat.approxQuantile('n', FRACTIONS, 0.01);
    expect(found).toHaveLength(FRACTIONS.length);
    for (const [i, value] of found.entries()) expect(Math.abs(value / 100_000 - FRACTIONS[i])).toBeLessThan(0.01);
  });

  test.each([
    [(s) => s.stat.corr('note', 'qty'), '"note" is STRING'],
    [(s) => s.withColumn('s', F.struct(col('id').as('a b'))).stat.corr('s', 'qty'), '"s" is STRUCT'],
    [(s) => s.stat.cov('qty', 'b'), '"b" is BOOLEAN'],
    [(s) => s.withColumn('c', F.lit(1)).stat.corr('id', 'c'), 'DIVIDE_BY_ZERO'],
    [(s) => s.stat.corr('id', 'qty', 'spearman'), 'The options of corr'],
    [(s) => s.stat.cov('id', 'qty', { signal: AbortSignal.abort() }), 'OPERATION_CANCELED'],
    [(s) => s.stat.approxQuantile('note', [0.5], 0), '"note" is STRING'],
    [(s) => s.stat.approxQuantile('qty', [1.5], 0), 'from 0 to 1'],
    [(s) => s.stat.approxQuantile('qty', [0.5]), 'The relative error'],
    [(s) => s.stat.approxQuantile('qty', [0.5], -1), 'The relative error'],
  ])('%s fails', async (ask, words) => {
    expect((await failureOf(ask(rows()))).message).toContain(words);
  });
});
