// Loops of hashing and aggregation. Words, codes and groups are 32-bit integers, and a `valid` of 0 means no NULLs.

/** Writes `table[code] - bias` for each code, and returns the least of them. */
export function translateCodes(table: usize, codes: usize, count: u32, bias: i32, output: usize): i32 {
  let lows = i32x4.splat(i32.MAX_VALUE);
  let at: usize = 0;
  for (; at + 16 <= 4 * count; at += 16) {
    let words = v128.load32_zero(table + 4 * load<u32>(codes + at));
    words = v128.load32_lane(table + 4 * load<u32>(codes + at, 4), words, 1);
    words = v128.load32_lane(table + 4 * load<u32>(codes + at, 8), words, 2);
    words = v128.load32_lane(table + 4 * load<u32>(codes + at, 12), words, 3);
    words = i32x4.sub(words, i32x4.splat(bias));
    v128.store(output + at, words);
    lows = i32x4.min_s(lows, words);
  }
  lows = i32x4.min_s(lows, i32x4.shuffle(lows, lows, 2, 3, 0, 1));
  let least = min(i32x4.extract_lane(lows, 0), i32x4.extract_lane(lows, 1));
  for (; at < 4 * count; at += 4) {
    const word = load<i32>(table + 4 * load<u32>(codes + at)) - bias;
    store<i32>(output + at, word);
    least = min(least, word);
  }
  return least;
}

export function wordsToDoubles(words: usize, count: u32, output: usize): void {
  for (let row: usize = 0; row < count; row += 2) {
    v128.store(output + 8 * row, f64x2.convert_low_i32x4_s(v128.load64_zero(words + 4 * row)));
  }
}

/**
 * Writes `base + (word - least) * stride` to each tag, or adds it if `adds`.
 * False if a word is not within `least` and `most`: such a word counts as `most`.
 */
export function placeWords(
  words: usize,
  count: u32,
  least: i32,
  most: i32,
  stride: i32,
  base: i32,
  adds: bool,
  tags: usize,
): bool {
  const widest = i32x4.splat(most - least);
  const kept = i32x4.splat(adds ? -1 : 0);
  let rowsLeft = i32x4.sub(i32x4.splat(count), i32x4(0, 1, 2, 3));
  let excess = i32x4.splat(0);
  for (let at: usize = 0; at < 4 * count; at += 16) {
    const offsets = i32x4.sub(v128.load(words + at), i32x4.splat(least));
    const clamped = i32x4.min_u(offsets, widest);
    excess = v128.or(excess, v128.and(v128.xor(offsets, clamped), i32x4.gt_s(rowsLeft, i32x4.splat(0))));
    rowsLeft = i32x4.sub(rowsLeft, i32x4.splat(4));
    const before = i32x4.add(v128.and(v128.load(tags + at), kept), i32x4.splat(base));
    v128.store(tags + at, i32x4.add(before, i32x4.mul(clamped, i32x4.splat(stride))));
  }
  return !v128.any_true(excess);
}

/** Adds to each group's 32-bit count its rows that are not NULL. */
export function countByGroup(valid: usize, groups: usize, count: u32, counts: usize): void {
  for (let row: usize = 0; row < count; row++) {
    const place = counts + 4 * load<u32>(groups + 4 * row);
    store<u32>(place, load<u32>(place) + (valid === 0 ? 1 : load<u8>(valid + row)));
  }
}

/**
 * Adds each double to its group's sum, or to the first sum if `groups` is 0. A sum of -0 stays so only if its group
 * has no value.
 */
export function sumByGroup(values: usize, valid: usize, groups: usize, count: u32, sums: usize): void {
  const end = values + 8 * count;
  if (groups === 0) {
    let sum = load<f64>(sums);
    if (valid === 0) for (; values < end; values += 8) sum += load<f64>(values) + 0;
    else for (; values < end; values += 8, valid++) sum += orMinusZero(load<f64>(values) + 0, load<u8>(valid));
    store<f64>(sums, sum);
  } else if (valid === 0) {
    for (; values + 32 <= end; groups += 16, values += 32) {
      addTo(sums + 8 * load<u32>(groups), load<f64>(values) + 0);
      addTo(sums + 8 * load<u32>(groups, 4), load<f64>(values, 8) + 0);
      addTo(sums + 8 * load<u32>(groups, 8), load<f64>(values, 16) + 0);
      addTo(sums + 8 * load<u32>(groups, 12), load<f64>(values, 24) + 0);
    }
    for (; values < end; groups += 4, values += 8) addTo(sums + 8 * load<u32>(groups), load<f64>(values) + 0);
  } else {
    for (; values < end; valid++, groups += 4, values += 8) {
      addTo(sums + 8 * load<u32>(groups), orMinusZero(load<f64>(values) + 0, load<u8>(valid)));
    }
  }
}

function addTo(place: usize, value: f64): void {
  store<f64>(place, load<f64>(place) + value);
}

/** Without a branch, since NULLs come at random. Adding -0 changes no number. */
function orMinusZero(value: f64, isValid: u64): f64 {
  return reinterpret<f64>((reinterpret<u64>(value) & (0 - isValid)) | ((isValid ^ 1) << 63));
}

/** The sum of the magnitudes, which bounds any sum of some of the values. */
export function sumMagnitudes(values: usize, count: u32): f64 {
  const end = values + 8 * count;
  let first = f64x2.splat(0);
  let second = first;
  let third = first;
  for (; values + 48 <= end; values += 48) {
    first = f64x2.add(first, f64x2.abs(v128.load(values)));
    second = f64x2.add(second, f64x2.abs(v128.load(values, 16)));
    third = f64x2.add(third, f64x2.abs(v128.load(values, 32)));
  }
  const pair = f64x2.add(f64x2.add(first, second), third);
  let sum = f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
  for (; values < end; values += 8) sum += abs(load<f64>(values));
  return sum;
}

/**
 * Lists the rows that may improve on their group's best value, and returns how many they are.
 * `sign` is 1 for the greatest and -1 for the least. A best of NaN is improved on by any row. It changes the bests.
 */
export function improvingRows(values: usize, groups: usize, count: u32, sign: f64, bests: usize, output: usize): u32 {
  let found: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const value = load<f64>(values + 8 * row);
    const best = bests + 8 * load<u32>(groups + 4 * row);
    if (sign * value <= sign * load<f64>(best)) continue;
    store<f64>(best, value);
    store<u32>(output + 4 * found++, row);
  }
  return found;
}

/** The greatest of at least four doubles for a `sign` of 1, and the least for -1. It is NaN if any of them is. */
export function extremeOf(values: usize, count: u32, sign: f64): f64 {
  const signs = f64x2.splat(sign);
  const last = values + 8 * (count - 4);
  let first = f64x2.splat(-Infinity);
  let second = first;
  let unordered = i64x2.splat(0);
  for (let at = values; at < last + 32; at += 32) {
    const a = f64x2.mul(v128.load(min(at, last)), signs);
    const b = f64x2.mul(v128.load(min(at, last), 16), signs);
    first = f64x2.pmax(first, a);
    second = f64x2.pmax(second, b);
    unordered = v128.or(unordered, v128.or(f64x2.ne(a, a), f64x2.ne(b, b)));
  }
  const pair = f64x2.pmax(first, second);
  return v128.any_true(unordered) ? NaN : sign * max(f64x2.extract_lane(pair, 0), f64x2.extract_lane(pair, 1));
}
