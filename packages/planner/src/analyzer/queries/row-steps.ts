import { type ColumnRef, type Expr, exprKey, forEachInSteps, type Steps } from '@coppice/core';
import { extend, idsOf } from '../../logical/build.ts';
import {
  type Generate,
  generatedColumns,
  type NamedWindowCall,
  type Plan,
  type Project,
  type Window,
} from '../../logical/plan.ts';
import { mapExprs } from '../../logical/tree.ts';
import { oneRow } from '../scope.ts';

// Generators and window functions are written inside a select list, but run before it, as steps of their own.

export type Generation = Omit<Generate, 'input'>;
/** A projection here has only the columns that it adds. */
export type RowStep = Generation | Omit<Window, 'input'> | Omit<Project, 'input'>;

export function columnsAdded(steps: readonly RowStep[]): Set<number> {
  return idsOf(steps.flatMap(columnsAddedBy));
}

function columnsAddedBy(step: RowStep): ColumnRef[] {
  if (step.kind === 'generate') return generatedColumns(step);
  return (step.kind === 'window' ? step.calls : step.items).map(({ column }) => column);
}

export function afterStep(step: RowStep, input: Plan): Plan {
  return step.kind === 'project' ? extend(input, step.items) : { ...step, input };
}

/** Calls over the same partition and order share one step. None of the steps may read another. */
export function* mergeWindows(steps: readonly RowStep[]): Steps<RowStep[]> {
  const merged: RowStep[] = [];
  const callsByWindow = new Map<string, NamedWindowCall[]>();
  yield* forEachInSteps(steps, (step) => {
    if (step.kind !== 'window') return void merged.push(step);
    const order = step.order.map(({ expr, descending, nullsFirst }) => [exprKey(expr), descending, nullsFirst]);
    const key = JSON.stringify([step.partition.map(exprKey), order]);
    const shared = callsByWindow.get(key);
    const calls = shared ?? [];
    callsByWindow.set(key, calls);
    calls.push(...step.calls);
    if (!shared) merged.push({ ...step, calls });
  });
  return merged;
}

export function mapStep(step: RowStep, rewrite: (expr: Expr) => Expr): RowStep {
  const mapped = mapExprs({ ...step, input: oneRow().plan }, rewrite);
  return mapped.kind === 'window' || mapped.kind === 'generate' || mapped.kind === 'project' ? mapped : step;
}
