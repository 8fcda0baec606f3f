import { BIGINT, INT, STRING, valueKey, vectorOf, withScratch } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashBytes, hashRows, mix, partitionRows } from '../src/hashing/hash.ts';
import { KeyTable } from '../src/hashing/key-table.ts';
import { ABSENT } from '../src/hashing/slots.ts';
import { expandWord } from '../src/hashing/word-ranges.ts';
import { normalized, orderableTypes, rowsOf, tables } from './vectors.ts';

const anyTable = orderableTypes(1, 3).chain((types) => tables(types));
const insert = (table, { columns, length }) =>
  withScratch(() => [...expandWord(table.insert(columns, length).ids, length)]);
const lookup = (table, { columns, length }) =>
  withScratch(() => [...expandWord(table.lookup(columns, length), length)]);
const batchOf = (types, ...columns) => ({
  length: columns[0].length,
  columns: columns.map((column, i) => vectorOf(types[i], column)),
});

test('ids follow first appearance, and a lookup sees exactly the keys inserted before it', () => {
  fc.assert(
    fc.property(anyTable, ({ types, batches }) => {
      const table = new KeyTable(types);
      const expected = new Map();
      const keys = [];
      for (const batch of batches) {
        const rows = rowsOf([batch]);
        const known = rows.map((row) => expected.get(valueKey(row)) ?? ABSENT);
        expect(lookup(table, batch)).toEqual(known);
        expect(lookup(new KeyTable(types, { data: structuredClone(table.data) }), batch)).toEqual(known);
        for (const row of rows)
          if (!expected.has(valueKey(row))) expected.set(valueKey(row), keys.push(normalized(row)) - 1);
        const ids = rows.map((row) => expected.get(valueKey(row)));
        expect(insert(table, batch)).toEqual(ids);
        expect(lookup(table, batch)).toEqual(ids);
      }
      expect(rowsOf([{ length: table.count, columns: table.keys() }])).toEqual(keys);
    }),
    { seed: 1, numRuns: 250 },
  );
});

test('a set gathers the keys that a table does, whether as bits or hashed', () => {
  const spans = fc.constantFrom(40, 3000, 2 ** 20, 2 ** 31 - 1);
  const numbers = spans.chain((span) => fc.array(fc.option(fc.integer({ min: -span, max: span })), { minLength: 1 }));
  const spreading = fc
    .array(numbers, { minLength: 1 })
    .map((columns) => ({ types: [INT], batches: [...columns, ...columns].map((column) => batchOf([INT], column)) }));
  fc.assert(
    fc.property(fc.oneof(anyTable, spreading), ({ types, batches }) => {
      const keysIn = (table) => {
        for (const { columns, length } of batches) withScratch(() => table.insert(columns, length));
        return rowsOf([{ length: table.count, columns: table.keys() }]);
      };
      expect(keysIn(new KeyTable(types, { isSet: true }))).toEqual(keysIn(new KeyTable(types)));
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('equal keys hash alike whatever their vectors', () => {
  fc.assert(
    fc.property(anyTable, ({ types, batches }) => {
      for (const batch of batches) {
        const alone = rowsOf([batch]).map(
          (row) =>
            hashRows(
              types.map((type, i) => vectorOf(type, [normalized(row[i])])),
              1,
            )[0],
        );
        expect([...hashRows(batch.columns, batch.length)]).toEqual(alone);
      }
    }),
    { seed: 2, numRuns: 100 },
  );
});

test.each([
  ['rising', INT, (i) => i],
  ['falling', INT, (i) => -3 * i],
  ['scattered', INT, (i) => Math.imul(i, 0x9e3779b1)],
  ['dense once there are many', INT, (i) => (i * 7919) % 200_003],
  ['past 32 bits', BIGINT, (i) => BigInt(i) * 4_000_000_007n],
  ['text', STRING, (i) => `customer ${i}`],
])('many keys keep their ids as the table grows: %s', (_, type, keyAt) => {
  const table = new KeyTable([type]);
  const numbers = Array.from({ length: 40_000 }, (_, i) => i);
  for (let start = 0; start < numbers.length; start += 2000) {
    insert(table, batchOf([type], numbers.slice(Math.max(0, start - 500), start + 2000).map(keyAt)));
  }
  const all = batchOf([type], [...numbers, 40_000].map(keyAt));
  expect(lookup(table, all).join()).toBe([...numbers, ABSENT].join());
  const { ends } = partitionRows(all.columns, all.length, 8);
  for (const [i, end] of ends.entries()) expect(Math.abs(end - (ends[i - 1] ?? 0) - 5000)).toBeLessThan(500);
});

test('keys with one hash stay apart', () => {
  const types = [INT, INT];
  const firsts = [1, 2 ** 30, -(2 ** 30), 2 ** 30];
  const colliding = batchOf(
    types,
    firsts,
    firsts.map((first) => mix(0, first)),
  );
  const table = new KeyTable(types);
  expect(insert(table, colliding)).toEqual([0, 1, 2, 1]);
  expect(lookup(table, colliding)).toEqual([0, 1, 2, 1]);
  expect(lookup(table, batchOf(types, [7], [mix(0, 7)]))).toEqual([ABSENT]);

  const texts = Array.from({ length: 200_000 }, (_, i) => Math.imul(i, 0x2545f491).toString(2));
  const batch = batchOf([STRING], texts);
  expect(new Set(hashBytes(batch.columns[0])).size).toBeLessThan(texts.length);
  expect(new KeyTable([STRING]).insert(batch.columns, batch.length).added.length).toBe(texts.length);
});

test.each([
  ['the last word rises', (n) => [n % 3, 1000 * n]],
  ['the first word rises', (n) => [1000 * n, n % 3]],
  ['a word falls', (n) => [7, -1000 * n]],
  ['a later word begins to vary', (n) => [1000 * n, Math.floor(n / 2500)]],
])('sparse keys keep their ids while %s', (_, keyOf) => {
  const table = new KeyTable([INT, INT]);
  const ids = Array.from({ length: 4000 }, (_, n) => n);
  const keys = (part) => batchOf([INT, INT], ...[0, 1].map((i) => part.map((n) => keyOf(n)[i])));
  for (let end = 100; end <= ids.length; end += 100) {
    expect(insert(table, keys(ids.slice(end - 100, end)))).toEqual(ids.slice(end - 100, end));
    expect(lookup(table, keys(ids))).toEqual(ids.map((n) => (n < end ? n : ABSENT)));
  }
});

test('long strings that differ in one byte stay apart, in a table too large for the cache', () => {
  const texts = Array.from({ length: 9000 }, (_, n) => `${'x'.repeat(n % 90)}${n}`.padEnd(60 + (n % 50), 'y'));
  const table = new KeyTable([STRING]);
  const ids = [...texts.keys()];
  expect(insert(table, batchOf([STRING], [...texts, ...texts]))).toEqual([...ids, ...ids]);
  const copy = new KeyTable([STRING], { data: structuredClone(table.data) });
  const asked = texts.flatMap((text) => [text, text.replace('y', 'z').concat(text.includes('y') ? '' : 'z')]);
  expect(lookup(copy, batchOf([STRING], asked))).toEqual(ids.flatMap((id) => [id, ABSENT]));
});
