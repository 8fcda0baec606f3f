import { CoppiceError, type DataType, parseDecimal, rescale } from '@coppice/core';
import { type Converter, type Form, JS_FORM, JSON_FORM, type SqlValue } from './convert.ts';

/** How values that JavaScript has no one type for come back in rows. The first choice of each is the default. */
export interface ValueOptions {
  /** `number` fails on a value beyond 2^53, where `rounded` gives the nearest number. */
  readonly bigint?: 'bigint' | 'string' | 'number' | 'rounded';
  /** `number` fails on a value whose digits a number would not print back, where `rounded` gives the nearest. */
  readonly decimal?: 'string' | 'number' | 'rounded';
  /** `date` is a Date at midnight UTC. */
  readonly date?: 'string' | 'date';
  /** A Date drops microseconds. `string` is ISO 8601 and `micros` a bigint since 1970, and both keep them. */
  readonly timestamp?: 'date' | 'string' | 'micros';
}

export const VALUE_CHOICES: { readonly [Key in keyof ValueOptions]-?: readonly ValueOptions[Key][] } = {
  bigint: ['bigint', 'string', 'number', 'rounded'],
  decimal: ['string', 'number', 'rounded'],
  date: ['string', 'date'],
  timestamp: ['date', 'string', 'micros'],
};

const MILLIS_PER_DAY = 86_400_000;

export function formFor(options: ValueOptions): Form<SqlValue> {
  return { ...JS_FORM, scalar: (type) => chosenConverter(type, options) ?? JS_FORM.scalar(type) };
}

function chosenConverter(type: DataType, options: ValueOptions): Converter<SqlValue> | undefined {
  switch (type.kind) {
    case 'bigint':
      return { bigint: undefined, string: String, number: safeInteger, rounded: Number }[options.bigint ?? 'bigint'];
    case 'decimal': {
      const text = JS_FORM.scalar(type);
      if (options.decimal === 'rounded') return (value) => Number(text(value));
      return options.decimal === 'number' ? (value) => faithfulNumber(String(text(value))) : undefined;
    }
    case 'date':
      return options.date === 'date' ? (days) => midnight(Number(days)) : undefined;
    case 'timestamp':
    case 'timestamp_ntz':
      if (options.timestamp === 'micros') return (value) => value as bigint;
      return options.timestamp === 'string' ? JSON_FORM.scalar(type) : undefined;
    default:
      return undefined;
  }
}

function safeInteger(value: unknown): number {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw doesNotFit(`The BIGINT ${value} is too large for a number.`, "bigint: 'bigint', 'string' or 'rounded'");
}

/** Any decimal of this many digits survives a round trip through a double. */
const SAFE_DIGITS = 15;

function faithfulNumber(text: string): number {
  const number = Number(text);
  if (text.length <= SAFE_DIGITS) return number;
  const [exact, printed] = [parseDecimal(text), parseDecimal(String(number))];
  if (exact && printed && printed.scale <= exact.scale) {
    if (rescale(printed.unscaled, printed.scale, exact.scale) === exact.unscaled) return number;
  }
  throw doesNotFit(`The DECIMAL ${text} has more digits than a number holds.`, "decimal: 'string' or 'rounded'");
}

function midnight(days: number): Date {
  const date = new Date(days * MILLIS_PER_DAY);
  if (Number.isNaN(date.getTime()))
    throw doesNotFit('A DATE lies outside the years that a Date holds.', "date: 'string'");
  return date;
}

function doesNotFit(message: string, choices: string): CoppiceError {
  return new CoppiceError({ code: 'VALUE_DOES_NOT_FIT', message, hint: `In the option values, choose ${choices}.` });
}
