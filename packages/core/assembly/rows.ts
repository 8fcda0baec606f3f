// Picking rows. A selection is 32-bit row numbers, a condition is one byte a row, and a `valid` of 0 means no NULLs.

function gather<T>(values: usize, rows: usize, count: u32, output: usize): void {
  const size = sizeof<T>();
  const end = rows + 4 * count;
  // Four loads in flight hide most of each other's cache misses.
  for (; rows + 16 <= end; rows += 16, output += 4 * size) {
    const first = load<T>(values + size * load<u32>(rows));
    const second = load<T>(values + size * load<u32>(rows, 4));
    const third = load<T>(values + size * load<u32>(rows, 8));
    const fourth = load<T>(values + size * load<u32>(rows, 12));
    store<T>(output, first);
    store<T>(output, second, sizeof<T>());
    store<T>(output, third, 2 * sizeof<T>());
    store<T>(output, fourth, 3 * sizeof<T>());
  }
  for (; rows < end; rows += 4, output += size) store<T>(output, load<T>(values + size * load<u32>(rows)));
}

/** Copies the values at the given rows. They are 1, 4 or 8 bytes in `size`. */
export function gatherValues(values: usize, size: u32, rows: usize, count: u32, output: usize): void {
  if (size === 1) gather<u8>(values, rows, count, output);
  else if (size === 4) gather<u32>(values, rows, count, output);
  else gather<u64>(values, rows, count, output);
}

function scatter<T>(values: usize, rows: usize, count: u32, output: usize): void {
  for (const end = rows + 4 * count; rows < end; rows += 4, values += sizeof<T>()) {
    store<T>(output + sizeof<T>() * load<u32>(rows), load<T>(values));
  }
}

/** The reverse, for 4 or 8 bytes: puts the values at the given rows of `length`, and zeros at the others. */
export function scatterValues(values: usize, size: u32, rows: usize, count: u32, length: u32, output: usize): void {
  for (let at = output; at < output + size * length; at += 32) {
    v128.store(at, i32x4.splat(0));
    v128.store(at, i32x4.splat(0), 16);
  }
  if (size === 4) scatter<u32>(values, rows, count, output);
  else scatter<u64>(values, rows, count, output);
}

/** For each byte, the positions of its set bits. */
const SET_BITS = memory.data(256 * 8, 8);

function prepareSetBits(): void {
  for (let mask: u32 = 0; mask < 256; mask++) {
    let at = SET_BITS + 8 * mask;
    for (let bits = mask; bits !== 0; bits &= bits - 1) store<u8>(at++, ctz(bits));
  }
}

/** Lists the rows where both bytes are 1, and returns how many they are. */
export function selectRows(condition: usize, valid: usize, count: u32, output: usize): u32 {
  if (load<u8>(SET_BITS + 8 * 2) === 0) prepareSetBits();
  const also = valid === 0 ? condition : valid;
  let to = output;
  for (let row: u32 = 0; row < count; row += 64) {
    const low = bitsOf(condition + row, also + row) | (bitsOf(condition + row + 16, also + row + 16) << 16);
    const high = bitsOf(condition + row + 32, also + row + 32) | (bitsOf(condition + row + 48, also + row + 48) << 16);
    const mask = (u64(low) | (u64(high) << 32)) & (u64.MAX_VALUE >> (64 - min<u32>(count - row, 64)));
    if (popcnt(mask) <= 4) listFew(mask, row, to);
    else listMany(mask, row, to);
    to += 4 * u32(popcnt(mask));
  }
  return u32(to - output) >> 2;
}

function bitsOf(first: usize, second: usize): u32 {
  return i8x16.bitmask(i8x16.shl(v128.and(v128.load(first), v128.load(second)), 7));
}

function listFew(mask: u64, firstRow: u32, output: usize): void {
  const second = mask & (mask - 1);
  const third = second & (second - 1);
  store<u32>(output, firstRow + u32(ctz(mask)));
  store<u32>(output, firstRow + u32(ctz(second)), 4);
  store<u32>(output, firstRow + u32(ctz(third)), 8);
  store<u32>(output, firstRow + u32(ctz(third & (third - 1))), 12);
}

function listMany(mask: u64, firstRow: u32, output: usize): void {
  let rows = i32x4.splat(firstRow);
  for (let bytesLeft = 8; bytesLeft > 0; bytesLeft--, mask >>= 8) {
    const byte = u32(mask) & 0xff;
    const positions = v128.load8x8_u(8 * byte, SET_BITS);
    v128.store(output, i32x4.add(i32x4.extend_low_i16x8_u(positions), rows));
    v128.store(output, i32x4.add(i32x4.extend_high_i16x8_u(positions), rows), 16);
    output += 4 * popcnt(byte);
    rows = i32x4.add(rows, i32x4.splat(8));
  }
}

/** Writes whether each integer is from `least` to `most`. */
export function wordsWithin(words: usize, count: u32, least: i32, most: i32, output: usize): void {
  const low = i32x4.splat(least);
  const high = i32x4.splat(most);
  for (let row: usize = 0; row < count; row += 8) {
    const first = v128.load(words + 4 * row);
    const second = v128.load(words + 4 * row, 16);
    const firstHolds = v128.and(i32x4.ge_s(first, low), i32x4.le_s(first, high));
    storeFlags(output + row, firstHolds, v128.and(i32x4.ge_s(second, low), i32x4.le_s(second, high)));
  }
}

/** The same for doubles. NaN is within no bounds. */
export function doublesWithin(doubles: usize, count: u32, least: f64, most: f64, output: usize): void {
  const low = f64x2.splat(least);
  const high = f64x2.splat(most);
  for (let row: usize = 0; row < count; row += 8) {
    const at = doubles + 8 * row;
    storeFlags(output + row, fourWithin(at, low, high), fourWithin(at + 32, low, high));
  }
}

function fourWithin(at: usize, low: v128, high: v128): v128 {
  const first = v128.load(at);
  const second = v128.load(at, 16);
  const firstHolds = v128.and(f64x2.ge(first, low), f64x2.le(first, high));
  return i32x4.shuffle(firstHolds, v128.and(f64x2.ge(second, low), f64x2.le(second, high)), 0, 2, 4, 6);
}

/** Eight 32-bit masks as eight bytes of 0 or 1. */
function storeFlags(output: usize, first: v128, second: v128): void {
  const halves = i16x8.narrow_i32x4_s(first, second);
  v128.store64_lane(output, i8x16.neg(i8x16.narrow_i16x8_s(halves, halves)), 0);
}

/** Copies ranges of bytes end to end, leaving out those that are NULL. */
export function packRanges(bytes: usize, starts: usize, ends: usize, valid: usize, count: u32, output: usize): void {
  let to = output;
  for (let row: u32 = 0; row < count; row++) {
    if (valid !== 0 && load<u8>(valid + row) === 0) continue;
    const start = load<u32>(starts + 4 * row);
    const size = load<u32>(ends + 4 * row) - start;
    v128.store(to, v128.load(bytes + start));
    for (let at: u32 = 16; at < size; at += 16) v128.store(to + at, v128.load(bytes + start + at));
    to += size;
  }
}
