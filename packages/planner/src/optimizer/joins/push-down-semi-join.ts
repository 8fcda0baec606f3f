import { columnsOf, isDeterministic } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { type Join, outputOf, type Plan } from '../../logical/plan.ts';
import { exprsOf } from '../../logical/tree.ts';
import { isOnGroupKeys, keyIdsOf } from '../facts/group-keys.ts';
import { commutesWith } from '../facts/independent-rows.ts';
import { restatedBelow, staysSmallBelow, type UnaryPlan } from '../operators/inlining.ts';
import { type Rule, topDownRule } from '../rule.ts';
import { presentSides, withSide } from './sides.ts';

/**
 * Moves a semi or anti join down to the relation that it filters, by the same ways as a filter.
 * So not to a side that may be missing: in `a LEFT JOIN b ON a.k = b.k WHERE b.x IN (SELECT x FROM c)` it drops rows of `a`.
 */
export const pushDownSemiJoin: Rule = topDownRule('PushDownLeftSemiAntiJoin', ['join'], (join) => {
  const { left } = join;
  if (!onlyFilters(join) || ![join.condition, ...exprsOf(left)].every(isDeterministic)) return join;
  const rightIds = idsOf(outputOf(join.right));
  const read = columnsOf([join.condition]).filter(({ id }) => !rightIds.has(id));
  const readsOnly = (ids: ReadonlySet<number>): boolean => read.every(({ id }) => ids.has(id));
  switch (left.kind) {
    case 'project':
    case 'sort':
      return below(join, left);
    case 'window':
    case 'generate':
      return commutesWith(left, join.condition) ? below(join, left) : join;
    case 'aggregate':
      return read.length > 0 && isOnGroupKeys(join.condition, read, keyIdsOf(left.keys)) ? below(join, left) : join;
    case 'join': {
      // Two such joins would pass each other for ever, and a hint is about the whole of its side.
      if (onlyFilters(left) || join.hints?.left) return join;
      const side = presentSides(left).find((candidate) => readsOnly(idsOf(outputOf(left[candidate]))));
      return side ? withSide(left, side, { ...join, left: left[side] }) : join;
    }
    default:
      return join;
  }
});

function onlyFilters({ type }: Join): boolean {
  return type === 'semi' || type === 'anti';
}

function below(join: Join, operator: UnaryPlan): Plan {
  if (!staysSmallBelow(operator, join.condition)) return join;
  return { ...operator, input: { ...join, condition: restatedBelow(operator, join.condition), left: operator.input } };
}
