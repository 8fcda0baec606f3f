import { allOf, and, columnsOf, conjunctsOf, type Expr, isDeterministic } from '@coppice/core';
import { filterBy } from '../../logical/build.ts';
import type { Filter, Plan, Union } from '../../logical/plan.ts';
import { splitBy } from '../../logical/predicates.ts';
import { exprsOf } from '../../logical/tree.ts';
import { isOnGroupKeys, keyIdsOf } from '../facts/group-keys.ts';
import { commutesWith } from '../facts/independent-rows.ts';
import { filterIntoJoin } from '../joins/filter-into-join.ts';
import { type Rule, topDownRule } from '../rule.ts';
import { mapBranches } from '../unions/branches.ts';
import { restatedBelow, staysSmallBelow, type UnaryPlan } from './inlining.ts';

/**
 * Moves conditions towards the scan, where they can prune. They never pass
 * - a LIMIT: `SELECT * FROM (SELECT * FROM t LIMIT 5) WHERE a = 1` chooses among five rows;
 * - anything nondeterministic: `SELECT * FROM (SELECT rand() AS r FROM t) WHERE r < 0.5` would draw twice;
 * - a window, except on its partition keys: the rank of a row depends on the rows that the filter drops;
 * - an aggregate without keys: `SELECT count(*) FROM t HAVING false` has no rows, and not one row holding 0.
 */
export const pushDownPredicates: Rule = topDownRule('PushDownPredicates', ['filter'], pushDown);

export function pushDown(plan: Filter): Plan {
  const { input } = plan;
  if (!exprsOf(input).every(isDeterministic)) return plan;
  switch (input.kind) {
    case 'filter':
      return merged(plan, input);
    case 'project':
      return moved(plan, input, () => true);
    case 'sort':
      return moved(plan, input, isDeterministic);
    case 'aggregate': {
      const keys = keyIdsOf(input.keys);
      const isOnKeys = (conjunct: Expr): boolean => {
        const read = columnsOf([conjunct]);
        return isDeterministic(conjunct) && read.length > 0 && isOnGroupKeys(conjunct, read, keys);
      };
      return moved(plan, input, isOnKeys);
    }
    case 'window':
    case 'generate':
      return moved(plan, input, (conjunct) => commutesWith(input, conjunct));
    case 'join':
      return filterIntoJoin(plan, input);
    case 'union':
      return intoBranches(plan, input);
    case 'scan':
    case 'local':
    case 'range':
    case 'limit':
      return plan;
  }
}

/** The lower condition stays first, since it may be what keeps the upper one from failing. */
function merged(upper: Filter, lower: Filter): Plan {
  const [below, above] = splitBy(conjunctsOf(upper.condition), isDeterministic);
  if (below.length === 0) return upper;
  return filterBy(above, pushDown({ ...lower, condition: and(lower.condition, allOf(below)) }));
}

function intoBranches(filter: Filter, union: Union): Plan {
  const [below, above] = splitBy(conjunctsOf(filter.condition), isDeterministic);
  if (below.length === 0) return filter;
  return filterBy(
    above,
    mapBranches(union, (input, inBranch) => filterBy(below.map(inBranch), input)),
  );
}

function moved(filter: Filter, operator: UnaryPlan, canMove: (conjunct: Expr) => boolean): Plan {
  if (!staysSmallBelow(operator, filter.condition)) return filter;
  const [below, above] = splitBy(conjunctsOf(filter.condition), canMove);
  if (below.length === 0) return filter;
  const condition = restatedBelow(operator, above.length === 0 ? filter.condition : allOf(below));
  return filterBy(above, { ...operator, input: { kind: 'filter', condition, input: operator.input } });
}
