import { asDecimalType, wholeDigits, widerDecimal } from '../decimal/types.ts';
import {
  arrayType,
  BIGINT,
  type DataType,
  type DayTimeUnit,
  DOUBLE,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  isTimestamp,
  mapType,
  nameKey,
  sameType,
  VOID,
  type YearMonthUnit,
} from '../types/data-type.ts';

/** Within each family, a later type or unit is the wider or finer one. */
const ORDER: readonly string[] = [
  ...['tinyint', 'smallint', 'int', 'bigint', 'float', 'double'],
  ...['date', 'timestamp_ntz', 'timestamp'],
  ...['year', 'month', 'day', 'hour', 'minute', 'second'],
];

function precedes(a: string, b: string): boolean {
  return ORDER.indexOf(a) < ORDER.indexOf(b);
}

export function isDatetime(type: DataType): boolean {
  return type.kind === 'date' || isTimestamp(type);
}

export function isInterval({ kind }: DataType): boolean {
  return kind === 'yearMonthInterval' || kind === 'dayTimeInterval';
}

/** The type that values of all these types are cast to when they meet, as in CASE, IN or UNION. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  let common: DataType | undefined = VOID;
  for (const type of types) common &&= widerType(common, type);
  return common;
}

function widerType(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (a.kind === 'string' || b.kind === 'string') return typeForText(a.kind === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isDatetime(a) && isDatetime(b)) return precedes(a.kind, b.kind) ? b : a;
  if (a.kind === 'yearMonthInterval' && b.kind === a.kind) return widerInterval(a, b);
  if (a.kind === 'dayTimeInterval' && b.kind === a.kind) return widerInterval(a, b);
  return widerNested(a, b);
}

/** What a string is read as when it meets `other`. */
function typeForText(other: DataType): DataType | undefined {
  if (isNumeric(other)) return isIntegral(other) ? BIGINT : DOUBLE;
  return isNested(other) || isInterval(other) ? undefined : other;
}

function widerNumber(a: DataType, b: DataType): DataType {
  if (isIntegral(a) && isIntegral(b)) return precedes(a.kind, b.kind) ? b : a;
  const [x, y] = [asDecimalType(a), asDecimalType(b)];
  // FLOAT would lose digits of any other number.
  return x && y ? widerDecimal(x, y) : DOUBLE;
}

function widerInterval<T extends Record<'from' | 'to', YearMonthUnit | DayTimeUnit>>(a: T, b: T): T {
  return { ...a, from: precedes(a.from, b.from) ? a.from : b.from, to: precedes(a.to, b.to) ? b.to : a.to };
}

function widerNested(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'array' && b.kind === 'array') {
    const element = widerType(a.element, b.element);
    return element && arrayType(element);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [widerType(a.key, b.key), widerType(a.value, b.value)];
    return key && value && mapType(key, value);
  }
  if (a.kind !== 'struct' || b.kind !== 'struct' || a.fields.length !== b.fields.length) return undefined;
  const fields = a.fields.flatMap(({ name, type }, i) => {
    const wider = nameKey(name) === nameKey(b.fields[i].name) ? widerType(type, b.fields[i].type) : undefined;
    return wider ? [{ name, type: wider }] : [];
  });
  return fields.length === a.fields.length ? { ...a, fields } : undefined;
}

/** Whether two nested types have one shape, and `test` holds for each pair of their parts. Field names do not count. */
export function partsMatch(from: DataType, to: DataType, test: (from: DataType, to: DataType) => boolean): boolean {
  if (from.kind === 'array' && to.kind === 'array') return test(from.element, to.element);
  if (from.kind === 'map' && to.kind === 'map') return test(from.key, to.key) && test(from.value, to.value);
  if (from.kind !== 'struct' || to.kind !== 'struct' || from.fields.length !== to.fields.length) return false;
  return from.fields.every((field, i) => test(field.type, to.fields[i].type));
}

/** Whether the types differ at most in the names of fields. */
export function sameShape(a: DataType, b: DataType): boolean {
  return sameType(a, b) || partsMatch(a, b, sameShape);
}

/** Whether a cast loses nothing: distinct values stay distinct. */
export function canUpCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (isNested(from)) return partsMatch(from, to, canUpCast);
  if (to.kind === 'string') return from.kind !== 'binary' && from.kind !== 'timestamp';
  if (from.kind === 'date') return isTimestamp(to);
  if (from.kind === 'yearMonthInterval' && to.kind === from.kind) return !precedes(to.to, from.to);
  if (from.kind === 'dayTimeInterval' && to.kind === from.kind) return !precedes(to.to, from.to);
  if (to.kind === 'decimal') {
    const source = asDecimalType(from);
    return source !== undefined && source.scale <= to.scale && wholeDigits(source) <= wholeDigits(to);
  }
  if (from.kind === 'decimal') {
    const target = asDecimalType(to);
    return target !== undefined && from.scale === 0 && from.precision < Math.min(target.precision, 19);
  }
  if (!isNumeric(from) || !isNumeric(to)) return false;
  const losesDigits = isFloating(to) && (from.kind === 'bigint' || (from.kind === 'int' && to.kind === 'float'));
  return precedes(from.kind, to.kind) && !losesDigits;
}
