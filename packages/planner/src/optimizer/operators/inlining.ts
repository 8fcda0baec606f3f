import { childrenOf, type Expr, someNode, substitute } from '@coppice/core';
import { definitionsOf } from '../../logical/build.ts';
import type { Plan } from '../../logical/plan.ts';
import { beforeGrouping } from '../facts/group-keys.ts';

export type UnaryPlan = Extract<Plan, { input: Plan }>;

/** A condition that may pass an operator, in terms of that operator's input. */
export function restatedBelow(operator: UnaryPlan, condition: Expr): Expr {
  if (operator.kind === 'aggregate') return beforeGrouping(condition, operator.keys);
  return operator.kind === 'project' ? substitute(condition, definitionsOf(operator.items)) : condition;
}

export function staysSmallBelow(operator: UnaryPlan, condition: Expr): boolean {
  if (operator.kind === 'aggregate') return staysSmallWhenInlined(condition, definitionsOf(operator.keys));
  return operator.kind !== 'project' || staysSmallWhenInlined(condition, definitionsOf(operator.items));
}

/** How often the expressions mention each column, by id. */
export function countUses(exprs: readonly Expr[]): Map<number, number> {
  const uses = new Map<number, number>();
  const count = (node: Expr): boolean => {
    if (node.kind === 'column') uses.set(node.id, (uses.get(node.id) ?? 0) + 1);
    return false;
  };
  for (const expr of exprs) someNode(expr, count);
  return uses;
}

const MOST_COPIED_NODES = 50_000;

/** Thirty subqueries that each select `a + a AS a` would otherwise turn one filter into a billion nodes. */
export function staysSmallWhenInlined(expr: Expr, definitions: ReadonlyMap<number, Expr>): boolean {
  if ([...definitions.values()].every(({ kind }) => kind === 'column')) return true;
  let copied = 0;
  for (const [id, uses] of countUses([expr])) {
    const definition = definitions.get(id);
    if (definition && uses > 1) copied += (uses - 1) * (nodeCount(definition) - 1);
  }
  return copied <= MOST_COPIED_NODES && staysShallowWhenInlined(expr, definitions);
}

const DEEPEST_INLINED = 500;

/** Hundreds of steps that each replace a column would otherwise become one expression too deep for the stack. */
export function staysShallowWhenInlined(expr: Expr, definitions: ReadonlyMap<number, Expr>): boolean {
  return expr.kind === 'column' || depthOf(expr, definitions) <= Math.max(DEEPEST_INLINED, depthOf(expr));
}

function depthOf(expr: Expr, definitions?: ReadonlyMap<number, Expr>): number {
  const definition = expr.kind === 'column' && definitions?.get(expr.id);
  if (definition) return depthOf(definition);
  return 1 + childrenOf(expr).reduce((deepest, child) => Math.max(deepest, depthOf(child, definitions)), 0);
}

function nodeCount(expr: Expr): number {
  return childrenOf(expr).reduce((count, child) => count + nodeCount(child), 1);
}
