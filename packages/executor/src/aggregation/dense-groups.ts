import {
  type DataType,
  flatten,
  fromWords,
  layoutOf,
  newInt32s,
  type Selection,
  type Vector,
  wordsOf,
} from '@coppice/core';
import { setBits } from '../hashing/indexes.ts';
import { combinations, rangeOf, type WordRange, withMargin, writeTags } from '../hashing/word-ranges.ts';

/** Random keys soon come near both ends of their range, but not right to them. */
const MARGIN = 1 / 256;

/**
 * Groups by one integer whose values lie close together. A key's place in their range is its group, so a row misses
 * the CPU's cache only in the aggregates' states, and not in a table first. One bit marks each group that has a row.
 */
export class DenseGroups {
  /** How many groups there are, with rows or not. */
  readonly size: number;
  readonly #type: DataType;
  /** Only the first word varies. */
  readonly #ranges: readonly WordRange[];
  readonly #used: Int32Array;

  /** For the range of these keys, if it makes at most `most` groups. */
  static covering(keys: readonly Vector[], most: number): DenseGroups | undefined {
    const words = keys.length === 1 && ['int32', 'exact'].includes(layoutOf(keys[0].type)) && presentWords(keys[0]);
    if (!words) return undefined;
    const [low, ...high] = words.map(rangeOf);
    const ranges = [withMargin(low, MARGIN), ...high];
    return combinations(high) === 1 && combinations(ranges) <= most ? new DenseGroups(keys[0].type, ranges) : undefined;
  }

  private constructor(type: DataType, ranges: readonly WordRange[]) {
    this.size = combinations(ranges);
    this.#type = type;
    this.#ranges = ranges;
    this.#used = new Int32Array(Math.ceil(this.size / 32));
  }

  get byteSize(): number {
    return this.#used.byteLength;
  }

  /** Undefined if a key is NULL or outside the range. */
  groupsOf([key]: readonly Vector[]): Int32Array | undefined {
    const words = presentWords(key);
    const groups = newInt32s(key.length);
    if (!words || !writeTags(words, this.#ranges, groups)) return undefined;
    setBits(this.#used, groups);
    return groups;
  }

  /** The groups that have a row, and their keys. */
  used(): { readonly groups: Selection; readonly key: Vector } {
    const used = this.#used;
    const all = newInt32s(this.size + 1);
    let count = 0;
    for (let group = 0; group < this.size; group++) {
      all[count] = group;
      count += (used[group >> 5] >>> group) & 1;
    }
    const groups = all.subarray(0, count);
    const words = this.#ranges.map(({ min }) => newInt32s(count).fill(min));
    for (let i = 0, [low] = words; i < count; i++) low[i] += groups[i];
    return { groups, key: fromWords(this.#type, words, null) };
  }
}

function presentWords(key: Vector): Int32Array[] | undefined {
  const flat = flatten(key);
  return flat.valid?.includes(0) ? undefined : wordsOf(flat);
}
