import { expect, test } from 'vitest';
import * as core from '../src/index.ts';

const { BOOLEAN, columnRef, INT } = core;
const [a, b, c, d, e] = [1, 2, 3, 4, 5].map((id) => columnRef(id, `c${id}`, INT));
const branches = [
  { when: a, result: b },
  { when: c, result: d },
];

test.each([
  { kind: 'field', input: a },
  { kind: 'cast', input: a },
  { kind: 'call', args: [a, b] },
  { kind: 'coalesce', args: [a, b] },
  { kind: 'lambda', params: [a], body: b },
  { kind: 'case', branches },
  { kind: 'case', branches, otherwise: e },
  core.not(a),
  core.isNull(a),
  core.compare('<', a, b),
  core.or(a, b),
  core.inList(a, [b, c]),
])('the children of $kind are read in the order in which they are rewritten', (expr) => {
  const rewritten = [];
  core.mapChildren(expr, (child) => rewritten.push(child) && child);
  expect(core.childrenOf(expr)).toEqual(rewritten);
});

test('a search of a large expression is not repeated, even under a new parent', () => {
  let visits = 0;
  const readsB = core.searchFor((node) => ++visits > 0 && node === b);
  const long = core.anyOf(Array.from({ length: 1000 }, (_, i) => columnRef(10 + i, 'x', BOOLEAN)));
  expect([readsB(long), visits]).toEqual([false, 1999]);
  expect([readsB(core.and(long, b)), visits]).toEqual([true, 2001]);
});
