import {
  addressOf,
  adjacentRanges,
  BINARY,
  type BytesVector,
  bytesOf,
  type FlatVector,
  flatten,
  gatherInt32s,
  kernels,
  type ListVector,
  newInt32s,
  type Selection,
  suitsKernels,
  usedElements,
  type Validity,
  type Vector,
  wordsOf,
  writeWith,
  xxHashes,
} from '@coppice/core';

const NULL_HASH = 0x5bd1e995;
const MIX_FACTOR = 0x9e3779b1;

/** Folds one more word into a hash. */
export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, MIX_FACTOR);
  return product ^ (product >>> 15);
}

export function mixInto(hashes: Int32Array, word: Int32Array): void {
  if (suitsKernels(hashes.length))
    writeWith(hashes, (output) => kernels().mixWords(output, addressOf(word), hashes.length, MIX_FACTOR));
  else for (let row = 0; row < hashes.length; row++) hashes[row] = mix(hashes[row], word[row]);
}

export function hashBytes(vector: BytesVector): Int32Array {
  const pairs = xxHashes(vector, 0);
  const hashes = newInt32s(vector.length);
  for (let row = 0; row < hashes.length; row++) hashes[row] = pairs[2 * row];
  return hashes;
}

/** A hash of each row that depends on its values alone, so it is the same on every thread and for every vector kind. */
export function hashRows(keys: readonly Vector[], length: number): Int32Array {
  const hashes = newInt32s(length).fill(1);
  for (const key of keys) mixInto(hashes, hashValues(key));
  return hashes;
}

/** Rows by partition, ascending within each. Those of a partition stop at its place in `ends`. */
export interface Partitioning {
  readonly order: Selection;
  readonly ends: Int32Array;
}

/** Rows with equal keys share a partition. With twice the count, each partition becomes two neighbours. */
export function partitionRows(keys: readonly Vector[], length: number, count: number): Partitioning {
  const [hashes, order, ends] = [hashRows(keys, length), newInt32s(length), newInt32s(count)];
  writeWith(order, (orderAt) =>
    writeWith(ends, (endsAt) => kernels().orderByPartition(addressOf(hashes), length, count, endsAt, orderAt)),
  );
  return { order, ends };
}

function hashValues(vector: Vector): Int32Array {
  if (vector.kind === 'dictionary' && vector.dictionary.length < vector.length) {
    return replaceNulls(gatherInt32s(hashPresent(vector.dictionary), vector.codes), vector.valid, NULL_HASH);
  }
  const flat = flatten(vector);
  return replaceNulls(hashPresent(flat), flat.valid, NULL_HASH);
}

function hashPresent(vector: FlatVector): Int32Array {
  if (vector.kind === 'bytes') return hashBytes(vector);
  if (vector.kind === 'struct') return hashRows(vector.fields, vector.length);
  if (vector.kind === 'list') return hashBytes(listsAsBytes(vector, hashValues(usedElements(vector))));
  const [first, ...others] = wordsOf(vector);
  if (others.length === 0) return first;
  const hashes = newInt32s(vector.length).fill(0);
  for (const word of [first, ...others]) mixInto(hashes, word);
  return hashes;
}

/** Each list as the bytes of its elements' words, given one word for each of `usedElements(lists)`. */
export function listsAsBytes(lists: ListVector, words: Int32Array): BytesVector {
  const { length, valid, starts, ends } = lists;
  const ranges = adjacentRanges(length, (row) => (valid?.[row] === 0 ? 0 : 4 * (ends[row] - starts[row])));
  return { kind: 'bytes', type: BINARY, length, valid, bytes: bytesOf(words), ...ranges };
}

/** The word with `replacement` in place of whatever lies under NULLs. */
export function replaceNulls(word: Int32Array, valid: Validity, replacement: number): Int32Array {
  if (valid === null) return word;
  const out = newInt32s(word.length);
  for (let row = 0; row < word.length; row++) out[row] = (word[row] & -valid[row]) | (replacement & (valid[row] - 1));
  return out;
}
