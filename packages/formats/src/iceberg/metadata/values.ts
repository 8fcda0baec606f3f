import { isUtf8 } from 'node:buffer';
import { bigEndian, textReader, type Value } from '@coppice/core';
import { decimalOf, type Primitive, primitiveSqlType } from './schema.ts';

// Single values as bounds hold them: numbers little-endian, decimals and UUIDs big-endian.

/** Gives `undefined` for bytes that are no value of the type. */
export function decodeValue(type: Primitive, bytes: Buffer): Value | undefined {
  const { length } = bytes;
  switch (type) {
    case 'boolean':
      return length === 1 ? bytes[0] !== 0 : undefined;
    case 'int':
    case 'date':
      return length === 4 ? bytes.readInt32LE() : undefined;
    case 'long':
      // Promoting a type does not rewrite the bounds of older files.
      return length === 4 ? BigInt(bytes.readInt32LE()) : length === 8 ? bytes.readBigInt64LE() : undefined;
    case 'time':
    case 'timestamp':
    case 'timestamptz':
      return length === 8 ? bytes.readBigInt64LE() : undefined;
    case 'float':
    case 'double':
      return length === 4 ? bytes.readFloatLE() : length === 8 ? bytes.readDoubleLE() : undefined;
    case 'string':
      return isUtf8(bytes) ? bytes.toString() : undefined;
    case 'uuid':
      return length === 16 ? bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : undefined;
    default:
      if (!type.startsWith('decimal')) return new Uint8Array(bytes);
      return length === 0 ? undefined : BigInt.asIntN(8 * length, BigInt(`0x${bytes.toString('hex')}`));
  }
}

export function encodeValue(type: Primitive, value: Value): Buffer {
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (typeof value === 'string')
    return type === 'uuid' ? Buffer.from(value.replaceAll('-', ''), 'hex') : Buffer.from(value);
  if (typeof value === 'bigint') return decimalOf(type) ? bigEndian(value) : bigEndian(value, 8).reverse();
  if (type === 'boolean') return Buffer.of(Number(value));
  const bytes = Buffer.alloc(type === 'double' ? 8 : 4);
  if (type === 'double') bytes.writeDoubleLE(Number(value));
  else if (type === 'float') bytes.writeFloatLE(Number(value));
  else bytes.writeInt32LE(Number(value));
  return bytes;
}

/** A primitive as a schema's JSON gives a default. */
export function valueOfJson(type: Primitive, json: unknown): Value | undefined {
  if (json === null || json === undefined) return null;
  const sqlType = primitiveSqlType(type);
  if (sqlType === undefined || typeof json === 'object') return undefined;
  if (sqlType.kind === 'string') return String(json);
  if (sqlType.kind === 'binary') return new Uint8Array(Buffer.from(String(json), 'hex'));
  return textReader(sqlType, { timeZone: 'UTC' })(String(json));
}
