import { threadHeap } from '../memory/heap.ts';
import { kernels } from '../memory/kernels.ts';
import { newBytes, newFloat64s, newInt32s, newInt64s } from '../memory/scratch.ts';
import { addressOf, suitsKernels, writeWith } from '../memory/staging.ts';
import { vectorOf } from './build.ts';
import {
  type Batch,
  boolVector,
  bytesVector,
  constantVector,
  dictionaryVector,
  type FlatVector,
  float64Vector,
  int32Vector,
  type Selection,
  type Validity,
  type Vector,
  type WideVector,
} from './vector.ts';

/** The given rows, in the given order. Text, list elements and dictionaries are shared, not copied. */
export function take(vector: Vector, rows: Selection): Vector {
  if (vector.kind === 'constant') return constantVector(vector.type, vector.value, rows.length);
  const valid = vector.valid && gatherBytes(vector.valid, rows);
  if (vector.kind === 'dictionary') return dictionaryVector(vector.dictionary, valid, gatherInt32s(vector.codes, rows));
  return gather(vector, rows, valid);
}

export function takeBatch(batch: Batch, rows: Selection): Batch {
  return { length: rows.length, columns: batch.columns.map((column) => take(column, rows)) };
}

/** The same rows with one value each. The children of a nested vector may still be constant or dictionary vectors. */
export function flatten(vector: Vector): FlatVector {
  if (vector.kind === 'dictionary') return gather(vector.dictionary, vector.codes, vector.valid);
  if (vector.kind !== 'constant') return vector;
  const valid = vector.value === null ? newBytes(vector.length).fill(0) : null;
  return gather(vectorOf(vector.type, [vector.value]), newInt32s(vector.length).fill(0), valid);
}

/** The same rows, made NULL wherever `mask` is 0. */
export function withNulls(vector: Vector, mask: Validity): Vector {
  if (mask === null || (vector.kind === 'constant' && vector.value === null)) return vector;
  const source = vector.kind === 'constant' ? flatten(vector) : vector;
  const valid = bothValid(source.valid, mask);
  if (source.kind === 'dictionary') return dictionaryVector(source.dictionary, valid, source.codes);
  if (source.kind !== 'struct') return { ...source, valid };
  return { ...source, valid, fields: source.fields.map((field) => withNulls(field, mask)) };
}

export function bothValid(a: Validity, b: Validity): Validity {
  if (a === null || b === null || a === b) return a ?? b;
  const valid = newBytes(a.length);
  for (let row = 0; row < valid.length; row++) valid[row] = a[row] & b[row];
  return valid;
}

/** Rows `start` up to `end`, as views. */
export function slice(vector: Vector, start: number, end: number): Vector {
  const length = end - start;
  if (vector.kind === 'constant') return { ...vector, length };
  const part = { length, valid: vector.valid?.subarray(start, end) ?? null };
  switch (vector.kind) {
    case 'dictionary':
      return { ...vector, ...part, codes: vector.codes.subarray(start, end) };
    case 'bool':
      return { ...vector, ...part, values: vector.values.subarray(start, end) };
    case 'int32':
      return { ...vector, ...part, values: vector.values.subarray(start, end) };
    case 'float64':
      return { ...vector, ...part, values: vector.values.subarray(start, end) };
    case 'wide':
      return { ...vector, ...part, values: vector.values.slice(start, end) };
    case 'bytes':
    case 'list':
      return { ...vector, ...part, starts: vector.starts.subarray(start, end), ends: vector.ends.subarray(start, end) };
    case 'struct':
      return { ...vector, ...part, fields: vector.fields.map((field) => slice(field, start, end)) };
  }
}

export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  if (start === 0 && end === batch.length) return batch;
  return { length: end - start, columns: batch.columns.map((column) => slice(column, start, end)) };
}

