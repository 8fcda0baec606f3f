import {
  BIGINT,
  BOOLEAN,
  columnRef,
  compareValues,
  constantVector,
  DOUBLE,
  decimalType,
  INT,
  literal,
  resolveAggregate,
  resolveCall,
  resolveComparison,
  STRING,
  valueKey,
  vectorOf,
} from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HashAggregation } from '../src/aggregation/hash-aggregation.ts';
import { loadPiece, slicePiece } from '../src/exchange/piece.ts';
import { CONTEXT, feed, normalized, orderableTypes, rowsOf, sorted, tables, values } from './vectors.ts';

const call = (name, args, options = {}) => resolveAggregate(name, args, { distinct: false, ...options }, CONTEXT);

function aggregation(keys, calls, layout) {
  const aggregates = calls.map((each, i) => ({ column: columnRef(100 + i, 'result', each.type), call: each }));
  return new HashAggregation({ keys: keys.map((expr) => ({ column: expr, expr })), aggregates }, layout, CONTEXT);
}

function inOnePass(keys, calls, { layout, batches }) {
  return rowsOf(feed(aggregation(keys, calls, layout), batches).finish(7));
}

/** Drains after each batch, and sends the pieces on as threads do. */
function inPieces(keys, calls, { layout, batches }) {
  const source = aggregation(keys, calls, layout);
  const targets = Array.from({ length: keys.length === 0 ? 1 : 3 }, () => aggregation(keys, calls, layout));
  for (const batch of batches) {
    for (const parcel of structuredClone([...feed(source, [batch]).drain(targets.length)])) {
      for (const [i, target] of targets.entries())
        target.merge(loadPiece(slicePiece(parcel, parcel.ends[i - 1] ?? 0, parcel.ends[i])));
    }
  }
  return targets.flatMap((target) => rowsOf(target.finish(7)));
}

function groupsOf(rows, keyCount) {
  const groups = new Map(keyCount === 0 ? [['[]', []]] : []);
  for (const row of rows) {
    const key = valueKey(row.slice(0, keyCount));
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups.values()];
}

const present = (list) => list.filter((value) => value !== null);
const unique = (list) => [...new Map(list.map((value) => [valueKey(value), value])).values()];
const fold = (list, combine) => (present(list).length === 0 ? null : present(list).reduce(combine));
const frequency = (list, value) => list.filter((other) => compareValues(other, value) === 0).length;

/** Checks aggregates of one value against `models`, plain and with DISTINCT or FILTER, in one pass and in pieces. */
function checkAgainst(models, valueTypes, { seed, numRuns, valuesOf = values, round = normalized }) {
  const cases = fc
    .tuple(orderableTypes(0, 2), valueTypes)
    .chain(([keyTypes, type]) =>
      tables([...keyTypes, type, BOOLEAN], { valuesOf: (each) => (each === type ? valuesOf(each) : values(each)) }),
    );
  fc.assert(
    fc.property(cases, fc.boolean(), fc.boolean(), (table, distinct, isFiltered) => {
      const keys = table.layout.slice(0, -2);
      const [value, condition] = table.layout.slice(-2);
      const entries = Object.entries(models).filter(([name]) => !(distinct && name === 'last'));
      const calls = entries.map(([name]) =>
        call(name, [value], { distinct, filter: isFiltered ? condition : undefined }),
      );
      const expected = groupsOf(table.rows, keys.length).map((rows) => {
        const list = rows.filter((row) => !isFiltered || row.at(-1)).map((row) => row.at(-2));
        return [
          ...keys.map((_, i) => rows[0][i]),
          ...entries.map(([, model]) => model(distinct ? unique(list) : list, value.type)),
        ];
      });
      for (const run of [inOnePass, inPieces])
        expect(round(sorted(run(keys, calls, table)))).toEqual(round(sorted(expected)));
    }),
    { seed, numRuns },
  );
}

test('aggregates of any orderable type', () => {
  const models = {
    count: (list) => BigInt(present(list).length),
    min: (list) => sorted(present(list)).at(0) ?? null,
    max: (list) => sorted(present(list)).at(-1) ?? null,
    first: (list) => list.at(0) ?? null,
    last: (list) => list.at(-1) ?? null,
    collect_list: present,
    collect_set: (list) => unique(present(list)),
    mode: (list) => sorted(present(list)).toSorted((a, b) => frequency(list, b) - frequency(list, a))[0] ?? null,
  };
  checkAgainst(
    models,
    orderableTypes(1, 1).map(([type]) => type),
    { seed: 6, numRuns: 150 },
  );
});

