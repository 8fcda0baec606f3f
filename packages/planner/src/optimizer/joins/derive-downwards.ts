import type { EvalContext, Steps } from '@coppice/core';
import type { Plan } from '../../logical/plan.ts';
import { type Rewritten, rewriteDown } from '../../logical/plan-walk.ts';
import { pushDown } from '../operators/push-down-predicates.ts';
import { withStricterJoin } from './eliminate-outer-join.ts';

/**
 * Lets `derive` add filters below each operator, from the top down. Those sink before the next operator is looked at,
 * so what one join yields is there for the joins under it, and a single pass is enough.
 */
export function deriveDownwards(plan: Plan, context: EvalContext, derive: (plan: Plan) => Rewritten): Steps<Plan> {
  return rewriteDown(plan, (node) => derive(node.kind === 'filter' ? pushDown(withStricterJoin(node, context)) : node));
}
