// Loops over the keys of joins and groups, as 32-bit words.

import { BIAS, BIAS_LIMIT } from './plain';

/** Splits doubles that hold integers into the low and the high words of their two's complement. */
export function splitIntegers(doubles: usize, count: u32, lows: usize, highs: usize): void {
  const bias = f64x2.splat(BIAS);
  const limit = f64x2.splat(BIAS_LIMIT);
  for (let at: usize = 0; at < 4 * count; at += 16) {
    const first = v128.load(doubles + 2 * at);
    const second = v128.load(doubles + 2 * at, 16);
    if (i64x2.all_true(v128.and(f64x2.lt(f64x2.abs(first), limit), f64x2.lt(f64x2.abs(second), limit)))) {
      const firstPair = i64x2.sub(f64x2.add(first, bias), bias);
      const secondPair = i64x2.sub(f64x2.add(second, bias), bias);
      v128.store(lows + at, i32x4.shuffle(firstPair, secondPair, 0, 2, 4, 6));
      v128.store(highs + at, i32x4.shuffle(firstPair, secondPair, 1, 3, 5, 7));
      continue;
    }
    for (let one = at; one < at + 16; one += 4) {
      const value = i64(load<f64>(doubles + 2 * one));
      store<i32>(lows + one, i32(value));
      store<i32>(highs + one, i32(value >> 32));
    }
  }
}

/** Sets to -1 the id of each row whose word is not within `least` and `most`. */
export function rejectOutside(words: usize, count: u32, least: i32, most: i32, ids: usize): void {
  for (let at: usize = 0; at < 4 * count; at += 16) {
    const isOutside = i32x4.gt_u(i32x4.sub(v128.load(words + at), i32x4.splat(least)), i32x4.splat(most - least));
    v128.store(ids + at, v128.or(v128.load(ids + at), isOutside));
  }
}

export function countEqual(words: usize, count: u32, word: u32): u32 {
  const end = words + 4 * count;
  let found: u32 = 0;
  let at = words;
  for (; at + 16 <= end; at += 16) found += popcnt(i32x4.bitmask(i32x4.eq(v128.load(at), i32x4.splat(word))));
  for (; at < end; at += 4) found += u32(load<u32>(at) === word);
  return found;
}

/** Folds one more word into each hash. */
export function mixWords(hashes: usize, words: usize, count: u32, factor: i32): void {
  for (let at: usize = 0; at < 4 * count; at += 16) {
    const product = i32x4.mul(v128.xor(v128.load(hashes + at), v128.load(words + at)), i32x4.splat(factor));
    v128.store(hashes + at, v128.xor(product, i32x4.shr_u(product, 15)));
  }
}

/** Lists the rows whose position is a set bit, and returns how many they are. Positions wrap at `words`, a power of two. */
export function rowsWithBits(bits: usize, words: u32, positions: usize, count: u32, output: usize): u32 {
  const mask = 4 * (words - 1);
  let to = output;
  let row: u32 = 0;
  for (; row + 4 <= count; row += 4, positions += 16) {
    const second = to + listedBytes(bits, mask, load<u32>(positions));
    const third = second + listedBytes(bits, mask, load<u32>(positions, 4));
    const fourth = third + listedBytes(bits, mask, load<u32>(positions, 8));
    store<u32>(to, row);
    store<u32>(second, row + 1);
    store<u32>(third, row + 2);
    store<u32>(fourth, row + 3);
    to = fourth + listedBytes(bits, mask, load<u32>(positions, 12));
  }
  for (; row < count; row++, positions += 4) {
    store<u32>(to, row);
    to += listedBytes(bits, mask, load<u32>(positions));
  }
  return u32(to - output) >> 2;
}

/** 4 if the position's bit is set, and otherwise 0. */
function listedBytes(bits: usize, mask: u32, position: u32): u32 {
  return ((load<u32>(bits + ((position >> 3) & mask)) >> position) & 1) << 2;
}

/**
 * Lists the rows by the partition that their hash picks, ascending within each, and writes where each partition ends.
 * It overwrites the hashes.
 */
export function orderByPartition(hashes: usize, count: u32, partitions: u32, ends: usize, order: usize): void {
  memory.fill(ends, 0, 4 * partitions);
  for (let at = hashes; at < hashes + 4 * count; at += 4) {
    // Not the multiplier that tables use, or a partition's keys would crowd into one part of its table.
    const place = ends + 4 * ((((load<u32>(at) * 0xc2b2ae35) >> 16) * partitions) >> 16);
    store<u32>(at, place);
    store<u32>(place, load<u32>(place) + 1);
  }
  for (let place = ends, start: u32 = 0; place < ends + 4 * partitions; place += 4) {
    const size = load<u32>(place);
    store<u32>(place, start);
    start += size;
  }
  for (let row: u32 = 0; row < count; row++) {
    const place = load<u32>(hashes + 4 * row);
    const next = load<u32>(place);
    store<u32>(order + 4 * next, row);
    store<u32>(place, next + 1);
  }
}
