import { literal } from '../../expressions/build.ts';
import { BIGINT, DOUBLE, INT } from '../../types/data-type.ts';
import { callText, inCapitals } from '../call-text.ts';
import { type Macro, macro, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { optional } from '../signature.ts';
import { saturated } from './rounding.ts';

type OnDoubles = (...args: number[]) => number;

const ON_DOUBLES = { returns: DOUBLE, total: true } as const;

function unary(name: string, summary: string, compute: OnDoubles): Primitive {
  return scalar({
    ...ON_DOUBLES,
    ...inCapitals(name),
    summary,
    params: { x: DOUBLE },
    nulls: 'exactly',
    row: compute,
    narrow: compute,
  });
}

function binary(name: string, summary: string, params: Primitive['params'], compute: OnDoubles): Primitive {
  return { ...unary(name, summary, compute), params };
}

/** For the few that Spark prints as they were written. */
const AS_WRITTEN = { planText: undefined, columnName: undefined };

/** NULL at and below `asymptote`. */
function logarithm(name: string, summary: string, compute: (x: number) => number, asymptote = 0): Primitive {
  return scalar({
    ...ON_DOUBLES,
    ...inCapitals(name),
    summary,
    params: { x: DOUBLE },
    row: (x: number) => (x <= asymptote ? null : compute(x)),
    narrow: (x) => (x > asymptote ? compute(x) : Number.NaN),
  });
}

function constant(name: string, summary: string, value: number): Macro {
  return macro({
    name,
    summary,
    params: {},
    columnName: () => `${name.toUpperCase()}()`,
    expand: () => literal(value, DOUBLE),
  });
}

function nearestEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

// Java multiplies by these, which differs in the last bit from dividing.
const DEGREES_PER_RADIAN = 180 / Math.PI;
const RADIANS_PER_DEGREE = Math.PI / 180;

function widthBucket(value: number, from: number, to: number, count: bigint): bigint | null {
  if (count <= 0n || count === 2n ** 63n - 1n || Number.isNaN(value) || from === to) return null;
  if (!Number.isFinite(from) || !Number.isFinite(to)) return null;
  if (from < to ? value < from : value > from) return 0n;
  if (from < to ? value >= to : value <= to) return count + 1n;
  // Near the largest doubles the quotient is NaN or infinite, and the sum wraps as Java's does.
  return BigInt.asIntN(64, saturated(Math.trunc((Number(count) * (value - from)) / (to - from))) + 1n);
}

const LARGEST_FACTORIAL = 20;

function factorial(n: number): bigint {
  return n <= 1 ? 1n : BigInt(n) * factorial(n - 1);
}

export const ELEMENTARY: readonly ScalarFunction[] = [
  constant('pi', 'The number π.', Math.PI),
  constant('e', 'The base of natural logarithms.', Math.E),
  unary('sqrt', 'The square root.', Math.sqrt),
  unary('cbrt', 'The cube root.', Math.cbrt),
  unary('exp', 'e to the power of x.', Math.exp),
  unary('expm1', 'exp(x) - 1, precise near zero.', Math.expm1),
  unary('sin', 'The sine of an angle in radians.', Math.sin),
  unary('cos', 'The cosine of an angle in radians.', Math.cos),
  unary('tan', 'The tangent of an angle in radians.', Math.tan),
  unary('cot', '1 / tan(x).', (x) => 1 / Math.tan(x)),
  unary('sec', '1 / cos(x).', (x) => 1 / Math.cos(x)),
  unary('csc', '1 / sin(x).', (x) => 1 / Math.sin(x)),
  unary('asin', 'The angle in radians whose sine is x.', Math.asin),
  unary('acos', 'The angle in radians whose cosine is x.', Math.acos),
  unary('atan', 'The angle in radians whose tangent is x.', Math.atan),
  unary('sinh', 'The hyperbolic sine.', Math.sinh),
  unary('cosh', 'The hyperbolic cosine.', Math.cosh),
  unary('tanh', 'The hyperbolic tangent.', Math.tanh),
  unary('asinh', 'The inverse of sinh.', Math.asinh),
  unary('acosh', 'The inverse of cosh.', Math.acosh),
  unary('atanh', 'The inverse of tanh.', Math.atanh),
  { ...unary('degrees', 'Radians as degrees.', (x) => x * DEGREES_PER_RADIAN), monotonic: 'non-decreasing' },
  { ...unary('radians', 'Degrees as radians.', (x) => x * RADIANS_PER_DEGREE), monotonic: 'non-decreasing' },
  { ...unary('signum', '-1, 0 or 1, by the sign of x.', Math.sign), aliases: ['sign'], monotonic: 'non-decreasing' },
  {
    ...unary('rint', 'The nearest whole double. Ties go to the even one.', nearestEven),
    ...AS_WRITTEN,
    monotonic: 'non-decreasing',
  },
  {
    ...binary('power', 'A number raised to a power.', { base: DOUBLE, exponent: DOUBLE }, (x, y) => x ** y),
    aliases: ['pow'],
  },
  // Adding zero drops the sign of a negative zero.
  binary('atan2', 'The angle in radians from the x axis to the point (x, y).', { y: DOUBLE, x: DOUBLE }, (y, x) =>
    Math.atan2(y + 0, x + 0),
  ),
  binary('hypot', 'The distance from the origin to the point (x, y).', { x: DOUBLE, y: DOUBLE }, Math.hypot),
  { ...logarithm('ln', 'The natural logarithm, or NULL unless x is positive.', Math.log), ...AS_WRITTEN },
  logarithm('log10', 'The logarithm to base 10, or NULL unless x is positive.', Math.log10),
  logarithm('log2', 'The logarithm to base 2, or NULL unless x is positive.', (x) => Math.log(x) / Math.LN2),
  logarithm('log1p', 'ln(1 + x), precise near zero.', Math.log1p, -1),
  scalar({
    ...ON_DOUBLES,
    ...inCapitals('log'),
    summary:
      'The logarithm of x to a base, or the natural logarithm of a lone argument. NULL unless they are positive.',
    params: { base: DOUBLE, x: optional(DOUBLE) },
    unify: (args) => (args.length === 1 ? [literal(Math.E, DOUBLE), ...args] : args),
    columnName: (args) => callText('LOG', args.length === 1 ? ['E()', ...args] : args),
    row: (base: number, x: number) => (base <= 0 || x <= 0 ? null : Math.log(x) / Math.log(base)),
    narrow: (base, x) => (base > 0 && x > 0 ? Math.log(x) / Math.log(base) : Number.NaN),
  }),
  scalar({
    name: 'factorial',
    summary: 'The product of the numbers from 1 to n, or NULL unless n is from 0 to 20.',
    params: { n: INT },
    returns: BIGINT,
    total: true,
    row: (n: number) => (n < 0 || n > LARGEST_FACTORIAL ? null : factorial(n)),
  }),
  scalar({
    name: 'width_bucket',
    summary:
      'Which of `count` equal buckets between two bounds holds the value, from 1. It is 0 before them and count + 1 after.',
    params: { value: DOUBLE, from: DOUBLE, to: DOUBLE, count: BIGINT },
    returns: BIGINT,
    total: true,
    row: widthBucket,
  }),
];
