import { and, anyOf, atOnce, columnRef, compare, INT, literal, TRUE } from '@coppice/core';
import { expect, test } from 'vitest';
import { rewriteDown, rewriteUp } from '../src/logical/plan-walk.ts';
import { constantPropagation } from '../src/optimizer/expressions/constant-propagation.ts';

const a = columnRef(1, 'a', INT);
const LOCAL = { kind: 'local', columns: [a], rows: [] };
const filter = (condition, input = LOCAL) => ({ kind: 'filter', condition, input });
const union = (...inputs) => ({ kind: 'union', columns: [a], inputs });
const terms = Array.from({ length: 3000 }, (_, i) => and(compare('=', a, literal(i, INT)), compare('>', a, a)));

/** What was visited in each step. */
function visitsOf(walk, plan) {
  const steps = [[]];
  const note = (node, depth) => steps.at(-1).push(`${node.kind} ${depth}`) && node;
  for (const _ of walk(plan, note)) steps.push([]);
  return steps;
}

test('a small plan is walked in one step, and comes back as it was', () => {
  const plan = union(filter(TRUE), LOCAL);
  expect(visitsOf(rewriteUp, plan)).toEqual([['local 2', 'filter 1', 'local 1', 'union 0']]);
  expect(visitsOf(rewriteDown, plan)).toEqual([['union 0', 'filter 1', 'local 2', 'local 1']]);
  expect(atOnce(rewriteUp(plan, (node) => node))).toBe(plan);
});

test.each([rewriteUp, rewriteDown])('%o pauses before each large operator, and among many small ones', (walk) => {
  const long = filter(anyOf(terms));
  const filtersIn = (step) => step.filter((visit) => visit.startsWith('filter')).length;
  expect(visitsOf(walk, union(long, long, long)).map(filtersIn)).toEqual([0, 1, 1, 1]);
  const lengths = visitsOf(walk, union(...Array(1000).fill(LOCAL))).map(({ length }) => length);
  expect(Math.max(...lengths)).toBeLessThan(50);
});

test('constants are propagated through a long condition in many steps', () => {
  const steps = constantPropagation.apply(filter(anyOf(terms)), {});
  let [step, pauses] = [steps.next(), 0];
  for (; !step.done; step = steps.next()) pauses++;
  expect(pauses).toBeGreaterThan(20);
  const known = (i) => and(terms[i].left, compare('>', literal(i, INT), literal(i, INT)));
  expect(step.value.condition).toEqual(anyOf(terms.map((_, i) => known(i))));
});
