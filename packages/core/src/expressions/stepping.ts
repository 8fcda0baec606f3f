import type { Steps } from '../memory/steps.ts';
import type { Expr } from './expr.ts';
import { boundedSize, childrenOf, NODES_PER_STEP, someChild } from './tree.ts';

/** Gives the short expressions to `visit`, with pauses among many, and each long one to `visitLong`. */
export function* forEachExprInSteps(
  exprs: readonly Expr[],
  visit: (expr: Expr) => void,
  visitLong: (expr: Expr) => Steps<void>,
): Steps<void> {
  for (let i = 0, nodes = 0; i < exprs.length; i++) {
    const size = boundedSize(exprs[i]);
    if (size <= NODES_PER_STEP) visit(exprs[i]);
    else yield* visitLong(exprs[i]);
    nodes += size;
    if (nodes < NODES_PER_STEP) continue;
    nodes = 0;
    yield;
  }
}

/** Visits each node before its children. */
export function forEachNodeInSteps(exprs: readonly Expr[], visit: (node: Expr) => void): Steps<void> {
  const visitAll = (node: Expr): boolean => {
    visit(node);
    return someChild(node, visitAll);
  };
  return forEachExprInSteps(exprs, visitAll, (long) => {
    visit(long);
    return forEachNodeInSteps(childrenOf(long), visit);
  });
}