/** Regroups batches into runs of `size` rows, of which the last may be short. */
export function regroup(batches: readonly Batch[], size: number): Batch[][] {
  const runs: Batch[][] = [];
  let room = 0;
  for (const batch of batches) {
    for (let at = 0; at < batch.length; ) {
      if (room === 0) {
        runs.push([]);
        room = size;
      }
      const count = Math.min(room, batch.length - at);
      runs[runs.length - 1].push(sliceBatch(batch, at, at + count));
      at += count;
      room -= count;
    }
  }
  return runs;
}

/** The selection of every row. */
export function allRows(length: number): Selection {
  const rows = newInt32s(length);
  for (let row = 0; row < length; row++) rows[row] = row;
  return rows;
}

/** The rows whose flag is 1, and that are valid. */
export function rowsFlagged(flags: Uint8Array, valid: Validity = null): Selection {
  const { length } = flags;
  const rows = newInt32s(length);
  let count = 0;
  if (suitsKernels(length))
    count = writeWith(rows, (output) => kernels().selectRows(addressOf(flags), addressOf(valid), length, output));
  else for (let row = 0; row < length; row++) if (flags[row] === 1 && valid?.[row] !== 0) rows[count++] = row;
  return rows.subarray(0, count);
}

function gather(vector: FlatVector, rows: Selection, valid: Validity): FlatVector {
  const { type } = vector;
  const { length } = rows;
  switch (vector.kind) {
    case 'bool':
      return boolVector(type, valid, gatherBytes(vector.values, rows));
    case 'int32':
      return int32Vector(type, valid, gatherInt32s(vector.values, rows));
    case 'float64':
      return float64Vector(type, valid, gatherFloat64s(vector.values, rows));
    case 'wide':
      return { kind: 'wide', type, length, valid, values: gatherWide(vector.values, rows) };
    case 'bytes':
      return bytesVector(type, valid, vector.bytes, gatherInt32s(vector.starts, rows), gatherInt32s(vector.ends, rows));
    case 'list':
      return {
        ...vector,
        length,
        valid,
        starts: gatherInt32s(vector.starts, rows),
        ends: gatherInt32s(vector.ends, rows),
      };
    case 'struct': {
      const mask = vector.valid === null ? valid : null;
      return {
        kind: 'struct',
        type,
        length,
        valid,
        fields: vector.fields.map((field) => withNulls(take(field, rows), mask)),
      };
    }
  }
}

/** False where the values would have to be copied into the heap, and are too many for that to pay. */
function gatherInHeap<T extends Uint8Array | Int32Array | Float64Array | BigInt64Array>(
  values: T,
  rows: Selection,
  out: T,
): boolean {
  if (!suitsKernels(rows.length) || (values.length > 4 * rows.length && !threadHeap().holds(values))) return false;
  writeWith(out, (output) =>
    kernels().gatherValues(addressOf(values), values.BYTES_PER_ELEMENT, addressOf(rows), rows.length, output),
  );
  return true;
}

// One loop per array type: V8 is fast only while a loop sees a single one.

export function gatherBytes(values: Uint8Array, rows: Selection): Uint8Array {
  const out = newBytes(rows.length);
  if (!gatherInHeap(values, rows, out)) for (let i = 0; i < rows.length; i++) out[i] = values[rows[i]];
  return out;
}

export function gatherInt32s(values: Int32Array, rows: Selection): Int32Array {
  const out = newInt32s(rows.length);
  if (!gatherInHeap(values, rows, out)) for (let i = 0; i < rows.length; i++) out[i] = values[rows[i]];
  return out;
}

export function gatherFloat64s(values: Float64Array, rows: Selection): Float64Array {
  const out = newFloat64s(rows.length);
  if (!gatherInHeap(values, rows, out)) for (let i = 0; i < rows.length; i++) out[i] = values[rows[i]];
  return out;
}

function gatherWide(values: WideVector['values'], rows: Selection): WideVector['values'] {
  if (!(values instanceof BigInt64Array)) return Array.from(rows, (row) => values[row]);
  const out = newInt64s(rows.length);
  if (!gatherInHeap(values, rows, out)) for (let i = 0; i < rows.length; i++) out[i] = values[rows[i]];
  return out;
}
