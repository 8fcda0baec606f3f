import { bytesOf } from '../../memory/copy.ts';
import { grown } from '../../memory/grow.ts';
import { newInt32s } from '../../memory/scratch.ts';
import { BIGINT, BINARY, isNested, STRING } from '../../types/data-type.ts';
import { valueKey } from '../../types/value.ts';
import { adjacentRanges, vectorOf } from '../../vectors/build.ts';
import { asBytes } from '../../vectors/narrowing.ts';
import { vectorValues } from '../../vectors/read.ts';
import { flatten } from '../../vectors/take.ts';
import type { BytesVector, Vector } from '../../vectors/vector.ts';
import { wordsOf } from '../../vectors/words.ts';
import { xxHashes } from '../../vectors/xxhash.ts';
import { type Accumulator, type GroupedRows, groupIdsOf, presentRows, withoutRepeats } from '../accumulator.ts';

const SPARK_SEED = 42;

/**
 * Estimates distinct counts with `2 ** bits` registers a group. It hashes as Spark does, so both fill the same
 * registers, and their estimates differ only from about 0.8 to 5 values a register, where Spark has a table of biases.
 */
export class HyperLogLog implements Accumulator {
  readonly #bits: number;
  readonly #size: number;
  #registers = new Uint8Array(0);
  #groupCount = 0;

  constructor(bits: number) {
    this.#bits = bits;
    this.#size = 2 ** bits;
  }

  get byteSize(): number {
    return this.#registers.byteLength;
  }

  resize(groupCount: number): void {
    this.#registers = grown(this.#registers, groupCount * this.#size);
    this.#groupCount = groupCount;
  }

  add(input: GroupedRows): void {
    const rows = presentRows(withoutRepeats(input));
    const groups = groupIdsOf(rows);
    const hashes = xxHashes(hashedBytes(rows.columns[0]), SPARK_SEED);
    const [registers, bits] = [this.#registers, this.#bits];
    for (let row = 0; row < groups.length; row++) {
      const high = hashes[2 * row + 1];
      const at = groups[row] * this.#size + (high >>> (32 - bits));
      const zeros = high << bits !== 0 ? Math.clz32(high << bits) : 32 - bits + Math.clz32(hashes[2 * row]);
      if (zeros >= registers[at]) registers[at] = zeros + 1;
    }
  }

  merge(states: GroupedRows): void {
    const { bytes, starts } = asBytes(states.columns[0]);
    for (const [row, group] of groupIdsOf(states).entries()) {
      const registers = this.#registersOf(group);
      for (let i = 0; i < registers.length; i++) registers[i] = Math.max(registers[i], bytes[starts[row] + i]);
    }
  }

  state(): Vector[] {
    const length = this.#groupCount;
    const ranges = adjacentRanges(length, () => this.#size);
    return [{ kind: 'bytes', type: BINARY, length, valid: null, bytes: this.#registers, ...ranges }];
  }

  result(): Vector {
    const length = this.#groupCount;
    const values = Float64Array.from({ length }, (_, group) => Math.round(estimate(this.#registersOf(group))));
    return { kind: 'float64', type: BIGINT, length, valid: null, values };
  }

  #registersOf(group: number): Uint8Array {
    return this.#registers.subarray(group * this.#size, (group + 1) * this.#size);
  }
}

/** The bytes that stand for each value. They are Spark's, except for nested values and decimals past 18 digits. */
function hashedBytes(vector: Vector): BytesVector {
  if (isNested(vector.type)) return asBytes(vectorOf(STRING, vectorValues(vector).map(valueKey)));
  const flat = flatten(vector);
  if (flat.kind === 'bytes') return flat;
  const isFloat = flat.kind === 'float64' && flat.type.kind === 'float';
  const words = isFloat ? [new Int32Array(Float32Array.from(flat.values, (value) => value + 0).buffer)] : wordsOf(flat);
  const packed = newInt32s(words.length * flat.length);
  for (const [index, word] of words.entries()) {
    for (let row = 0; row < word.length; row++) packed[row * words.length + index] = word[row];
  }
  const ranges = adjacentRanges(flat.length, () => 4 * words.length);
  return { kind: 'bytes', type: BINARY, length: flat.length, valid: null, bytes: bytesOf(packed), ...ranges };
}

function estimate(registers: Uint8Array): number {
  const size = registers.length;
  let empty = 0;
  let sum = 0;
  for (let i = 0; i < size; i++) {
    if (registers[i] === 0) empty++;
    else sum += 2 ** -registers[i];
  }
  const linearCount = size * Math.log(size / empty);
  if (linearCount <= size) return linearCount;
  const alpha = 0.7213 / (1 + 1.079 / size);
  return (alpha * size * size) / (size * emptyWeight(empty / size) + sum);
}

/** Ertl's series for the share of empty registers, which removes the bias of the plain estimate at small counts. */
function emptyWeight(share: number): number {
  let weight = share;
  for (let power = share * share, factor = 1; power * factor > Number.EPSILON; power *= power, factor *= 2) {
    weight += power * factor;
  }
  return weight;
}
