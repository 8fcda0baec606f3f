import { powerOfTen } from '../decimal/decimal.ts';
import { type DataType, layoutOf } from './data-type.ts';

export interface IntegerRange {
  readonly min: bigint;
  readonly max: bigint;
}

/** The width of a type that is held as a two's complement integer. */
export function bitWidth(type: DataType): number {
  if (type.kind === 'tinyint') return 8;
  if (type.kind === 'smallint') return 16;
  return layoutOf(type) === 'int32' ? 32 : 64;
}

/** The values of a type that is held as an integer: integers, unscaled decimals, dates, timestamps and intervals. */
export function integerRange(type: DataType): IntegerRange | undefined {
  const layout = layoutOf(type);
  if (layout !== 'int32' && layout !== 'exact') return undefined;
  if (type.kind === 'decimal') return { min: 1n - powerOfTen(type.precision), max: powerOfTen(type.precision) - 1n };
  const limit = 1n << BigInt(bitWidth(type) - 1);
  return { min: -limit, max: limit - 1n };
}

/** An integer as a value of such a type, or undefined if it is out of range. */
export function integerFitter(type: DataType): (value: bigint) => number | bigint | undefined {
  const range = integerRange(type);
  const isNumber = layoutOf(type) === 'int32';
  return (value) =>
    range && value >= range.min && value <= range.max ? (isNumber ? Number(value) : value) : undefined;
}

/** Two's complement, by default in the fewest bytes. */
export function bigEndian(value: bigint, length: number = fewestBytes(value)): Buffer {
  const digits = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(digits.padStart(2 * length, '0'), 'hex');
}

export function fewestBytes(value: bigint): number {
  let length = 1;
  while (BigInt.asIntN(8 * length, value) !== value) length++;
  return length;
}
