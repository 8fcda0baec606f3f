import { isDeterministic, isLeaf, type SortKey, substitute } from '@coppice/core';
import { definitionsOf, idsOf } from '../../logical/build.ts';
import { distinctExprs, sameMeaning } from '../../logical/equivalence.ts';
import { outputOf, type Plan, passThrough, type Window } from '../../logical/plan.ts';
import { readsOnly } from '../../logical/predicates.ts';
import { exprsOf, mapExprs } from '../../logical/tree.ts';
import { bottomUpRule, type Rule } from '../rule.ts';

/**
 * Makes one of two windows that partition and sort alike, also across a projection that only picks and renames.
 * Not if the upper reads the lower: `SELECT sum(r) OVER w FROM (SELECT rank() OVER w AS r, * FROM t)`.
 */
export const collapseWindow: Rule = bottomUpRule('CollapseWindow', ['window'], (upper) => {
  const { input } = upper;
  if (input.kind !== 'project') return merged(upper, input) ?? upper;
  if (!input.items.every(({ expr }) => isLeaf(expr))) return upper;
  const definitions = definitionsOf(input.items);
  const renamed = mapExprs(upper, (expr) => substitute(expr, definitions));
  const both = renamed.kind === 'window' && merged(renamed, input.input);
  const items = [...input.items, ...upper.calls.map(({ column }) => passThrough(column))];
  return both ? { kind: 'project', items, input: both } : upper;
});

function merged(upper: Window, lower: Plan): Window | undefined {
  if (lower.kind !== 'window' || !sameSpecification(upper, lower)) return undefined;
  const below = idsOf(outputOf(lower.input));
  const isIndependent = exprsOf(upper).every((expr) => isDeterministic(expr) && readsOnly(expr, below));
  return isIndependent ? { ...lower, calls: [...lower.calls, ...upper.calls] } : undefined;
}

function sameSpecification(a: Window, b: Window): boolean {
  return (
    distinctExprs(a.partition, b.partition).length === 0 &&
    distinctExprs(b.partition, a.partition).length === 0 &&
    a.order.length === b.order.length &&
    a.order.every((key, i) => sameKey(key, b.order[i]))
  );
}

function sameKey(a: SortKey, b: SortKey): boolean {
  return a.descending === b.descending && a.nullsFirst === b.nullsFirst && sameMeaning(a.expr, b.expr);
}