test('sums are exact, and NULL only if the total does not fit', () => {
  const models = {
    try_sum(list, type) {
      const total = fold(
        list.map((value) => (value === null ? null : BigInt(value))),
        (a, b) => a + b,
      );
      if (total === null) return null;
      const fits = type.kind === 'decimal' ? total ** 2n < 10n ** 76n : BigInt.asIntN(64, total) === total;
      return fits ? total : null;
    },
  };
  checkAgainst(models, fc.constantFrom(INT, BIGINT, decimalType(16, 2), decimalType(38, 4)), { seed: 7, numRuns: 150 });
});

test('bitwise folds', () => {
  const models = {
    bit_and: (list) => fold(list, (a, b) => a & b),
    bit_or: (list) => fold(list, (a, b) => a | b),
    bit_xor: (list) => fold(list, (a, b) => a ^ b),
  };
  checkAgainst(models, fc.constantFrom(INT, BIGINT), { seed: 8, numRuns: 40 });
});

test('statistics agree with their definitions', () => {
  const over = (statistic) => (list) => (present(list).length === 0 ? null : statistic(sorted(present(list))));
  const mean = (list) => list.reduce((a, b) => a + b) / list.length;
  const moment = (list, power) => mean(list.map((value) => (value - mean(list)) ** power));
  const models = {
    sum: over((list) => mean(list) * list.length),
    avg: over(mean),
    var_pop: over((list) => moment(list, 2)),
    skewness: over((list) => (moment(list, 2) === 0 ? null : moment(list, 3) / moment(list, 2) ** 1.5)),
    kurtosis: over((list) => (moment(list, 2) === 0 ? null : moment(list, 4) / moment(list, 2) ** 2 - 3)),
    median: over((list) => (list[(list.length - 1) >> 1] + list[list.length >> 1]) / 2),
  };
  // The offset keeps round numbers away from the edges between steps.
  const round = (value) =>
    Array.isArray(value) ? value.map(round) : typeof value === 'number' ? Math.floor(value * 1e5 + 0.123) : value;
  const valuesOf = () => fc.option(fc.integer({ min: -50, max: 50 }));
  checkAgainst(models, fc.constant({ ...DOUBLE }), { seed: 9, numRuns: 60, valuesOf, round });
});

test('merging pieces equals one pass for the aggregates with several inputs or a sketch', () => {
  const valuesOf = (type) => (type === DOUBLE ? fc.option(fc.integer({ min: -9, max: 9 })) : values(type));
  fc.assert(
    fc.property(tables([BOOLEAN, DOUBLE, DOUBLE, STRING], { valuesOf }), (table) => {
      const [key, y, x, text] = table.layout;
      const order = [{ expr: x, descending: true, nullsFirst: false }];
      const half = literal(0.5, DOUBLE);
      const calls = [
        ...['covar_samp', 'regr_sxx', 'regr_syy', 'regr_avgx', 'regr_count'].map((name) => call(name, [y, x])),
        call('max_by', [text, x]),
        call('count', [text, x], { distinct: true }),
        call('listagg', [text, literal('|', STRING)], { order }),
        call('percentile_disc', [half], { order }),
        call('percentile_approx', [x, half]),
        call('approx_count_distinct', [text]),
      ];
      const near = (value) => (typeof value === 'number' ? expect.closeTo(value, 8) : value);
      expect(sorted(inPieces([key], calls, table))).toEqual(
        sorted(inOnePass([key], calls, table)).map((row) => row.map(near)),
      );
    }),
    { seed: 10, numRuns: 40 },
  );
});

test('FILTER keeps the arguments from rows that fail it', () => {
  const x = columnRef(0, 'x', INT);
  const filter = resolveComparison('>', x, literal(0, INT));
  const calls = [call('sum', [resolveCall('div', [literal(12, INT), x], CONTEXT)], { filter })];
  const batches = [{ length: 3, columns: [vectorOf(INT, [0, 3, 4])] }];
  expect(inOnePass([], calls, { layout: [x], batches })).toEqual([[7n]]);
});

