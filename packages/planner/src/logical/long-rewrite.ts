import { type Expr, mapChildren, type Steps, someNode, transformUp } from '@coppice/core';
import type { Plan } from './plan.ts';
import { mapExprs, transformPlanUp } from './tree.ts';

type Rewrite = (expr: Expr) => Expr;

/** An expression of up to this many nodes is short. */
const NODES_PER_STEP = 500;

/** One rewrite in two forms, since pausing at every node would take several times as long. */
export interface Rewriter {
  readonly short: Rewrite;
  long(expr: Expr): Steps<Expr>;
}

/** Rewrites each node after its children. */
export function bottomUp(rewrite: Rewrite): Rewriter {
  return { short: (expr) => transformUp(expr, rewrite), long: (expr) => transformUpInSteps(expr, rewrite) };
}

function* transformUpInSteps(expr: Expr, rewrite: Rewrite): Steps<Expr> {
  return rewrite(yield* rewriteChildren(expr, bottomUp(rewrite)));
}

/** Rewrites the expressions of each operator, after those of its inputs. */
export function rewritePlanExprs(plan: Plan, rewriter: Rewriter): Steps<Plan> {
  return rewriteParts((change) => transformPlanUp(plan, (node) => mapExprs(node, change)), rewriter);
}

export function rewriteChildren(expr: Expr, rewriter: Rewriter): Steps<Expr> {
  return rewriteParts((change) => mapChildren(expr, change), rewriter);
}

/** `map` cannot pause, so it runs once to list the parts and once more to put in what they became. */
function* rewriteParts<T>(map: (change: Rewrite) => T, rewriter: Rewriter): Steps<T> {
  const parts: Expr[] = [];
  const whole = map((part) => {
    parts.push(part);
    return part;
  });
  const rewritten = yield* rewriteEach(parts, rewriter);
  let next = 0;
  return rewritten === parts ? whole : map(() => rewritten[next++]);
}

/** Gives `exprs` itself when nothing changed. */
export function* rewriteEach(exprs: readonly Expr[], rewriter: Rewriter): Steps<readonly Expr[]> {
  let rewritten: Expr[] | undefined;
  for (let i = 0, nodes = 0; i < exprs.length; i++) {
    const size = boundedSize(exprs[i]);
    const expr = size <= NODES_PER_STEP ? rewriter.short(exprs[i]) : yield* rewriter.long(exprs[i]);
    if (expr !== exprs[i]) {
      rewritten ??= exprs.slice();
      rewritten[i] = expr;
    }
    nodes += size;
    if (nodes < NODES_PER_STEP) continue;
    nodes = 0;
    yield;
  }
  return rewritten ?? exprs;
}

/** It stops counting once there are too many for a step. */
function boundedSize(expr: Expr): number {
  if (expr.kind === 'literal' || expr.kind === 'column') return 1;
  let nodes = 0;
  someNode(expr, () => ++nodes > NODES_PER_STEP);
  return nodes;
}
