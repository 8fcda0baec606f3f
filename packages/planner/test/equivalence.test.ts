import * as core from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { distinctExprs, Meanings, sameMeaning } from '../src/logical/equivalence.ts';
import { fingerprintOf } from '../src/logical/fingerprint.ts';

const { allOf, anyOf, BIGINT, columnRef, compare, DOUBLE, inList, literal, MIRRORED, STRING } = core;
const CONTEXT = { timeZone: 'UTC' };
const a = columnRef(1, 'a', BIGINT);
const number = (n) => literal(BigInt(n), BIGINT);
const call = (name, ...args) => core.resolveCall(name, args, CONTEXT);

/** Two spellings of one expression. */
const { condition: TWINS } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(a, columnRef(2, 'b', BIGINT), number(1), number(2)).map((leaf) => [leaf, { ...leaf }]),
    fc
      .tuple(fc.constantFrom('+', '*'), tie('value'), tie('value'))
      .map(([name, x, y]) => [call(name, x[0], y[0]), call(name, y[1], x[1])]),
  ),
  condition: fc.oneof(
    { maxDepth: 3 },
    fc
      .tuple(fc.constantFrom('=', '<=>', '<', '>='), tie('value'), tie('value'))
      .filter(([, x, y]) => !sameMeaning(x[0], y[0]))
      .map(([op, x, y]) => [compare(op, x[0], y[0]), compare(MIRRORED[op], y[1], x[1])]),
    fc
      .tuple(fc.constantFrom(core.and, core.or), tie('condition'), tie('condition'), tie('condition'))
      .map(([join, x, y, z]) => [join(join(x[0], y[0]), z[0]), join(z[1], join(x[1], y[1]))]),
  ),
}));

test('the order and the brackets of operands change neither meaning nor fingerprint', () => {
  fc.assert(
    fc.property(TWINS, ([one, other]) => fingerprintOf(one) === fingerprintOf(other) && sameMeaning(one, other)),
  );
});

test('expressions with one fingerprint are still told apart', () => {
  const alike = [
    literal(0, DOUBLE),
    literal(-0, DOUBLE),
    literal(Number.NaN, DOUBLE),
    literal(null, DOUBLE),
    number(0),
  ];
  expect(new Set(alike.map(fingerprintOf)).size).toBe(1);
  const meanings = new Meanings(alike);
  expect(alike.map((expr) => meanings.find({ ...expr }))).toEqual([0, 1, 2, 3, 4]);
});

test.each([
  ['ids that round to one double', (i) => compare('=', a, number(2n ** 62n + BigInt(i)))],
  ['texts that differ in the middle', (i) => literal(`${'a'.repeat(200)}${i}${'b'.repeat(4000)}`, STRING)],
  ['pairs', (i) => allOf([compare('>', a, number(i % 100)), compare('<', a, number(Math.floor(i / 100)))])],
])('%s seldom share a fingerprint', (_, make) => {
  expect(new Set(Array.from({ length: 5000 }, (_, i) => fingerprintOf(make(i)))).size).toBeGreaterThan(4990);
});

test('a repeat of a long list is found, and one that differs in a member is not', () => {
  const listUpTo = (last) => inList(a, [...Array.from({ length: 5000 }, (_, i) => number(i)), number(last)]);
  expect(distinctExprs([listUpTo(-1), listUpTo(-2), listUpTo(-1)])).toHaveLength(2);
});

test('a nondeterministic expression repeats nothing', () => {
  const random = anyOf([compare('<', call('rand'), literal(0.5, DOUBLE))]);
  expect(distinctExprs([random, random, random])).toHaveLength(3);
});