test('a constant batch is never expanded', () => {
  // No array of this length can be allocated.
  const length = 2 ** 40;
  const layout = [columnRef(0, 'key', STRING), columnRef(1, 'x', INT)];
  const [key, x] = layout;
  const calls = [
    call('count', []),
    ...['count', 'min', 'sum'].map((name) => call(name, [x])),
    call('max', [key]),
    call('count', [x], { distinct: true }),
  ];
  const table = aggregation([key], calls, layout);
  table.add({ length, columns: [constantVector(STRING, 'a', length), constantVector(INT, 3, length)] });
  expect(rowsOf(table.finish(1))).toEqual([['a', 2n ** 40n, 2n ** 40n, 3, 3n * 2n ** 40n, 'a', 1n]]);
});

test('an approximate percentile keeps its accuracy in little memory', () => {
  const x = columnRef(0, 'x', INT);
  const size = 100_003;
  const shuffled = Array.from({ length: size }, (_, i) => (i * 7919) % size);
  const batches = [shuffled.slice(0, 30_000), shuffled.slice(30_000)].map((part) => ({
    length: part.length,
    columns: [vectorOf(INT, part)],
  }));
  const fractions = [0, 0.1, 0.5, 0.99, 1];
  const calls = [
    call('percentile_approx', [x, literal(fractions, { kind: 'array', element: DOUBLE }), literal(100, INT)]),
  ];
  const [[found]] = inPieces([], calls, { layout: [x], batches });
  for (const [i, fraction] of fractions.entries())
    expect(Math.abs(found[i] - fraction * size)).toBeLessThan(size / 100);
  expect([found[0], found[4]]).toEqual([0, size - 1]);
  expect(feed(aggregation([], calls, [x]), batches).byteSize).toBeLessThan(size);
});

test.each([
  ['stay in range', INT, []],
  ['leave the range', BIGINT, [2n ** 40n, -9n]],
  ['meet a NULL', INT, [null, 3]],
])('dense groups give the rows of a table when keys %s', (_, type, lastKeys) => {
  const [key, value] = [columnRef(0, 'key', type), columnRef(1, 'value', INT)];
  const scattered = (length, step) => Array.from({ length }, (_, i) => 3 * ((i * step) % 150_001));
  const batches = [scattered(110_000, 7919), scattered(20_000, 104_729), lastKeys].map((keys) => ({
    length: keys.length,
    columns: [
      vectorOf(type, type === INT ? keys : keys.map(BigInt)),
      vectorOf(
        INT,
        [...keys.keys()].map((row) => (row % 5 === 0 ? null : row)),
      ),
    ],
  }));
  const calls = ['sum', 'count', 'max', 'first'].map((name) => call(name, [value]));
  const byKey = (rows) => new Map(rows.map(([key, ...results]) => [key, results.join()]));
  const dense = feed(aggregation([key], calls, [key, value]), batches.slice(0, 1));
  dense.tryDenseGroups(Infinity);
  expect(dense.groupCount).toBeGreaterThan(400_000);
  const found = rowsOf(feed(dense, batches.slice(1)).finish(32_768));
  const expected = byKey(rowsOf(feed(aggregation([key], calls, [key, value]), batches).finish(32_768)));
  expect(found.length).toBe(expected.size);
  expect([...byKey(found)].filter(([key, results]) => expected.get(key) !== results)).toEqual([]);
});

test('the extremes of a long batch are those of its rows in turn, NaN and both zeros included', () => {
  const x = columnRef(0, 'x', DOUBLE);
  const pool = fc.subarray([0, -0, 1.5, -1.5, Infinity, -Infinity, Number.NaN], { minLength: 1 });
  const column = pool.chain((some) => fc.array(fc.constantFrom(...some), { minLength: 64, maxLength: 68 }));
  const property = fc.property(column, fc.nat(67), fc.constantFrom(-9, 9), (given, place, outlier) => {
    const numbers = place < given.length && place % 2 ? given.with(place, outlier) : given;
    const batches = [{ length: numbers.length, columns: [vectorOf(DOUBLE, numbers)] }];
    const extreme = (sign) => numbers.reduce((best, next) => (sign * compareValues(next, best) > 0 ? next : best));
    const calls = [call('min', [x]), call('max', [x])];
    expect(inOnePass([], calls, { layout: [x], batches })).toEqual([[extreme(-1), extreme(1)]]);
  });
  fc.assert(property, { seed: 21, numRuns: 400 });
});
