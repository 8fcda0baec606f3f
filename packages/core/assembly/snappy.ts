// Snappy is a series of elements: literals, and copies of earlier output. `expandElement` takes any one of them.
// The loops before it take the common ones several times as fast, and stop at whatever they cannot take.

import { copyMatch, copyWords } from './copy';

const LITERAL: u32 = 0;
const SHORT_COPY: u32 = 1;
const FAR_COPY: u32 = 3;
/** A literal's tag holds lengths up to this, and otherwise says how many bytes do. */
const LONGEST_TAGGED: u32 = 60;

/** The quick loops stay this far from the end of the input, so that they never take padding for an element. */
const INPUT_MARGIN: usize = 20;
/** In bytes of input. A loop over numbers that stops sooner has probably met text. */
const SHORTEST_NUMBERS: usize = 32;
const LONGEST_STRETCH: usize = 4096;

let nextInput: usize = 0;
let nextOutput: usize = 0;

/** Whether the input is a Snappy block of exactly `outputLength` bytes. */
export function decompressSnappy(input: usize, inputLength: usize, output: usize, outputLength: usize): bool {
  if (load<u32>(LENGTHS) === 0) prepareTags();
  const inputEnd = input + inputLength;
  const outputEnd = output + outputLength;
  nextInput = input;
  nextOutput = output;
  // The block begins with its size as a varint, which the end of the loop checks for us.
  while (nextInput < inputEnd && load<u8>(nextInput) >= 0x80) nextInput++;
  nextInput++;

  const quickEnd = inputEnd - INPUT_MARGIN;
  let textStretch: usize = 0;
  let textEnd: usize = 0;
  while (nextInput < inputEnd && nextOutput < outputEnd) {
    const start = nextInput;
    if (start < textEnd) {
      expandText(min(textEnd, quickEnd), output, outputEnd);
    } else if (isCounterStep(start) && nextOutput - output >= 8) {
      expandCounter(quickEnd, outputEnd);
      // What ends a counter is mostly a carry, after which it goes on.
      textStretch = 0;
      textEnd = nextInput + 1;
    } else {
      expandNumbers(min(start + LONGEST_STRETCH, quickEnd), output, outputEnd);
      textStretch = nextInput - start < SHORTEST_NUMBERS ? min<usize>(2 * textStretch + 1, LONGEST_STRETCH) : 0;
      textEnd = nextInput + textStretch;
    }
    if (nextInput === start && !expandElement(inputEnd, output, outputEnd)) return false;
  }
  return nextInput === inputEnd && nextOutput === outputEnd;
}

// By tag. A copy's distance is the bytes after its tag under a mask, with high bits from the tag itself.
// Where a loop cannot take a tag, both are 0, and the copy seems to overlap its own source.
const LENGTHS = memory.data(256 * 4, 4);
const MASKS = memory.data(256 * 4, 4);
const HIGH_BITS = memory.data(256 * 4, 4);
const NUMBER_MASKS = memory.data(256 * 4, 4);
const NUMBER_HIGH_BITS = memory.data(256 * 4, 4);

function prepareTags(): void {
  for (let tag: u32 = 0; tag < 256; tag++) {
    const kind = tag & 3;
    const length = kind === SHORT_COPY ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    const mask = kind === FAR_COPY ? 0 : (1 << (8 * kind)) - 1;
    const highBits = kind === SHORT_COPY ? (tag >> 5) << 8 : 0;
    store<u32>(4 * tag, length, LENGTHS);
    store<u32>(4 * tag, mask, MASKS);
    store<u32>(4 * tag, highBits, HIGH_BITS);
    store<u32>(4 * tag, length <= 8 ? mask : 0, NUMBER_MASKS);
    store<u32>(4 * tag, length <= 8 ? highBits : 0, NUMBER_HIGH_BITS);
  }
}

/** One new byte, then seven from eight bytes back. That is what becomes of each value of a 64-bit id that counts up. */
function isCounterStep(from: usize): bool {
  return (load<u32>(from) & 0xffff00ff) === 0x080d0000;
}

/** Copying would make each value wait for the stores of the one before. */
function expandCounter(inputEnd: usize, outputEnd: usize): void {
  const upperBytes = load<u64>(nextOutput - 8) & ~0xff;
  let from = nextInput;
  let to = nextOutput;
  for (; from < inputEnd && to < outputEnd && isCounterStep(from); from += 4, to += 8) {
    store<u64>(to, upperBytes | load<u8>(from, 1));
  }
  nextInput = from;
  nextOutput = to;
}

