import { atOnce, boundedSize, childrenOf, type Expr, mapChildren, NODES_PER_STEP, type Steps } from '@coppice/core';
import type { Plan } from './plan.ts';
import { exprsOf, mapExprs, planInputs, transformPlanUp } from './tree.ts';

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
  return rewriteParts(plan, addAllExprs(plan, []), mapAllExprs, rewriter);
}

/** In the order of `mapAllExprs`. */
function addAllExprs(plan: Plan, exprs: Expr[]): Expr[] {
  for (const input of planInputs(plan)) addAllExprs(input, exprs);
  for (const expr of exprsOf(plan)) exprs.push(expr);
  return exprs;
}

function mapAllExprs(plan: Plan, change: Rewrite): Plan {
  return transformPlanUp(plan, (node) => mapExprs(node, change));
}

/** Rewrites the expressions of one operator. */
export function rewriteOwnExprs(plan: Plan, rewriter: Rewriter): Steps<Plan> {
  return rewriteParts(plan, exprsOf(plan), mapExprs, rewriter);
}

export function rewriteChildren(expr: Expr, rewriter: Rewriter): Steps<Expr> {
  return rewriteParts(expr, childrenOf(expr), mapChildren, rewriter);
}

/** `map` cannot pause, so it only puts in what the parts became. It must meet them in their order. */
function* rewriteParts<T>(
  whole: T,
  parts: readonly Expr[],
  map: (whole: T, change: Rewrite) => T,
  rewriter: Rewriter,
): Steps<T> {
  const rewritten = yield* rewriteEach(parts, rewriter);
  let next = 0;
  return rewritten === parts ? whole : map(whole, () => rewritten[next++]);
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
