import { textReader } from '../../casts/from-string.ts';
import { valueToJavaString } from '../../casts/to-string.ts';
import { sqlTypeName } from '../../coercion/mismatch.ts';
import { joinMicros } from '../../time/index.ts';
import type { DataType } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { patternFormatter } from '../datetime/patterns/format.ts';
import { patternReader } from '../datetime/text.ts';
import { fail } from '../failure.ts';
import { zoneOf } from '../operators/temporal.ts';
import type { FormatOptions } from './options.ts';

// In JSON and CSV a single value is spelt much as a cast spells it, except that times follow patterns.

const DEFAULT_PATTERNS = {
  date: 'yyyy-MM-dd',
  timestamp: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
  timestamp_ntz: "yyyy-MM-dd'T'HH:mm:ss.SSS",
};

function isTime(kind: string): kind is keyof typeof DEFAULT_PATTERNS {
  return kind in DEFAULT_PATTERNS;
}

/** Gives undefined for text that is not of the type. */
export function fieldReader(type: DataType, options: FormatOptions): (text: string) => Value | undefined {
  const pattern = isTime(type.kind) ? options.patterns[type.kind] : undefined;
  if (pattern === undefined) return textReader(type, options);
  const read = patternReader(type, options);
  return (text) => read(text, pattern);
}

export function fieldWriter(type: DataType, options: FormatOptions): (value: Value) => string {
  if (!isTime(type.kind)) return (value) => valueToJavaString(value, type, options);
  const format = patternFormatter(options.patterns[type.kind] ?? DEFAULT_PATTERNS[type.kind], zoneOf(type, options));
  return (time) => format(typeof time === 'bigint' ? time : joinMicros(Number(time), 0));
}

export function malformedRecord(text: string, format: string, type: DataType): never {
  return fail(
    'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
    `'${text.slice(0, 200)}' is not ${format} of the type ${sqlTypeName(type)}.`,
    'Use the mode PERMISSIVE to get NULL instead.',
  );
}
