import { isFoldable, isNotNull, isNullable, type Steps } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { distinctExprs } from '../../logical/equivalence.ts';
import { type Join, otherSide, outputOf } from '../../logical/plan.ts';
import { provedNotNull, readsOnly } from '../../logical/predicates.ts';
import { EqualTerms, isEquality } from '../facts/equal-terms.ts';
import { factsIn, factsOf } from '../facts/facts.ts';
import { filterSides, matchedSides } from './sides.ts';

/**
 * Filters each side by what must hold for its rows to match: its keys are not NULL, and obey what the other's do.
 * Not a side whose unmatched rows are kept: `a LEFT JOIN b ON a.k = b.k AND b.k = 1` gives every row of `a`.
 */
export function* withInferredSideFilters(join: Join): Steps<Join> {
  const conjuncts = factsIn(join.condition);
  const notNull = provedNotNull(conjuncts).filter(isNullable).map(isNotNull);
  const keys = conjuncts.filter(isEquality).flatMap(({ left, right }) => [left, right]);
  const terms = new EqualTerms([...factsOf(join.left), ...factsOf(join.right), ...conjuncts]);
  return yield* filterSides(join, matchedSides(join), function* (side) {
    const ids = idsOf(outputOf(join[side]));
    const ownKeys = distinctExprs(keys.filter((key) => !isFoldable(key) && readsOnly(key, ids)));
    // In `a.x = b.k AND a.y = b.k`, what holds for `a.x` comes back to `a.y`.
    const returning = terms.hasEqualPair(ownKeys) ? factsOf(join[side]) : [];
    const carried = yield* terms.restate([...returning, ...factsOf(join[otherSide(side)]), ...conjuncts], ownKeys, ids);
    yield;
    return distinctExprs([...notNull.filter((test) => readsOnly(test, ids)), ...carried], factsOf(join[side]));
  });
}
