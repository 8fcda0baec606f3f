import { childrenOf, type Expr, mapChildren, type Steps, someNode, transformUp } from '@coppice/core';
import type { Plan } from '../logical/plan.ts';
import { mapExprs, transformPlanUp } from '../logical/tree.ts';

type Rewrite = (expr: Expr) => Expr;

/** A plan or an expression of up to this many nodes is rewritten without a pause. */
export const NODES_PER_STEP = 500;

/** Rewrites each node of a plan's expressions after its children, in the order that the plain walks take. */
export function* rewriteExprsInSteps(plan: Plan, rewrite: Rewrite): Steps<Plan> {
  const mapRoots = (change: Rewrite): Plan => transformPlanUp(plan, (node) => mapExprs(node, change));
  const roots: Expr[] = [];
  mapRoots((root) => {
    roots.push(root);
    return root;
  });
  return mapRoots(inOrder(yield* rewriteEach(roots, rewrite)));
}

function* rewriteEach(exprs: readonly Expr[], rewrite: Rewrite): Steps<Expr[]> {
  const rewritten = exprs.slice();
  let nodes = 0;
  for (let i = 0; i < exprs.length; i++) {
    const expr = exprs[i];
    const isLeaf = expr.kind === 'literal' || expr.kind === 'column';
    const size = isLeaf ? 1 : boundedSize(expr);
    if (size <= NODES_PER_STEP) rewritten[i] = isLeaf ? rewrite(expr) : transformUp(expr, rewrite);
    else rewritten[i] = rewrite(mapChildren(expr, inOrder(yield* rewriteEach(childrenOf(expr), rewrite))));
    nodes += size;
    if (nodes < NODES_PER_STEP) continue;
    nodes = 0;
    yield;
  }
  return rewritten;
}

/** It stops counting once there are too many for a step. */
function boundedSize(expr: Expr): number {
  let nodes = 0;
  someNode(expr, () => ++nodes > NODES_PER_STEP);
  return nodes;
}

/** Gives the next of the expressions on each call. */
function inOrder(exprs: readonly Expr[]): Rewrite {
  let next = 0;
  return () => exprs[next++];
}
