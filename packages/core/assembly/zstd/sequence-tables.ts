import { accuracy, buildStates, COUNTS, readDistribution, stateAt, symbolCount } from './fse';

// A sequence is a number of literals, then the length and the offset of a match. Each of the three has a table.

export const LITERAL_STATES = memory.data(8 << 9, 8);
export const OFFSET_STATES = memory.data(8 << 8, 8);
export const MATCH_STATES = memory.data(8 << 9, 8);

/** The bits of each table's first state, or -1 before the frame has given that table. */
export let literalAccuracy: i32 = -1;
export let offsetAccuracy: i32 = -1;
export let matchAccuracy: i32 = -1;

// The constants of RFC 8878, section 3.1.1.3.2.
// biome-ignore format: a table
const LITERAL_DEFAULTS = memory.data<i16>([
  4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
]);
// biome-ignore format: a table
const OFFSET_DEFAULTS = memory.data<i16>([
  1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
]);
// biome-ignore format: a table
const MATCH_DEFAULTS = memory.data<i16>([
  1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);
// biome-ignore format: a table
const LITERAL_EXTRA_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
// biome-ignore format: a table
const OFFSET_EXTRA_BITS = memory.data<u8>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
]);
// biome-ignore format: a table
const MATCH_EXTRA_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
const LEAST_VALUES = memory.data(4 * 64, 4);

const PREDEFINED: u32 = 0;
const ONE_SYMBOL: u32 = 1;
const AS_BEFORE: u32 = 3;

/** What is still to be read of the descriptions, or 0 once one is malformed. */
let from: usize = 0;

export function resetTables(): void {
  literalAccuracy = offsetAccuracy = matchAccuracy = -1;
}

/** Returns the address after the three tables, or 0 if one is malformed or missing. */
export function readTables(input: usize, end: usize): usize {
  const modes: u32 = load<u8>(input);
  from = input + 1;
  if (modes >> 6 !== AS_BEFORE) {
    literalAccuracy = readTable(modes >> 6, end, LITERAL_STATES, 36, 9, LITERAL_DEFAULTS, 36, 6);
    giveValues(LITERAL_STATES, literalAccuracy, LITERAL_EXTRA_BITS, 36, 0);
  }
  if (((modes >> 4) & 3) !== AS_BEFORE) {
    offsetAccuracy = readTable((modes >> 4) & 3, end, OFFSET_STATES, 32, 8, OFFSET_DEFAULTS, 29, 5);
    giveValues(OFFSET_STATES, offsetAccuracy, OFFSET_EXTRA_BITS, 32, 1);
  }
  if (((modes >> 2) & 3) !== AS_BEFORE) {
    matchAccuracy = readTable((modes >> 2) & 3, end, MATCH_STATES, 53, 9, MATCH_DEFAULTS, 53, 6);
    giveValues(MATCH_STATES, matchAccuracy, MATCH_EXTRA_BITS, 53, 3);
  }
  return (literalAccuracy | offsetAccuracy | matchAccuracy) < 0 || from > end ? 0 : from;
}

/** Returns the table's accuracy, or -1. */
function readTable(
  mode: u32,
  end: usize,
  table: usize,
  mostSymbols: u32,
  mostAccuracy: u32,
  defaults: usize,
  defaultSymbols: u32,
  defaultAccuracy: u32,
): i32 {
  if (from === 0) return -1;
  if (mode === PREDEFINED) {
    buildStates(table, defaults, defaultSymbols, defaultAccuracy);
    return defaultAccuracy;
  }
  if (mode === ONE_SYMBOL) {
    const symbol: u32 = load<u8>(from++);
    store<u64>(table, 0);
    stateAt(table, 0).value = symbol;
    return symbol < mostSymbols ? 0 : -1;
  }
  from = readDistribution(from, end, mostSymbols, mostAccuracy);
  if (from === 0) return -1;
  buildStates(table, COUNTS, symbolCount, accuracy);
  return accuracy;
}

/** Replaces each state's symbol by the range that it stands for. The ranges follow each other from `least` on. */
function giveValues(table: usize, bits: i32, extraBits: usize, symbols: u32, least: u32): void {
  if (bits < 0) return;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    store<u32>(LEAST_VALUES + 4 * symbol, least);
    least += 1 << u32(load<u8>(extraBits + symbol));
  }
  for (let index: u32 = 0; index < u32(1 << bits); index++) {
    const state = stateAt(table, index);
    state.extraBits = load<u8>(extraBits + state.value);
    state.value = load<u32>(LEAST_VALUES + 4 * state.value);
  }
}
