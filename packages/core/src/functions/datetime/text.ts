import { isDatetime } from '../../coercion/common-type.ts';
import { sqlTypeName } from '../../coercion/mismatch.ts';
import { cast, literal } from '../../expressions/build.ts';
import type { EvalContext } from '../../expressions/expr.ts';
import { resolveCast } from '../../expressions/resolve.ts';
import {
  isFixedOffset,
  joinMicros,
  MICROS_PER_SECOND,
  splitMicros,
  toLocalMicros,
  toUtcMicros,
} from '../../time/index.ts';
import {
  BIGINT,
  DATE,
  type DataType,
  isNumeric,
  isTimestamp,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../types/data-type.ts';
import { integerFitter } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { callText, optionText, planWithZone } from '../call-text.ts';
import { constantText } from '../constant.ts';
import { type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { lastUsed } from '../last-used.ts';
import { defaulted, optional, typeRule } from '../signature.ts';
import { patternFormatter } from './patterns/format.ts';
import { patternParser } from './patterns/parse.ts';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';
const SECOND = BigInt(MICROS_PER_SECOND);
const TEXT_OR_DATETIME = typeRule('text, a date or a timestamp', isDatetime, STRING);

function formatterIn(zone: string): (instant: bigint, pattern: string) => string {
  const formatterOf = lastUsed(patternFormatter);
  return (instant, pattern) => formatterOf(pattern, zone)(instant);
}

/** Reads text in a pattern as a DATE or either kind of timestamp, or gives undefined. */
export function patternReader(
  type: DataType,
  context: EvalContext,
): (text: string, pattern: string) => Value | undefined {
  const parserOf = lastUsed(patternParser);
  const fit = integerFitter(TIMESTAMP);
  return (text, pattern) => {
    const parsed = parserOf(pattern)(text);
    if (!parsed) return undefined;
    if (type.kind === 'timestamp_ntz') return fit(parsed.local);
    const instant = toUtcMicros(parsed.local, parsed.zone ?? context.timeZone);
    return type.kind === 'date' ? splitMicros(toLocalMicros(instant, context.timeZone)).days : fit(instant);
  };
}

function unreadable(text: string, pattern: string): never {
  const hint = 'Use try_to_date or try_to_timestamp to get NULL instead.';
  return fail('CANNOT_PARSE_TIMESTAMP', `'${text}' is not a date or a time in the pattern '${pattern}'.`, hint);
}

function parser(name: string, type: DataType): Primitive {
  const mode = name.startsWith('try_') ? 'try' : 'ansi';
  return scalar({
    name,
    summary: `Reads a ${sqlTypeName(type)} in a pattern, or as CAST does without one.${mode === 'try' ? ' NULL if it cannot.' : ''}`,
    params: { text: STRING, pattern: optional(STRING) },
    rewrite(args) {
      if (args.length === 2 && isDatetime(args[0].type)) return cast(args[0], type);
      if (args.length !== 1) return undefined;
      const isCastDirectly = isDatetime(args[0].type) || (type.kind === 'timestamp' && isNumeric(args[0].type));
      return resolveCast(isCastDirectly ? args[0] : resolveCast(args[0], STRING), type, mode);
    },
    returns: type,
    infersNotNull: false,
    planText(args, _, { timeZone }) {
      const target = type.kind === 'timestamp_ntz' ? 'TimestampNTZType' : 'TimestampType';
      const lenient = type.kind === 'date' ? 'try_to_date' : 'try_to_timestamp';
      const text = callText('gettimestamp', [...args, target, lenient, optionText(timeZone), String(mode === 'ansi')]);
      return type.kind === 'date' ? `cast(${text} as date)` : text;
    },
    prepare(_, context) {
      const read = patternReader(type, context);
      return {
        row: (text: string, pattern: string) =>
          read(text, pattern) ?? (mode === 'try' ? null : unreadable(text, pattern)),
      };
    },
  });
}

const toUnixTimestamp = scalar({
  name: 'to_unix_timestamp',
  summary: 'The seconds from 1970 to a date, a timestamp, or text in a pattern.',
  params: { time: TEXT_OR_DATETIME, pattern: defaulted(STRING, DEFAULT_PATTERN) },
  // Only text needs the pattern, so for any other time it may be NULL.
  unify: ([time, pattern]) => [
    time,
    isDatetime(time.type) && constantText(pattern) === undefined ? literal(DEFAULT_PATTERN, STRING) : pattern,
  ],
  returns: BIGINT,
  infersNotNull: false,
  monotonic: ({ args: [{ type }] }, position, { timeZone }) =>
    position === 0 && (isTimestamp(type) || (type.kind === 'date' && isFixedOffset(timeZone)))
      ? 'non-decreasing'
      : undefined,
  planText: planWithZone('true'),
  prepare({ args: [{ type }] }, context) {
    if (type.kind === 'date')
      return { row: (days: number) => toUtcMicros(joinMicros(days, 0), context.timeZone) / SECOND };
    if (isTimestamp(type)) {
      return {
        row: (micros: bigint) => micros / SECOND,
        narrow: (micros) => (micros - (micros % MICROS_PER_SECOND)) / MICROS_PER_SECOND,
      };
    }
    const read = patternReader(TIMESTAMP, context);
    return {
      row(text: string, pattern: string) {
        const micros = read(text, pattern);
        return typeof micros === 'bigint' ? micros / SECOND : unreadable(text, pattern);
      },
    };
  },
});

export const dateFormat: Primitive = scalar({
  name: 'date_format',
  summary: "A date or a timestamp in a pattern such as 'yyyy-MM-dd HH:mm'.",
  params: { timestamp: TIMESTAMP, pattern: STRING },
  returns: STRING,
  nulls: 'exactly',
  planText: planWithZone(),
  prepare: (_, { timeZone }) => ({ row: formatterIn(timeZone) }),
});

export const DATETIME_TEXT: readonly ScalarFunction[] = [
  dateFormat,
  parser('to_date', DATE),
  parser('try_to_date', DATE),
  parser('to_timestamp', TIMESTAMP),
  parser('try_to_timestamp', TIMESTAMP),
  parser('to_timestamp_ltz', TIMESTAMP),
  parser('to_timestamp_ntz', TIMESTAMP_NTZ),
  toUnixTimestamp,
  {
    ...toUnixTimestamp,
    name: 'unix_timestamp',
    summary: 'As to_unix_timestamp. With no argument, the second at which the statement began.',
    rewrite: (args, { now }) => (args.length === 0 ? literal(now / SECOND, BIGINT) : undefined),
    columnName: ([time = 'current_timestamp()', pattern = DEFAULT_PATTERN]) =>
      callText('unix_timestamp', [time, pattern]),
  },
  scalar({
    name: 'from_unixtime',
    summary: 'The time some seconds after 1970, as text in a pattern.',
    params: { seconds: BIGINT, pattern: defaulted(STRING, DEFAULT_PATTERN) },
    returns: STRING,
    planText: planWithZone(),
    prepare(_, { timeZone }) {
      const format = formatterIn(timeZone);
      return { row: (seconds: bigint, pattern: string) => format(BigInt.asIntN(64, seconds * SECOND), pattern) };
    },
  }),
];
