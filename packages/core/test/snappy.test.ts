import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kernelBytes, kernels, withScratch } from '../src/index.ts';

const FIRST_VALUE = [7 << 2, 1, 0, 0, 0, 0, 0, 0, 9];
const COPY_OF_SEVEN = [0x0d, 8];

test.each([
  ['alone', [], []],
  ['after the step of a counter', [0, 2, ...COPY_OF_SEVEN], [2, 0, 0, 0, 0, 0, 0, 9]],
])('a last literal of one byte, %s, is not continued by what lies after the block', (_, elements, bytes) => {
  const expected = [...FIRST_VALUE.slice(1), ...bytes, 42];
  const block = [expected.length, ...FIRST_VALUE, ...elements, 0, 42];
  withScratch(() => {
    const [input, output] = [kernelBytes(block.length + COPY_OF_SEVEN.length), kernelBytes(expected.length)];
    input.set([...block, ...COPY_OF_SEVEN]);
    expect(kernels().decompressSnappy(input.byteOffset, block.length, output.byteOffset, output.length)).toBe(1);
    expect([...output]).toEqual(expected);
  });
});

const literal = (most) => fc.uint8Array({ minLength: 1, maxLength: most }).map((bytes) => ({ bytes }));
const copy = (longest, furthest) =>
  fc.record({
    length: fc.integer({ min: 1, max: longest }),
    distance: fc.integer({ min: 1, max: furthest }),
    kind: fc.constantFrom(1, 1, 2, 2, 3),
  });
const counterStep = fc.tuple(literal(1), fc.constant({ length: 7, distance: 8, kind: 1 }));
const stretchOf = (step) => fc.array(step, { maxLength: 60, size: 'max' }).map((steps) => steps.flat());
const elementLists = fc
  .array(
    fc.oneof(
      stretchOf(counterStep),
      stretchOf(fc.tuple(literal(4), copy(8, 40))),
      stretchOf(fc.oneof(literal(18), literal(200), copy(64, 3000), copy(64, 20))),
    ),
    { maxLength: 6 },
  )
  .map((stretches) => [{ bytes: FIRST_VALUE.slice(1) }, ...stretches.flat()]);

/** With `overreach`, that one of the copies begins a byte before the output. */
function encode(elements, overreach) {
  const [block, plain] = [[0], []];
  for (const element of elements) {
    const { bytes, length, kind } = element;
    if (bytes) {
      block.push(...(bytes.length > 60 ? [60 << 2, bytes.length - 1] : [(bytes.length - 1) << 2]), ...bytes);
      plain.push(...bytes);
      continue;
    }
    const distance = element === overreach ? plain.length + 1 : Math.min(element.distance, plain.length);
    const [low, high] = [distance & 255, distance >> 8];
    if (kind === 1 && length >= 4 && length <= 11 && high < 8) block.push((high << 5) | ((length - 4) << 2) | 1, low);
    else if (kind === 3) block.push(((length - 1) << 2) | 3, low, high, 0, 0);
    else block.push(((length - 1) << 2) | 2, low, high);
    for (let i = 0; i < length; i++) plain.push(plain.at(-distance) ?? 0);
  }
  return { block, plain };
}

function decompress(block, size) {
  return withScratch(() => {
    const [input, output, after] = [kernelBytes(block.length), kernelBytes(size), kernelBytes(256).fill(7)];
    input.set(block);
    const isValid = kernels().decompressSnappy(input.byteOffset, input.length, output.byteOffset, size);
    expect(after.every((byte) => byte === 7)).toBe(true);
    return isValid ? Buffer.from(output) : undefined;
  });
}

test('any mix of elements expands rightly, and no wrong size or distance passes or writes past the padding', () => {
  const property = fc.property(elementLists, fc.nat(), (elements, pick) => {
    const { block, plain } = encode(elements);
    expect(decompress(block, plain.length)?.equals(Buffer.from(plain))).toBe(true);
    expect(decompress(block, pick % plain.length)).toBeUndefined();
    expect(decompress(block.slice(0, pick % block.length), plain.length)).toBeUndefined();
    const copies = elements.filter(({ bytes }) => !bytes);
    if (copies.length > 0)
      expect(decompress(encode(elements, copies[pick % copies.length]).block, plain.length)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
