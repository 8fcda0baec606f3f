import { type Arena, newInt32s, PREFETCH_ROWS, prefetchWords } from '@coppice/core';

/**
 * Open addressing with linear probing. A slot is two words: a tag, then its id plus one, or 0 while it is empty.
 * Positions are indexes into the array, so they are even.
 */
export type Slots = Int32Array;

/** What a lookup gives for a key that the table does not hold. */
export const ABSENT = -1;

/** Slots that `count` keys fill at most half of. */
export function newSlots(count: number, arena?: Arena): Slots {
  const length = 4 * 2 ** Math.ceil(Math.log2(Math.max(count, 4)));
  return arena?.fill(() => newInt32s(length).fill(0)) ?? new Int32Array(length);
}

export function hasRoom(slots: Slots, count: number): boolean {
  return 4 * count <= slots.length;
}

/** What `home` shifts by for these slots. */
export function shiftOf(slots: Slots): number {
  return Math.clz32(slots.length) + 2;
}

/** Where the search for a tag starts. */
export function home(tag: number, shift: number): number {
  const product = Math.imul(tag, 0x2c1b3c6d);
  return (Math.imul(product ^ (product >>> 15), 0x85ebca6b) >>> shift) << 1;
}

/** The first slot from `start` on that is empty or has the tag. */
export function probe(slots: Slots, tag: number, start: number): number {
  let at = start;
  while (slots[at + 1] !== 0 && slots[at] !== tag) at = (at + 2) & (slots.length - 1);
  return at;
}

const blockHomes = new Int32Array(PREFETCH_ROWS);

/** Brings the home slots of a block of tags into the cache. The next call overwrites the positions that it returns. */
export function fetchHomes(slots: Slots, tags: Int32Array, start: number, end: number): Int32Array {
  const shift = shiftOf(slots);
  for (let row = start; row < end; row++) blockHomes[row - start] = home(tags[row], shift);
  prefetchWords(slots, blockHomes, 0, end - start);
  return blockHomes;
}

/** Enters keys that are known to differ from all others, with ids from `firstId` up. */
export function place(slots: Slots, tags: Int32Array, firstId: number): void {
  const mask = slots.length - 1;
  for (let start = 0; start < tags.length; start += PREFETCH_ROWS) {
    const end = Math.min(start + PREFETCH_ROWS, tags.length);
    const homes = fetchHomes(slots, tags, start, end);
    for (let row = start; row < end; row++) {
      let at = homes[row - start];
      while (slots[at + 1] !== 0) at = (at + 2) & mask;
      slots[at] = tags[row];
      slots[at + 1] = firstId + row + 1;
    }
  }
}
