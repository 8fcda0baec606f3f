import { highestBit } from './bits';

// Finite State Entropy: a table of states, each of which gives a symbol and says how to find the next state.

/** One row of a table. For a symbol that is a length or an offset, `value` is its least and `extraBits` add to that. */
@unmanaged
export class State {
  /** The address of the first state that may follow, less that of the table. */
  next: u16;
  stateBits: u8;
  extraBits: u8;
  value: u32;
}

export const STATE_BYTES: u32 = 8;

export function stateAt(table: usize, index: u32): State {
  return changetype<State>(table + STATE_BYTES * index);
}

/** How often each symbol occurs, as 16-bit counts that add up to a power of two. -1 is less than once. */
export const COUNTS = memory.data(2 * 256, 2);
const OCCURRENCES = memory.data(2 * 256, 2);

/** Of the distribution last read. */
export let accuracy: u32 = 0;
export let symbolCount: u32 = 0;

/** Fills `COUNTS`. Returns the address after the description, or 0 if it is malformed. */
export function readDistribution(input: usize, end: usize, mostSymbols: u32, mostAccuracy: u32): usize {
  accuracy = (load<u8>(input) & 15) + 5;
  if (input >= end || accuracy > mostAccuracy) return 0;
  const endBit: u32 = 8 * u32(end - input);
  let bit: u32 = 4;
  let symbol: u32 = 0;
  for (let left: u32 = 1 << accuracy; left > 0; ) {
    if (symbol >= mostSymbols || bit > endBit) return 0;
    // The values that are left over at this width let the smallest ones save a bit.
    const width = highestBit(left + 1) + 1;
    const half: u32 = 1 << (width - 1);
    const spare: u32 = 2 * half - 2 - left;
    let value = bitsAt(input, bit, width);
    const isShort = (value & (half - 1)) < spare;
    if (isShort) value &= half - 1;
    else if (value >= half) value -= spare;
    bit += width - u32(isShort);
    store<i16>(COUNTS + 2 * symbol++, value - 1);
    left -= value === 0 ? 1 : value - 1;

    for (let zeros: u32 = value === 1 ? 3 : 0; zeros === 3; bit += 2) {
      zeros = bitsAt(input, bit, 2);
      if (symbol + zeros > mostSymbols || bit > endBit) return 0;
      memory.fill(COUNTS + 2 * symbol, 0, 2 * zeros);
      symbol += zeros;
    }
  }
  symbolCount = symbol;
  return bit > endBit ? 0 : input + ((bit + 7) >> 3);
}

function bitsAt(input: usize, bit: u32, count: u32): u32 {
  return (load<u32>(input + (bit >> 3)) >> (bit & 7)) & ((1 << count) - 1);
}

/** Fills a table of `1 << bits` states, each with its symbol as its value. */
export function buildStates(table: usize, counts: usize, symbols: u32, bits: u32): void {
  const size: u32 = 1 << bits;
  let common = size;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const count: i32 = load<i16>(counts + 2 * symbol);
    if (count === -1) stateAt(table, --common).value = symbol;
    store<u16>(OCCURRENCES + 2 * symbol, abs(count));
  }

  const step = (size >> 1) + (size >> 3) + 3;
  let index: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    for (let left: i32 = load<i16>(counts + 2 * symbol); left > 0; left--) {
      stateAt(table, index).value = symbol;
      do index = (index + step) & (size - 1);
      while (index >= common);
    }
  }

  for (index = 0; index < size; index++) {
    const state = stateAt(table, index);
    const occurrence: u32 = load<u16>(OCCURRENCES + 2 * state.value);
    store<u16>(OCCURRENCES + 2 * state.value, occurrence + 1);
    const stateBits = bits - highestBit(occurrence);
    state.stateBits = u8(stateBits);
    state.next = u16(STATE_BYTES * ((occurrence << stateBits) - size));
  }
}

/** The state after this one, given the bits that it asked for. */
export function nextState(table: usize, state: State, bits: u32): State {
  return stateAt(table + state.next, bits);
}
