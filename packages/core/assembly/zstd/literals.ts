import { decodeFourStreams, decodeOneStream, readCodes } from './huffman';

const RAW: u32 = 0;
const REPEATED_BYTE: u32 = 1;
const NEW_CODES: u32 = 2;

const MOST_LITERALS: u32 = 128 << 10;
const BUFFER = memory.data((128 << 10) + 64, 16);

/** The bytes of the current block that no match gives. */
export let literals: usize = 0;
export let literalsEnd: usize = 0;
let hasCodes = false;

export function resetLiterals(): void {
  hasCodes = false;
}

/** Returns the address after a block's section of literals, or 0 if it is malformed. */
export function readLiterals(input: usize, end: usize): usize {
  const header = load<u64>(input);
  const kind = u32(header) & 3;
  const format = u32(header >> 2) & 3;
  if (kind === RAW || kind === REPEATED_BYTE) {
    const headerBytes: u32 = format === 1 ? 2 : format === 3 ? 3 : 1;
    const count = (u32(header) & ((1 << (8 * headerBytes)) - 1)) >> (headerBytes === 1 ? 3 : 4);
    const start = input + headerBytes;
    const after = start + usize(kind === RAW ? count : u32(1));
    if (after > end || count > MOST_LITERALS) return 0;
    if (kind === REPEATED_BYTE) memory.fill(BUFFER, load<u8>(start), count);
    literals = kind === RAW ? start : BUFFER;
    literalsEnd = literals + count;
    return after;
  }

  const sizeBits: u32 = format < 2 ? 10 : 4 * format + 6;
  const count = u32(header >> 4) & ((1 << sizeBits) - 1);
  let start: usize = input + (4 + 2 * sizeBits) / 8;
  const after = start + (u32(header >> (4 + sizeBits)) & ((1 << sizeBits) - 1));
  if (after > end || count > MOST_LITERALS) return 0;
  if (kind === NEW_CODES) {
    start = readCodes(start, after);
    hasCodes = start !== 0;
  }
  literals = BUFFER;
  literalsEnd = BUFFER + count;
  if (!hasCodes) return 0;
  const isSound =
    format === 0 ? decodeOneStream(start, after, BUFFER, count) : decodeFourStreams(start, after, BUFFER, count);
  return isSound ? after : 0;
}
