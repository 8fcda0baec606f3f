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
