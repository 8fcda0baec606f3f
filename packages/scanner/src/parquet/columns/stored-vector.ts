import {
  adjacentRanges,
  boolVector,
  bytesVector,
  CoppiceError,
  cast,
  columnRef,
  compileExpr,
  constantVector,
  type DataType,
  doublesOf,
  type FlatVector,
  float64Vector,
  INT,
  int32Vector,
  kernelBytes,
  kernelFloat64s,
  kernels,
  layoutOf,
  MICROS_PER_DAY,
  newFloat64s,
  type Ranges,
  sameType,
  threadHeap,
  type Vector,
  vectorOf,
} from '@coppice/core';
import type { BoundLeaf } from '../schema/bind.ts';
import { decodedType, JULIAN_DAY_OF_EPOCH, NO_ZONE, storedValue, wouldRound } from './stored-value.ts';

/** Stored values in the heap: end to end if they have one width, and otherwise at their ranges. */
export interface Stored {
  readonly bytes: Uint8Array;
  readonly length: number;
  readonly ranges?: Ranges;
}

/** Turns stored values into a vector of the table's type, which may point into their bytes. */
export function storedConverter(leaf: BoundLeaf): (stored: Stored) => Vector {
  const type = decodedType(leaf);
  if (leaf.meaning === 'null') return ({ length }) => constantVector(type, null, length);
  const decode = (stored: Stored): FlatVector =>
    (leaf.calendar === 'gregorian' && inBulk(leaf, type, stored)) || oneByOne(leaf, type, stored);
  if (sameType(type, leaf.type)) return decode;
  const column = columnRef(0, leaf.name, type);
  const widen = compileExpr(cast(column, leaf.type), [column], NO_ZONE);
  return (stored) => widen({ length: stored.length, columns: [unrounded(leaf, decode(stored))] });
}

function unrounded(leaf: BoundLeaf, vector: FlatVector): FlatVector {
  if (vector.kind !== 'wide' || !vector.values.some((value) => wouldRound(leaf, value))) return vector;
  throw new CoppiceError({
    code: 'FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH',
    message: `Column "${leaf.name}" holds a BIGINT that the table's DOUBLE would round.`,
    hint: 'Rewrite the files so that they agree on BIGINT.',
  });
}

function rangesOf({ length, ranges }: Stored, { width }: BoundLeaf): Ranges {
  return ranges ?? adjacentRanges(length, () => width);
}

function oneByOne(leaf: BoundLeaf, type: DataType, stored: Stored): FlatVector {
  const { starts, ends } = rangesOf(stored, leaf);
  const bytes = Buffer.from(stored.bytes.buffer, stored.bytes.byteOffset, stored.bytes.length);
  return vectorOf(
    type,
    Array.from(starts, (start, row) => storedValue(leaf, bytes.subarray(start, ends[row]))),
  );
}

/** The common layouts. Undefined for the others, and for values that a double cannot hold. */
function inBulk(leaf: BoundLeaf, type: DataType, stored: Stored): FlatVector | undefined {
  const { physical, meaning } = leaf;
  const { bytes, length } = stored;
  const doubles = (values: Float64Array | undefined): FlatVector | undefined =>
    values && float64Vector(type, null, values);
  if (physical === 'BOOLEAN') return boolVector(type, null, bytes);
  if (physical === 'INT32' && layoutOf(type) === 'int32') return int32Vector(type, null, aligned(Int32Array, stored));
  if (meaning === 'millis' && physical === 'INT64') return doubles(millisToMicros(stored));
  if (meaning === 'nanos') return doubles(nanosToMicros(aligned(BigInt64Array, stored)));
  if (meaning === 'unsigned' && physical === 'INT32') return doubles(widened(aligned(Uint32Array, stored)));
  if (meaning !== 'plain') return undefined;
  switch (physical) {
    case 'INT32':
      return doubles(doublesOf(int32Vector(INT, null, aligned(Int32Array, stored))));
    case 'INT64':
      return (
        doubles(narrowed(stored)) ?? { kind: 'wide', type, length, valid: null, values: aligned(BigInt64Array, stored) }
      );
    case 'INT96':
      return doubles(int96ToMicros(stored));
    case 'FLOAT':
      return doubles(widened(aligned(Float32Array, stored)));
    case 'DOUBLE':
      return doubles(aligned(Float64Array, stored));
    default: {
      const ranges = rangesOf(stored, leaf);
      if (type.kind === 'decimal') return doubles(bigEndianToDoubles(bytes, ranges));
      return bytesVector(type, null, bytes, ranges.starts, ranges.ends);
    }
  }
}

