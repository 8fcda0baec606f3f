import { castValue, DAY_MICROS, type DataType, floorDiv, layoutOf, sameType, type Value } from '@coppice/core';
import { check } from '../errors.ts';
import type { BoundLeaf } from '../schema/bind.ts';
import { isAncient, rebase } from '../schema/calendar.ts';

// What one stored value means. `stored-vector.ts` does the same for many at once.

export const JULIAN_DAY_OF_EPOCH = 2_440_588;
/** Widening never involves a time zone. */
export const NO_ZONE = { timeZone: 'UTC' } as const;

/** The type that a leaf is decoded as. Where it is not the table's, a cast follows. */
export function decodedType({ type, fileType }: BoundLeaf): DataType {
  const isHeldAlike = layoutOf(type) === 'bytes' || (type.kind.startsWith('timestamp') && fileType.kind !== 'date');
  return isHeldAlike ? type : fileType;
}

/** Whether the table's type is DOUBLE, and would change this integer. */
export function wouldRound({ type }: BoundLeaf, value: Value): boolean {
  return type.kind === 'double' && typeof value === 'bigint' && BigInt(Number(value)) !== value;
}

/** One PLAIN value without its length prefix, as a value of `decodedType`. */
export function storedValue(leaf: BoundLeaf, bytes: Buffer): Value {
  const value = valueBeforeRebase(leaf, bytes);
  return typeof value === 'number' || typeof value === 'bigint' ? rebase(value, leaf.calendar, leaf.name) : value;
}

function valueBeforeRebase(leaf: BoundLeaf, bytes: Buffer): Value {
  const { physical, meaning, fileType } = leaf;
  switch (physical) {
    case 'BOOLEAN':
      return bytes[0] !== 0;
    case 'INT32':
      if (layoutOf(fileType) === 'int32') return bytes.readInt32LE();
      return inMicros(BigInt(meaning === 'unsigned' ? bytes.readUInt32LE() : bytes.readInt32LE()), leaf);
    case 'INT64':
      return inMicros(meaning === 'unsigned' ? bytes.readBigUInt64LE() : bytes.readBigInt64LE(), leaf);
    case 'INT96':
      // Spark's own writer wraps around 64 bits for the furthest years, and wrapping again undoes that.
      return BigInt.asIntN(
        64,
        BigInt(bytes.readInt32LE(8) - JULIAN_DAY_OF_EPOCH) * DAY_MICROS + bytes.readBigInt64LE() / 1000n,
      );
    case 'FLOAT':
      return bytes.readFloatLE();
    case 'DOUBLE':
      return bytes.readDoubleLE();
    default:
      if (fileType.kind === 'decimal') return bigEndianInteger(bytes);
      if (meaning === 'float16') return halfFloat(bytes.readUInt16LE());
      if (meaning === 'uuid') return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
      return leaf.type.kind === 'string' ? bytes.toString() : new Uint8Array(bytes);
  }
}

function inMicros(value: bigint, { meaning }: BoundLeaf): bigint {
  if (meaning !== 'millis') return meaning === 'nanos' ? floorDiv(value, 1000n) : value;
  check(BigInt.asIntN(64, value * 1000n) === value * 1000n, 'a timestamp is too far off to be held');
  return value * 1000n;
}

const LONGEST_DECIMAL = 64;

function bigEndianInteger(bytes: Buffer): bigint {
  check(bytes.length <= LONGEST_DECIMAL, 'a decimal is too long');
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
}

function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    exponent === 31
      ? fraction === 0
        ? Infinity
        : Number.NaN
      : exponent === 0
        ? fraction * 2 ** -14
        : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

/** A minimum or a maximum in the table's type, or undefined if it cannot be relied on to be one. */
export function decodeBound(leaf: BoundLeaf, bytes: Uint8Array): Value | undefined {
  const isText = layoutOf(leaf.fileType) === 'bytes' && leaf.meaning === 'plain';
  const hasItsWidth = leaf.width > 0 ? bytes.length === leaf.width : bytes.length > 0;
  if (!isText && !hasItsWidth) return undefined;
  try {
    const value = valueBeforeRebase(leaf, Buffer.from(bytes));
    // Julian leap days that our calendar lacks put rebased values out of order.
    if (leaf.calendar !== 'gregorian' && (typeof value === 'number' || typeof value === 'bigint') && isAncient(value))
      return undefined;
    if (wouldRound(leaf, value)) return undefined;
    const from = decodedType(leaf);
    return sameType(from, leaf.type) ? value : castValue(value, from, leaf.type, NO_ZONE);
  } catch {
    return undefined;
  }
}

/** No number needs more bytes. A file may claim any width. */
const WIDEST_NUMBER = 32;

/** The bytes that this file would store for a value of the table's type, where that is certain. */
export function storedBytes(leaf: BoundLeaf, value: Value): Uint8Array | undefined {
  const { physical, meaning, calendar, width, type } = leaf;
  if ((meaning !== 'plain' && meaning !== 'unsigned') || calendar !== 'gregorian' || physical === 'INT96')
    return undefined;
  if (typeof value === 'string') return Buffer.from(value);
  if (value instanceof Uint8Array) return value;
  if (width === 0 || width > WIDEST_NUMBER) return undefined;
  const from = decodedType(leaf);
  const stored = castValue(value, type, from, NO_ZONE, 'try');
  const isExact = Object.is(castValue(stored, from, type, NO_ZONE, 'try'), value);
  if (!isExact || (typeof stored !== 'number' && typeof stored !== 'bigint')) return undefined;
  if (physical === 'FLOAT' || physical === 'DOUBLE') {
    return new Uint8Array((physical === 'FLOAT' ? Float32Array : Float64Array).of(Number(stored)).buffer);
  }
  const bigEndian = Buffer.from(
    BigInt.asUintN(8 * width, BigInt(stored))
      .toString(16)
      .padStart(2 * width, '0'),
    'hex',
  );
  return physical === 'FIXED_LEN_BYTE_ARRAY' ? bigEndian : bigEndian.reverse();
}
