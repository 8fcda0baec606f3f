import {
  type Batch,
  bytesOf,
  type ConstantVector,
  type DataType,
  flatten,
  newBytes,
  newFloat64s,
  newInt32s,
  newInt64s,
  type Ranges,
  type Vector,
} from '@coppice/core';
import { type FilePlace, type ReadAt, readingSpill, type SpillFile } from '../memory/spill-file.ts';

/** A vector with the position of each array in place of the array. */
type StoredVector =
  | ConstantVector
  | ({ readonly type: DataType; readonly valid: number | undefined } & (
      | { readonly kind: 'bool' | 'int32' | 'float64' | 'int64'; readonly values: number }
      /** Integers past 64 bits are kept as their digits. */
      | { readonly kind: 'bytes' | 'digits'; readonly offsets: number; readonly bytes: number }
      | { readonly kind: 'list'; readonly offsets: number; readonly elements: StoredVector }
      | { readonly kind: 'struct'; readonly fields: readonly StoredVector[] }
    ));

/** Rows of a batch whose arrays lie in a file just as they did in memory, so that any stretch can be read alone. */
export interface StoredRows {
  readonly place: FilePlace;
  readonly stored: readonly StoredVector[];
  readonly start: number;
  readonly length: number;
}

/** The batch must be compact, as `concat` and `own` leave it. */
export async function storeRows({ length, columns }: Batch, file: SpillFile): Promise<StoredRows> {
  const parts: Uint8Array[] = [];
  let size = 0;
  const put = (array: ArrayBufferView): number => {
    parts.push(bytesOf(array));
    size += array.byteLength;
    return size - array.byteLength;
  };
  const stored = columns.map((column) => storeVector(column, put));
  return { place: await file.append(parts), stored, start: 0, length };
}

function storeVector(column: Vector, put: (array: ArrayBufferView) => number): StoredVector {
  if (column.kind === 'constant') return column;
  const vector = flatten(column);
  const common = { type: vector.type, valid: vector.valid ? put(vector.valid) : undefined };
  const putOffsets = (ends: Int32Array): number => {
    const position = put(Int32Array.of(0));
    put(ends);
    return position;
  };
  switch (vector.kind) {
    case 'bytes':
      return { kind: 'bytes', ...common, offsets: putOffsets(vector.ends), bytes: put(vector.bytes) };
    case 'list':
      return { kind: 'list', ...common, offsets: putOffsets(vector.ends), elements: storeVector(vector.elements, put) };
    case 'struct':
      return { kind: 'struct', ...common, fields: vector.fields.map((field) => storeVector(field, put)) };
    case 'wide': {
      if (vector.values instanceof BigInt64Array) return { kind: 'int64', ...common, values: put(vector.values) };
      const digits = vector.values.map(String);
      let end = 0;
      const offsets = putOffsets(Int32Array.from(digits, ({ length }) => (end += length)));
      return { kind: 'digits', ...common, offsets, bytes: put(Buffer.from(digits.join(''))) };
    }
    default:
      return { kind: vector.kind, ...common, values: put(vector.values) };
  }
}

/** Into scratch memory, if a scope is open. */
export function readRows({ place, stored, start, length }: StoredRows): Batch {
  return readingSpill(place, (read) => ({
    length,
    columns: stored.map((vector) => readVector(vector, start, length, read)),
  }));
}

function readVector(vector: StoredVector, start: number, length: number, read: ReadAt): Vector {
  if (vector.kind === 'constant') return { ...vector, length };
  const { type } = vector;
  const valid = vector.valid === undefined ? null : read(newBytes(length), vector.valid + start);
  switch (vector.kind) {
    case 'bool':
      return { kind: 'bool', type, length, valid, values: read(newBytes(length), vector.values + start) };
    case 'int32':
      return { kind: 'int32', type, length, valid, values: read(newInt32s(length), vector.values + 4 * start) };
    case 'float64':
      return { kind: 'float64', type, length, valid, values: read(newFloat64s(length), vector.values + 8 * start) };
    case 'int64':
      return { kind: 'wide', type, length, valid, values: read(newInt64s(length), vector.values + 8 * start) };
    case 'struct': {
      const fields = vector.fields.map((field) => readVector(field, start, length, read));
      return { kind: 'struct', type, length, valid, fields };
    }
  }
  const { first, count, starts, ends } = rebased(read(newInt32s(length + 1), vector.offsets + 4 * start));
  if (vector.kind === 'list') {
    const elements = readVector(vector.elements, first, count, read);
    return { kind: 'list', type, length, valid, elements, starts, ends };
  }
  const bytes = read(newBytes(count), vector.bytes + first);
  if (vector.kind === 'bytes') return { kind: 'bytes', type, length, valid, bytes, starts, ends };
  const digits = Buffer.from(bytes).toString();
  const values = Array.from(starts, (from, row) => BigInt(digits.slice(from, ends[row])));
  return { kind: 'wide', type, length, valid, values };
}

/** Makes offsets count from the first of them. */
function rebased(offsets: Int32Array): Ranges & { first: number; count: number } {
  const first = offsets[0];
  for (let i = 0; i < offsets.length; i++) offsets[i] -= first;
  return { first, count: offsets[offsets.length - 1], starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}
