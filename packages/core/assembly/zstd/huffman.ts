import { highestBit, lastBit, topBits, windowAt } from './bits';
import { accuracy, buildStates, COUNTS, nextState, readDistribution, stateAt, symbolCount } from './fse';

const LONGEST_CODE: u32 = 11;
/** For every 11 bits that can come next: the length of their first code, then its symbol. */
const CODES = memory.data(2 << 11, 16);
/** A symbol of weight w has a code that is w - 1 bits shorter than the longest. One of weight 0 has none. */
const WEIGHTS = memory.data(256 + 8);
const WEIGHT_STATES = memory.data(8 << 6, 8);
/** By weight, where its next symbol goes in `CODES`. */
const PLACES = memory.data(4 * 16, 4);

/** Reads the description of the codes. Returns the address after it, or 0 if it is malformed. */
export function readCodes(input: usize, end: usize): usize {
  const header: u32 = load<u8>(input++);
  const isPlain = header >= 128;
  const after = input + (isPlain ? (header - 126) >> 1 : header);
  if (after > end) return 0;
  const count = isPlain ? readPlainWeights(input, header - 127) : readCodedWeights(input, after);
  return count > 0 && buildCodes(count) ? after : 0;
}

function readPlainWeights(input: usize, count: u32): u32 {
  for (let i: u32 = 0; i < count; i++) store<u8>(WEIGHTS + i, (load<u8>(input + (i >> 1)) >> (i & 1 ? 0 : 4)) & 15);
  return count;
}

/** Two states take turns until the bits run out. Returns how many weights they gave, or 0. */
function readCodedWeights(input: usize, end: usize): u32 {
  const base = readDistribution(input, end, LONGEST_CODE + 2, 6);
  let position = base === 0 ? -1 : lastBit(base, end);
  if (position < i32(2 * accuracy)) return 0;
  buildStates(WEIGHT_STATES, COUNTS, symbolCount, accuracy);
  const window = windowAt(base, position);
  let current = stateAt(WEIGHT_STATES, topBits(window, accuracy));
  let other = stateAt(WEIGHT_STATES, topBits(window << accuracy, accuracy));
  position -= 2 * accuracy;
  for (let count: u32 = 0; count < 254; ) {
    store<u8>(WEIGHTS + count++, current.value);
    const next = nextState(WEIGHT_STATES, current, topBits(windowAt(base, position), current.stateBits));
    position -= current.stateBits;
    if (position < 0) {
      store<u8>(WEIGHTS + count, other.value);
      return count + 1;
    }
    current = other;
    other = next;
  }
  return 0;
}

/** One more symbol follows those given, with the weight that completes the tree. */
function buildCodes(given: u32): bool {
  let total: u32 = 0;
  for (let symbol: u32 = 0; symbol < given; symbol++) total += (1 << u32(load<u8>(WEIGHTS + symbol))) >> 1;
  if (total === 0 || total >= 1 << LONGEST_CODE) return false;
  const longest = highestBit(total) + 1;
  const missing: u32 = (1 << longest) - total;
  if (popcnt(missing) !== 1) return false;
  store<u8>(WEIGHTS + given, highestBit(missing) + 1);

  memory.fill(PLACES, 0, 4 * 16);
  for (let symbol: u32 = 0; symbol <= given; symbol++) {
    const weight: u32 = load<u8>(WEIGHTS + symbol);
    if (weight > 0) store<u32>(PLACES + 4 * weight, load<u32>(PLACES + 4 * weight) + bytesFor(weight, longest));
  }
  for (let weight: u32 = 1, place = u32(CODES); weight <= longest; weight++) {
    const bytes = load<u32>(PLACES + 4 * weight);
    store<u32>(PLACES + 4 * weight, place);
    place += bytes;
  }
  for (let symbol: u32 = 0; symbol <= given; symbol++) {
    const weight: u32 = load<u8>(WEIGHTS + symbol);
    if (weight === 0) continue;
    const start = load<u32>(PLACES + 4 * weight);
    const end = start + bytesFor(weight, longest);
    const code = (symbol << 8) | (longest + 1 - weight);
    if (end - start < 16) for (let at = start; at < end; at += 2) store<u16>(at, code);
    else for (let at = start; at < end; at += 16) v128.store(at, i16x8.splat(i16(code)));
    store<u32>(PLACES + 4 * weight, end);
  }
  return true;
}

function bytesFor(weight: u32, longest: u32): u32 {
  return 1 << (weight + LONGEST_CODE - longest);
}

export function decodeOneStream(input: usize, end: usize, output: usize, count: u32): bool {
  return decodeRest(input, lastBit(input, end), output, output + count) === 0;
}

/** Each of four streams holds a quarter of the bytes. They are decoded side by side, since each step waits on the last. */
export function decodeFourStreams(input: usize, end: usize, output: usize, count: u32): bool {
  const base = input + 6;
  const second = base + load<u16>(input);
  const third = second + load<u16>(input, 2);
  const fourth = third + load<u16>(input, 4);
  const quarter = (count + 3) >> 2;
  if (fourth >= end || quarter * 3 > count) return false;
  let a = lastBit(base, second);
  let b = lastBit(base, third);
  let c = lastBit(base, fourth);
  let d = lastBit(base, end);

  let to = output;
  for (const stop = output + count - 3 * quarter; to + 5 <= stop && (a | b | c | d) >= 0; to += 5) {
    let windowA = markedWindow(base, a);
    let windowB = markedWindow(base, b);
    let windowC = markedWindow(base, c);
    let windowD = markedWindow(base, d);
    for (let at = to; at < to + 5; at++) {
      windowA = decodeSymbol(windowA, at);
      windowB = decodeSymbol(windowB, at + quarter);
      windowC = decodeSymbol(windowC, at + 2 * quarter);
      windowD = decodeSymbol(windowD, at + 3 * quarter);
    }
    a -= bitsUsed(windowA);
    b -= bitsUsed(windowB);
    c -= bitsUsed(windowC);
    d -= bitsUsed(windowD);
  }
  return (
    decodeRest(base, a, to, output + quarter) === 0 &&
    decodeRest(base, b, to + quarter, output + 2 * quarter) === 8 * i32(second - base) &&
    decodeRest(base, c, to + 2 * quarter, output + 3 * quarter) === 8 * i32(third - base) &&
    decodeRest(base, d, to + 3 * quarter, output + count) === 8 * i32(fourth - base)
  );
}

/** Enough for five codes, and then a set bit that shows how far the window has moved. */
function markedWindow(base: usize, position: i32): u64 {
  return (windowAt(base, position) & ~0xff) | 0x100;
}

function bitsUsed(window: u64): i32 {
  return i32(ctz(window)) - 8;
}

function decodeSymbol(window: u64, to: usize): u64 {
  const code: u32 = load<u16>(CODES + 2 * u32(window >> (64 - LONGEST_CODE)));
  store<u8>(to, code >> 8);
  // A shift looks only at the length's bits.
  return window << code;
}

/** Returns the position at which it stopped. */
function decodeRest(base: usize, position: i32, to: usize, end: usize): i32 {
  for (; to < end && position >= 0; to++) {
    const code = CODES + 2 * topBits(windowAt(base, position), LONGEST_CODE);
    store<u8>(to, load<u8>(code, 1));
    position -= load<u8>(code);
  }
  return position;
}
