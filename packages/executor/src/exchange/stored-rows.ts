import {
  type ArrayClass,
  type Batch,
  type ConstantVector,
  type DataType,
  flatten,
  newBytes,
  newInt32s,
  type Ranges,
  type Vector,
} from '@coppice/core';
import { BlockBuilder, type SharedBlock } from '../memory/shared-block.ts';
import { type FilePlace, readingSpill } from '../memory/spill-file.ts';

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

/** Rows of a batch whose arrays lie in one block of memory or of a file, so that any stretch can be read alone. */
export interface StoredRows<Place = SharedBlock | FilePlace> {
  readonly place: Place;
  readonly columns: readonly StoredVector[];
  readonly start: number;
  readonly length: number;
}

/** Copies rows to shared memory. They must be compact, as `concat` and `own` leave them. */
export function storeRows({ length, columns }: Batch): StoredRows<SharedBlock> {
  const block = new BlockBuilder();
  const stored = columns.map((column) => storeVector(column, block));
  return { place: block.build(), columns: stored, start: 0, length };
}

function storeVector(column: Vector, block: BlockBuilder): StoredVector {
  if (column.kind === 'constant') return column;
  const vector = flatten(column);
  const common = { type: vector.type, valid: vector.valid ? block.put(vector.valid) : undefined };
  const putOffsets = (ends: Int32Array): number => block.put(ends, Int32Array.BYTES_PER_ELEMENT);
  switch (vector.kind) {
    case 'bytes':
      return { kind: 'bytes', ...common, offsets: putOffsets(vector.ends), bytes: block.put(vector.bytes) };
    case 'list':
      return {
        kind: 'list',
        ...common,
        offsets: putOffsets(vector.ends),
        elements: storeVector(vector.elements, block),
      };
    case 'struct':
      return { kind: 'struct', ...common, fields: vector.fields.map((field) => storeVector(field, block)) };
    case 'wide': {
      if (vector.values instanceof BigInt64Array) return { kind: 'int64', ...common, values: block.put(vector.values) };
      const digits = vector.values.map(String);
      let end = 0;
      const offsets = putOffsets(Int32Array.from(digits, ({ length }) => (end += length)));
      return { kind: 'digits', ...common, offsets, bytes: block.put(Buffer.from(digits.join(''))) };
    }
    default:
      return { kind: vector.kind, ...common, values: block.put(vector.values) };
  }
}

export function sliceRows(rows: StoredRows, start: number, end: number): StoredRows {
  return { place: rows.place, columns: rows.columns, start: rows.start + start, length: end - start };
}

/** Gives `length` elements of the array at `position`, from element `start` on. */
type Read = <Values>(Class: ArrayClass<Values>, position: number, start: number, length: number) => Values;

/** What is not a view of shared memory lies in scratch memory, if a scope is open. */
export function readRows({ place, columns, start, length }: StoredRows): Batch {
  const rowsBy = (read: Read): Batch => ({
    length,
    columns: columns.map((vector) => readVector(vector, start, length, read)),
  });
  if (!('path' in place)) {
    const { buffer } = place;
    return rowsBy(
      (Class, position, from, count) => new Class(buffer, position + from * Class.BYTES_PER_ELEMENT, count),
    );
  }
  return readingSpill(place, (fill) =>
    rowsBy((Class, position, from, count) => {
      const size = Class.BYTES_PER_ELEMENT;
      const { buffer, byteOffset } = fill(newBytes(count * size), position + from * size);
      return new Class(buffer, byteOffset, count);
    }),
  );
}

function readVector(vector: StoredVector, start: number, length: number, read: Read): Vector {
  if (vector.kind === 'constant') return { ...vector, length };
  const { type } = vector;
  const valid = vector.valid === undefined ? null : read(Uint8Array, vector.valid, start, length);
  switch (vector.kind) {
    case 'bool':
      return { kind: 'bool', type, length, valid, values: read(Uint8Array, vector.values, start, length) };
    case 'int32':
      return { kind: 'int32', type, length, valid, values: read(Int32Array, vector.values, start, length) };
    case 'float64':
      return { kind: 'float64', type, length, valid, values: read(Float64Array, vector.values, start, length) };
    case 'int64':
      return { kind: 'wide', type, length, valid, values: read(BigInt64Array, vector.values, start, length) };
    case 'struct': {
      const fields = vector.fields.map((field) => readVector(field, start, length, read));
      return { kind: 'struct', type, length, valid, fields };
    }
  }
  const { first, count, starts, ends } = rebased(read(Int32Array, vector.offsets, start, length + 1));
  if (vector.kind === 'list') {
    const elements = readVector(vector.elements, first, count, read);
    return { kind: 'list', type, length, valid, elements, starts, ends };
  }
  const bytes = read(Uint8Array, vector.bytes, first, count);
  if (vector.kind === 'bytes') return { kind: 'bytes', type, length, valid, bytes, starts, ends };
  const digits = Buffer.from(bytes).toString();
  const values = Array.from(starts, (from, row) => BigInt(digits.slice(from, ends[row])));
  return { kind: 'wide', type, length, valid, values };
}

/** Makes offsets count from the first of them. */
function rebased(stored: Int32Array): Ranges & { first: number; count: number } {
  const first = stored[0];
  let offsets = stored;
  if (first > 0) {
    offsets = newInt32s(stored.length);
    for (let i = 0; i < stored.length; i++) offsets[i] = stored[i] - first;
  }
  return { first, count: offsets[offsets.length - 1], starts: offsets.subarray(0, -1), ends: offsets.subarray(1) };
}
