import fc from 'fast-check';
import { expect, test } from 'vitest';
import { orderStatistics } from '../src/aggregates/order-statistics.ts';

const SHAPES = {
  scattered: (i) => Math.imul(i, 0x9e3779b1) / 7,
  ascending: (i) => i,
  descending: (i) => -1 - i,
  alike: () => 3,
  'two values': (i) => i % 2,
  'organ pipe': (i, length) => Math.min(i, length - i),
  'with NaN and infinities': (i) => [Number.NaN, Infinity, -Infinity][i % 11] ?? (i * 37) % 1000,
};

test.each(Object.entries(SHAPES))('any positions of %s values are those of a sort', (_, valueAt) => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9000 }), fc.array(fc.nat(), { minLength: 5 }), (length, picks) => {
      const values = Float64Array.from({ length }, (_, i) => valueAt(i, length));
      const sorted = values.toSorted();
      const positions = [...picks.map((pick) => pick % length), 0, length - 1];
      expect(positions.map(orderStatistics(values))).toEqual(positions.map((position) => sorted[position]));
    }),
    { seed: 1, numRuns: 40 },
  );
});
