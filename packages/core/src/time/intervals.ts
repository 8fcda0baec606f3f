import type { DayTimeIntervalType, DayTimeUnit, YearMonthIntervalType, YearMonthUnit } from '../types/data-type.ts';
import { MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from './calendar.ts';
import { fractionMicros, fractionText, trimAscii, zeroPadded } from './text.ts';

export type IntervalType = YearMonthIntervalType | DayTimeIntervalType;
export type IntervalUnit = YearMonthUnit | DayTimeUnit;

/** Largest first. `size` is in months or microseconds, and `after` is what precedes the unit when it is not the first. */
const UNITS: readonly { readonly name: IntervalUnit; readonly size: bigint; readonly after: string }[] = [
  { name: 'year', size: 12n, after: '' },
  { name: 'month', size: 1n, after: '-' },
  { name: 'day', size: BigInt(MICROS_PER_DAY), after: '' },
  { name: 'hour', size: BigInt(MICROS_PER_HOUR), after: ' ' },
  { name: 'minute', size: BigInt(MICROS_PER_MINUTE), after: ':' },
  { name: 'second', size: BigInt(MICROS_PER_SECOND), after: ':' },
];

/** Lower for a larger unit. */
export function intervalUnitRank(unit: IntervalUnit): number {
  return UNITS.findIndex(({ name }) => name === unit);
}

/** In months or microseconds. */
export function intervalUnitSize(unit: IntervalUnit): bigint {
  return UNITS[intervalUnitRank(unit)].size;
}

function unitsOf({ from, to }: IntervalType): typeof UNITS {
  return UNITS.slice(intervalUnitRank(from), intervalUnitRank(to) + 1);
}

function unitsText({ from, to }: IntervalType): string {
  return (from === to ? from : `${from} to ${to}`).toUpperCase();
}

/** Months or microseconds as a value of the type, or undefined if they do not fit. */
export function intervalValue(amount: bigint, type: IntervalType): number | bigint | undefined {
  if (type.kind === 'dayTimeInterval') return BigInt.asIntN(64, amount) === amount ? amount : undefined;
  return BigInt.asIntN(32, amount) === amount ? Number(amount) : undefined;
}

/** Reads `1 02:03:04.5` or `1-6`, as the type's units need, with or without `INTERVAL '...' UNITS` around it. */
export function parseInterval(text: string, type: IntervalType): number | bigint | undefined {
  const units = unitsOf(type);
  const wrapped = /^interval\s+([+-]?)'([^']*)'\s+([a-z][a-z\s]*)$/i.exec(trimAscii(text));
  if (wrapped && wrapped[3].toUpperCase().replace(/\s+/g, ' ') !== unitsText(type)) return undefined;
  const fields = units.map(({ after }, i) => (i === 0 ? '(\\d{1,19})' : `${after}(\\d\\d?)`)).join('');
  const fraction = type.to === 'second' ? '(?:\\.(\\d{1,9}))?' : '';
  const match = new RegExp(`^([+-]?)${fields}${fraction}$`).exec(trimAscii(wrapped?.[2] ?? text));
  if (!match) return undefined;
  const amounts = units.map(({ size }, i) => size * BigInt(match[i + 2]));
  if (amounts.some((amount, i) => i > 0 && amount >= units[i - 1].size)) return undefined;
  const total = amounts.reduce((sum, amount) => sum + amount, BigInt(fractionMicros(match[units.length + 2])));
  return intervalValue((match[1] === '-') !== (wrapped?.[1] === '-') ? -total : total, type);
}

/** As a literal: `INTERVAL '1 02:03' DAY TO MINUTE`. */
export function formatInterval(value: number | bigint, type: IntervalType): string {
  let rest = BigInt(value < 0 ? -value : value);
  let text = value < 0 ? '-' : '';
  for (const [i, { size, after }] of unitsOf(type).entries()) {
    text += (i === 0 ? '' : after) + zeroPadded(rest / size, after === ' ' || after === ':' ? 2 : 1);
    rest %= size;
  }
  if (type.to === 'second') text += fractionText(Number(rest));
  return `INTERVAL '${text}' ${unitsText(type)}`;
}
