import type { Steps } from '../memory/steps.ts';
import type { Expr } from './expr.ts';
import { forEachExprInSteps } from './stepping.ts';
import { childrenOf, isLeaf, isShort, someChild } from './tree.ts';

/** Less is quicker to work out again than to keep. */
const LEAST_REMEMBERED_NODES = 128;

export interface Remembered<T> {
  (expr: Expr): T;
  /** For the first time that it is asked of what may be a long expression. */
  inSteps(expr: Expr): Steps<T>;
}

/**
 * A property of an expression that follows from its node and that property of its children. It is kept for large
 * subtrees, so asking again costs little, as does asking at each level or after a rewrite that left most of the tree alone.
 */
export function remembering<T extends NonNullable<unknown>>(
  compute: (expr: Expr, ofChild: (child: Expr) => T) => T,
): Remembered<T> {
  const known = new WeakMap<Expr, T>();
  let visits = 0;

  function of(expr: Expr): T {
    const before = visits++;
    if (isLeaf(expr)) return compute(expr, of);
    const answer = known.get(expr) ?? compute(expr, of);
    if (visits - before >= LEAST_REMEMBERED_NODES) known.set(expr, answer);
    return answer;
  }

  function* inSteps(expr: Expr): Steps<T> {
    if (known.has(expr) || isShort(expr)) return of(expr);
    const children = childrenOf(expr);
    const answers: T[] = [];
    yield* forEachExprInSteps(
      children,
      (child) => answers.push(of(child)),
      function* (long) {
        answers.push(yield* inSteps(long));
      },
    );
    // Children are nearly always asked about in their order, which spares a map of them.
    let next = 0;
    const answer = compute(expr, (child) => (child === children[next] ? answers[next++] : of(child)));
    known.set(expr, answer);
    return answer;
  }

  return Object.assign(of, { inSteps });
}

/** `someNode`, for a test that is put to the same trees again and again. */
export function searchFor(test: (node: Expr) => boolean): Remembered<boolean> {
  return remembering<boolean>((expr, search) => test(expr) || someChild(expr, search));
}
