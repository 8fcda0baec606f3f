import { checkedEpochDay, civilDate, joinMicros, MICROS_PER_SECOND, splitMicros } from './calendar.ts';
import { isTimeZone, toLocalMicros, toUtcMicros } from './zones.ts';

// Dates and timestamps as CAST reads and writes them.

const DATE = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$/s;
const TIMESTAMP =
  /^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))? *(\S*))?)?)?)?)?$/;

const isSpaceOrControl = (code: number): boolean => code <= 0x20 || code === 0x7f;

/** Spark's casts drop spaces and ASCII control characters around a value, and no other white space. */
export function trimAscii(text: string, isBlank: (code: number) => boolean = isSpaceOrControl): string {
  let [start, end] = [0, text.length];
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

const ISO_DATE = /^\d{4}-\d\d-\d\d$/;

export function parseDate(text: string): number | undefined {
  // Listing a table reads thousands of these, and capturing groups costs several times as much.
  if (ISO_DATE.test(text)) return checkedEpochDay(+text.slice(0, 4), +text.slice(5, 7), +text.slice(8));
  const match = DATE.exec(trimAscii(text));
  return match ? checkedEpochDay(Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1)) : undefined;
}

/** A zone in the text outranks `timeZone`. */
export function parseTimestamp(text: string, timeZone: string): bigint | undefined {
  const parsed = parseLocal(text);
  return parsed && within64Bits(toUtcMicros(parsed.micros, parsed.zone || timeZone));
}

/** A zone in the text is dropped. */
export function parseTimestampNtz(text: string): bigint | undefined {
  const parsed = parseLocal(text);
  return parsed && within64Bits(parsed.micros);
}

function parseLocal(text: string): { micros: bigint; zone: string } | undefined {
  const match = TIMESTAMP.exec(trimAscii(text));
  if (!match) return undefined;
  const days = checkedEpochDay(Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1));
  const [hour, minute, second] = match.slice(4, 7).map((part) => Number(part ?? 0));
  const zone = match[8] ?? '';
  if (days === undefined || hour > 23 || minute > 59 || second > 59 || (zone && !isTimeZone(zone))) return undefined;
  return {
    micros: joinMicros(days, (3600 * hour + 60 * minute + second) * MICROS_PER_SECOND + fractionMicros(match[7])),
    zone,
  };
}

/** The microseconds in the digits after a decimal point. Further digits are dropped. */
export function fractionMicros(digits: string | undefined): number {
  return Number((digits ?? '').slice(0, 6).padEnd(6, '0'));
}

function within64Bits(micros: bigint): bigint | undefined {
  return BigInt.asIntN(64, micros) === micros ? micros : undefined;
}

export function zeroPadded(value: number | bigint, width: number): string {
  return String(value).padStart(width, '0');
}

export function formatDate(days: number): string {
  const { year, month, day } = civilDate(days);
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${zeroPadded(Math.abs(year), 4)}-${zeroPadded(month, 2)}-${zeroPadded(day, 2)}`;
}

export function formatTimestamp(micros: bigint, timeZone: string): string {
  const { days, microsOfDay } = splitMicros(toLocalMicros(micros, timeZone));
  const seconds = Math.floor(microsOfDay / MICROS_PER_SECOND);
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return `${formatDate(days)} ${clock.map((part) => zeroPadded(part, 2)).join(':')}${fractionText(microsOfDay % MICROS_PER_SECOND)}`;
}

/** `.25` for a quarter of a second, and nothing for none. */
export function fractionText(micros: number): string {
  return micros === 0 ? '' : `.${zeroPadded(micros, 6).replace(/0+$/, '')}`;
}
