import { decimalToNumber, fitDecimal, MAX_EXACT_POWER, parseDecimal, rescale } from '../decimal/decimal.ts';
import { scaleOf } from '../decimal/types.ts';
import { type DataType, isFloating } from '../types/data-type.ts';
import { integerFitter } from '../types/range.ts';
import type { Conversion } from './conversion.ts';

/** Casts among booleans and numbers. */
export function numberConversion(from: DataType, to: DataType): Conversion {
  if (to.kind === 'boolean')
    return { convert: (value: number | bigint) => Number(value) !== 0, narrow: (value) => +(value !== 0) };
  if (isFloating(from)) return fromFloating(to);
  const scale = scaleOf(from);
  if (isFloating(to)) {
    const unit = scale <= MAX_EXACT_POWER ? Number(`1e${scale}`) : Number.NaN;
    const round = to.kind === 'float' ? Math.fround : Number;
    return { convert: (value: Exact) => round(decimalToNumber(BigInt(value), scale)), narrow: (value) => value / unit };
  }
  const shift = scaleOf(to) - scale;
  const factor = Number(`1e${Math.abs(shift)}`);
  if (to.kind === 'decimal') {
    const convert = (value: Exact): bigint | undefined => fitDecimal({ unscaled: BigInt(value), scale }, to);
    return { convert, narrow: shift >= 0 ? (value) => value * factor : (value) => divideHalfUp(value, factor) };
  }
  const fit = integerFitter(to);
  return {
    convert: (value: Exact) => fit(rescale(BigInt(value), scale, 0, 'down')),
    narrow: shift === 0 ? (value) => value : (value) => (value - (value % factor)) / factor,
  };
}

type Exact = boolean | number | bigint;

/** Exact on safe integers, since `%` is. */
export function divideHalfUp(dividend: number, divisor: number): number {
  const rest = dividend % divisor;
  const quotient = (dividend - rest) / divisor;
  return 2 * Math.abs(rest) >= Math.abs(divisor) ? quotient + Math.sign(dividend) * Math.sign(divisor) : quotient;
}

function fromFloating(to: DataType): Conversion {
  if (isFloating(to)) return { convert: to.kind === 'float' ? Math.fround : Number, narrow: (value) => value };
  if (to.kind === 'decimal') {
    return {
      convert(value: number): bigint | null | undefined {
        const decimal = parseDecimal(String(value));
        return decimal ? fitDecimal(decimal, to) : null;
      },
    };
  }
  const fit = integerFitter(to);
  // Spark compares with the largest BIGINT as a double, so it lets 2^63 itself through.
  const whole = (value: number): bigint => (value === 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.trunc(value)));
  return {
    convert: (value: number) => (Number.isFinite(value) ? fit(whole(value)) : undefined),
    narrow: (value) => Math.trunc(value),
  };
}
