import { type DecimalType, MAX_DECIMAL_PRECISION } from '../types/data-type.ts';

/** `unscaled` divided by ten to the power of `scale`. */
export interface Decimal {
  readonly unscaled: bigint;
  readonly scale: number;
}

export type Rounding = 'halfUp' | 'halfEven' | 'floor' | 'ceiling' | 'down';

const POWERS_OF_TEN = Array.from({ length: 2 * MAX_DECIMAL_PRECISION + 2 }, (_, n) => 10n ** BigInt(n));

export function powerOfTen(exponent: number): bigint {
  return POWERS_OF_TEN[exponent] ?? 10n ** BigInt(exponent);
}

export function absolute(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function digitCount(value: bigint): number {
  return String(absolute(value)).length;
}

export function divideRounded(dividend: bigint, divisor: bigint, rounding: Rounding = 'halfUp'): bigint {
  const quotient = dividend / divisor;
  const twiceRest = 2n * absolute(dividend % divisor);
  if (twiceRest === 0n || rounding === 'down') return quotient;
  const isNegative = dividend < 0n !== divisor < 0n;
  const away = isNegative ? quotient - 1n : quotient + 1n;
  if (rounding === 'floor' || rounding === 'ceiling') return isNegative === (rounding === 'floor') ? away : quotient;
  if (rounding === 'halfEven' && twiceRest === absolute(divisor)) return quotient % 2n === 0n ? quotient : away;
  return twiceRest >= absolute(divisor) ? away : quotient;
}

export function rescale(unscaled: bigint, from: number, to: number, rounding: Rounding = 'halfUp'): bigint {
  if (to >= from) return unscaled * powerOfTen(to - from);
  // Past its own digits, a value rounds alike however many more are dropped.
  const dropped = from - to < POWERS_OF_TEN.length ? from - to : Math.min(from - to, digitCount(unscaled) + 1);
  return divideRounded(unscaled, powerOfTen(dropped), rounding);
}

export function fitsPrecision(unscaled: bigint, precision: number): boolean {
  return absolute(unscaled) < powerOfTen(precision);
}

/** The value rounded to the type's scale, or undefined if it has too many digits for the type. */
export function fitDecimal({ unscaled, scale }: Decimal, type: DecimalType): bigint | undefined {
  if (unscaled === 0n) return 0n;
  if (-scale > type.precision) return undefined;
  const rescaled = rescale(unscaled, scale, type.scale);
  return fitsPrecision(rescaled, type.precision) ? rescaled : undefined;
}

export function decimalToString(unscaled: bigint, scale: number): string {
  const digits = String(absolute(unscaled)).padStart(scale + 1, '0');
  return (unscaled < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** As Java prints a BigDecimal: with an exponent if more than five zeros would follow the point before a digit. */
export function decimalToScientific(unscaled: bigint, scale: number): string {
  const places = digitCount(unscaled) - 1;
  return places - scale < -6
    ? `${decimalToString(unscaled, places)}E${places - scale}`
    : decimalToString(unscaled, scale);
}

/** An exponent can make the scale negative. */
export function parseDecimal(text: string): Decimal | undefined {
  const match = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,9}))?$/i.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  if (whole === '' && fraction === '') return undefined;
  return { unscaled: BigInt(sign + whole + fraction), scale: fraction.length - Number(exponent) };
}

/** Ten to this power is the last that a double holds exactly. */
export const MAX_EXACT_POWER = 22;

/** The nearest double. */
export function decimalToNumber(unscaled: bigint, scale: number): number {
  return Number(`${unscaled}e${-scale}`);
}
