import { copyMatch, copyWords } from '../copy';
import { lastBit, topBits, windowAt } from './bits';
import { nextState, stateAt } from './fse';
import { literals, literalsEnd } from './literals';
import {
  LITERAL_STATES,
  literalAccuracy,
  MATCH_STATES,
  matchAccuracy,
  OFFSET_STATES,
  offsetAccuracy,
  readTables,
  resetTables,
} from './sequence-tables';

/** The three latest offsets, the very latest first. */
const RECENT = memory.data(4 * 4, 4);
/** Sequences are decoded this many at a time and then carried out, since one loop for both runs out of registers. */
const CHUNK: u32 = 256;
/** For each: its number of literals, its match's length and its offset. */
const DECODED = memory.data(12 * 256, 4);

// Where decoding and carrying out have got to.
let position: i32 = 0;
let literalState = stateAt(0, 0);
let offsetState = stateAt(0, 0);
let matchState = stateAt(0, 0);
let nextLiteral: usize = 0;

export function resetSequences(): void {
  store<u32>(RECENT, 1);
  store<u32>(RECENT, 4, 4);
  store<u32>(RECENT, 8, 8);
  resetTables();
}

/** Writes a block from its section of sequences and its literals. Returns the address after it, or 0. */
export function runSequences(input: usize, end: usize, frame: usize, output: usize, outputEnd: usize): usize {
  let count: u32 = load<u8>(input++);
  if (count === 255) {
    count = 0x7f00 + load<u16>(input);
    input += 2;
  } else if (count >= 128) {
    count = ((count - 128) << 8) + load<u8>(input++);
  }
  if (input > end) return 0;

  let to = output;
  nextLiteral = literals;
  if (count > 0) {
    const base = readTables(input, end);
    if (base === 0 || !startStates(base, end)) return 0;
    for (; count > 0 && to !== 0; count -= min(count, CHUNK)) {
      const decodedEnd = DECODED + 12 * min(count, CHUNK);
      to = decode(base, decodedEnd, count <= CHUNK) ? carryOut(decodedEnd, frame, to, outputEnd) : 0;
    }
  }
  const rest = literalsEnd - nextLiteral;
  if (to === 0 || rest > outputEnd - to) return 0;
  memory.copy(to, nextLiteral, rest);
  return to + rest;
}

function startStates(base: usize, end: usize): bool {
  position = lastBit(base, end);
  const window = windowAt(base, position);
  literalState = stateAt(LITERAL_STATES, topBits(window, literalAccuracy));
  offsetState = stateAt(OFFSET_STATES, topBits(window << literalAccuracy, offsetAccuracy));
  matchState = stateAt(MATCH_STATES, topBits(window << (literalAccuracy + offsetAccuracy), matchAccuracy));
  position -= literalAccuracy + offsetAccuracy + matchAccuracy;
  return position >= 0;
}

/** The last sequence of all moves to no further states, and must leave no bit unread. */
function decode(base: usize, decodedEnd: usize, isLast: bool): bool {
  let literal = literalState;
  let offset = offsetState;
  let match = matchState;
  let left = position;
  let stateBits: i32 = 0;
  for (let at = DECODED; at < decodedEnd; at += 12) {
    if (left < 0) return false;
    let window = windowAt(base, left);
    store<u32>(at, offset.value + topBits(window, offset.extraBits), 8);
    store<u32>(at, match.value + topBits(window << offset.extraBits, match.extraBits), 4);
    left -= i32(offset.extraBits) + match.extraBits;

    window = windowAt(base, left);
    store<u32>(at, literal.value + topBits(window, literal.extraBits));
    stateBits = i32(literal.stateBits) + match.stateBits + offset.stateBits;
    left -= stateBits + literal.extraBits;
    window <<= literal.extraBits;
    const afterLiteral = window << literal.stateBits;
    const afterMatch = afterLiteral << match.stateBits;
    literal = nextState(LITERAL_STATES, literal, topBits(window, literal.stateBits));
    match = nextState(MATCH_STATES, match, topBits(afterLiteral, match.stateBits));
    offset = nextState(OFFSET_STATES, offset, topBits(afterMatch, offset.stateBits));
  }
  literalState = literal;
  offsetState = offset;
  matchState = match;
  position = left;
  return !isLast || left + stateBits === 0;
}

function carryOut(decodedEnd: usize, frame: usize, to: usize, outputEnd: usize): usize {
  const fromEnd = literalsEnd;
  let from = nextLiteral;
  for (let at = DECODED; at < decodedEnd; at += 12) {
    const count: usize = load<u32>(at);
    const length: usize = load<u32>(at, 4);
    const distance: usize = distanceOf(load<u32>(at, 8), count === 0);
    if (count > fromEnd - from || count + length > outputEnd - to) return 0;
    const match = to + count;
    if (distance - 1 >= match - frame) return 0;
    if ((count | length) < 8 && count + length <= distance) {
      // Numbers repeat the bytes just before them. Loaded after the literals' store, those would have to wait for it.
      const bytes = load<u64>(match - distance);
      store<u64>(to, load<u64>(from));
      store<u64>(match, bytes);
    } else {
      v128.store(to, v128.load(from));
      if (count > 16) copyWords(to, from, count);
      copyMatch(match, distance, length);
    }
    from += count;
    to = match + length;
  }
  nextLiteral = from;
  return to;
}

/** Codes 1 to 3 name a recent offset. Without literals the latest is pointless, so they start one further on. */
function distanceOf(code: u32, hasNoLiterals: bool): u32 {
  const latest = load<u32>(RECENT);
  const rank = code - 1 + u32(hasNoLiterals);
  if (rank === 0) return latest;
  const distance = code > 3 ? code - 3 : rank === 3 ? latest - 1 : load<u32>(RECENT + 4 * rank);
  if (rank > 1) store<u32>(RECENT, load<u32>(RECENT, 4), 8);
  store<u32>(RECENT, latest, 4);
  store<u32>(RECENT, distance);
  return distance;
}
