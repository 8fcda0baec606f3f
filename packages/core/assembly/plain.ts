/** An integer below 2^51 that is added to the bits of this double becomes its fraction. */
export const BIAS: f64 = 6755399441055744;
export const BIAS_LIMIT: f64 = 2251799813685248;
const MAX_SAFE: i64 = 9007199254740991;

/** Converts 64-bit integers to doubles. False if one of them is not a safe integer. */
export function narrowInt64s(input: usize, count: u32, output: usize): bool {
  const bias = f64x2.splat(BIAS);
  const half = i64x2.splat(i64(BIAS_LIMIT));
  const paired: usize = 8 * (count & ~1);
  let excess = i64x2.splat(0);
  for (let at: usize = 0; at < paired; at += 16) {
    const values = v128.load(input + at);
    excess = v128.or(excess, i64x2.add(values, half));
    v128.store(output + at, f64x2.sub(i64x2.add(values, bias), bias));
  }
  const allSmall = !v128.any_true(i64x2.shr_u(excess, 52));
  for (let at: usize = allSmall ? paired : 0; at < 8 * count; at += 8) {
    const value = load<i64>(input + at);
    if (value > MAX_SAFE || value < -MAX_SAFE) return false;
    store<f64>(output + at, f64(value));
  }
  return true;
}

/** The reverse, to integers of `width` 64-bit limbs. What lies under a NULL may be any double. */
export function widenIntegers(input: usize, count: u32, width: u32, output: usize): void {
  for (const end = input + 8 * count; input < end; input += 8, output += 8 * width) {
    const value = i64(load<f64>(input));
    store<i64>(output, value);
    store<i64>(output, value >> 63, 8);
  }
}

/**
 * Finds `count` length-prefixed values from offset `position` of a page, and writes their offsets within it.
 * Returns the offset after them, or -1 if they run past the page.
 */
export function splitByteArrays(
  page: usize,
  pageLength: u32,
  position: u32,
  count: u32,
  starts: usize,
  ends: usize,
): i32 {
  for (let at: usize = 0; at < 4 * count; at += 4) {
    const length = load<u32>(page + position);
    position += 4;
    if (position > pageLength || length > pageLength - position) return -1;
    store<u32>(starts + at, position);
    position += length;
    store<u32>(ends + at, position);
  }
  return position;
}
