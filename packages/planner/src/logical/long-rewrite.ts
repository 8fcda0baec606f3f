import { atOnce, boundedSize, type Expr, mapChildren, NODES_PER_STEP, type Steps } from '@coppice/core';
import type { Plan } from './plan.ts';
import { mapExprs, transformPlanUp } from './tree.ts';

type Rewrite = (expr: Expr) => Expr;
/** One that may take long over a node's many children gives its steps. */
type NodeRewrite = (expr: Expr) => Expr | Steps<Expr>;

/** One rewrite in two forms, since pausing at every node would take several times as long. */
export interface Rewriter {
  readonly short: Rewrite;
  long(expr: Expr): Steps<Expr>;
}

/** Rewrites each node after its children. */
export function bottomUp(rewrite: NodeRewrite): Rewriter {
  const rewriter: Rewriter = descending(() => rewriter, rewrite);
  return rewriter;
}

/** Rewrites each node after its children, which get the rewriter that `below` gives. Without one they stay. */
export function descending(
  below: (expr: Expr) => Rewriter | undefined,
  rewrite: NodeRewrite = (expr) => expr,
): Rewriter {
  return {
    short(expr) {
      const rewriter = below(expr);
      const rewritten = rewrite(rewriter ? mapChildren(expr, rewriter.short) : expr);
      if (rewritten === expr) return expr;
      return 'kind' in rewritten ? rewritten : atOnce(rewritten);
    },
    *long(expr) {
      const rewriter = below(expr);
      const rewritten = rewrite(rewriter ? yield* rewriteChildren(expr, rewriter) : expr);
      return 'kind' in rewritten ? rewritten : yield* rewritten;
    },
  };
}

/** Rewrites the expressions of each operator, after those of its inputs. */
export function rewritePlanExprs(plan: Plan, rewriter: Rewriter): Steps<Plan> {
  return rewriteParts((change) => transformPlanUp(plan, (node) => mapExprs(node, change)), rewriter);
}

/** Rewrites the expressions of one operator. */
export function rewriteOwnExprs(plan: Plan, rewriter: Rewriter): Steps<Plan> {
  return rewriteParts((change) => mapExprs(plan, change), rewriter);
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
