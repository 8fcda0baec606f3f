import { type Expr, evaluateConstant, flatSizeOf, type Steps, valueAt } from '@coppice/core';
import type { PlanningContext } from '../../logical/context.ts';
import { folder, type SlowValue } from '../../logical/folding.ts';
import { rewritePlanExprs } from '../../logical/long-rewrite.ts';
import type { Plan } from '../../logical/plan.ts';
import type { Rule } from '../rule.ts';

/** A larger literal would be slow to print, compare and send to each worker. */
const LARGEST_LITERAL_BYTES = 1 << 20;

/**
 * Computes what is the same on every row. An error is raised now, unless it lies in a branch that no row may reach:
 * `SELECT CASE WHEN qty < 0 THEN 1 / 0 END` succeeds while no quantity is negative.
 */
export const constantFolding: Rule = { name: 'ConstantFolding', apply: folded };

/** A first walk finds the slow constants, and a second puts in what was computed for them meanwhile. */
function* folded(plan: Plan, { settings, slowConstants }: PlanningContext): Steps<Plan> {
  const slow: Expr[] = [];
  const quick = yield* rewritePlanExprs(
    plan,
    folder(settings, (expr) => void slow.push(expr)),
  );
  if (slow.length === 0) return quick;
  for (const expr of slow) yield slowConstants?.compute(expr);
  const computed: SlowValue = (expr) => {
    if (!slowConstants) return evaluateConstant(expr, settings);
    const vector = slowConstants.get(expr);
    return vector && flatSizeOf(vector) <= LARGEST_LITERAL_BYTES ? valueAt(vector, 0) : undefined;
  };
  return yield* rewritePlanExprs(quick, folder(settings, computed));
}
