import { columnsOf, type Steps } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { rewriteDown } from '../../logical/plan-walk.ts';
import { exprsOf } from '../../logical/tree.ts';

/** `needed` has the ids of the operator's columns that something above reads, and may have others. */
type Rewrite = (plan: Plan, needed: ReadonlySet<number>) => Plan;

/** Rewrites each operator before its inputs, knowing which of its columns matter. */
export function transformWithNeeds(root: Plan, rewrite: Rewrite): Steps<Plan> {
  // By depth. Where there is none, all columns are needed.
  const needs: (ReadonlySet<number> | undefined)[] = [];
  return rewriteDown(root, (node, depth) => {
    const needed = needs[depth] ?? idsOf(outputOf(node));
    const plan = rewrite(node, needed);
    // A union takes its inputs' columns by position, so none may go missing.
    needs[depth + 1] = plan.kind === 'union' ? undefined : neededFromInputs(plan, needed);
    return plan;
  });
}

/** The ids of the columns that an operator reads, or hands on to one that needs them. */
export function neededFromInputs(plan: Plan, needed: ReadonlySet<number>): ReadonlySet<number> {
  if (plan.kind === 'scan' || plan.kind === 'local') return needed;
  const read = idsOf(columnsOf(exprsOf(plan)));
  return plan.kind === 'project' || plan.kind === 'aggregate' ? read : new Set([...needed, ...read]);
}
