import { anyOf, disjunctsOf, type EvalContext, type Expr, isShort } from '@coppice/core';

/** A term on a computed column takes up to 40 µs the first time. */
const TERMS_PER_STEP = 64;

/**
 * Parts of a predicate, of which any may hold for it to hold. A long OR is cut up only where a step must be short,
 * since all of a dictionary may satisfy the whole and no one part.
 */
export function alternativesOf(predicate: Expr, { refusesSlowCalls }: EvalContext): Expr[] {
  if (!refusesSlowCalls || isShort(predicate)) return [predicate];
  const terms = disjunctsOf(predicate);
  return Array.from({ length: Math.ceil(terms.length / TERMS_PER_STEP) }, (_, i) =>
    anyOf(terms.slice(i * TERMS_PER_STEP, (i + 1) * TERMS_PER_STEP)),
  );
}
