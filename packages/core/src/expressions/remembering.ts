import type { Expr } from './expr.ts';
import { someChild } from './tree.ts';

/** Less is quicker to work out again than to keep. */
const LEAST_REMEMBERED_NODES = 128;

/**
 * A property of an expression that follows from its node and that property of its children. It is kept for large
 * subtrees, so asking again costs little, as does asking at each level or after a rewrite that left most of the tree alone.
 */
export function remembering<T extends NonNullable<unknown>>(
  compute: (expr: Expr, ofChild: (child: Expr) => T) => T,
): (expr: Expr) => T {
  const known = new WeakMap<Expr, T>();
  let visits = 0;
  return function of(expr): T {
    const before = visits++;
    if (expr.kind === 'literal' || expr.kind === 'column') return compute(expr, of);
    const answer = known.get(expr) ?? compute(expr, of);
    if (visits - before >= LEAST_REMEMBERED_NODES) known.set(expr, answer);
    return answer;
  };
}

/** `someNode`, for a test that is put to the same trees again and again. */
export function searchFor(test: (node: Expr) => boolean): (expr: Expr) => boolean {
  return remembering<boolean>((expr, search) => test(expr) || someChild(expr, search));
}
