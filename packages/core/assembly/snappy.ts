import { copyMatch, copyWords } from './copy';

const LITERAL: u32 = 0;
const SHORT_COPY: u32 = 1;
const FAR_COPY: u32 = 3;
/** A literal's tag holds lengths up to this, and otherwise says how many bytes do. */
const LONGEST_TAGGED: u32 = 60;

/**
 * Whether the input is a Snappy block of exactly `outputLength` bytes.
 * Short elements are copied without a look at either end: they reach no further than the padding, and the loop stops.
 */
export function decompressSnappy(input: usize, inputLength: usize, output: usize, outputLength: usize): bool {
  const inputEnd = input + inputLength;
  const outputEnd = output + outputLength;
  let from = input;
  let to = output;
  // The block begins with its size as a varint, which the end of the loop checks for us.
  while (from < inputEnd && load<u8>(from) >= 0x80) from++;
  from++;

  while (from < inputEnd && to < outputEnd) {
    if (isCounterStep(from, inputEnd) && to - output >= 8) {
      const steps = expandCounter(from, inputEnd, to, outputEnd);
      from += 4 * steps;
      to += 8 * steps;
      continue;
    }
    const tag: u32 = load<u8>(from++);
    const kind = tag & 3;
    let length: usize = (tag >> 2) + 1;

    if (kind === LITERAL) {
      if (length <= 16) {
        v128.store(to, v128.load(from));
      } else {
        if (length > LONGEST_TAGGED) {
          const sizeBytes = u32(length) - LONGEST_TAGGED;
          length = (load<u32>(from) & (u32.MAX_VALUE >> (32 - 8 * sizeBytes))) + 1;
          from += sizeBytes;
        }
        if (from > inputEnd || length > inputEnd - from || length > outputEnd - to) return false;
        if (length > 256) memory.copy(to, from, length);
        else copyWords(to, from, length);
      }
      from += length;
      to += length;
      continue;
    }

    // Numbers mix the two nearer kinds at random, so these are told apart without a branch.
    const isShort: u32 = 0 - u32(kind === SHORT_COPY);
    const operand = load<u32>(from);
    let distance: usize = ((((tag & 0xe0) << 3) | (operand & 0xff)) & isShort) | (operand & 0xffff & ~isShort);
    length = ((((tag >> 2) & 7) + 4) & isShort) | (u32(length) & ~isShort);
    from += kind;
    if (kind === FAR_COPY) {
      distance = operand;
      from++;
    }
    if (distance - 1 >= to - output) return false;
    const source = to - distance;
    if (length <= 8 && length <= distance) {
      // Numbers repeat the bytes just before them, and a wider load would wait for more of those stores.
      store<u64>(to, load<u64>(source));
    } else if (length <= 32 && length <= distance) {
      const second = v128.load(source, 16);
      v128.store(to, v128.load(source));
      v128.store(to, second, 16);
    } else {
      if (length > outputEnd - to) return false;
      copyMatch(to, distance, length);
    }
    to += length;
  }
  return from === inputEnd && to === outputEnd;
}

/**
 * One new byte, then seven from eight bytes back. That is what becomes of each value of a 64-bit id that counts up.
 * A block may end with the new byte, and what an earlier page left in the padding must not pass for the rest.
 */
function isCounterStep(from: usize, inputEnd: usize): bool {
  return (load<u32>(from) & 0xffff00ff) === 0x080d0000 && from + 4 <= inputEnd;
}

/** Returns the number of values. Copying would make each wait for the stores of the one before. */
function expandCounter(input: usize, inputEnd: usize, output: usize, outputEnd: usize): usize {
  const upperBytes = load<u64>(output - 8) & ~0xff;
  let from = input;
  for (let to = output; to < outputEnd && isCounterStep(from, inputEnd); from += 4, to += 8) {
    store<u64>(to, upperBytes | load<u8>(from, 1));
  }
  return (from - input) >> 2;
}
