import { isDeterministic } from '@coppice/core';
import type { Join, Plan } from '../../logical/plan.ts';
import { isLiteral } from '../../logical/predicates.ts';
import { exprsOf, mapInputs } from '../../logical/tree.ts';
import { dependsOnOrder } from '../facts/order-dependence.ts';
import { matchesAtMostOnce } from '../facts/uniqueness.ts';
import { testsExistence, withSide } from '../joins/sides.ts';
import { bottomUpRule, type Rule } from '../rule.ts';
import { maxRows } from './row-bound.ts';

/**
 * Drops a sort whose order nothing sees. A LIMIT sees it, and so do some aggregates:
 * `SELECT first(id) FROM (SELECT id FROM t ORDER BY total)` is the id of the smallest total.
 */
export const eliminateSorts: Rule = bottomUpRule('EliminateSorts', ['aggregate', 'sort', 'join'], (plan) => {
  if (plan.kind === 'join') return withUnsortedSides(plan);
  if (plan.kind === 'aggregate') {
    const ignoresOrder = plan.aggregates.every(({ call }) => !dependsOnOrder(call));
    return ignoresOrder ? withUnsortedInput(plan) : plan;
  }
  const keys = plan.keys.filter(({ expr }) => !isLiteral(expr));
  if (keys.length === 0 || maxRows(plan.input) <= 1) return plan.input;
  return withUnsortedInput(keys.length < plan.keys.length ? { ...plan, keys } : plan);
});

function withUnsortedInput(plan: Plan): Plan {
  const rewritten = mapInputs(plan, unsorted);
  return rewritten === plan || exprsOf(plan).every(isDeterministic) ? rewritten : plan;
}

/** A join that may stand for a subquery in an expression leaves the order of the outer query's rows alone. */
function withUnsortedSides(join: Join): Plan {
  const keepsOrder = testsExistence(join) || join.type === 'single' || matchesAtMostOnce(join, 'right');
  if (!keepsOrder) return withUnsortedInput(join);
  return isDeterministic(join.condition) ? withSide(join, 'right', unsorted(join.right)) : join;
}

function unsorted(plan: Plan): Plan {
  if (plan.kind === 'sort') return unsorted(plan.input);
  return ['project', 'filter', 'union', 'generate'].includes(plan.kind) ? withUnsortedInput(plan) : plan;
}
