import { addressOf, kernels, newInt32s, WORD_RANGE, writeWith } from '@coppice/core';
import { mixInto } from './hash.ts';
import { ABSENT } from './slots.ts';

/** One 32-bit word of every row's key. A number stands for the same word in each row. */
export type Word = Int32Array | number;

/** Inclusive bounds on one word of the keys in a table. */
export interface WordRange {
  readonly min: number;
  readonly max: number;
}

const MIN_WORD = -(2 ** 31);
const MAX_WORD = 2 ** 31 - 1;

export function expandWord(word: Word, length: number): Int32Array {
  return typeof word === 'number' ? newInt32s(length).fill(word) : word;
}

export function rangeOf(word: Word): WordRange {
  if (typeof word === 'number') return { min: word, max: word };
  let min = word[0];
  let max = min;
  for (let row = 1; row < word.length; row++) {
    if (word[row] < min) min = word[row];
    if (word[row] > max) max = word[row];
  }
  return { min, max };
}

/** Covers both ranges, with room to spare on a side that grew, so that rising keys seldom outgrow it. */
export function widened(range: WordRange, next: WordRange): WordRange {
  const spare = Math.floor((range.max - range.min) / 2);
  return {
    min: next.min < range.min ? Math.max(MIN_WORD, Math.min(next.min, range.min - spare)) : range.min,
    max: next.max > range.max ? Math.min(MAX_WORD, Math.max(next.max, range.max + spare)) : range.max,
  };
}

/** The range, with this share of its width added on each side. */
export function withMargin({ min, max }: WordRange, share: number): WordRange {
  const margin = Math.ceil(share * (max - min));
  return { min: Math.max(MIN_WORD, min - margin), max: Math.min(MAX_WORD, max + margin) };
}

/** How many different keys the ranges allow. */
export function combinations(ranges: readonly WordRange[]): number {
  return ranges.reduce((product, { min, max }) => product * (max - min + 1), 1);
}

/** Whether a key's position among the combinations fits in a word. */
export function canPack(ranges: readonly WordRange[]): boolean {
  return combinations(ranges) <= WORD_RANGE;
}

/** Whether keys have the same positions in wider ranges, as they do if only the top of the last varying word rose. */
export function keepsTags(ranges: readonly WordRange[], wider: readonly WordRange[]): boolean {
  const last = ranges.findLastIndex(({ min, max }) => min !== max);
  const isKept = ({ min, max }: WordRange, i: number): boolean =>
    min === wider[i].min && (i >= last || max === wider[i].max);
  return ranges.length > 0 && canPack(wider) && ranges.every(isKept);
}

/** Gives up the bounds of a word that varies, for a table whose keys no longer pack. */
export function unbounded(range: WordRange): WordRange {
  return range.min === range.max ? range : { min: MIN_WORD, max: MAX_WORD };
}

/**
 * Writes each row's tag: its position among the combinations if they pack, and a hash of its words otherwise.
 * Returns whether all words lie in their ranges. If not, such a row gets the tag of some other key.
 */
export function writeTags(words: readonly Word[], ranges: readonly WordRange[], tags: Int32Array): boolean {
  return canPack(ranges) ? writePositions(words, ranges, tags) : writeHashes(words, ranges, tags);
}

function writePositions(words: readonly Word[], ranges: readonly WordRange[], tags: Int32Array): boolean {
  const varying: { word: Int32Array; range: WordRange; stride: number }[] = [];
  let within = true;
  let base = 0;
  let stride = 1;
  for (const [index, word] of words.entries()) {
    const range = ranges[index];
    if (typeof word !== 'number') varying.push({ word, range, stride });
    else if (liesWithin(word, range)) base = (base + Math.imul(word - range.min, stride)) | 0;
    else within = false;
    stride *= range.max - range.min + 1;
  }
  if (varying.length === 0) tags.fill(base);
  for (const [index, { word, range, stride }] of varying.entries()) {
    const [offset, adds] = index === 0 ? [base, 0] : [0, 1];
    const fits = writeWith(tags, (output) =>
      kernels().placeWords(addressOf(word), tags.length, range.min, range.max, stride, offset, adds, output),
    );
    within &&= fits === 1;
  }
  return within;
}

function writeHashes(words: readonly Word[], ranges: readonly WordRange[], tags: Int32Array): boolean {
  let within = true;
  tags.fill(0);
  for (const [index, word] of words.entries()) {
    if (ranges[index].min === ranges[index].max) within &&= liesWithin(word, ranges[index]);
    else mixInto(tags, expandWord(word, tags.length));
  }
  return within;
}

function liesWithin(word: Word, range: WordRange): boolean {
  const { min, max } = rangeOf(word);
  return min >= range.min && max <= range.max;
}

/** Sets the id of each row that has a word outside its range to `ABSENT`. */
export function rejectOutliers(words: readonly Word[], ranges: readonly WordRange[], ids: Int32Array): void {
  for (const [index, word] of words.entries()) {
    const { min, max } = ranges[index];
    if (typeof word !== 'number') {
      writeWith(ids, (output) => kernels().rejectOutside(addressOf(word), word.length, min, max, output));
    } else if (word < min || word > max) ids.fill(ABSENT);
  }
}
