import { types } from 'node:util';
import {
  arrayType,
  BIGINT,
  BINARY,
  BOOLEAN,
  CoppiceError,
  checkedEntries,
  type DataType,
  DOUBLE,
  decimalType,
  INT,
  isNumeric,
  MAX_DECIMAL_PRECISION,
  mapType,
  STRING,
  sameType,
  structType,
  TIMESTAMP,
  typeName,
  type Value,
  VOID,
} from '@coppice/core';
import { microsOf } from './dates.ts';
import { propertyOf } from './properties.ts';

/** Objects nested deeper than this are taken to be circular. */
const MAX_DEPTH = 64;
const MIXES_NESTED = 'mixes nested values with others';

export function inferType(value: unknown, subject: string): DataType {
  const inference = new TypeInference(subject);
  inference.add(value);
  return inference.type;
}

/** Finds the one SQL type that holds exactly all of the JavaScript values that it is shown. */
export class TypeInference {
  readonly #subject: string;
  readonly #depth: number;
  #scalar: DataType = VOID;
  #hasUnsafeBigint = false;
  #nested: Nested | undefined;

  /** `subject` names the values in errors. */
  constructor(subject: string, depth = 0) {
    if (depth > MAX_DEPTH) throw unusable(subject, `is nested over ${MAX_DEPTH} levels deep, or contains itself`);
    this.#subject = subject;
    this.#depth = depth;
  }

