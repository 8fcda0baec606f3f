import { allOf, type Expr, isDeterministic, type Steps } from '@coppice/core';
import { filterBy, idsOf } from '../../logical/build.ts';
import {
  JOIN_SIDES,
  type Join,
  type JoinSide,
  keepsUnmatched,
  otherSide,
  outputOf,
  type Plan,
} from '../../logical/plan.ts';
import { isConstant, readsOnly } from '../../logical/predicates.ts';

export function isCrossJoin({ type, condition }: Join): boolean {
  return type === 'inner' && isConstant(condition, true);
}

/** Whether the right side only decides about left rows, and gives no column of its own. */
export function testsExistence({ type }: Join): boolean {
  return type === 'semi' || type === 'anti' || type === 'mark';
}

/** The sides that are in every row of the result, never replaced by NULLs. A condition above the join may move there. */
export function presentSides(join: Join): JoinSide[] {
  return testsExistence(join) ? ['left'] : JOIN_SIDES.filter((side) => !keepsUnmatched(join.type, otherSide(side)));
}

/** The sides whose rows count only if they match. A part of the join's own condition may move there. */
export function matchedSides({ type }: Join): JoinSide[] {
  return JOIN_SIDES.filter((side) => !keepsUnmatched(type, side));
}

export function withSide(join: Join, side: JoinSide, plan: Plan): Join {
  return plan === join[side] ? join : { ...join, [side]: plan };
}

/** Puts a filter on each of the sides for which there are conjuncts. */
export function* filterSides(
  join: Join,
  sides: readonly JoinSide[],
  conjunctsFor: (side: JoinSide) => Steps<Expr[]>,
): Steps<Join> {
  let filtered = join;
  for (const side of sides) filtered = filterSide(filtered, side, yield* conjunctsFor(side));
  return filtered;
}

function filterSide(join: Join, side: JoinSide, conjuncts: readonly Expr[]): Join {
  return withSide(join, side, filterBy(conjuncts, join[side]));
}

/** Moves each conjunct that reads only one of these sides onto that side, and gives back the others. */
export function distribute(conjuncts: readonly Expr[], join: Join, sides: readonly JoinSide[]): [Join, Expr[]] {
  const rest = new Set(conjuncts);
  const filtered = sides.reduce((result, side) => {
    const ids = idsOf(outputOf(join[side]));
    const moves = (conjunct: Expr): boolean =>
      isDeterministic(conjunct) && readsOnly(conjunct, ids) && rest.delete(conjunct);
    return filterSide(result, side, [...rest].filter(moves));
  }, join);
  return [filtered, conjuncts.filter((conjunct) => rest.has(conjunct))];
}

/** The join's own condition stays first, since it may be what keeps the others from failing. */
export function withMoreConditions(join: Join, conjuncts: readonly Expr[]): Join {
  if (conjuncts.length === 0) return join;
  return {
    ...join,
    condition: allOf(isConstant(join.condition, true) ? conjuncts : [join.condition, allOf(conjuncts)]),
  };
}
