import { isDeterministic } from '@coppice/core';
import { idsOf, isPassThrough } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { rewriteDown } from '../../logical/plan-walk.ts';
import { exprsOf } from '../../logical/tree.ts';
import type { Rule } from '../rule.ts';
import { mapBranches } from './branches.ts';

/**
 * Computes a projection in each input of a union, where it meets that input's constants and reads only the fields it names.
 * Not a nondeterministic one: `rand(1)` would start its sequence again in each.
 */
export const pushProjectionThroughUnion: Rule = {
  name: 'PushProjectionThroughUnion',
  needs: ['union'],
  apply: (plan, { ids }) => rewriteDown(plan, (node) => pushed(node, ids)),
};

function pushed(plan: Plan, ids: ColumnIds): Plan {
  if (plan.kind !== 'project' || plan.input.kind !== 'union' || !exprsOf(plan).every(isDeterministic)) return plan;
  const columns = outputOf(plan);
  if (idsOf(columns).size < columns.length) return plan;
  const union = mapBranches(plan.input, (input, inBranch) => {
    const items = plan.items.map((item) => {
      const { name, type, nullable } = item.column;
      const expr = inBranch(item.expr);
      return isPassThrough(item) && expr.kind === 'column'
        ? passThrough(expr)
        : { column: ids.newColumn(name, type, nullable), expr };
    });
    return { kind: 'project', items, input };
  });
  return { ...union, columns };
}
