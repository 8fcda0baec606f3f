export type IntegralKind = 'tinyint' | 'smallint' | 'int' | 'bigint';

/** A type with no parameters. `void` is the type of a bare NULL. */
export interface SimpleType {
  readonly kind:
    | 'void'
    | 'boolean'
    | IntegralKind
    | 'float'
    | 'double'
    | 'string'
    | 'binary'
    | 'date'
    | 'timestamp'
    | 'timestamp_ntz';
}

export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export type YearMonthUnit = 'year' | 'month';
export type DayTimeUnit = 'day' | 'hour' | 'minute' | 'second';

export interface YearMonthIntervalType {
  readonly kind: 'yearMonthInterval';
  readonly from: YearMonthUnit;
  readonly to: YearMonthUnit;
}

export interface DayTimeIntervalType {
  readonly kind: 'dayTimeInterval';
  readonly from: DayTimeUnit;
  readonly to: DayTimeUnit;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: DataType;
}

export interface MapType {
  readonly kind: 'map';
  readonly key: DataType;
  readonly value: DataType;
}

export interface Field {
  readonly name: string;
  readonly type: DataType;
}

export interface StructType {
  readonly kind: 'struct';
  readonly fields: readonly Field[];
  /** It comes from an object among the parameters, so its fields are matched by name. Not part of its identity. */
  readonly isUnordered?: boolean;
}

/** Types are plain data and cross threads, so compare them with `sameType`, never with `===`. */
export type DataType =
  SimpleType | DecimalType | YearMonthIntervalType | DayTimeIntervalType | ArrayType | MapType | StructType;

export const VOID: DataType = { kind: 'void' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const TINYINT: DataType = { kind: 'tinyint' };
export const SMALLINT: DataType = { kind: 'smallint' };
export const INT: DataType = { kind: 'int' };
export const BIGINT: DataType = { kind: 'bigint' };
export const FLOAT: DataType = { kind: 'float' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };
export const BINARY: DataType = { kind: 'binary' };
export const DATE: DataType = { kind: 'date' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const TIMESTAMP_NTZ: DataType = { kind: 'timestamp_ntz' };
export const YEAR_TO_MONTH: DataType = { kind: 'yearMonthInterval', from: 'year', to: 'month' };
export const DAY_TO_SECOND: DataType = { kind: 'dayTimeInterval', from: 'day', to: 'second' };

export const MAX_DECIMAL_PRECISION = 38;

export function decimalType(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}

export function arrayType(element: DataType): ArrayType {
  return { kind: 'array', element };
}

export function mapType(key: DataType, value: DataType): MapType {
  return { kind: 'map', key, value };
}

export function structType(fields: readonly Field[]): StructType {
  return { kind: 'struct', fields };
}

/** A map is stored as a list of these. */
export function entryType({ key, value }: MapType): StructType {
  return structType([
    { name: 'key', type: key },
    { name: 'value', type: value },
  ]);
}

/** Spark's name for a type: `decimal(9,2)`, `array<string>`, `struct<a:int>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'yearMonthInterval':
    case 'dayTimeInterval':
      return type.from === type.to ? `interval ${type.from}` : `interval ${type.from} to ${type.to}`;
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${typeName(field.type)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

export function sameType(a: DataType, b: DataType): boolean {
  if (a === b) return true;
  if (a.kind === 'array' && b.kind === 'array') return sameType(a.element, b.element);
  if (a.kind === 'map' && b.kind === 'map') return sameType(a.key, b.key) && sameType(a.value, b.value);
  if (a.kind === 'struct' && b.kind === 'struct') return sameFields(a.fields, b.fields);
  return a.kind === b.kind && typeName(a) === typeName(b);
}

function sameFields(a: readonly Field[], b: readonly Field[]): boolean {
  return a.length === b.length && a.every(({ name, type }, i) => name === b[i].name && sameType(type, b[i].type));
}

/** Names of tables, columns and fields match whatever their case. Equal keys mean the same name. */
export function nameKey(name: string): string {
  return name.toLowerCase();
}

/** A column and the fields within it, with dots between. Backquotes tell a column `a.b` from the field b of a. */
export function dottedPath(...names: readonly string[]): string {
  return names.map((name) => (/^[^.`]+$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``)).join('.');
}

export function isIntegral({ kind }: DataType): boolean {
  return kind === 'tinyint' || kind === 'smallint' || kind === 'int' || kind === 'bigint';
}

export function isFloating({ kind }: DataType): boolean {
  return kind === 'float' || kind === 'double';
}

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === 'decimal';
}

export function isTimestamp({ kind }: DataType): boolean {
  return kind === 'timestamp' || kind === 'timestamp_ntz';
}

export function isNested(type: DataType): type is ArrayType | MapType | StructType {
  return type.kind === 'array' || type.kind === 'map' || type.kind === 'struct';
}

/** Whether values of the type can be compared, sorted and grouped. Maps cannot. */
export function isOrderable(type: DataType): boolean {
  if (type.kind === 'array') return isOrderable(type.element);
  if (type.kind === 'struct') return type.fields.every((field) => isOrderable(field.type));
  return type.kind !== 'map';
}

/** How a type's values are held. `exact` is an integer that may need more than 53 bits. */
export type Layout = 'bool' | 'int32' | 'float' | 'exact' | 'bytes' | 'list' | 'struct';

const LAYOUTS: Readonly<Record<DataType['kind'], Layout>> = {
  void: 'bool',
  boolean: 'bool',
  tinyint: 'int32',
  smallint: 'int32',
  int: 'int32',
  date: 'int32',
  yearMonthInterval: 'int32',
  float: 'float',
  double: 'float',
  bigint: 'exact',
  decimal: 'exact',
  timestamp: 'exact',
  timestamp_ntz: 'exact',
  dayTimeInterval: 'exact',
  string: 'bytes',
  binary: 'bytes',
  array: 'list',
  map: 'list',
  struct: 'struct',
};

export function layoutOf(type: DataType): Layout {
  return LAYOUTS[type.kind];
}
