// Definition and repetition levels, one byte each.

export function countLevels(levels: usize, count: u32, level: u32): u32 {
  const end = levels + count;
  let found: u32 = 0;
  let at = levels;
  for (; at + 16 <= end; at += 16) found += popcnt(i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(i8(level)))));
  for (; at < end; at++) found += u32(load<u8>(at) === level);
  return found;
}

/** For each definition level of at least `slotLevel`, whether it is `valueLevel`. Returns the number of such levels. */
export function markValues(levels: usize, count: u32, slotLevel: u32, valueLevel: u32, valid: usize): u32 {
  if (slotLevel === 0) {
    for (let at: usize = 0; at < count; at += 16) {
      v128.store(valid + at, i8x16.neg(i8x16.eq(v128.load(levels + at), i8x16.splat(i8(valueLevel)))));
    }
    return count;
  }
  let slots: u32 = 0;
  for (let at = levels; at < levels + count; at++) {
    const level: u32 = load<u8>(at);
    store<u8>(valid + slots, level === valueLevel);
    slots += u32(level >= slotLevel);
  }
  return slots;
}

/**
 * Writes which of the stored values belongs to each of some rows, or 0 for a row that has none.
 * `blocks` is room for 8 bytes for every 16 of the `count` flags.
 */
export function rankRows(valid: usize, count: u32, rows: usize, rowCount: u32, blocks: usize, ranks: usize): void {
  for (let at: usize = 0, before: u32 = 0; at < count; at += 16) {
    const mask = i8x16.bitmask(i8x16.shl(v128.load(valid + at), 7));
    store<u32>(blocks + (at >> 1), before);
    store<u32>(blocks + (at >> 1), mask, 4);
    before += popcnt(mask);
  }
  for (let at: usize = 0; at < 4 * rowCount; at += 4) {
    const row = load<u32>(rows + at);
    const block = blocks + 8 * (row >> 4);
    const upToRow = load<u32>(block, 4) << (31 - (row & 15));
    store<u32>(ranks + at, (load<u32>(block) + popcnt(upToRow) - 1) & u32(i32(upToRow) >> 31));
  }
}

/**
 * For each slot of a struct or a list: whether it is present, and how many elements come before it. One more offset
 * follows the last. Returns the number of slots.
 */
export function shapeLevels(
  definitions: usize,
  repetitions: usize,
  count: u32,
  slotDefinition: u32,
  slotRepetition: u32,
  presentAt: u32,
  valid: usize,
  offsets: usize,
): u32 {
  let slots: u32 = 0;
  let elements: u32 = 0;
  for (let at: usize = 0; at < count; at++) {
    const definition: u32 = load<u8>(definitions + at);
    const repetition: u32 = load<u8>(repetitions + at);
    store<u8>(valid + slots, definition >= presentAt);
    store<u32>(offsets + 4 * slots, elements);
    slots += u32(repetition <= slotRepetition) & u32(definition >= slotDefinition);
    elements += u32(repetition <= slotRepetition + 1) & u32(definition > presentAt);
  }
  store<u32>(offsets + 4 * slots, elements);
  return slots;
}