interface ArrayClass<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
}

/** A typed array must start at a multiple of its element size, and a page's values need not. */
function aligned<T>(Class: ArrayClass<T>, { bytes, length }: Stored): T {
  if (bytes.byteOffset % Class.BYTES_PER_ELEMENT === 0) return new Class(bytes.buffer, bytes.byteOffset, length);
  const copy = kernelBytes(bytes.length);
  kernels().copyBytes(copy.byteOffset, bytes.byteOffset, bytes.length);
  return new Class(threadHeap().buffer, copy.byteOffset, length);
}

function widened(values: Uint32Array | Float32Array): Float64Array {
  const doubles = newFloat64s(values.length);
  doubles.set(values);
  return doubles;
}

function narrowed({ bytes, length }: Stored): Float64Array | undefined {
  const values = kernelFloat64s(length);
  return kernels().narrowInt64s(bytes.byteOffset, length, values.byteOffset) ? values : undefined;
}

function millisToMicros(stored: Stored): Float64Array | undefined {
  const values = narrowed(stored);
  if (!values) return undefined;
  for (let row = 0; row < values.length; row++) {
    values[row] *= 1000;
    if (Math.abs(values[row]) > Number.MAX_SAFE_INTEGER) return undefined;
  }
  return values;
}

/** Divides the two halves in turn, since the nanoseconds themselves are beyond a double. */
function nanosToMicros(nanos: BigInt64Array): Float64Array | undefined {
  const words = new Int32Array(nanos.buffer, nanos.byteOffset, 2 * nanos.length);
  const values = newFloat64s(nanos.length);
  for (let row = 0; row < values.length; row++) {
    const high = Math.floor(words[2 * row + 1] / 1000);
    const rest = (words[2 * row + 1] - 1000 * high) * 2 ** 32 + (words[2 * row] >>> 0);
    values[row] = high * 2 ** 32 + Math.floor(rest / 1000);
    if (Math.abs(values[row]) > Number.MAX_SAFE_INTEGER) return undefined;
  }
  return values;
}

/** About 270 years, well within what a double holds of microseconds. */
const NEAR_DAYS = 100_000;
/** The high word of the nanoseconds in a day. */
const DAY_NANOS_HIGH = 20_116;

function int96ToMicros({ bytes, length }: Stored): Float64Array | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const values = newFloat64s(length);
  for (let row = 0, at = 0; row < length; row++, at += 12) {
    const high = view.getUint32(at + 4, true);
    const days = view.getInt32(at + 8, true) - JULIAN_DAY_OF_EPOCH;
    if (Math.abs(days) > NEAR_DAYS || high > DAY_NANOS_HIGH) return undefined;
    values[row] = days * MICROS_PER_DAY + Math.floor((high * 2 ** 32 + view.getUint32(at, true)) / 1000);
  }
  return values;
}

function bigEndianToDoubles(bytes: Uint8Array, { starts, ends }: Ranges): Float64Array | undefined {
  const values = newFloat64s(starts.length);
  for (let row = 0; row < values.length; row++) {
    let value = ends[row] > starts[row] && bytes[starts[row]] >= 0x80 ? -1 : 0;
    for (let at = starts[row]; at < ends[row]; at++) value = 256 * value + bytes[at];
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return undefined;
    values[row] = value;
  }
  return values;
}
