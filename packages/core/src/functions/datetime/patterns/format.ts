import {
  type CivilDate,
  civilDate,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  splitMicros,
  toLocalMicros,
  weekdayOf,
  zeroPadded,
} from '../../../time/index.ts';
import { DAY_NAMES, dayOfYear, MONTH_NAMES, quarterOf } from '../fields.ts';
import { patternTokens } from './tokens.ts';
import { zoneNamePrinter } from './zone-names.ts';

/** An instant as a zone's wall clock shows it. */
interface Moment extends CivilDate {
  readonly days: number;
  readonly microsOfDay: number;
  readonly instant: bigint;
  readonly offsetSeconds: number;
}

type Printer = (moment: Moment) => string;

const QUARTER_NAMES = ['1st quarter', '2nd quarter', '3rd quarter', '4th quarter'];

const hourOf = ({ microsOfDay }: Moment): number => Math.floor(microsOfDay / MICROS_PER_HOUR);

const NUMBERS: Readonly<Record<string, (moment: Moment) => number>> = {
  M: ({ month }) => month,
  L: ({ month }) => month,
  Q: ({ days }) => quarterOf(days),
  q: ({ days }) => quarterOf(days),
  D: ({ days }) => dayOfYear(days),
  d: ({ day }) => day,
  F: ({ day }) => ((day - 1) % 7) + 1,
  H: hourOf,
  k: (moment) => hourOf(moment) || 24,
  K: (moment) => hourOf(moment) % 12,
  h: (moment) => hourOf(moment) % 12 || 12,
  m: ({ microsOfDay }) => Math.floor(microsOfDay / MICROS_PER_MINUTE) % 60,
  s: ({ microsOfDay }) => Math.floor(microsOfDay / MICROS_PER_SECOND) % 60,
};

export function patternFormatter(pattern: string, zone: string): (instant: bigint) => string {
  const tokens = patternTokens(pattern, 'format');
  const hasEra = tokens.some((token) => token.kind === 'field' && token.letter === 'G');
  const printers = tokens.map((token): Printer => {
    if (token.kind !== 'field') return () => (token.kind === 'text' ? token.text : '');
    if (token.letter !== 'y') return fieldPrinter(token.letter, token.count, zone);
    return ({ year }) => yearText(hasEra && year < 1 ? 1 - year : year, token.count);
  });
  return (instant) => {
    const local = toLocalMicros(instant, zone);
    const { days, microsOfDay } = splitMicros(local);
    const { year, month, day } = civilDate(days);
    const moment = {
      year,
      month,
      day,
      days,
      microsOfDay,
      instant,
      offsetSeconds: Number(local - instant) / MICROS_PER_SECOND,
    };
    let text = '';
    for (const print of printers) text += print(moment);
    return text;
  };
}

function yearText(year: number, count: number): string {
  if (count === 2) return zeroPadded(Math.abs(year) % 100, 2);
  const digits = zeroPadded(Math.abs(year), count);
  return (year < 0 ? '-' : count >= 4 && digits.length > count ? '+' : '') + digits;
}

function fieldPrinter(letter: string, count: number, zone: string): Printer {
  const shortened = (name: string): string => (count < 4 ? name.slice(0, 3) : name);
  if (count > 2 && 'ML'.includes(letter)) return ({ month }) => shortened(MONTH_NAMES[month - 1]);
  if (count > 2 && 'Qq'.includes(letter))
    return ({ days }) => (count === 3 ? `Q${quarterOf(days)}` : QUARTER_NAMES[quarterOf(days) - 1]);
  switch (letter) {
    case 'G':
      return ({ year }) => (count < 4 ? ['BC', 'AD'] : ['Before Christ', 'Anno Domini'])[Number(year > 0)];
    case 'E':
      return ({ days }) => shortened(DAY_NAMES[weekdayOf(days)]);
    case 'a':
      return (moment) => (hourOf(moment) < 12 ? 'AM' : 'PM');
    case 'S':
      return ({ microsOfDay }) => `${zeroPadded(microsOfDay % MICROS_PER_SECOND, 6)}000`.slice(0, count);
    case 'V':
      return () => zone;
    case 'z': {
      const print = zoneNamePrinter(zone, count < 4);
      return ({ instant, offsetSeconds }) => print(instant, offsetText(offsetSeconds, 'O', 4));
    }
    case 'O':
    case 'X':
    case 'x':
    case 'Z':
      return ({ offsetSeconds }) => offsetText(offsetSeconds, letter, count);
    default: {
      const number = NUMBERS[letter];
      return (moment) => zeroPadded(number(moment), count);
    }
  }
}

function offsetText(offset: number, letter: string, count: number): string {
  const size = Math.abs(offset);
  const sign = offset < 0 ? '-' : '+';
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  const exact = parts[2] !== 0 ? 3 : count === 1 && parts[1] === 0 ? 1 : 2;
  const fields = (length: number, separator: string): string =>
    parts
      .slice(0, length)
      .map((part) => zeroPadded(part, 2))
      .join(separator);
  if (letter === 'O' || (letter === 'Z' && count === 4)) {
    return offset === 0
      ? 'GMT'
      : `GMT${sign}${count === 1 ? fields(exact, ':').replace(/^0/, '') : fields(exact, ':')}`;
  }
  if (letter === 'Z' && count < 4) return sign + fields(2, '');
  if (offset === 0 && letter !== 'x') return 'Z';
  return sign + fields(count > 3 ? exact : Math.min(exact, 2), count === 3 || count === 5 ? ':' : '');
}
