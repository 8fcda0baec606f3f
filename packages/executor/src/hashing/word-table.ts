import { type Arena, grown, newInt32s, type Selection } from '@coppice/core';
import { INDEXES, lookupDirect, lookupHashed } from './indexes.ts';
import { ABSENT, hasRoom, home, newSlots, place, shiftOf } from './slots.ts';
import { translate } from './translate.ts';
import {
  canPack,
  combinations,
  expandWord,
  keepsTags,
  rangeOf,
  rejectOutliers,
  unbounded,
  type Word,
  type WordRange,
  widened,
  writeTags,
} from './word-ranges.ts';

/** Direct indexing may use this many entries for each key, or `SMALL_INDEX` entries however few keys there are. */
const DIRECT_ENTRIES_PER_KEY = 16;
const SMALL_INDEX = 1 << 16;
const LARGEST_INDEX = 1 << 28;
/** How many times as many entries an index of bits may have. */
const BITS_FACTOR = 8;
const REBUILD_ROWS = 8192;

export interface WordTableData {
  count: number;
  ranges: readonly WordRange[];
  /** The keys' words by id. A word that all keys share is stored once. */
  words: Word[];
  /** What `index` is: an id plus one at each tag, a bit at each tag, or `Slots`. */
  indexing: 'direct' | 'bits' | 'hashed';
  index: Int32Array;
}

export interface TableOptions<Data> {
  /** With it, this is the table that gave it, over the same arrays. */
  readonly data?: Data;
  /** A short-lived table can keep its slots in an arena, where they leave no garbage and kernels can probe them. */
  readonly arena?: Arena;
  /** The table only gathers distinct keys. Its ids mean nothing, and it cannot look up. */
  readonly isSet?: boolean;
}

export interface Insertion {
  /** Each row's id, or one number if all rows have the same. New ids need not follow the order of the rows. */
  readonly ids: Word;
  /** The rows that brought new keys, in the order of their ids. */
  readonly added: Selection;
}

/**
 * Gives dense ids to keys that are a fixed number of 32-bit words. It follows the range of each word and takes
 * the cheapest way that the ranges allow:
 *
 * - With few combinations, a key's position among them indexes an array, which for a set is of bits.
 * - With up to 2^32, the position is hashed. It is the whole key, so a probe reads one slot and nothing else.
 * - Otherwise the words are hashed, and a match is checked against the stored words.
 */
export class WordTable {
  readonly data: WordTableData;

  readonly #arena: Arena | undefined;
  readonly #isSet: boolean;

  constructor({ data, arena, isSet = false }: TableOptions<WordTableData> = {}) {
    this.#arena = arena;
    this.#isSet = isSet;
    this.data = data ?? { count: 0, ranges: [], words: [], indexing: 'direct', index: new Int32Array(0) };
  }

  get byteSize(): number {
    const { words, index } = this.data;
    return words.reduce<number>(
      (sum, word) => sum + (typeof word === 'number' ? 0 : word.byteLength),
      index.byteLength,
    );
  }

  insert(words: readonly Word[], length: number): Insertion {
    if (length === 0) return { ids: newInt32s(0), added: newInt32s(0) };
    if (!areConstant(words)) return this.#insertRows(words, length);
    const { ids, added } = this.#insertRows(words, 1);
    return { ids: ids[0], added };
  }

  lookup(words: readonly Word[], length: number): Word {
    if (this.data.count === 0 || length === 0) return ABSENT;
    return areConstant(words) ? this.#lookupRows(words, 1)[0] : this.#lookupRows(words, length);
  }

  /** The words of the keys with ids from `start` up to `end`. */
  wordsBetween(start: number, end: number): Word[] {
    return this.data.words.map((word) => (typeof word === 'number' ? word : word.subarray(start, end)));
  }

