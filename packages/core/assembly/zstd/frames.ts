import { xxh64 } from '../xxhash';
import { readLiterals, resetLiterals } from './literals';
import { resetSequences, runSequences } from './sequences';

const MAGIC: u32 = 0xfd2fb528;
const SKIPPABLE_MAGIC: u32 = 0x184d2a50;
const RAW_BLOCK: u32 = 0;
const REPEATED_BYTE_BLOCK: u32 = 1;
const COMPRESSED_BLOCK: u32 = 2;

/** How far the output is written. */
let to: usize = 0;

/** Whether the input is Zstandard frames, as RFC 8878 defines them, of exactly `outputLength` bytes in all. */
export function decompressZstd(input: usize, inputLength: usize, output: usize, outputLength: usize): bool {
  const end = input + inputLength;
  let from = input;
  to = output;
  while (from !== 0 && from + 8 <= end) {
    const magic = load<u32>(from);
    if (magic === MAGIC) from = readFrame(from + 4, end, output + outputLength);
    else if ((magic & ~15) === SKIPPABLE_MAGIC && load<u32>(from, 4) <= u32(end - from)) from += 8 + load<u32>(from, 4);
    else return false;
  }
  return from === end && to === output + outputLength;
}

/** Returns the address after the frame, or 0. The page gives the size, so the frame's own is passed over. */
function readFrame(from: usize, end: usize, outputEnd: usize): usize {
  const flags: u32 = load<u8>(from++);
  const isOneSegment = (flags >> 5) & 1;
  const dictionaryBytes: u32 = (1 << (flags & 3)) >> 1;
  from += 1 - isOneSegment;
  // Parquet has no place for a dictionary.
  if (dictionaryBytes > 0 && load<u32>(from) << (32 - 8 * dictionaryBytes) !== 0) return 0;
  from += dictionaryBytes + (flags >> 6 === 0 ? isOneSegment : 1 << (flags >> 6));

  const frame = to;
  resetLiterals();
  resetSequences();
  for (let isLast = false; !isLast; ) {
    if (from === 0 || from + 3 > end) return 0;
    const header = load<u32>(from) & 0xffffff;
    isLast = (header & 1) === 1;
    from = readBlock((header >> 1) & 3, header >> 3, from + 3, end, frame, outputEnd);
  }
  if (from === 0 || (flags & 4) === 0) return from;
  return load<u32>(from) === u32(xxh64(frame, to - frame, 0)) ? from + 4 : 0;
}

function readBlock(kind: u32, size: usize, from: usize, end: usize, frame: usize, outputEnd: usize): usize {
  const after = from + (kind === REPEATED_BYTE_BLOCK ? 1 : size);
  if (after > end) return 0;
  if (kind === COMPRESSED_BLOCK) {
    const sequences = readLiterals(from, after);
    to = sequences === 0 ? 0 : runSequences(sequences, after, frame, to, outputEnd);
    return to === 0 ? 0 : after;
  }
  if (kind > COMPRESSED_BLOCK || size > outputEnd - to) return 0;
  if (kind === RAW_BLOCK) memory.copy(to, from, size);
  else memory.fill(to, load<u8>(from), size);
  to += size;
  return after;
}