/** A literal of up to 4 bytes and then a copy of up to 8, as most numbers become. One load gives both elements. */
function expandNumbers(inputEnd: usize, output: usize, outputEnd: usize): void {
  let from = nextInput;
  let to = nextOutput;
  // A pair gives at most three times its size, so this guards the output too.
  const end = min(inputEnd, from + (outputEnd - to) / 3);
  while (from < end) {
    const pair = load<u64>(from);
    if (u32(pair) & 0xf3) break;
    const copy = u32(pair >> (2 * (u32(pair) & 12) + 16));
    const lastNewByte: usize = (u32(pair) & 12) >> 2;
    const tag: usize = 4 * (copy & 0xff);
    const length: usize = load<u32>(tag, LENGTHS);
    const distance = ((copy >> 8) & load<u32>(tag, NUMBER_MASKS)) | load<u32>(tag, NUMBER_HIGH_BITS);
    const source = to + lastNewByte + 1 - distance;
    if (source + length > to) break;
    // Before the literal is stored, or the load would have to wait for that store.
    const repeated = load<u64>(source);
    if (source < output) break;
    store<u32>(to, u32(pair >> 8));
    to += lastNewByte;
    store<u64>(to, repeated, 1);
    to += length + 1;
    from += lastNewByte + 3 + (copy & 3);
  }
  nextInput = from;
  nextOutput = to;
}

/** A copy, perhaps after a literal of up to 16 bytes. Text mixes their kinds and lengths at random, so none is a branch. */
function expandText(inputEnd: usize, output: usize, outputEnd: usize): void {
  let from = nextInput;
  let to = nextOutput;
  while (from < inputEnd) {
    const first: u32 = load<u8>(from);
    const isShortLiteral = u32((i32(first & 0xc3) - 1) >> 31);
    v128.store(to, v128.load(from, 1));
    to += ((first >> 2) + 1) & isShortLiteral;
    from += ((first >> 2) + 2) & isShortLiteral;

    const tag: usize = load<u8>(from);
    const length: usize = load<u32>(4 * tag, LENGTHS);
    const source = to - ((load<u32>(from, 1) & load<u32>(4 * tag, MASKS)) | load<u32>(4 * tag, HIGH_BITS));
    // The loads between these tests keep the compiler from merging them, which takes more instructions.
    if (source + length > to) break;
    const firstQuarter = v128.load(source);
    if (source < output) break;
    const secondQuarter = v128.load(source, 16);
    if (to + length > outputEnd) break;
    const thirdQuarter = v128.load(source, 32);
    const fourthQuarter = v128.load(source, 48);
    v128.store(to, firstQuarter);
    v128.store(to, secondQuarter, 16);
    v128.store(to, thirdQuarter, 32);
    v128.store(to, fourthQuarter, 48);
    to += length;
    from += 1 + (tag & 3);
  }
  nextInput = from;
  nextOutput = to;
}

function expandElement(inputEnd: usize, output: usize, outputEnd: usize): bool {
  const tag: usize = load<u8>(nextInput++);
  const kind = u32(tag) & 3;
  const operand = load<u32>(nextInput);
  let length: usize = load<u32>(4 * tag, LENGTHS);
  if (kind === LITERAL) {
    if (length > LONGEST_TAGGED) {
      const sizeBytes = u32(length) - LONGEST_TAGGED;
      length = (operand & (u32.MAX_VALUE >> (32 - 8 * sizeBytes))) + 1;
      nextInput += sizeBytes;
    }
    if (nextInput > inputEnd || length > inputEnd - nextInput || length > outputEnd - nextOutput) return false;
    if (length > 256) memory.copy(nextOutput, nextInput, length);
    else copyWords(nextOutput, nextInput, length);
    nextInput += length;
  } else {
    const near = (operand & load<u32>(4 * tag, MASKS)) | load<u32>(4 * tag, HIGH_BITS);
    const distance: usize = kind === FAR_COPY ? operand : near;
    if (distance - 1 >= nextOutput - output || length > outputEnd - nextOutput) return false;
    copyMatch(nextOutput, distance, length);
    nextInput += kind === FAR_COPY ? 4 : kind;
  }
  nextOutput += length;
  return true;
}
