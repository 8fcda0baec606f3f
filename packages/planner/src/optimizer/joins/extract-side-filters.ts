import { canFail, type Expr, mapEachInSteps, type Steps, withParts } from '@coppice/core';
import { exactly, weakenInSteps } from '../../classify/weaken.ts';
import { idsOf } from '../../logical/build.ts';
import { type Join, type JoinSide, outputOf, type Plan } from '../../logical/plan.ts';
import { readsOnly } from '../../logical/predicates.ts';
import { factsIn } from '../facts/facts.ts';
import type { Rule } from '../rule.ts';
import { deriveDownwards } from './derive-downwards.ts';
import { filterSides, matchedSides, presentSides } from './sides.ts';

/**
 * Gives each side what an OR over both implies for it: `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` needs
 * `a.x = 1 OR a.x = 3`. Every branch must say something: `a.x = 1 OR b.y = 2` can hold for any row of `a`.
 */
export const extractSideFilters: Rule = {
  name: 'PushExtraPredicateThroughJoin',
  needs: ['join'],
  apply: (plan, { settings }) => deriveDownwards(plan, settings, extracted),
};

function* extracted(plan: Plan): Steps<Plan> {
  if (plan.kind === 'join') return yield* withImplied(plan, plan.condition, matchedSides(plan));
  if (plan.kind !== 'filter' || plan.input.kind !== 'join') return plan;
  return withParts(plan, { input: yield* withImplied(plan.input, plan.condition, presentSides(plan.input)) });
}

function* withImplied(join: Join, condition: Expr, sides: readonly JoinSide[]): Steps<Join> {
  const alternatives = factsIn(condition).filter(({ kind }) => kind === 'or');
  if (alternatives.length === 0) return join;
  return yield* filterSides(join, sides, function* (side) {
    const ids = idsOf(outputOf(join[side]));
    // What can fail stays behind the rest of its branch, which may guard it.
    const isSafe = (leaf: Expr): boolean => readsOnly(leaf, ids) && !canFail(leaf);
    const parts = yield* mapEachInSteps(alternatives, (either) =>
      weakenInSteps(either, (leaf) => (isSafe(leaf) ? exactly(leaf) : undefined)),
    );
    return parts.flatMap((part) => part?.expr ?? []);
  });
}
