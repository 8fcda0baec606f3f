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

const TERMS = 3000;
const constants = Array.from({ length: TERMS }, (_, i) => core.literal((i * 7919) % TERMS, INT));
const tests = constants.map((constant, i) => core.compare('=', [a, b, c][i % 3], constant));
const LONG = Object.entries({
  OR: () => core.anyOf([...tests, core.isNull(d)]),
  IN: () => core.inList(a, [...constants, d]),
  CASE: () => ({ kind: 'case', branches: tests.map((when) => ({ when, result: b })), otherwise: d }),
  lambda: () => ({ kind: 'lambda', params: [b], body: core.anyOf([...tests, core.isNull(d)]) }),
});

/** The result, and how many times `count` was called in the busiest step. */
function stepThrough(start) {
  let [inStep, most] = [0, 0];
  const steps = start(() => ++inStep);
  for (;;) {
    const { done, value } = steps.next();
    [inStep, most] = [0, Math.max(most, inStep)];
    if (done) return { value, most };
  }
}

test.each(LONG)('a property of a long %s is worked out in steps, and then known', (_, make) => {
  const expr = make();
  const sizeWith = (count) =>
    core.remembering((node, of) => count() && core.childrenOf(node).reduce((sum, child) => sum + of(child), 1));
  let [sizeOf, computed] = [undefined, 0];
  const { value, most } = stepThrough((count) => {
    sizeOf = sizeWith(() => ++computed && count());
    return sizeOf.inSteps(expr);
  });
  expect([value, computed]).toEqual([sizeWith(() => true)(expr), value]);
  expect(most).toBeLessThan(TERMS / 3);
  expect([sizeOf(expr), computed]).toEqual([value, value]);
});

test.each(LONG)('the nodes of a long %s are visited in steps, in their order', (_, make) => {
  const [expr, atOnce, inSteps] = [make(), [], []];
  core.someNode(expr, (node) => !atOnce.push(node));
  const { most } = stepThrough((count) => core.forEachNodeInSteps([expr], (node) => inSteps.push(node) && count()));
  expect(inSteps.map((node, i) => node === atOnce[i])).toEqual(atOnce.map(() => true));
  expect(most).toBeLessThan(TERMS / 3);
});

test.each(LONG)('the columns of a long %s are the same in steps, and are not looked for again', (_, make) => {
  const columns = core.columnsOf([e, make()]);
  let reads = 0;
  const expr = new Proxy(make(), { get: (node, key) => (key === 'kind' || key === 'params' || ++reads) && node[key] });
  expect(core.atOnce(core.columnsOfInSteps([e, expr]))).toEqual(columns);
  reads = 0;
  expect([core.columnsOf([e, expr]), reads]).toEqual([columns, 0]);
});

test('the members of a long IN are printed in the order of their texts', () => {
  const texts = constants.map(({ value }) => String(value)).sort();
  const steps = core.formatExprInSteps(core.inList(a, constants), { timeZone: 'UTC' }, {});
  expect(core.atOnce(steps)).toBe(`c1 INSET ${texts.join(', ')}`);
});

test('as SQL they keep their own order, and printing them pauses', () => {
  const print = () => core.formatSqlInSteps(core.inList(a, constants), { timeZone: 'UTC' });
  expect(core.atOnce(print())).toBe(`c1 IN (${constants.map(({ value }) => value).join(', ')})`);
  expect([...print()].length).toBeGreaterThan(constants.length);
});
