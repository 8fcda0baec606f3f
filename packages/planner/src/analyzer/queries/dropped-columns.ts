import { type ColumnRef, internalError } from '@coppice/core';
import type { PipeStep, Select } from '@coppice/sql';
import { idsOf } from '../../logical/build.ts';
import { outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { Scope, type Source } from '../scope.ts';

// A DataFrame can filter and sort by a column that an earlier step dropped, as long as each row still has one origin.

/** The former scopes that the step after this one can reach, nearest first. In SQL there are never any. */
export function scopesAfter(step: PipeStep, before: Source, after: Source, former: readonly Scope[]): readonly Scope[] {
  if (rowsUnder(after.plan) !== rowsUnder(before.plan)) return [];
  switch (step.kind) {
    case 'selection':
    case 'withColumns':
    case 'without':
    case 'rename':
    case 'fillNulls':
    case 'replaceValues':
      return [before.scope, ...former];
    case 'as':
    case 'melt':
      return [];
    default:
      return former;
  }
}

const PROJECTIONS: ReadonlySet<PipeStep['kind']> = new Set([
  'select',
  'extend',
  'set',
  'drop',
  'selection',
  'withColumns',
  'without',
  'rename',
  'fillNulls',
  'replaceValues',
] as const);

export function isProjection(step: PipeStep | Select): boolean {
  return PROJECTIONS.has(step.kind) && !('groupBy' in step && step.groupBy);
}

/** As in Spark, the keys that USING merged away outlast a projection. The optimizer drops those that nothing reads. */
export function keepingHidden({ hidden }: Scope, after: Source): Source {
  if (hidden.length === 0) return after;
  const keys = new Map(hidden.map(({ column }) => [column.id, column]));
  const plan = carrying(after.plan, [...keys.values()]);
  return plan ? { ...after, plan, scope: new Scope(after.scope.bindings, 'columns', hidden) } : after;
}

/** The plan, with those of the columns that it has dropped from the former scopes brought up to its top. */
export function restoring(plan: Plan, columns: readonly ColumnRef[], former: readonly Scope[]): Plan {
  const held = columns.filter((column) => former.some((scope) => scope.holds(column)));
  const restored = held.length === 0 ? plan : carrying(plan, held);
  if (!restored) throw internalError('A dropped column is out of reach.');
  return restored;
}

/** Gives nothing if an operator that cannot hand them on, such as an aggregate, has dropped some of the columns. */
function carrying(plan: Plan, columns: readonly ColumnRef[]): Plan | undefined {
  const present = idsOf(outputOf(plan));
  const missing = columns.filter(({ id }) => !present.has(id));
  if (missing.length === 0) return plan;
  if (!canCarry(plan)) return undefined;
  const input = carrying(plan.input, missing);
  if (!input) return undefined;
  return plan.kind === 'project'
    ? { ...plan, input, items: [...plan.items, ...missing.map(passThrough)] }
    : { ...plan, input };
}

const CARRIERS = ['project', 'filter', 'sort', 'limit', 'window', 'generate'] as const;

function canCarry(plan: Plan): plan is Extract<Plan, { kind: (typeof CARRIERS)[number] }> {
  return CARRIERS.some((kind) => kind === plan.kind);
}

/** The operator that the rows come from. */
function rowsUnder(top: Plan): Plan {
  let plan = top;
  while (canCarry(plan)) plan = plan.input;
  return plan;
}
