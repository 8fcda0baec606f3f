import type { Expr } from '../../expressions/expr.ts';
import {
  addMonths,
  civilDate,
  DAY_MICROS,
  daysInMonth,
  floorMod,
  isFixedOffset,
  joinMicros,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  splitMicros,
  toLocalMicros,
  toUtcMicros,
  weekdayOf,
} from '../../time/index.ts';
import { BIGINT, BOOLEAN, DATE, DOUBLE, INT, nameKey, STRING, TIMESTAMP } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { callText, planWith, planWithZone } from '../call-text.ts';
import { constantText } from '../constant.ts';
import { type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { shiftTimestamp, timeFitter, zoneOf } from '../operators/temporal.ts';
import { ANY_TIMESTAMP, defaulted } from '../signature.ts';
import { DAY_NAMES, lastDayOfMonth, UNIT_SIZES, type UnitSize } from './fields.ts';

const SECONDS_PER_DAY = 86_400;
const SECONDS_PER_LONG_MONTH = 31 * SECONDS_PER_DAY;
/** More months than any timestamp can be moved by, and few enough to count exactly. */
const TOO_MANY_MONTHS = 1e9;

const fitDate = timeFitter(DATE);
const fitTimestamp = timeFitter(TIMESTAMP);

function unitSize(name: string, others: Readonly<Record<string, string>> = {}): UnitSize {
  const key = name.toUpperCase();
  return (
    UNIT_SIZES.get(others[key] ?? key) ??
    fail(
      'INVALID_PARAMETER_VALUE.DATETIME_UNIT',
      `${name} is not a unit of time.`,
      `Use one of ${[...UNIT_SIZES.keys()].join(', ')}.`,
    )
  );
}

function addUnits(name: string, count: bigint, micros: bigint, zone: string): Value {
  const unit = unitSize(name, { DAYOFYEAR: 'DAY' });
  if ('micros' in unit) {
    // Hours are elapsed time, where days follow the wall clock.
    const duration = count * BigInt(unit.micros);
    return fitTimestamp(unit.micros < MICROS_PER_DAY ? micros + duration : shiftTimestamp(micros, 0, duration, zone));
  }
  const months = Math.max(-TOO_MANY_MONTHS, Math.min(TOO_MANY_MONTHS, Number(count) * unit.months));
  return fitTimestamp(shiftTimestamp(micros, months, 0n, zone));
}

/** The length of a unit that is written out, if it is always the same in the zone. */
function fixedUnitMicros(unit: Expr, zone: string): number | undefined {
  const size = UNIT_SIZES.get(constantText(unit)?.toUpperCase() ?? '');
  return size && 'micros' in size && (size.micros < MICROS_PER_DAY || isFixedOffset(zone)) ? size.micros : undefined;
}

interface MonthPlace {
  readonly months: number;
  readonly day: number;
  readonly isLastDay: boolean;
}

function monthPlace(local: bigint): MonthPlace {
  const { year, month, day } = civilDate(splitMicros(local).days);
  return { months: 12 * year + month, day, isLastDay: day === daysInMonth(year, month) };
}

/** Whole units on the wall clock. A month is complete once the same day and time come round. */
function unitsBetween(name: string, start: bigint, end: bigint): bigint {
  const unit = unitSize(name);
  if ('micros' in unit) return (end - start) / BigInt(unit.micros);
  // Only whole days count, so the end moves back to the start's time of day.
  const [from, to] = [start, end - ((end - start) % DAY_MICROS)].map(monthPlace);
  const months = to.months - from.months;
  const beyond = to.day - from.day;
  return BigInt(months * beyond < 0 ? months - Math.sign(months) : months) / BigInt(unit.months);
}

function secondsSinceMidnight(instant: bigint, zone: string): number {
  const midnight = toUtcMicros(joinMicros(splitMicros(toLocalMicros(instant, zone)).days, 0), zone);
  return Math.floor(Number(instant - midnight) / MICROS_PER_SECOND);
}

function monthsBetween(end: bigint, start: bigint, isRounded: boolean, zone: string): number {
  const [from, to] = [start, end].map((instant) => monthPlace(toLocalMicros(instant, zone)));
  if (from.day === to.day || (from.isLastDay && to.isLastDay)) return to.months - from.months;
  const seconds =
    (to.day - from.day) * SECONDS_PER_DAY + secondsSinceMidnight(end, zone) - secondsSinceMidnight(start, zone);
  const months = to.months - from.months + seconds / SECONDS_PER_LONG_MONTH;
  return isRounded ? Math.round(months * 1e8) / 1e8 : months;
}

function nextDay(days: number, name: string): Value {
  const wanted = DAY_NAMES.findIndex((full) =>
    [2, 3, full.length].some((length) => nameKey(full.slice(0, length)) === nameKey(name)),
  );
  if (wanted < 0)
    fail('ILLEGAL_DAY_OF_WEEK', `'${name}' is not a day of the week.`, "Use one such as 'Mo', 'Mon' or 'Monday'.");
  return fitDate(days + 1 + floorMod(wanted - weekdayOf(days + 1), 7));
}

/** The unit is a bare word in SQL. */
function withBareUnit(name: string): Pick<Primitive, 'name' | 'planText' | 'sqlText'> {
  return {
    name,
    planText: planWithZone(),
    sqlText: ([unit, ...others]) => callText(name, [unit.replaceAll("'", ''), ...others]),
  };
}

export const SHIFTING: readonly ScalarFunction[] = [
  scalar({
    name: 'datediff',
    aliases: ['date_diff'],
    summary: 'The number of days from `start` to `end`.',
    params: { end: DATE, start: DATE },
    returns: INT,
    nulls: 'exactly',
    monotonic: (_, position) => (position === 0 ? 'non-decreasing' : 'non-increasing'),
    row: (end: number, start: number) => fitDate(end - start),
    narrow: (end, start) => end - start,
  }),
  scalar({
    name: 'add_months',
    summary: 'The date some months later. A day that the new month lacks becomes its last.',
    params: { date: DATE, months: INT },
    returns: DATE,
    nulls: 'exactly',
    monotonic: () => 'non-decreasing',
    row: (days: number, months: number) => fitDate(addMonths(days, months)),
    narrow: addMonths,
  }),
  scalar({
    name: 'last_day',
    summary: "The last day of the date's month.",
    params: { date: DATE },
    returns: DATE,
    nulls: 'exactly',
    monotonic: 'non-decreasing',
    row: (days: number) => fitDate(lastDayOfMonth(days)),
    narrow: lastDayOfMonth,
  }),
  scalar({
    name: 'next_day',
    summary: 'The first date after this one that falls on a day of the week.',
    params: { date: DATE, dayOfWeek: STRING },
    returns: DATE,
    monotonic: 'non-decreasing',
    planText: planWith('true'),
    row: nextDay,
  }),
  scalar({
    name: 'months_between',
    summary: 'The months from `start` to `end`, with a part of one counted in 31sts and rounded to 8 places.',
    params: { end: TIMESTAMP, start: TIMESTAMP, rounded: defaulted(BOOLEAN, true) },
    returns: DOUBLE,
    nulls: 'exactly',
    total: true,
    planText: planWithZone(),
    prepare: (_, { timeZone }) => ({
      row: (end: bigint, start: bigint, isRounded: boolean) => monthsBetween(end, start, isRounded, timeZone),
    }),
  }),
  scalar({
    ...withBareUnit('timestampadd'),
    summary: 'The timestamp some units, from MICROSECOND to YEAR, later.',
    params: { unit: STRING, count: BIGINT, timestamp: ANY_TIMESTAMP },
    returns: (args) => args[2].type,
    nulls: 'exactly',
    monotonic: ({ type, args: [unit] }, _, context) =>
      fixedUnitMicros(unit, zoneOf(type, context)) ? 'non-decreasing' : undefined,
    prepare({ type, args: [unit] }, context) {
      const zone = zoneOf(type, context);
      const size = fixedUnitMicros(unit, zone);
      return {
        row: (name: string, count: bigint, micros: bigint) => addUnits(name, count, micros, zone),
        narrow:
          size === undefined
            ? undefined
            : (_, count, micros) => (Number.isSafeInteger(count * size) ? micros + count * size : Number.NaN),
      };
    },
  }),
  scalar({
    ...withBareUnit('timestampdiff'),
    summary: 'The whole units, from MICROSECOND to YEAR, from `start` to `end`.',
    params: { unit: STRING, start: TIMESTAMP, end: TIMESTAMP },
    returns: BIGINT,
    nulls: 'exactly',
    monotonic({ args: [unit] }, position, { timeZone }) {
      if (!isFixedOffset(timeZone)) return undefined;
      if (position === 2) return 'non-decreasing';
      // Up to 06:00 on 1 May, it is no month from noon on 31 March, and one from 03:00 on 1 April.
      return fixedUnitMicros(unit, timeZone) ? 'non-increasing' : undefined;
    },
    prepare: (_, { timeZone }) => ({
      row: (unit: string, start: bigint, end: bigint) =>
        fitTimestamp(unitsBetween(unit, toLocalMicros(start, timeZone), toLocalMicros(end, timeZone))),
    }),
  }),
];
