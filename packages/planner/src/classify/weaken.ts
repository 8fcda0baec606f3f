import { and, type Expr, isShort, type Junction, noSteps, or, type Steps } from '@coppice/core';
import { isConstant } from '../logical/predicates.ts';

/** A condition that is true wherever another is. */
export interface Implied {
  readonly expr: Expr;
  /** It is true nowhere else, so it could stand in the other's place in a WHERE. */
  readonly exact: boolean;
}

export function exactly(expr: Expr): Implied {
  return { expr, exact: true };
}

export function loosely(implied: Implied | undefined): Implied | undefined {
  return implied && { expr: implied.expr, exact: false };
}

type OfLeaf = (leaf: Expr) => Implied | undefined;

/** What a predicate implies, given what each of its leaves does. An AND may lose a side, whereas an OR needs both. */
export function weaken(expr: Expr, ofLeaf: OfLeaf): Implied | undefined {
  if (!isJunction(expr)) return ofLeaf(expr);
  const left = weaken(expr.left, ofLeaf);
  return left || expr.kind === 'and' ? combined(expr, left, weaken(expr.right, ofLeaf)) : undefined;
}

export function* weakenInSteps(
  expr: Expr,
  ofLeaf: OfLeaf,
  ofLongLeaf: (leaf: Expr) => Steps<Implied | undefined> = (leaf) => noSteps(ofLeaf(leaf)),
): Steps<Implied | undefined> {
  if (isShort(expr)) return weaken(expr, ofLeaf);
  if (!isJunction(expr)) return yield* ofLongLeaf(expr);
  const left = yield* weakenInSteps(expr.left, ofLeaf, ofLongLeaf);
  yield;
  if (!left && expr.kind === 'or') return undefined;
  return combined(expr, left, yield* weakenInSteps(expr.right, ofLeaf, ofLongLeaf));
}

function isJunction(expr: Expr): expr is Junction {
  return expr.kind === 'and' || expr.kind === 'or';
}

function combined(junction: Junction, left: Implied | undefined, right: Implied | undefined): Implied | undefined {
  if (!left || !right) return junction.kind === 'and' ? loosely(left ?? right) : undefined;
  return { expr: joined(junction, left.expr, right.expr), exact: left.exact && right.exact };
}

function joined(junction: Junction, left: Expr, right: Expr): Expr {
  const isAnd = junction.kind === 'and';
  if (isConstant(left, false)) return isAnd ? left : right;
  if (isConstant(right, false)) return isAnd ? right : left;
  if (left === junction.left && right === junction.right) return junction;
  return isAnd ? and(left, right) : or(left, right);
}