  get type(): DataType {
    const nested = this.#nested;
    if (nested?.kind === 'array') return arrayType(nested.element.type);
    if (nested?.kind === 'map') return mapType(nested.key.type, nested.value.type);
    if (nested) return structType([...nested.fields].map(([name, { type }]) => ({ name, type })));
    if (this.#scalar.kind === 'double' && this.#hasUnsafeBigint)
      throw unusable(this.#subject, 'mixes fractions with integers too large for a DOUBLE');
    return this.#scalar;
  }

  add(value: unknown): void {
    if (value === null || value === undefined) return;
    if (this.#scalar === VOID) this.#nested ??= this.#nestingOf(value);
    if (this.#nested) {
      this.#addParts(value, this.#nested);
      return;
    }
    const type = scalarType(value, this.#subject);
    if (type !== this.#scalar)
      this.#scalar = this.#scalar === VOID ? type : widerType(this.#scalar, type, this.#subject);
    this.#hasUnsafeBigint ||= typeof value === 'bigint' && !Number.isSafeInteger(Number(value));
  }

  #nestingOf(value: unknown): Nested | undefined {
    if (typeof value !== 'object') return undefined;
    if (Array.isArray(value)) return { kind: 'array', element: this.#inner() };
    if (types.isMap(value)) return { kind: 'map', key: this.#inner(), value: this.#inner() };
    return isRecord(value) ? { kind: 'struct', fields: new Map() } : undefined;
  }

  #addParts(value: unknown, nested: Nested): void {
    if (nested.kind === 'array' && Array.isArray(value)) {
      for (let i = 0; i < value.length; i++) nested.element.add(value[i]);
    } else if (nested.kind === 'map' && types.isMap(value)) {
      for (const [key, item] of value) {
        nested.key.add(key);
        nested.value.add(item);
      }
    } else if (nested.kind === 'struct' && isRecord(value)) {
      for (const name of Object.keys(value)) {
        if (!nested.fields.has(name)) nested.fields.set(name, this.#inner(`.${name}`));
        nested.fields.get(name)?.add(value[name]);
      }
    } else throw unusable(this.#subject, MIXES_NESTED);
  }

  #inner(suffix = ''): TypeInference {
    return new TypeInference(this.#subject + suffix, this.#depth + 1);
  }
}

type Nested =
  | { readonly kind: 'array'; readonly element: TypeInference }
  | { readonly kind: 'map'; readonly key: TypeInference; readonly value: TypeInference }
  | { readonly kind: 'struct'; readonly fields: Map<string, TypeInference> };

/** Converts a value to the type that was inferred for it, perhaps many turns ago. The casts rest on `fits`. */
export function toSqlValue(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  if (!fits(value, type)) {
    const message = `A value changed while its rows were being copied, and is no longer of the type ${typeName(type)}.`;
    throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Leave the rows alone until the call ends.' });
  }
  switch (type.kind) {
    case 'array':
      return elementsOf(value as unknown[], type.element);
    case 'map':
      return checkedEntries(
        [...(value as Map<unknown, unknown>)].map(([k, v]) => [toSqlValue(k, type.key), toSqlValue(v, type.value)]),
      );
    case 'struct':
      return type.fields.map((field) => toSqlValue(propertyOf(value as object, field.name), field.type));
    case 'bigint':
    case 'decimal':
      return BigInt(value as number | bigint);
    case 'int':
    case 'double':
      return Number(value);
    case 'timestamp':
      return microsOf(value as Date);
    case 'binary':
      // The program may fill the same array again.
      return new Uint8Array(value as Uint8Array);
    case 'string':
      // As it is once it has been through UTF-8.
      return (value as string).toWellFormed();
    default:
      return value as Value;
  }
}

/** A parameter's array is converted in one step, so it is copied once, and numbers that need no change are left alone. */
function elementsOf(array: readonly unknown[], type: DataType): Value[] {
  const elements = array.slice();
  const [isInt, isDouble] = [type.kind === 'int', type.kind === 'double'];
  for (let i = 0; i < elements.length; i++) {
    const element = elements[i];
    const isValue = typeof element === 'number' && (isDouble || (isInt && Object.is(element, element | 0)));
    if (!isValue) elements[i] = toSqlValue(element, type);
  }
  return elements as Value[];
}

function fits(value: unknown, type: DataType): boolean {
  if (Array.isArray(value)) return type.kind === 'array';
  if (typeof value === 'object' && types.isMap(value)) return type.kind === 'map';
  if (typeof value === 'object' && isRecord(value)) return type.kind === 'struct';
  const own = scalarType(value, 'A changed row');
  return own === type || (isNumeric(own) && NUMERIC_ORDER.indexOf(own.kind) <= NUMERIC_ORDER.indexOf(type.kind));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

const WHOLE_DECIMAL = decimalType(MAX_DECIMAL_PRECISION, 0);

function scalarType(value: unknown, subject: string): DataType {
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'string') return STRING;
  if (typeof value === 'number')
    return Object.is(value, value | 0) ? INT : Number.isSafeInteger(value) && value !== 0 ? BIGINT : DOUBLE;
  if (typeof value === 'bigint') {
    if (BigInt.asIntN(64, value) === value) return BIGINT;
    if (String(value).replace('-', '').length <= MAX_DECIMAL_PRECISION) return WHOLE_DECIMAL;
    throw unusable(subject, `holds an integer of over ${MAX_DECIMAL_PRECISION} digits`);
  }
  if (types.isUint8Array(value)) return BINARY;
  if (types.isDate(value)) {
    if (Number.isNaN(value.getTime())) throw unusable(subject, 'holds an invalid Date');
    return TIMESTAMP;
  }
  if (Array.isArray(value) || types.isMap(value) || isRecord(value)) throw unusable(subject, MIXES_NESTED);
  throw unusable(subject, `holds a ${Object.prototype.toString.call(value).slice(8, -1)}, which has no SQL type`);
}

const NUMERIC_ORDER: readonly DataType['kind'][] = ['int', 'bigint', 'decimal', 'double'];

function widerType(a: DataType, b: DataType, subject: string): DataType {
  if (sameType(a, b)) return a;
  if (!isNumeric(a) || !isNumeric(b)) throw unusable(subject, `mixes ${typeName(a)} and ${typeName(b)} values`);
  return NUMERIC_ORDER.indexOf(a.kind) > NUMERIC_ORDER.indexOf(b.kind) ? a : b;
}

function unusable(subject: string, problem: string): CoppiceError {
  return new CoppiceError({
    code: 'CANNOT_INFER_TYPE',
    message: `${subject} ${problem}.`,
    hint: 'Use one of: boolean, number, bigint, string, Date, Uint8Array, array, Map or plain object, with null for NULL.',
  });
}
