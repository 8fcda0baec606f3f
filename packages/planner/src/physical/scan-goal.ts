import {
  columnsOf,
  type EvalContext,
  type Expr,
  isDeterministic,
  isFloating,
  isNested,
  type SortKey,
  substitute,
} from '@coppice/core';
import { monotonicChain } from '../classify/invert.ts';
import { definitionsOf } from '../logical/build.ts';
import type { Aggregate, Project } from '../logical/plan.ts';
import { readsOnly } from '../logical/predicates.ts';
import { exprsOf } from '../logical/tree.ts';
import type { ScanSpec } from './scan-spec.ts';

/** What is done with a scan's rows, where knowing it lets the scan read less. It crosses only the operators that say so. */
export type ScanGoal =
  { readonly kind: 'topK'; readonly key: SortKey } | { readonly kind: 'aggregate'; readonly aggregate: Aggregate };

export function goalBelow(project: Project, goal: ScanGoal | undefined): ScanGoal | undefined {
  if (goal?.kind !== 'topK' || !exprsOf(project).every(isDeterministic)) return undefined;
  return { kind: 'topK', key: { ...goal.key, expr: substitute(goal.key.expr, definitionsOf(project.items)) } };
}

export function shortcutsFor(
  goal: ScanGoal | undefined,
  partitionIds: ReadonlySet<number>,
  context: EvalContext,
): Pick<ScanSpec, 'topK' | 'summary'> {
  const isPerDirectory = (expr: Expr): boolean => isDeterministic(expr) && readsOnly(expr, partitionIds);
  if (goal === undefined) return {};
  if (goal.kind === 'aggregate') {
    const summary = summaryOf(goal.aggregate, isPerDirectory);
    const topK = summary && lonelyExtreme(goal.aggregate, isPerDirectory);
    return { ...(summary && { summary }), ...(topK && { topK }) };
  }
  const { expr } = goal.key;
  if (isNested(expr.type) || columnsOf([expr]).length === 0) return {};
  return isPerDirectory(expr) || monotonicChain(expr, context) ? { topK: goal.key } : {};
}

/** A footer has each column's count of values and its extremes, and nothing about how columns combine in a row. */
function summaryOf({ keys, aggregates }: Aggregate, isPerDirectory: (expr: Expr) => boolean): ScanSpec['summary'] {
  if (!keys.every(({ expr }) => isPerDirectory(expr))) return undefined;
  const extremes = { min: new Set<number>(), max: new Set<number>() };
  for (const { call } of aggregates) {
    const { name, args, filter } = call;
    if ((name !== 'count' && name !== 'min' && name !== 'max') || (filter && !isPerDirectory(filter))) return undefined;
    if (args.every(isPerDirectory)) continue;
    const [arg] = args;
    if (args.length > 1 || arg.kind !== 'column' || isNested(arg.type)) return undefined;
    if (name !== 'count') extremes[name].add(arg.id);
    else if (call.distinct) return undefined;
  }
  return { minOf: [...extremes.min], maxOf: [...extremes.max] };
}

/** `max(day)` alone needs only the first directory with a row, when they are visited from the greatest down. */
function lonelyExtreme({ keys, aggregates }: Aggregate, isPerDirectory: (expr: Expr) => boolean): SortKey | undefined {
  if (keys.length > 0 || aggregates.length !== 1) return undefined;
  const { name, args, filter } = aggregates[0].call;
  const [expr] = args;
  if (name === 'count' || filter || !isPerDirectory(expr) || columnsOf([expr]).length === 0) return undefined;
  if (isNested(expr.type) || isFloating(expr.type)) return undefined;
  return { expr, descending: name === 'max', nullsFirst: false };
}
