import {
  CoppiceError,
  type DataType,
  decimalToString,
  distinctNames,
  type EvalContext,
  type Field,
  formatDate,
  formatTimestamp,
  type Value,
  valueToString,
} from '@coppice/core';

/** A SQL value as `rows()` gives it. */
export type SqlValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Date
  | Uint8Array
  | SqlValue[]
  | Map<SqlValue, SqlValue>
  | { [field: string]: SqlValue };

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

export type Converter<T> = (value: Value) => T;

/** A value that is filled an item at a time, since a long one takes many turns. */
export interface Growing<Item, T> {
  readonly value: T;
  add(item: Item): unknown;
}

export function growingList<Item>(): Growing<Item, Item[]> {
  const value: Item[] = [];
  return { value, add: (item) => value.push(item) };
}

function growingMap(): Growing<[SqlValue, SqlValue], SqlValue> {
  const value = new Map<SqlValue, SqlValue>();
  return { value, add: ([key, item]) => value.set(key, item) };
}

function filled<From, Item, T>(whole: Growing<Item, T>, items: readonly From[], convert: (item: From) => Item): T {
  for (const item of items) whole.add(convert(item));
  return whole.value;
}

/** What one output form does with scalars and maps. Arrays, structs and NULLs are alike in all. */
export interface Form<T> {
  /** `value` is never NULL. */
  scalar(type: DataType): Converter<T>;
  map(): Growing<[T, T], T>;
  array(): Growing<T, T>;
  struct(fields: Record<string, T>): T;
  readonly null: T;
}

// The casts in this file rest on the table in `Value`, which says how each type is held.

export function converter<T>(type: DataType, form: Form<T>): Converter<T> {
  const convert = presentConverter(type, form);
  return (value) => (value === null ? form.null : convert(value));
}

function presentConverter<T>(type: DataType, form: Form<T>): Converter<T> {
  switch (type.kind) {
    case 'array': {
      const element = converter(type.element, form);
      return (value) => filled(form.array(), value as readonly Value[], element);
    }
    case 'map': {
      const [key, item] = [converter(type.key, form), converter(type.value, form)];
      const entry = ([k, v]: readonly Value[]): [T, T] => [key(k), item(v)];
      return (value) => filled(form.map(), value as readonly (readonly Value[])[], entry);
    }
    case 'struct': {
      const build = recordBuilder(type.fields, form);
      return (value) => form.struct(build((i) => (value as readonly Value[])[i]));
    }
    default:
      return form.scalar(type);
  }
}

/** Builds objects with a property for each field, from a function that gives the field at a position. */
export function recordBuilder<T>(
  fields: readonly Field[],
  form: Form<T>,
  names: readonly string[] = distinctNames(fields),
): (at: (i: number) => Value) => Record<string, T> {
  const converters = fields.map((field) => converter(field.type, form));
  // Copying a template keeps every row in one hidden class, and makes `__proto__` an ordinary property.
  const template = Object.fromEntries(names.map((name) => [name, form.null]));
  return (at) => {
    const record = { ...template };
    for (let i = 0; i < names.length; i++) record[names[i]] = converters[i](at(i));
    return record;
  };
}

const UTC: EvalContext = { timeZone: 'UTC' };

/** The types that are text in every form. */
function textConverter(type: DataType): Converter<string> | undefined {
  if (type.kind === 'decimal') return (value) => decimalToString(value as bigint, type.scale);
  if (type.kind === 'date') return (value) => formatDate(value as number);
  if (type.kind === 'yearMonthInterval' || type.kind === 'dayTimeInterval')
    return (value) => valueToString(value, type, UTC);
  return undefined;
}

export const JS_FORM: Form<SqlValue> = {
  null: null,
  array: growingList<SqlValue>,
  struct: (fields) => fields,
  map: growingMap,
  scalar(type) {
    if (type.kind === 'timestamp' || type.kind === 'timestamp_ntz') return (value) => toDate(value as bigint);
    // The bytes of a constant would otherwise be one array for all its rows.
    if (type.kind === 'binary') return (value) => new Uint8Array(value as Uint8Array);
    return textConverter(type) ?? ((value) => value as SqlValue);
  },
};

function toDate(micros: bigint): Date {
  const date = new Date(Number(micros / 1000n - (micros % 1000n < 0n ? 1n : 0n)));
  if (!Number.isNaN(date.getTime())) return date;
  throw new CoppiceError({
    code: 'VALUE_DOES_NOT_FIT',
    message: `The timestamp ${isoText(micros)} lies outside the years that a Date holds.`,
    hint: "In the option values, choose timestamp: 'string' or 'micros'. Give a registered function a STRING instead.",
  });
}

/** Loses nothing: whatever a JSON number cannot hold is a string. */
export const JSON_FORM: Form<JsonValue> = {
  null: null,
  array: growingList<JsonValue>,
  struct: (fields) => fields,
  map: growingList<[JsonValue, JsonValue]>,
  scalar(type) {
    switch (type.kind) {
      case 'bigint':
        return (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value));
      case 'float':
      case 'double':
        return (value) => {
          const isPlain = Number.isFinite(value) && !Object.is(value, -0);
          if (isPlain && type.kind === 'double') return value as number;
          // A FLOAT goes through its shortest text, so that 0.1 is not 0.10000000149011612.
          const text = valueToString(value, type, UTC);
          return isPlain ? Number(text) : text;
        };
      case 'timestamp':
        return (value) => `${isoText(value as bigint)}Z`;
      case 'timestamp_ntz':
        return (value) => isoText(value as bigint);
      case 'binary':
        return (value) => Buffer.from(value as Uint8Array).toString('hex');
      default:
        return textConverter(type) ?? ((value) => value as JsonValue);
    }
  },
};

function isoText(micros: bigint): string {
  return formatTimestamp(micros, 'UTC').replace(' ', 'T');
}
