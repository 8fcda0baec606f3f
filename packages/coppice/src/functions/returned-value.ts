import { types } from 'node:util';
import {
  type DataType,
  type EvalContext,
  integerFitter,
  type MapType,
  type StructType,
  textReader,
  type Value,
  valueKey,
} from '@coppice/core';
import { isWallClock, microsOf, wallClockOf } from '../values/dates.ts';
import { isRecord } from '../values/infer.ts';
import { propertyOf } from '../values/properties.ts';

/** Gives `undefined` for a JavaScript value that is not one of the type. */
export type Reader = (value: unknown) => Value | undefined;

/** Reads a declared type from the forms that `rows()` gives. Nothing is coerced, so a mistake shows. */
export function readerOf(type: DataType, context: EvalContext): Reader {
  const read = presentReader(type, context);
  return (value) => (value === null || value === undefined ? null : read(value));
}

function presentReader(type: DataType, context: EvalContext): Reader {
  switch (type.kind) {
    case 'void':
      return () => undefined;
    case 'boolean':
      return (value) => (typeof value === 'boolean' ? value : undefined);
    case 'string':
      return (value) => (typeof value === 'string' ? value.toWellFormed() : undefined);
    case 'binary':
      // The function may fill the same array for its next row.
      return (value) => (types.isUint8Array(value) ? Uint8Array.from(value) : undefined);
    case 'double':
      return (value) => (typeof value === 'number' ? value : undefined);
    case 'float':
      return (value) => (typeof value === 'number' ? Math.fround(value) : undefined);
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return integerReader(type);
    case 'array': {
      const element = readerOf(type.element, context);
      return (value) => (Array.isArray(value) ? whole(Array.from(value, (each) => element(each))) : undefined);
    }
    case 'map':
      return mapReader(type, context);
    case 'struct':
      return structReader(type, context);
    default:
      return spelledReader(type, context);
  }
}

function integerReader(type: DataType): Reader {
  const fit = integerFitter(type);
  return (value) => {
    if (typeof value === 'bigint') return fit(value);
    return typeof value === 'number' && Number.isSafeInteger(value) ? fit(BigInt(value)) : undefined;
  };
}

/** Decimals, dates, timestamps and intervals, which all may come as the text that CAST reads. */
function spelledReader(type: DataType, context: EvalContext): Reader {
  const fromText = textReader(type, context);
  return (value) => {
    if (typeof value === 'string') return fromText(value);
    if (typeof value === 'number' || typeof value === 'bigint')
      return type.kind === 'decimal' ? fromText(String(value)) : undefined;
    if (!types.isDate(value) || Number.isNaN(value.getTime())) return undefined;
    if (isWallClock(type)) return wallClockOf(value, type, context);
    return type.kind === 'timestamp' ? microsOf(value) : undefined;
  };
}

function mapReader(type: MapType, context: EvalContext): Reader {
  const [key, item] = [readerOf(type.key, context), readerOf(type.value, context)];
  return (value) => {
    if (!types.isMap(value)) return undefined;
    const keys = whole(Array.from(value.keys(), (each) => key(each) ?? undefined));
    const items = whole(Array.from(value.values(), (each) => item(each)));
    // Two Dates, or 1 and 1n, are two keys of a Map and one of a MAP.
    if (!keys || !items || new Set(keys.map(valueKey)).size < keys.length) return undefined;
    return keys.map((each, i) => [each, items[i]]);
  };
}

function structReader({ fields }: StructType, context: EvalContext): Reader {
  const readers = fields.map((field) => readerOf(field.type, context));
  const names = new Set(fields.map(({ name }) => name));
  return (value) => {
    // A stray property is more likely a misspelled field than one to drop.
    if (!isRecord(value) || Object.keys(value).some((name) => !names.has(name))) return undefined;
    return whole(fields.map(({ name }, i) => readers[i](propertyOf(value, name))));
  };
}

function whole(parts: readonly (Value | undefined)[]): readonly Value[] | undefined {
  return parts.every((part) => part !== undefined) ? parts : undefined;
}
