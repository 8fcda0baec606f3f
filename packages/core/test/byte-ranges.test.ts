import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyRange, sameBytes, viewOf } from '../src/memory/ranges.ts';

// These bytes spell both zeros and many NaNs, where doubles and their bits part ways.
const bytes = fc.array(fc.constantFrom(0, 0, 0, 0, 0, 0, 0x80, 0xff, 0xf1, 0x7f), {
  minLength: 1,
  maxLength: 80,
  size: 'max',
});

test('ranges are copied and compared bit for bit', () => {
  const property = fc.property(bytes, fc.nat(), fc.constantFrom(1, 0x80), (values, place, bit) => {
    const [source, target] = [Uint8Array.from(values), new Uint8Array(values.length + 3)];
    copyRange(viewOf(source), 0, viewOf(target), 3, source.length);
    expect(target.subarray(3)).toEqual(source);
    expect(sameBytes(viewOf(source), 0, viewOf(target), 3, source.length)).toBe(true);
    target[3 + (place % source.length)] ^= bit;
    expect(sameBytes(viewOf(source), 0, viewOf(target), 3, source.length)).toBe(false);
  });
  fc.assert(property, { seed: 7, numRuns: 3000 });
});
