import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';

/** One byte a row, 1 for a value and 0 for NULL. `null` says that no row is NULL. */
export type Validity = Uint8Array | null;

/** Row numbers. As a filter's result they ascend. */
export type Selection = Int32Array;

/**
 * Vectors are immutable plain data, and each of their arrays is exactly `length` long.
 * What lies under a NULL is unspecified, except that ranges and codes stay within their targets.
 */
interface Column {
  readonly type: DataType;
  readonly length: number;
  readonly valid: Validity;
}

/** BOOLEAN as 0 or 1, and the all-NULL `void`. */
export interface BoolVector extends Column {
  readonly kind: 'bool';
  readonly values: Uint8Array;
}

export interface Int32Vector extends Column {
  readonly kind: 'int32';
  readonly values: Int32Array;
}

/** FLOAT and DOUBLE, and the `exact` types whenever every value in the vector is a safe integer. */
export interface Float64Vector extends Column {
  readonly kind: 'float64';
  readonly values: Float64Array;
}

/** The `exact` types when some value may not be a safe integer. Only decimals past 18 digits need the plain array. */
export interface WideVector extends Column {
  readonly kind: 'wide';
  readonly values: BigInt64Array | readonly bigint[];
}

/** STRING as UTF-8, and BINARY. Ranges may overlap, skip bytes and come in any order, so picking rows copies no text. */
export interface BytesVector extends Column {
  readonly kind: 'bytes';
  readonly bytes: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** ARRAY, and MAP as a list of key-value structs. Ranges are as free as in a `BytesVector`. */
export interface ListVector extends Column {
  readonly kind: 'list';
  readonly elements: Vector;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** A field is NULL wherever its struct is, so reading a field costs nothing. */
export interface StructVector extends Column {
  readonly kind: 'struct';
  readonly fields: readonly Vector[];
}

/**
 * Row `i` is `dictionary[codes[i]]`. Only `valid` marks NULLs: the dictionary has none, and is never empty.
 * Batches of one column chunk share the `dictionary` object, so work done on it can be cached by its identity.
 * Its arrays last only as long as the row group does, so what is cached must be a copy.
 * Entries may repeat, and may be used by no row.
 */
export interface DictionaryVector extends Column {
  readonly kind: 'dictionary';
  readonly codes: Int32Array;
  readonly dictionary: FlatVector;
}

export interface ConstantVector {
  readonly kind: 'constant';
  readonly type: DataType;
  readonly length: number;
  readonly value: Value;
}

export type FlatVector =
  BoolVector | Int32Vector | Float64Vector | WideVector | BytesVector | ListVector | StructVector;
export type Vector = FlatVector | DictionaryVector | ConstantVector;

/** Some rows of a relation. It may have rows and no columns. */
export interface Batch {
  readonly length: number;
  readonly columns: readonly Vector[];
  /** Set where a pipeline hands on rows that it has copied, so that nothing else holds their arrays. */
  readonly isOwned?: boolean;
}

// Hot paths make their vectors here. V8 then sees one shape for each kind, which spreading into a literal does not give.

export function boolVector(type: DataType, valid: Validity, values: Uint8Array): BoolVector {
  return { kind: 'bool', type, length: values.length, valid, values };
}

export function int32Vector(type: DataType, valid: Validity, values: Int32Array): Int32Vector {
  return { kind: 'int32', type, length: values.length, valid, values };
}

export function float64Vector(type: DataType, valid: Validity, values: Float64Array): Float64Vector {
  return { kind: 'float64', type, length: values.length, valid, values };
}

export function bytesVector(
  type: DataType,
  valid: Validity,
  bytes: Uint8Array,
  starts: Int32Array,
  ends: Int32Array,
): BytesVector {
  return { kind: 'bytes', type, length: starts.length, valid, bytes, starts, ends };
}

export function dictionaryVector(dictionary: FlatVector, valid: Validity, codes: Int32Array): DictionaryVector {
  return { kind: 'dictionary', type: dictionary.type, length: codes.length, valid, codes, dictionary };
}

export function constantVector(type: DataType, value: Value, length: number): ConstantVector {
  return { kind: 'constant', type, length, value };
}

export function isNullAt(vector: Vector, row: number): boolean {
  return vector.kind === 'constant' ? vector.value === null : vector.valid !== null && vector.valid[row] === 0;
}
