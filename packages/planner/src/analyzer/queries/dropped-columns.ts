import { type ColumnRef, internalError } from '@coppice/core';
import type { PipeStep } from '@coppice/sql';
import { idsOf } from '../../logical/build.ts';
import { outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import type { Scope, Source } from '../scope.ts';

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

/** The plan, with those of the columns that it has dropped from the former scopes brought up to its top. */
export function restoring(plan: Plan, columns: readonly ColumnRef[], former: readonly Scope[]): Plan {
  const held = columns.filter((column) => former.some((scope) => scope.holds(column)));
  return held.length === 0 ? plan : carrying(plan, held);
}

function carrying(plan: Plan, columns: readonly ColumnRef[]): Plan {
  const present = idsOf(outputOf(plan));
  const missing = columns.filter(({ id }) => !present.has(id));
  if (missing.length === 0) return plan;
  if (!canCarry(plan)) throw internalError(`The column ${missing[0].name} is out of reach.`);
  const input = carrying(plan.input, missing);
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
