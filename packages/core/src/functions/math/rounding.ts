import { implicitCast } from '../../coercion/implicit.ts';
import { sqlTypeName } from '../../coercion/mismatch.ts';
import { decimalToNumber, MAX_EXACT_POWER, powerOfTen, type Rounding, rescale } from '../../decimal/decimal.ts';
import { asDecimalType, boundedDecimal, scaleOf } from '../../decimal/types.ts';
import type { Compute } from '../../evaluator/compute.ts';
import { cast } from '../../expressions/build.ts';
import type { EvalContext, Expr } from '../../expressions/expr.ts';
import { BIGINT, type DataType, DOUBLE, decimalType, INT, isFloating } from '../../types/data-type.ts';
import { integerFitter } from '../../types/range.ts';
import { callText } from '../call-text.ts';
import { constantValue } from '../constant.ts';
import { type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { printedDecimal } from '../formatting/digits.ts';
import { defaulted, NUMERIC, optional, type TypeRule } from '../signature.ts';

const FLOATING_DECIMALS: Partial<Record<DataType['kind'], DataType>> = {
  float: decimalType(14, 7),
  double: decimalType(30, 15),
};

/** Any number, as the decimal type that Spark takes it to be. */
export const DECIMAL: TypeRule = {
  description: 'a number',
  coerce: (arg) =>
    implicitCast(arg, asDecimalType(arg.type) ?? FLOATING_DECIMALS[arg.type.kind] ?? decimalType(38, 18)),
};

/** Further than this either way, rounding keeps every number or none of it. */
const FURTHEST_PLACE = 400;
/** Below this, a tie has at most 15 digits, so a double that equals it also prints as it. */
const EXACT_TIES_BELOW = 1e14;

function placesOf(arg: Expr | undefined, name: string, context: EvalContext): number {
  const places = arg ? Number(constantValue(arg, name, context)) : 0;
  return Math.max(-FURTHEST_PLACE, Math.min(FURTHEST_PLACE, places));
}

/** There is room for one more whole digit, since 9.9 rounds to 10. */
function roundedType(type: DataType, places: number): DataType {
  if (type.kind !== 'decimal') return type;
  const whole = type.precision - type.scale + 1;
  const scale = Math.min(type.scale, places);
  return places < 0 ? boundedDecimal(Math.max(whole, 1 - places), 0) : boundedDecimal(whole + scale, scale);
}

/** Whether a size rounds up from `below`, given how it compares with the halfway point. */
function roundsUp(below: number, pastHalf: number, rounding: Rounding): boolean {
  return pastHalf > 0 || (pastHalf === 0 && (rounding === 'halfUp' || below % 2 === 1));
}

/** A double rounds as the decimal that it prints as, so 1.005 is a tie although its bits are a little less. */
function doubleRounder(places: number, rounding: Rounding): (value: number) => number {
  const factor = places >= 0 && places <= MAX_EXACT_POWER ? Number(powerOfTen(places)) : Number.NaN;
  const throughText = (value: number): number => {
    if (!Number.isFinite(value)) return value;
    const { unscaled, scale } = printedDecimal(value, DOUBLE);
    return decimalToNumber(rescale(unscaled, scale, places, rounding), places);
  };
  return (value) => {
    const size = Math.abs(value);
    const below = Math.floor(size * factor);
    if (!(below < EXACT_TIES_BELOW)) return throughText(value);
    const rounded = (below + Number(roundsUp(below, size - (below + 0.5) / factor, rounding))) / factor;
    return value < 0 ? 0 - rounded : rounded;
  };
}

/** Exact on safe integers, since `%` is. */
function divideNarrow(dividend: number, divisor: number, rounding: Rounding): number {
  const remainder = dividend % divisor;
  const quotient = (dividend - remainder) / divisor;
  if (rounding === 'floor') return quotient - Number(remainder < 0);
  if (rounding === 'ceiling') return quotient + Number(remainder > 0);
  return (
    quotient + Math.sign(dividend) * Number(roundsUp(Math.abs(quotient), 2 * Math.abs(remainder) - divisor, rounding))
  );
}

function roundExact(from: DataType, to: DataType, places: number, rounding: Rounding): Compute {
  const kept = Math.min(places, scaleOf(from));
  const fit = integerFitter(to);
  const [dropped, restored] = [scaleOf(from) - kept, scaleOf(to) - kept];
  const [divisor, factor] = [Number(powerOfTen(dropped)), Number(powerOfTen(restored))];
  const overflow = (): never =>
    fail(
      to.kind === 'decimal' ? 'NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION' : 'ARITHMETIC_OVERFLOW',
      `The rounded number does not fit ${sqlTypeName(to)}.`,
      'Cast it to a wider type first.',
    );
  return {
    row: (value: number | bigint) =>
      fit(rescale(BigInt(value), dropped, 0, rounding) * powerOfTen(restored)) ?? overflow(),
    narrow: (value) => divideNarrow(value, divisor, rounding) * factor,
  };
}

function toNearest(name: string, rounding: Rounding, ties: string): Primitive {
  return scalar({
    name,
    summary: `Rounds to some places after the point, or before it if negative. Ties go ${ties}.`,
    params: { number: NUMERIC, places: defaulted(INT, 0) },
    constants: (position) => position === 1,
    returns: ([number, places], context) => roundedType(number.type, placesOf(places, name, context)),
    infersNotNull: false,
    monotonic: 'non-decreasing',
    prepare({ type, args }, context) {
      const places = placesOf(args[1], name, context);
      if (!isFloating(type)) return roundExact(args[0].type, type, places, rounding);
      const round = doubleRounder(places, rounding);
      return { row: type.kind === 'float' ? (value: number) => Math.fround(round(value)) : round, narrow: round };
    },
  });
}

const MAX_BIGINT = 2n ** 63n - 1n;

/** As Java's cast: NaN is 0, and what is out of range becomes the nearest BIGINT. */
export function saturated(whole: number): bigint {
  if (Math.abs(whole) >= 2 ** 63) return whole > 0 ? MAX_BIGINT : -MAX_BIGINT - 1n;
  return BigInt(whole || 0);
}

function directed(name: string, rounding: Rounding, direction: string, onDouble: (value: number) => number): Primitive {
  const text = (args: readonly string[], written: string): string =>
    callText(written === name && args.length === 1 ? name.toUpperCase() : written, args);
  return scalar({
    name,
    summary: `Rounds ${direction} to a whole number, or to some places.`,
    params: { number: NUMERIC, places: optional(INT) },
    constants: (position) => position === 1,
    unify([number, places]) {
      if (places) return [DECIMAL.coerce(number) ?? number, places];
      return [number.type.kind === 'decimal' || number.type.kind === 'bigint' ? number : cast(number, DOUBLE)];
    },
    returns([{ type }, places], context) {
      if (type.kind !== 'decimal') return BIGINT;
      return type.scale === 0 && !places ? type : roundedType(type, placesOf(places, name, context));
    },
    nulls: 'exactly',
    // NaN, the greatest double, gives 0.
    monotonic: ({ args: [{ type }] }) => (isFloating(type) ? undefined : 'non-decreasing'),
    columnName: text,
    planText: (args, call) => text(args, call.alias ?? name),
    prepare: ({ type, args: [number, places] }, context) =>
      isFloating(number.type)
        ? { row: (value: number) => saturated(onDouble(value)), narrow: onDouble }
        : roundExact(number.type, type, placesOf(places, name, context), rounding),
  });
}

export const ROUNDING: readonly ScalarFunction[] = [
  toNearest('round', 'halfUp', 'away from zero'),
  toNearest('bround', 'halfEven', 'to the even neighbour'),
  directed('floor', 'floor', 'down', Math.floor),
  { ...directed('ceil', 'ceiling', 'up', Math.ceil), aliases: ['ceiling'] },
];
