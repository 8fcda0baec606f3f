import { CoppiceError } from '../errors/coppice-error.ts';
import { newBytes, newFloat64s, newInt32s, newInt64s } from '../memory/scratch.ts';
import { type DataType, entryType, isNested, layoutOf } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import type { FlatVector, Validity, WideVector } from './vector.ts';

const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);
export const MAX_INT64_DIGITS = 18;

/** The casts here are the boundary at which the caller vouches that each value is of `type`. */
export function vectorOf(type: DataType, values: readonly Value[]): FlatVector {
  const { length } = values;
  const column = { type, length, valid: validityOf(values) };
  if (isNested(type)) {
    const lists = values as readonly (readonly Value[] | null)[];
    if (type.kind === 'struct') {
      const field = (i: number): Value[] => lists.map((fields) => fields?.[i] ?? null);
      return { kind: 'struct', ...column, fields: type.fields.map((each, i) => vectorOf(each.type, field(i))) };
    }
    const elementType = type.kind === 'array' ? type.element : entryType(type);
    const elements = vectorOf(elementType, joined(lists));
    return { kind: 'list', ...column, elements, ...adjacentRanges(length, (row) => lists[row]?.length ?? 0) };
  }
  switch (layoutOf(type)) {
    case 'bool':
      return { kind: 'bool', ...column, values: filled(newBytes(length), values) };
    case 'int32':
      return { kind: 'int32', ...column, values: filled(newInt32s(length), values) };
    case 'bytes':
      return { kind: 'bytes', ...column, ...packBytes(values as readonly (string | Uint8Array | null)[]) };
    default: {
      const isWide = values.some((value) => typeof value === 'bigint' && (value > MAX_SAFE || value < -MAX_SAFE));
      if (isWide)
        return { kind: 'wide', ...column, values: wideValues(type, length, (row) => (values[row] ?? 0n) as bigint) };
      return { kind: 'float64', ...column, values: filled(newFloat64s(length), values) };
    }
  }
}

/** `flatMap` takes ten times as long. */
function joined(lists: readonly (readonly Value[] | null)[]): readonly Value[] {
  if (lists.length === 1) return lists[0] ?? [];
  const elements: Value[] = [];
  for (const list of lists) for (const element of list ?? []) elements.push(element);
  return elements;
}

/** The values of a wide vector, in the most compact array that its type allows. */
export function wideValues(type: DataType, length: number, at: (row: number) => bigint): WideVector['values'] {
  if (type.kind === 'decimal' && type.precision > MAX_INT64_DIGITS) return Array.from({ length }, (_, row) => at(row));
  const values = newInt64s(length);
  for (let row = 0; row < length; row++) values[row] = at(row);
  return values;
}

export interface Ranges {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Ranges of the given sizes, laid end to end from 0. */
export function adjacentRanges(length: number, sizeAt: (row: number) => number): Ranges {
  const offsets = newInt32s(length + 1);
  offsets[0] = 0;
  let total = 0;
  for (let row = 0; row < length; row++) {
    total += sizeAt(row);
    offsets[row + 1] = total;
  }
  if (total >= 2 ** 31) {
    const hint = 'Make the values smaller, or the batches shorter.';
    throw new CoppiceError({
      code: 'EXCEED_LIMIT_LENGTH',
      message: 'The values in one batch of rows exceed 2 GB.',
      hint,
    });
  }
  return { starts: offsets.subarray(0, length), ends: offsets.subarray(1) };
}

function validityOf(values: readonly Value[]): Validity {
  if (!values.includes(null)) return null;
  const valid = newBytes(values.length);
  for (let row = 0; row < values.length; row++) valid[row] = values[row] === null ? 0 : 1;
  return valid;
}

function filled<T extends Uint8Array | Int32Array | Float64Array>(array: T, values: readonly Value[]): T {
  for (let row = 0; row < values.length; row++) array[row] = Number(values[row]);
  return array;
}

function packBytes(values: readonly (string | Uint8Array | null)[]): Ranges & { bytes: Uint8Array } {
  const { starts, ends } = adjacentRanges(values.length, (row) => Buffer.byteLength(values[row] ?? ''));
  const bytes = newBytes(ends.at(-1) ?? 0);
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const [row, value] of values.entries()) {
    if (typeof value === 'string') text.write(value, starts[row]);
    else if (value !== null) bytes.set(value, starts[row]);
  }
  return { bytes, starts, ends };
}
