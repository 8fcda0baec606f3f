import {
  checkedEpochDay,
  civilDate,
  epochDay,
  fractionMicros,
  joinMicros,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../time/index.ts';
import { nameKey } from '../../../types/data-type.ts';
import { dayOfYear, MONTH_NAMES } from '../fields.ts';
import { type PatternToken, patternTokens } from './tokens.ts';
import { parsedZone } from './zone-names.ts';

/** What a text said: a wall clock's reading, and its zone if it named one. */
export interface ParsedTime {
  readonly local: bigint;
  readonly zone: string | undefined;
}

/** Two-digit years count from here. */
const CENTURY = 2000;
const ZONE_LETTERS = 'VzOXxZ';

/** Gives undefined for text that does not fit the pattern, or names a time that does not exist. */
export function patternParser(pattern: string): (text: string) => ParsedTime | undefined {
  const tokens = patternTokens(pattern, 'parse');
  const fields = tokens.filter((token) => token.kind === 'field');
  const shape = new RegExp(`^${tokens.map(tokenSource).join('')}$`, 'i');
  return (text) => {
    const match = shape.exec(text);
    if (!match) return undefined;
    const values = new Map<string, number>();
    let zone: string | undefined;
    for (const [i, { letter, count }] of fields.entries()) {
      const found = match[i + 1];
      if (found === undefined) continue;
      if (ZONE_LETTERS.includes(letter)) {
        zone = parsedZone(found, letter, count);
        if (zone === undefined) return undefined;
      } else {
        const [key, value] = [letter === 'L' ? 'M' : letter, fieldValue(found, letter, count)];
        if ((values.get(key) ?? value) !== value) return undefined;
        values.set(key, value);
      }
    }
    const [days, microsOfDay] = [resolveDate(values), resolveClock(values)];
    if (days === undefined || microsOfDay === undefined) return undefined;
    return { local: joinMicros(days, microsOfDay), zone };
  };
}

function tokenSource(token: PatternToken): string {
  if (token.kind === 'field') return `(${fieldSource(token.letter, token.count)})`;
  if (token.kind === 'text') return token.text.replace(/\W/g, '\\$&');
  return token.kind === '[' ? '(?:' : ')?';
}

function fieldSource(letter: string, count: number): string {
  if (count > 2 && 'ML'.includes(letter))
    return MONTH_NAMES.map((name) => (count === 3 ? name.slice(0, 3) : name)).join('|');
  switch (letter) {
    case 'G':
      return count < 4 ? 'AD|BC' : 'Anno Domini|Before Christ';
    case 'y':
      if (count === 2) return '\\d\\d';
      return count < 4 ? `-?\\d{${count},9}` : `\\d{${count}}|-\\d{${count},9}|\\+\\d{${count + 1},9}`;
    case 'a':
      return 'AM|PM';
    case 'S':
      // Spark cannot tell where the year ends in yyyyMMddHHmmssSSS, and fails. Here it is read as it was meant.
      return `\\d{1,${count}}`;
    case 'D':
      return `\\d{${count},3}`;
    case 'V':
      return '(?:GMT|UTC?)?[+-]\\d\\d(?::\\d\\d){1,2}|[a-z]\\w*(?:/[\\w+-]+)*';
    case 'z':
      return `${count < 4 ? '' : '(?:[a-z-]+ ){1,4}?Time|'}${fieldSource('V', 2)}`;
    case 'O':
      return 'GMT(?:[+-]\\d\\d?(?::\\d\\d){0,2})?';
    case 'Z':
      return count === 4 ? fieldSource('O', count) : count === 5 ? fieldSource('X', count) : fieldSource('x', 2);
    case 'X':
      return `Z|${fieldSource('x', count)}`;
    case 'x':
      return `[+-]\\d\\d${['(?:\\d\\d)?', '\\d\\d', ':\\d\\d', '(?:\\d\\d){1,2}', '(?::\\d\\d){1,2}'][count - 1]}`;
    default:
      return count === 1 ? '\\d{1,9}' : '\\d\\d';
  }
}

function fieldValue(text: string, letter: string, count: number): number {
  if (count > 2 && 'ML'.includes(letter))
    return MONTH_NAMES.findIndex((name) => nameKey(name).startsWith(nameKey(text))) + 1;
  if (letter === 'G') return Number(/^a/i.test(text));
  if (letter === 'a') return Number(/^p/i.test(text));
  if (letter === 'S') return fractionMicros(text);
  return Number(text) + (letter === 'y' && count === 2 ? CENTURY : 0);
}

/** Missing fields are those of 1970-01-01. Fields that say the same thing twice must agree. */
function resolveDate(values: ReadonlyMap<string, number>): number | undefined {
  const written = values.get('y') ?? 1970;
  const year = values.get('G') === 0 ? 1 - written : written;
  const ordinal = values.get('D');
  const implied = ordinal === undefined ? { year, month: 1, day: 1 } : civilDate(epochDay(year, 1, ordinal));
  const days = checkedEpochDay(year, values.get('M') ?? implied.month, values.get('d') ?? implied.day);
  return days === undefined || (ordinal !== undefined && ordinal !== dayOfYear(days)) ? undefined : days;
}

/** The four ways to write an hour, each with its least value and its period. */
const HOUR_FIELDS = [
  { letter: 'H', least: 0, period: 24 },
  { letter: 'k', least: 1, period: 24 },
  { letter: 'K', least: 0, period: 12 },
  { letter: 'h', least: 1, period: 12 },
];

function resolveClock(values: ReadonlyMap<string, number>): number | undefined {
  const half = values.get('a');
  let hour: number | undefined;
  for (const { letter, least, period } of HOUR_FIELDS) {
    const value = values.get(letter);
    if (value === undefined) continue;
    hour ??= (value % period) + (period === 12 ? 12 * (half ?? 0) : 0);
    if (value < least || value >= least + period || hour % period !== value % period) return undefined;
  }
  hour ??= 12 * (half ?? 0);
  const [minute, second] = [values.get('m') ?? 0, values.get('s') ?? 0];
  if (minute > 59 || second > 59 || (half !== undefined && half !== Math.floor(hour / 12))) return undefined;
  return hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + second * MICROS_PER_SECOND + (values.get('S') ?? 0);
}
