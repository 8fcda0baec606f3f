export function countEqual(levels: usize, count: u32, level: u32): u32 {
  const end = levels + 4 * count;
  let found: u32 = 0;
  let at = levels;
  for (; at + 16 <= end; at += 16) found += popcnt(i32x4.bitmask(i32x4.eq(v128.load(at), i32x4.splat(level))));
  for (; at < end; at += 4) found += u32(load<u32>(at) === level);
  return found;
}

/**
 * For each definition level of at least `slotLevel`: whether it is `valueLevel`, and if so which of the stored values
 * is its own, else 0. Returns the number of such levels.
 */
export function spreadLevels(
  levels: usize,
  count: u32,
  slotLevel: u32,
  valueLevel: u32,
  valid: usize,
  positions: usize,
): u32 {
  let slots: u32 = 0;
  let values: u32 = 0;
  for (let at = levels; at < levels + 4 * count; at += 4) {
    const level = load<u32>(at);
    const hasValue = u32(level === valueLevel);
    store<u8>(valid + slots, hasValue);
    store<u32>(positions + 4 * slots, values * hasValue);
    values += hasValue;
    slots += u32(level >= slotLevel);
  }
  return slots;
}

/** The same where every level is a slot, four at a time. */
export function spreadAllLevels(levels: usize, count: u32, valueLevel: u32, valid: usize, positions: usize): void {
  const zero = i32x4.splat(0);
  let before = zero;
  for (let entry: usize = 0; entry < count; entry += 4) {
    const hasValue = i32x4.eq(v128.load(levels + 4 * entry), i32x4.splat(valueLevel));
    const ones = i32x4.neg(hasValue);
    const pairs = i32x4.add(ones, i32x4.shuffle(zero, ones, 3, 4, 5, 6));
    const upTo = i32x4.add(before, i32x4.add(pairs, i32x4.shuffle(zero, pairs, 2, 3, 4, 5)));
    v128.store(positions + 4 * entry, v128.and(i32x4.sub(upTo, ones), hasValue));
    const halves = i16x8.narrow_i32x4_s(ones, ones);
    v128.store32_lane(valid + entry, i8x16.narrow_i16x8_s(halves, halves), 0);
    before = i32x4.shuffle(upTo, upTo, 3, 3, 3, 3);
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
  for (let at: usize = 0; at < 4 * count; at += 4) {
    const definition = load<u32>(definitions + at);
    const repetition = load<u32>(repetitions + at);
    store<u8>(valid + slots, definition >= presentAt);
    store<u32>(offsets + 4 * slots, elements);
    slots += u32(repetition <= slotRepetition) & u32(definition >= slotDefinition);
    elements += u32(repetition <= slotRepetition + 1) & u32(definition > presentAt);
  }
  store<u32>(offsets + 4 * slots, elements);
  return slots;
}
