import { typeMismatch } from '../../coercion/mismatch.ts';
import { MICROS_PER_SECOND } from '../../time/index.ts';
import { type DataType, isIntegral, isNumeric, type StructType } from '../../types/data-type.ts';
import { integerFitter } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { fieldReader, malformedRecord } from '../formats/fields.ts';
import type { FormatOptions } from '../formats/options.ts';
import { bytesOfBase64 } from '../strings/encodings.ts';
import {
  isJsonInteger,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonDialect,
  parseJson,
  RECORD_DIALECT,
} from './parse.ts';
import { jsonText } from './write.ts';

/** Gives undefined for JSON that is not of the type. */
type Reader = (json: Json) => Value | undefined;

/** Reads documents as a struct, an array or a map. Unless told to fail, what does not fit becomes NULL. */
export function documentReader(type: DataType, options: FormatOptions): (text: string) => Value {
  const read = readerOf(type, options);
  const dialect = dialectOf(options);
  const unreadable = type.kind === 'struct' ? type.fields.map(() => null) : null;
  const holdsStructs = type.kind === 'array' && type.element.kind === 'struct';
  return (text) => {
    if (/^[ \t\r\n]*$/.test(text)) return null;
    const json = parseJson(text, dialect);
    const value =
      json === undefined || json === null ? undefined : read(holdsStructs && isJsonObject(json) ? [json] : json);
    if (value !== undefined) return value;
    return options.failFast ? malformedRecord(text, 'JSON', type) : unreadable;
  };
}

function dialectOf({ given }: FormatOptions): JsonDialect {
  const allows = (name: keyof JsonDialect): boolean => /^true$/i.test(given.get(name) ?? String(RECORD_DIALECT[name]));
  return {
    allowNonNumericNumbers: allows('allowNonNumericNumbers'),
    allowUnquotedControlChars: allows('allowUnquotedControlChars'),
  };
}

function readerOf(type: DataType, options: FormatOptions): Reader {
  const read = presentReader(type, options);
  return (json) => (json === null ? null : read(json));
}

function allRead(values: readonly (Value | undefined)[]): Value[] | undefined {
  return values.includes(undefined) ? undefined : values.map((value) => value ?? null);
}

function presentReader(type: DataType, options: FormatOptions): Reader {
  switch (type.kind) {
    case 'struct':
      return structReader(type, options);
    case 'array': {
      const element = readerOf(type.element, options);
      return (json) => (Array.isArray(json) ? allRead(json.map(element)) : undefined);
    }
    case 'map': {
      if (type.key.kind !== 'string')
        throw typeMismatch('INVALID_JSON_MAP_KEY_TYPE', 'The keys of a JSON object are text.', 'Use MAP<STRING, ...>.');
      const read = readerOf(type.value, options);
      return (json) =>
        isJsonObject(json) ? allRead(json.members.map(([key, value]) => allRead([key, read(value)]))) : undefined;
    }
    case 'string':
      return (json) => (typeof json === 'string' ? json : jsonText(json));
    case 'boolean':
      return (json) => (typeof json === 'boolean' ? json : undefined);
    case 'binary':
      return (json) => (typeof json === 'string' ? bytesOfBase64(json) : undefined);
    default:
      return scalarReader(type, options);
  }
}

/** A field that does not fit is passed over, and leaves the others as they are. */
function structReader({ fields }: StructType, options: FormatOptions): Reader {
  const readers = new Map(fields.map(({ name, type }, place) => [name, { place, read: readerOf(type, options) }]));
  return (json) => {
    if (!isJsonObject(json)) return undefined;
    const values = new Array<Value>(fields.length).fill(null);
    for (const [name, member] of json.members) {
      const field = readers.get(name);
      if (!field) continue;
      const value = field.read(member);
      if (value !== undefined) values[field.place] = value;
      else if (options.failFast) return undefined;
    }
    return values;
  };
}

/** Numbers, dates, timestamps and intervals, each from the kinds of JSON that Spark takes it from. */
function scalarReader(type: DataType, options: FormatOptions): Reader {
  const fromText = fieldReader(type, options);
  if (isIntegral(type))
    return (json) => (isJsonNumber(json) && isJsonInteger(json) ? fromText(json.number) : undefined);
  if (isNumeric(type)) {
    const { allowNonNumericNumbers } = dialectOf(options);
    const takesText = (text: string): boolean =>
      type.kind === 'decimal' || (allowNonNumericNumbers && /^(NaN|[+-]?Infinity|[+-]INF)$/.test(text));
    return (json) =>
      isJsonNumber(json)
        ? fromText(json.number)
        : typeof json === 'string' && takesText(json)
          ? fromText(json.replaceAll(',', ''))
          : undefined;
  }
  const fit = integerFitter(type);
  return (json) => {
    if (typeof json === 'string') return fromText(json);
    const isSeconds = type.kind === 'timestamp' && isJsonNumber(json) && isJsonInteger(json);
    return isSeconds ? fit(BigInt(json.number) * BigInt(MICROS_PER_SECOND)) : undefined;
  };
}
