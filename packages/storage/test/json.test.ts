import { atOnce } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPieces } from '../src/index.ts';
import { parseJson } from '../src/json/index.ts';

const parsed = (text) => atOnce(parseJson(Buffer.from(text)));
const SLICE = 16 * 1024;

test('a value is read as JSON.parse reads it, wherever a slice ends in it', () => {
  const texts = fc.json({ stringUnit: 'binary' }).filter((text) => !/\d{16}/.test(text));
  fc.assert(
    fc.property(texts, fc.nat(), (text, cut) => {
      const padding = ' '.repeat(SLICE - (cut % Buffer.byteLength(text)));
      expect(parsed(padding + text)).toEqual(JSON.parse(text));
    }),
    { numRuns: 500 },
  );
});

test('only integers that a double would round become bigints', () => {
  const numbers = '[9007199254740991, 9007199254740993, -9223372036854775808, 1e30, 1E30, 9007199254740993.5]';
  expect(parsed(numbers)).toEqual([2 ** 53 - 1, 2n ** 53n + 1n, -(2n ** 63n), 1e30, 1e30, 2 ** 53 + 2]);
});

test('a byte order mark is dropped before the text, and kept in a string', () => {
  expect(parsed('\uFEFF["\uFEFF", "p=\uFEFFa", "\\ufeff"]')).toEqual(['\uFEFF', 'p=\uFEFFa', '\uFEFF']);
});

test('__proto__ is a key like any other', () => {
  expect(Object.entries(parsed('{"__proto__": {"a": 1}}'))).toEqual([['__proto__', { a: 1 }]]);
});

test('a key may be repeated only with the same value', () => {
  expect(parsed('{"a": [1], "a": [1]}')).toEqual({ a: [1] });
  expect(() => parsed('{"a": [1], "a": [2]}')).toThrow('the key "a" has two values');
});

test.each([
  ['', 'at its end, after 0 bytes'],
  ['{"a": [1, 2', 'at its end, after 11 bytes'],
  ['{"a" 1}', 'near byte 5'],
  ['{} x', 'near byte 3'],
  [`["${'é'.repeat(SLICE)}",]`, `near byte ${2 * SLICE + 4}`],
])('broken text %# is refused with its place', (text, place) => {
  expect(() => parsed(text)).toThrow(SyntaxError);
  expect(() => parsed(text)).toThrow(place);
});

test.each([0, 1, 256, 257, 1000])('the pieces of an object with %i items are what JSON.stringify gives', (length) => {
  const items = Array.from({ length }, (_, i) => ({ i }));
  const document = { absent: undefined, 'a "key"': null, items, nested: { items: [[]] } };
  expect(String(Buffer.concat(atOnce(jsonPieces(document, JSON.stringify))))).toBe(JSON.stringify(document));
});