  #insertRows(words: readonly Word[], length: number): { ids: Int32Array; added: Selection } {
    const { data } = this;
    const tags = newInt32s(length);
    if (data.count === 0 || !writeTags(words, data.ranges, tags)) {
      const before = data.ranges;
      this.#admit(words);
      if (data.indexing !== 'hashed' || !keepsTags(before, data.ranges)) this.#rebuild(data.count + length);
      writeTags(words, data.ranges, tags);
    }
    if (data.indexing === 'hashed' && !hasRoom(data.index, data.count + length)) this.#rebuild(data.count + length);
    const [ids, newRows] = [newInt32s(length), newInt32s(length)];
    const firstId = data.count;
    this.#append(words, newRows.subarray(0, INDEXES[data.indexing].insert(data.index, tags, firstId, ids, newRows)));
    for (const row of this.#collisions(words, ids)) {
      ids[row] = this.#findExactly(words, row, tags[row]);
      if (ids[row] !== ABSENT) continue;
      ids[row] = data.count;
      newRows[data.count - firstId] = row;
      place(data.index, tags.subarray(row, row + 1), data.count);
      this.#append(words, Int32Array.of(row));
    }
    return { ids, added: newRows.subarray(0, data.count - firstId) };
  }

  #lookupRows(words: readonly Word[], length: number): Int32Array {
    const { ranges, indexing, index } = this.data;
    const [tags, ids] = [newInt32s(length), newInt32s(length)];
    const within = writeTags(words, ranges, tags);
    (indexing === 'direct' ? lookupDirect : lookupHashed)(index, tags, ids);
    for (const row of this.#collisions(words, ids)) ids[row] = this.#findExactly(words, row, tags[row]);
    if (!within) rejectOutliers(words, ranges, ids);
    return ids;
  }

  /** Widens the ranges to hold these words. */
  #admit(words: readonly Word[]): void {
    const { data } = this;
    const ranges = words.map((word, i) => (data.count === 0 ? rangeOf(word) : widened(data.ranges[i], rangeOf(word))));
    data.ranges = canPack(ranges) ? ranges : ranges.map(unbounded);
    data.words = ranges.map(({ min, max }, i) => {
      const stored = data.words[i] ?? min;
      return min === max || typeof stored !== 'number' ? stored : new Int32Array(data.count).fill(stored);
    });
  }

  #rebuild(capacity: number): void {
    const { data } = this;
    const size = combinations(data.ranges);
    const most = Math.min(LARGEST_INDEX, Math.max(SMALL_INDEX, DIRECT_ENTRIES_PER_KEY * capacity));
    if (this.#isSet) data.indexing = size <= BITS_FACTOR * most ? 'bits' : 'hashed';
    else data.indexing = size <= most ? 'direct' : 'hashed';
    const length = data.indexing === 'bits' ? Math.ceil(size / 32) : size;
    data.index = data.indexing === 'hashed' ? newSlots(capacity, this.#arena) : new Int32Array(length);
    const buffer = newInt32s(Math.min(REBUILD_ROWS, data.count));
    for (let start = 0; start < data.count; start += REBUILD_ROWS) {
      const tags = buffer.subarray(0, data.count - start);
      writeTags(this.wordsBetween(start, start + tags.length), data.ranges, tags);
      INDEXES[data.indexing].place(data.index, tags, start);
    }
  }

  #append(words: readonly Word[], rows: Selection): void {
    if (rows.length === 0) return;
    const { data } = this;
    const { count } = data;
    for (const [index, stored] of data.words.entries()) {
      if (typeof stored === 'number') continue;
      const [source, target] = [words[index], grown(stored, count + rows.length)];
      if (typeof source === 'number') target.fill(source, count, count + rows.length);
      else for (let i = 0; i < rows.length; i++) target[count + i] = source[rows[i]];
      data.words[index] = target;
    }
    data.count += rows.length;
  }

  /** The rows that got the id of another key with the same hash. A row may be listed twice. */
  #collisions(words: readonly Word[], ids: Int32Array): number[] {
    const rows: number[] = [];
    if (canPack(this.data.ranges)) return rows;
    const [found, expected] = [newInt32s(ids.length), newInt32s(ids.length)];
    for (let row = 0; row < ids.length; row++) found[row] = Math.max(ids[row], 0);
    for (const [index, stored] of this.data.words.entries()) {
      if (typeof stored === 'number') continue;
      const word = expandWord(words[index], ids.length);
      translate(stored, found, 0, expected);
      for (let row = 0; row < ids.length; row++) if (expected[row] !== word[row] && ids[row] !== ABSENT) rows.push(row);
    }
    return rows;
  }

  #findExactly(words: readonly Word[], row: number, tag: number): number {
    const { index: slots, words: stored } = this.data;
    for (let at = home(tag, shiftOf(slots)); slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      const id = slots[at + 1] - 1;
      if (slots[at] === tag && words.every((word, i) => wordAt(word, row) === wordAt(stored[i], id))) return id;
    }
    return ABSENT;
  }
}

function areConstant(words: readonly Word[]): boolean {
  return words.every((word) => typeof word === 'number');
}

function wordAt(word: Word, row: number): number {
  return typeof word === 'number' ? word : word[row];
}
