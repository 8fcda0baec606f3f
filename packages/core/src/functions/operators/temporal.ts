import { isInterval } from '../../coercion/common-type.ts';
import { divideRounded, powerOfTen } from '../../decimal/decimal.ts';
import { scaleOf } from '../../decimal/types.ts';
import { cast } from '../../expressions/build.ts';
import type { EvalContext, Expr } from '../../expressions/expr.ts';
import {
  addMonths,
  addMonthsToMicros,
  DAY_MICROS,
  isFixedOffset,
  MICROS_PER_DAY,
  toLocalMicros,
  withLocalMicros,
} from '../../time/index.ts';
import {
  BIGINT,
  DATE,
  DAY_TO_SECOND,
  type DataType,
  INT,
  isFloating,
  isIntegral,
  YEAR_TO_MONTH,
} from '../../types/data-type.ts';
import { integerFitter } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { tryForm } from '../attempt.ts';
import { firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { ANY, NUMERIC, typeRule } from '../signature.ts';
import { failOnZero } from './arithmetic-rules.ts';
import { infix } from './spelling.ts';

// Arithmetic on dates, timestamps and intervals. `temporal-rewrites.ts` says which operation an operator stands for.

/** The zone whose wall clock a value of the type is read on. */
export function zoneOf(type: DataType, { timeZone }: EvalContext): string {
  return type.kind === 'timestamp' ? timeZone : 'UTC';
}

/** Checks that a computed date, timestamp or interval is within its type. */
export function timeFitter(type: DataType): (value: number | bigint) => Value {
  const fit = integerFitter(type);
  const code = isInterval(type) ? 'INTERVAL_ARITHMETIC_OVERFLOW' : 'DATETIME_OVERFLOW';
  return (value) => fit(BigInt(value)) ?? fail(code, 'The result is too far off to be held.', 'Use a smaller amount.');
}

const DAY_COUNT = typeRule('an integer of up to 32 bits', (type) => isIntegral(type) && type.kind !== 'bigint');

function dayShift(name: string, sign: number, summary: string): Primitive {
  const fit = timeFitter(DATE);
  return scalar({
    name,
    summary,
    params: {
      date: DATE,
      days: {
        ...DAY_COUNT,
        coerce: (arg) =>
          arg.type.kind === 'string' || arg.type.kind === 'void' ? cast(arg, INT) : DAY_COUNT.coerce(arg),
      },
    },
    returns: DATE,
    nulls: 'exactly',
    monotonic: 'non-decreasing',
    row: (date: number, days: number) => fit(date + sign * days),
    narrow: (date, days) => date + sign * days,
  });
}

export const dateAdd: Primitive = { ...dayShift('date_add', 1, 'The date some days later.'), aliases: ['dateadd'] };
export const dateSub: Primitive = dayShift('date_sub', -1, 'The date some days earlier.');

/** Months and whole days follow the wall clock. The rest of a day is elapsed time. */
export function shiftTimestamp(micros: bigint, months: number, duration: bigint, zone: string): bigint {
  const days = duration - (duration % DAY_MICROS);
  if (months === 0 && days === 0n) return micros + duration;
  return (
    withLocalMicros(micros, addMonthsToMicros(toLocalMicros(micros, zone), months) + days, zone) + (duration - days)
  );
}

export const addInterval: Primitive = scalar({
  ...infix('+', 'time+interval'),
  summary: 'Moves a date or a timestamp by an interval.',
  params: { start: ANY, interval: ANY },
  returns: firstType,
  nulls: 'exactly',
  planText: ([start, interval]) => `${start} + ${interval}`,
  // A month after both 30 and 31 January is 28 February, with the times of day out of order.
  monotonic: ({ type, args }, position, context) =>
    position === 0 &&
    (type.kind === 'date' || (args[1].type.kind === 'dayTimeInterval' && isFixedOffset(zoneOf(type, context))))
      ? 'non-decreasing'
      : undefined,
  prepare({ type, args }, context) {
    const [fit, zone] = [timeFitter(type), zoneOf(type, context)];
    if (type.kind === 'date') return { row: (date: number, months: number) => fit(addMonths(date, months)) };
    if (args[1].type.kind === 'yearMonthInterval') {
      return { row: (start: bigint, months: number) => fit(shiftTimestamp(start, months, 0n, zone)) };
    }
    return {
      row: (start: bigint, duration: bigint) => fit(shiftTimestamp(start, 0, duration, zone)),
      narrow: isFixedOffset(zone) ? (start, duration) => start + duration : undefined,
    };
  },
});

function intervalSum(symbol: string, sign: number): Primitive {
  return scalar({
    ...infix(symbol, `interval${symbol}interval`),
    summary: 'Adds or subtracts intervals.',
    params: { left: ANY, right: ANY },
    returns: firstType,
    nulls: 'exactly',
    prepare({ type }) {
      const fit = timeFitter(type);
      return {
        row: (a: number | bigint, b: number | bigint) => fit(BigInt(a) + BigInt(sign) * BigInt(b)),
        narrow: (a, b) => a + sign * b,
      };
    },
  });
}

export const addIntervals: Primitive = intervalSum('+', 1);
export const subtractIntervals: Primitive = intervalSum('-', -1);

export const timeBetween: Primitive = scalar({
  ...infix('-', 'time-time'),
  summary: 'The interval from one date or timestamp to another, on the wall clock.',
  params: { end: ANY, start: ANY },
  returns: ([end]) => (end.type.kind === 'date' ? { kind: 'dayTimeInterval', from: 'day', to: 'day' } : DAY_TO_SECOND),
  nulls: 'exactly',
  prepare({ type, args: [{ type: operand }] }, context) {
    const [fit, zone] = [timeFitter(type), zoneOf(operand, context)];
    if (operand.kind === 'date') {
      return {
        row: (end: number, start: number) => fit(BigInt(end - start) * DAY_MICROS),
        narrow: (end, start) => (end - start) * MICROS_PER_DAY,
      };
    }
    return { row: (end: bigint, start: bigint) => fit(toLocalMicros(end, zone) - toLocalMicros(start, zone)) };
  },
});

type Scaling = (amount: number | bigint, symbol: '*' | '/', factor: number | bigint) => number | bigint;

const scaledByDouble: Scaling = (amount, symbol, factor) => {
  const scaled = symbol === '*' ? Number(amount) * Number(factor) : Number(amount) / Number(factor);
  if (Number.isFinite(scaled)) return Math.sign(scaled) * Math.round(Math.abs(scaled));
  return fail('INTERVAL_ARITHMETIC_OVERFLOW', `An interval cannot be scaled by ${factor}.`, 'Use a finite number.');
};

function scaledExactly(scale: number): Scaling {
  const unit = powerOfTen(scale);
  return (amount, symbol, factor) =>
    symbol === '*'
      ? divideRounded(BigInt(amount) * BigInt(factor), unit)
      : divideRounded(BigInt(amount) * unit, BigInt(factor));
}

function intervalScaling(symbol: '*' | '/'): Primitive {
  return scalar({
    ...infix(symbol, `interval${symbol}number`),
    summary: 'Scales an interval, rounding half up.',
    params: { interval: ANY, factor: NUMERIC },
    returns: ([interval]) => (interval.type.kind === 'yearMonthInterval' ? YEAR_TO_MONTH : DAY_TO_SECOND),
    prepare({ type, args: [, { type: factorType }] }) {
      const fit = timeFitter(type);
      const scale = isFloating(factorType) ? scaledByDouble : scaledExactly(scaleOf(factorType));
      const row = (amount: number | bigint, factor: number | bigint): Value => {
        if (symbol === '/' && Number(factor) === 0) failOnZero('INTERVAL_DIVIDED_BY_ZERO');
        return fit(scale(amount, symbol, factor));
      };
      return { row };
    },
  });
}

export const multiplyInterval: Primitive = intervalScaling('*');
export const divideInterval: Primitive = intervalScaling('/');

export const divideIntervals: Primitive = scalar({
  ...infix('div', 'interval div interval'),
  summary: 'How many whole times one interval fits in another.',
  params: { left: ANY, right: ANY },
  returns: BIGINT,
  prepare({ type }) {
    const fit = timeFitter(type);
    return {
      row: (a: number | bigint, b: number | bigint) =>
        Number(b) === 0 ? failOnZero('DIVIDE_BY_ZERO') : fit(BigInt(a) / BigInt(b)),
    };
  },
});

/** The operations that try_add and its kin turn into their `try_` forms. */
const FALLIBLE = [addInterval, addIntervals, subtractIntervals, multiplyInterval, divideInterval];

/** What one of the rewrites gave, made to yield NULL where it would fail. */
export function tolerant(expr: Expr | undefined): Expr | undefined {
  const strict = FALLIBLE.find(({ name }) => expr?.kind === 'call' && expr.name === name);
  return strict && expr?.kind === 'call' ? { ...expr, name: tryForm(strict).name } : expr;
}

export const TEMPORAL: readonly ScalarFunction[] = [
  dateAdd,
  dateSub,
  timeBetween,
  divideIntervals,
  ...FALLIBLE,
  ...FALLIBLE.map(tryForm),
];
