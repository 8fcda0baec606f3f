import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  BIGINT,
  BINARY,
  compareValues,
  DATE,
  decimalType,
  INT,
  partitionTransform,
  STRING,
  TIMESTAMP,
} from '../src/index.ts';

const MOST = 2 ** 31 - 1;

// The hashes are those of Appendix B of the Iceberg specification.
test.each([
  [INT, 34, 2017239379],
  [BIGINT, 34n, 2017239379],
  [decimalType(4, 2), 1420n, -500754589],
  [DATE, 17486, -653330422],
  [TIMESTAMP, 1510871468000000n, -2047944441],
  [STRING, 'iceberg', 1210000089],
  [BINARY, Uint8Array.of(0, 1, 2, 3), -188683207],
])('a bucket of %j', (type, value, hash) => {
  expect(partitionTransform(`bucket[${MOST}]`, type).apply(value)).toBe(hash & MOST);
});

test.each([
  ['day', TIMESTAMP, -1n, -1],
  ['day', DATE, -7, -7],
  ['hour', TIMESTAMP, -1n, -1],
  ['month', DATE, -1, -1],
  ['year', DATE, 19723, 54],
  ['truncate[10]', INT, -1, -10],
  ['truncate[50]', decimalType(4, 2), 1065n, 1050n],
  ['truncate[2]', STRING, '😀😀😀', '😀😀'],
])('%s of %j', (name, type, value, result) => {
  expect(partitionTransform(name, type).apply(value)).toBe(result);
});

const days = fc.integer({ min: -800_000, max: 3_000_000 });
const micros = fc.bigInt({ min: -(10n ** 17n), max: 10n ** 17n });
const text = fc.string({ unit: fc.constantFrom('a', 'é', '\ud7ff', '\uffff', '😀', '\u{10ffff}'), maxLength: 4 });

test.each([
  ...['year', 'month', 'day'].map((name) => [name, DATE, days]),
  ...['year', 'month', 'day', 'hour'].map((name) => [name, TIMESTAMP, micros]),
  ['truncate[7]', INT, fc.integer()],
  ['truncate[1000]', BIGINT, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })],
  ['truncate[30]', decimalType(2, 1), fc.bigInt({ min: -99n, max: 99n })],
  ['truncate[2]', STRING, text],
  ['truncate[2]', BINARY, fc.uint8Array({ min: 253, maxLength: 4 })],
])('a value lies among the sources of its %s (%j)', (name, type, values) => {
  const { apply, sources } = partitionTransform(name, type);
  const holds = (value) => {
    const { min = value, max = value } = sources(apply(value), apply(value));
    return compareValues(min, value) <= 0 && compareValues(value, max) <= 0;
  };
  fc.assert(fc.property(values, holds), { seed: 9, numRuns: 300 });
});
