// Zstandard's entropy streams are read from their last bit to their first. A reader is only a count of the bits
// that are left above `base`. It may look a few bytes below that address, which is never the start of the heap.

/** The position below the stream's end mark, or -1 if it has none. */
export function lastBit(base: usize, end: usize): i32 {
  const byte: u32 = load<u8>(end - 1);
  return end <= base || byte === 0 ? -1 : 8 * i32(end - 1 - base) + highestBit(byte);
}

/** At least the 56 bits below the position, with the next one to be read on top. */
export function windowAt(base: usize, position: i32): u64 {
  return load<u64>(base + (position >> 3) - 7) << (8 - (position & 7));
}

/** `count` may be 0. */
export function topBits(window: u64, count: u32): u32 {
  return u32((window >> 1) >> (63 - count));
}

export function highestBit(value: u32): u32 {
  return 31 - clz(value);
}
