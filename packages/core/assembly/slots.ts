// Probing of hash tables that lie in the heap. The layout and the hash are those of the executor's hashing/slots.ts.

/** The address of the first slot from the tag's home on that is empty or has the tag. */
function slotOf(slots: usize, words: u32, tag: u32): usize {
  const product = tag * 0x2c1b3c6d;
  let at = (((product ^ (product >> 15)) * 0x85ebca6b) >> (clz(words) + 2)) << 3;
  // One branch for both ways to stop, since which of them it will be is a coin toss.
  while (u32(load<u32>(slots + at, 4) !== 0) & u32(load<u32>(slots + at) !== tag)) at = (at + 8) & (4 * words - 1);
  return slots + at;
}

/** Writes each tag's id, giving new ones from `firstId` up. Lists the rows with new tags, and returns how many they are. */
export function insertTags(
  slots: usize,
  words: u32,
  tags: usize,
  count: u32,
  firstId: u32,
  ids: usize,
  newRows: usize,
): u32 {
  let added: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const tag = load<u32>(tags + 4 * row);
    const slot = slotOf(slots, words, tag);
    const known = load<u32>(slot, 4);
    const isNew = u32(known === 0);
    store<u32>(newRows + 4 * added, row);
    added += isNew;
    const stored = known | ((firstId + added) & (0 - isNew));
    store<u32>(slot, tag);
    store<u32>(slot, stored, 4);
    store<u32>(ids + 4 * row, stored - 1);
  }
  return added;
}

/** Writes each tag's id, or -1. */
export function lookUpTags(slots: usize, words: u32, tags: usize, count: u32, ids: usize): void {
  for (let at: usize = 0; at < 4 * count; at += 4) {
    store<u32>(ids + at, load<u32>(slotOf(slots, words, load<u32>(tags + at)), 4) - 1);
  }
}
