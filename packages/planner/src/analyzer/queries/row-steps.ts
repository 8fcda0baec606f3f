import { type Expr, exprKey, forEachInSteps, type Steps } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { type Generate, generatedColumns, type NamedWindowCall, type Window } from '../../logical/plan.ts';
import { mapExprs } from '../../logical/tree.ts';
import { oneRow } from '../scope.ts';

// Generators and window functions are written inside a select list, but run before it, as steps of their own.

export type Generation = Omit<Generate, 'input'>;
export type Windowing = Omit<Window, 'input'>;
export type RowStep = Generation | Windowing;

export function columnsAdded(steps: readonly RowStep[]): Set<number> {
  return idsOf(
    steps.flatMap((step) => (step.kind === 'window' ? step.calls.map(({ column }) => column) : generatedColumns(step))),
  );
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
  return mapped.kind === 'window' || mapped.kind === 'generate' ? mapped : step;
}
