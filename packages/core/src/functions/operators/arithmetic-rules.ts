import { divideHalfUp } from '../../casts/numbers.ts';
import { type Decimal, divideRounded, fitDecimal, powerOfTen, rescale } from '../../decimal/decimal.ts';
import { decimalProductType, decimalQuotientType, decimalRemainderType, decimalSumType } from '../../decimal/types.ts';
import type { Compute } from '../../evaluator/compute.ts';
import type { DecimalType } from '../../types/data-type.ts';
import { fail } from '../failure.ts';
import type { Terms } from './arithmetic-kernel.ts';

/** One operator on each kind of number. Integers are decimals of scale 0, so they share the exact forms. */
export interface Arithmetic {
  readonly floating: (a: number, b: number) => number;
  /** For FLOAT, where rounding only the result of `floating` would not do. */
  readonly single?: (a: number, b: number) => number;
  readonly decimalType: (a: DecimalType, b: DecimalType) => DecimalType;
  /** Exact, or rounded to `scale` where there is no exact answer. */
  readonly exact: (a: Decimal, b: Decimal, scale: number) => Decimal;
  /** On unscaled safe integers, given the scales of both operands and of the result. */
  readonly narrow: (left: number, right: number, result: number) => Compute['narrow'];
  /** The same, where a kernel can do it. */
  readonly terms?: (left: number, right: number, result: number) => Terms | undefined;
  /** The condition that a zero on the right raises. */
  readonly byZero?: string;
}

function tenTo(exponent: number): number {
  return exponent >= 0 ? Number(`1e${exponent}`) : Number.NaN;
}

/** An intermediate product must be exact too, even where the result would be small. */
function safe(value: number): number {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : Number.NaN;
}

function atCommonScale(combine: (a: bigint, b: bigint) => bigint): Arithmetic['exact'] {
  return (a, b) => {
    const scale = Math.max(a.scale, b.scale);
    return { unscaled: combine(rescale(a.unscaled, a.scale, scale), rescale(b.unscaled, b.scale, scale)), scale };
  };
}

export const ADD: Arithmetic = {
  floating: (a, b) => a + b,
  decimalType: decimalSumType,
  exact: atCommonScale((a, b) => a + b),
  narrow(left, right, result) {
    const [x, y] = [tenTo(result - left), tenTo(result - right)];
    return x === 1 && y === 1 ? ADD.floating : (a, b) => safe(a * x) + safe(b * y);
  },
  terms: (left, right, result) => ({ factors: [tenTo(result - left), tenTo(result - right)], multiplies: false }),
};

export const SUBTRACT: Arithmetic = {
  floating: (a, b) => a - b,
  decimalType: decimalSumType,
  exact: atCommonScale((a, b) => a - b),
  narrow(left, right, result) {
    const [x, y] = [tenTo(result - left), tenTo(result - right)];
    return x === 1 && y === 1 ? SUBTRACT.floating : (a, b) => safe(a * x) - safe(b * y);
  },
  terms: (left, right, result) => ({ factors: [tenTo(result - left), -tenTo(result - right)], multiplies: false }),
};

export const MULTIPLY: Arithmetic = {
  floating: (a, b) => a * b,
  decimalType: decimalProductType,
  exact: (a, b) => ({ unscaled: a.unscaled * b.unscaled, scale: a.scale + b.scale }),
  narrow(left, right, result) {
    const dropped = tenTo(left + right - result);
    return dropped === 1 ? MULTIPLY.floating : (a, b) => divideHalfUp(safe(a * b), dropped);
  },
  terms: (left, right, result) => (left + right === result ? { factors: [1, 1], multiplies: true } : undefined),
};

export const DIVIDE: Arithmetic = {
  floating: (a, b) => (b === 0 ? Number.NaN : a / b),
  decimalType: decimalQuotientType,
  exact: (a, b, scale) => ({
    unscaled: divideRounded(a.unscaled * powerOfTen(scale + b.scale), b.unscaled * powerOfTen(a.scale)),
    scale,
  }),
  narrow(left, right, result) {
    const x = tenTo(result + right - left);
    return (a, b) => divideHalfUp(safe(a * x), b);
  },
  byZero: 'DIVIDE_BY_ZERO',
};

export const DIVIDE_WHOLE: Arithmetic = {
  ...DIVIDE,
  exact: (a, b) => ({ unscaled: (a.unscaled * powerOfTen(b.scale)) / (b.unscaled * powerOfTen(a.scale)), scale: 0 }),
  narrow: (left, right) => (left === right ? (a, b) => (a - (a % b)) / b : undefined),
};

export const REMAINDER: Arithmetic = {
  floating: (a, b) => a % b,
  decimalType: decimalRemainderType,
  exact: atCommonScale((a, b) => a % b),
  narrow: (left, right) => (left === right ? REMAINDER.floating : undefined),
  byZero: 'REMAINDER_BY_ZERO',
};

export const POSITIVE_REMAINDER: Arithmetic = {
  ...REMAINDER,
  floating: (a, b) => (a % b < 0 ? ((a % b) + b) % b : a % b),
  single: (a, b) => (a % b < 0 ? Math.fround((a % b) + b) % b : a % b),
  exact: atCommonScale((a, b) => (a % b < 0n ? ((a % b) + b) % b : a % b)),
  narrow: (left, right) => (left === right ? (a, b) => (a % b < 0 ? safe((a % b) + b) % b : a % b) : undefined),
};

export function failOnZero(code: string): never {
  return fail(code, 'The divisor is zero.', 'Use try_divide or try_mod, or nullif(divisor, 0), to get NULL instead.');
}

export function fitDecimalOrFail(value: Decimal, type: DecimalType): bigint {
  return (
    fitDecimal(value, type) ??
    fail(
      'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
      `The result does not fit DECIMAL(${type.precision},${type.scale}).`,
      'Cast an operand to DOUBLE, or use the try_ form of the function to get NULL.',
    )
  );
}
