import type { Steps } from '../memory/steps.ts';
import type { ColumnRef, Expr } from './expr.ts';
import { forEachExprInSteps } from './stepping.ts';
import { childrenOf, isLeaf, someChild } from './tree.ts';

/** What the children of a long expression read, once that has been worked out in steps. */
const readBelow = new WeakMap<Expr, readonly ColumnRef[]>();

/** The columns that the expressions read, each once, in order of appearance. A lambda's parameters are not among them. */
export function columnsOf(exprs: readonly Expr[]): ColumnRef[] {
  const found = new Map<number, ColumnRef>();
  exprs.forEach(addingTo(found));
  return [...found.values()];
}

/** Afterwards `columnsOf` is quick for the long expressions among these, and for their long parts. */
export function* columnsOfInSteps(exprs: readonly Expr[]): Steps<ColumnRef[]> {
  const found = new Map<number, ColumnRef>();
  const add = addingTo(found);
  yield* forEachExprInSteps(exprs, add, function* (long) {
    if (!readBelow.has(long)) readBelow.set(long, yield* columnsOfInSteps(childrenOf(long)));
    add(long);
  });
  return [...found.values()];
}

function addingTo(found: Map<number, ColumnRef>): (expr: Expr) => boolean {
  return function add(expr): boolean {
    if (expr.kind === 'column' && !found.has(expr.id)) found.set(expr.id, expr);
    if (isLeaf(expr)) return false;
    const known = readBelow.get(expr);
    if (known) known.forEach(add);
    else someChild(expr, add);
    if (expr.kind === 'lambda') for (const param of expr.params) found.delete(param.id);
    return false;
  };
}
