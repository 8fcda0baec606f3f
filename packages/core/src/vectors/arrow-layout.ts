import { kernels } from '../memory/kernels.ts';
import { newBytes, newInt32s } from '../memory/scratch.ts';
import { addressOf, suitsKernels, writeWith } from '../memory/staging.ts';
import { flatten } from './take.ts';
import type { FlatVector, Float64Vector, Int32Vector, WideVector } from './vector.ts';

/** A column's buffers as the Arrow format defines them. It needs no Arrow library, which takes long to load. */
export interface ArrowLayout {
  readonly length: number;
  readonly nullCount: number;
  /** Empty where no row is NULL, and absent for the type that has only NULLs. */
  readonly validity?: Uint8Array;
  readonly offsets?: Int32Array;
  readonly values?: ArrayBufferView;
  readonly children: readonly ArrowLayout[];
}

const NO_NULLS = new Uint8Array(0);

/** For a vector that is laid out as `concat` does it. */
export function arrowLayout(vector: FlatVector): ArrowLayout {
  const { length, valid } = vector;
  if (vector.type.kind === 'void') return { length, nullCount: length, children: [] };
  let nullCount = 0;
  for (let row = 0; valid !== null && row < length; row++) nullCount += 1 - valid[row];
  const children = vector.kind === 'list' ? [vector.elements] : vector.kind === 'struct' ? vector.fields : [];
  return {
    length,
    nullCount,
    validity: valid === null ? NO_NULLS : packBits(valid),
    offsets: vector.kind === 'bytes' || vector.kind === 'list' ? offsetsOf(vector.ends) : undefined,
    values: valuesOf(vector),
    children: children.map((child) => arrowLayout(flatten(child))),
  };
}

function valuesOf(vector: FlatVector): ArrayBufferView | undefined {
  switch (vector.kind) {
    case 'bool':
      return packBits(vector.values);
    case 'int32':
      return integersOf(vector);
    case 'float64':
    case 'wide':
      return numbersOf(vector);
    case 'bytes':
      return vector.bytes;
    default:
      return undefined;
  }
}

function offsetsOf(ends: Int32Array): Int32Array {
  const offsets = newInt32s(ends.length + 1);
  offsets[0] = 0;
  offsets.set(ends, 1);
  return offsets;
}

function packBits(bytes: Uint8Array): Uint8Array {
  const bits = newBytes(8 * Math.ceil(bytes.length / 64)).fill(0);
  for (let row = 0; row < bytes.length; row++) bits[row >> 3] |= (bytes[row] & 1) << (row & 7);
  return bits;
}

function integersOf({ type, values }: Int32Vector): ArrayBufferView {
  if (type.kind === 'tinyint') return new Int8Array(values);
  return type.kind === 'smallint' ? new Int16Array(values) : values;
}

function numbersOf(vector: Float64Vector | WideVector): ArrayBufferView {
  const { kind } = vector.type;
  if (vector.kind === 'float64' && kind === 'double') return vector.values;
  if (vector.kind === 'float64' && kind === 'float') return new Float32Array(vector.values);
  const width = kind === 'decimal' ? 2 : 1;
  const words = newInt32s(2 * width * vector.length);
  const limbs = new BigInt64Array(words.buffer, words.byteOffset, width * vector.length);
  if (vector.kind === 'wide') writeWide(vector.values, limbs, width);
  else writeNarrow(vector.values, words, width);
  return kind === 'decimal' ? new Uint32Array(words.buffer, words.byteOffset, words.length) : limbs;
}

/** Each value as `width` 64-bit limbs, the low one first. */
export function writeWide(values: WideVector['values'], limbs: BigInt64Array, width: number): void {
  for (let row = 0; row < values.length; row++) {
    limbs[width * row] = values[row];
    if (width === 2) limbs[2 * row + 1] = values[row] >> 64n;
  }
}

/** Safe integers as little-endian two's complement, with no BigInt in between. */
function writeNarrow(values: Float64Array, words: Int32Array, width: number): void {
  if (suitsKernels(values.length)) {
    writeWith(words, (output) => kernels().widenIntegers(addressOf(values), values.length, width, output));
    return;
  }
  for (let row = 0, at = 0; row < values.length; row++) {
    const high = Math.floor(values[row] / 2 ** 32);
    words[at++] = values[row] - high * 2 ** 32;
    words[at++] = high;
    for (let word = 2; word < 2 * width; word++) words[at++] = high >> 31;
  }
}
