import { type Expr, isDeterministic, isLeaf, substitute } from '@coppice/core';
import { definitionsOf } from '../../logical/build.ts';
import { exprsOf, mapExprs } from '../../logical/tree.ts';
import { bottomUpRule, type Rule } from '../rule.ts';
import { countUses, staysShallowWhenInlined } from './inlining.ts';

/**
 * Merges a projection into the projection or aggregate above it, unless that would compute something twice.
 * `SELECT r, r FROM (SELECT rand() AS r FROM t)` must give the same number in both columns.
 */
export const collapseProject: Rule = bottomUpRule('CollapseProject', ['project', 'aggregate'], (plan) => {
  if (plan.input.kind !== 'project') return plan;
  const definitions = definitionsOf(plan.input.items);
  const uses = countUses(exprsOf(plan));
  for (const [id, definition] of definitions) {
    if (!isDeterministic(definition) || ((uses.get(id) ?? 0) > 1 && !isFree(definition))) return plan;
  }
  if (!exprsOf(plan).every((expr) => staysShallowWhenInlined(expr, definitions))) return plan;
  return mapExprs({ ...plan, input: plan.input.input }, (expr) => substitute(expr, definitions));
});

function isFree(expr: Expr): boolean {
  return isLeaf(expr) || (expr.kind === 'field' && isFree(expr.input));
}
