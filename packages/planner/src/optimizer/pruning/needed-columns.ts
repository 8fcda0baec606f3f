import { type ColumnRef, columnsOf, columnsOfInSteps, NODES_PER_STEP, type Steps } from '@coppice/core';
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
  return rewriteDown(root, function* (node, depth) {
    const needed = needs[depth] ?? idsOf(outputOf(node));
    if (needed.size > NODES_PER_STEP) yield;
    const plan = rewrite(node, needed);
    const read = yield* columnsOfInSteps(exprsOf(plan));
    // A union takes its inputs' columns by position, so none may go missing.
    needs[depth + 1] = plan.kind === 'union' ? undefined : neededFromInputs(plan, needed, read);
    return plan;
  });
}

/** The ids of the columns that an operator reads, or hands on to one that needs them. */
export function neededFromInputs(
  plan: Plan,
  needed: ReadonlySet<number>,
  columns: readonly ColumnRef[] = columnsOf(exprsOf(plan)),
): ReadonlySet<number> {
  if (plan.kind === 'scan' || plan.kind === 'local') return needed;
  const read = idsOf(columns);
  return plan.kind === 'project' || plan.kind === 'aggregate' ? read : new Set([...needed, ...read]);
}
