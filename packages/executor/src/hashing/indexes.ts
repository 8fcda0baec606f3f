import {
  addressOf,
  kernels,
  PREFETCH_ROWS,
  prefetchWords,
  type Selection,
  suitsKernels,
  threadHeap,
  writeWith,
} from '@coppice/core';
import { ABSENT, fetchHomes, place, probe, type Slots } from './slots.ts';
import { translate } from './translate.ts';

// The ways in which a `WordTable` gets from a key's tag to its id.

interface Index {
  /** Fills `ids`, lists the rows with new tags in `newRows`, and returns how many those are. */
  insert(index: Int32Array, tags: Int32Array, firstId: number, ids: Int32Array, newRows: Selection): number;
  /** Enters tags that are known to be new. */
  place(index: Int32Array, tags: Int32Array, firstId: number): void;
}

export const INDEXES: Readonly<Record<'direct' | 'bits' | 'hashed', Index>> = {
  direct: { insert: insertDirect, place: placeDirect },
  bits: { insert: insertBits, place: setBits },
  hashed: { insert: insertHashed, place },
};

function insertBits(
  bits: Int32Array,
  tags: Int32Array,
  _firstId: number,
  _ids: Int32Array,
  newRows: Selection,
): number {
  let added = 0;
  for (let row = 0; row < tags.length; row++) {
    const tag = tags[row];
    const word = bits[tag >> 5];
    bits[tag >> 5] = word | (1 << tag);
    newRows[added] = row;
    added += (~word >>> tag) & 1;
  }
  return added;
}

export function setBits(bits: Int32Array, tags: Int32Array): void {
  for (let row = 0; row < tags.length; row++) bits[tags[row] >> 5] |= 1 << tags[row];
}

function insertDirect(
  index: Int32Array,
  tags: Int32Array,
  firstId: number,
  ids: Int32Array,
  newRows: Selection,
): number {
  if (lookupDirect(index, tags, ids)) return 0;
  let added = 0;
  for (let row = 0; row < tags.length; row++) {
    if (ids[row] !== ABSENT) continue;
    const tag = tags[row];
    if (index[tag] === 0) {
      newRows[added++] = row;
      index[tag] = firstId + added;
    }
    ids[row] = index[tag] - 1;
  }
  return added;
}

function insertHashed(slots: Slots, tags: Int32Array, firstId: number, ids: Int32Array, newRows: Selection): number {
  if (suitsKernels(tags.length) && threadHeap().holds(slots)) {
    return writeWith(ids, (idsAt) =>
      writeWith(newRows, (rowsAt) =>
        kernels().insertTags(slots.byteOffset, slots.length, addressOf(tags), tags.length, firstId, idsAt, rowsAt),
      ),
    );
  }
  let added = 0;
  for (let start = 0; start < tags.length; start += PREFETCH_ROWS) {
    const end = Math.min(start + PREFETCH_ROWS, tags.length);
    const homes = fetchHomes(slots, tags, start, end);
    for (let row = start; row < end; row++) {
      const tag = tags[row];
      const at = probe(slots, tag, homes[row - start]);
      if (slots[at + 1] === 0) {
        newRows[added++] = row;
        slots[at] = tag;
        slots[at + 1] = firstId + added;
      }
      ids[row] = slots[at + 1] - 1;
    }
  }
  return added;
}

/** Returns whether every tag was found. */
export function lookupDirect(index: Int32Array, tags: Int32Array, ids: Int32Array): boolean {
  return translate(index, tags, 1, ids) !== ABSENT;
}

export function lookupHashed(slots: Slots, tags: Int32Array, ids: Int32Array): void {
  if (suitsKernels(tags.length) && threadHeap().holds(slots)) {
    writeWith(ids, (idsAt) =>
      kernels().lookUpTags(slots.byteOffset, slots.length, addressOf(tags), tags.length, idsAt),
    );
    return;
  }
  for (let start = 0; start < tags.length; start += PREFETCH_ROWS) {
    const end = Math.min(start + PREFETCH_ROWS, tags.length);
    const homes = fetchHomes(slots, tags, start, end);
    for (let row = start; row < end; row++) {
      ids[row] = slots[probe(slots, tags[row], homes[row - start]) + 1] - 1;
    }
  }
}

function placeDirect(index: Int32Array, tags: Int32Array, firstId: number): void {
  prefetchWords(index, tags, 0, tags.length);
  for (let row = 0; row < tags.length; row++) index[tags[row]] = firstId + row + 1;
}
