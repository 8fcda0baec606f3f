import { type EvalContext, formatExprInSteps, formatSqlInSteps, mapEachInSteps, type Steps } from '@coppice/core';
import type { Classification, FilterKind } from './classify.ts';
import { formatSourceFilter } from './source-filter.ts';

/** Why a filter is in its list. */
export interface FilterReason {
  /** Spelled as in that list. */
  readonly filter: string;
  readonly kind: FilterKind;
  readonly reason: string;
  /** SQL that keeps the same rows and prunes. */
  readonly rewrite?: string;
}

/** A classification as text. The first three lists are spelled as Spark spells them. */
export interface FilterLists {
  readonly partitionFilters: string[];
  readonly dataFilters: string[];
  readonly pushedFilters: string[];
  readonly residualFilters: string[];
  readonly derivedFilters: string[];
  readonly reasons: FilterReason[];
}

export interface TextStyle {
  /** Columns carry their ids, as in `year#3`. */
  readonly ids: boolean;
}

export function* filterLists(
  { filters, dataFilters }: Classification,
  context: EvalContext,
  style: TextStyle,
): Steps<FilterLists> {
  const reasons: FilterReason[] = [];
  for (const { kind, expr, reason, rewrite } of filters) {
    const text = yield* kind === 'pushed' ? formatSourceFilter(expr, context) : formatExprInSteps(expr, context, style);
    reasons.push({
      filter: text,
      kind,
      reason,
      ...(rewrite && { rewrite: yield* formatSqlInSteps(rewrite, context) }),
    });
    yield;
  }
  const listOf = (wanted: FilterKind): string[] =>
    reasons.filter(({ kind }) => kind === wanted).map(({ filter }) => filter);
  return {
    partitionFilters: listOf('partition'),
    dataFilters: yield* mapEachInSteps(dataFilters, (expr) => formatExprInSteps(expr, context, style)),
    pushedFilters: listOf('pushed'),
    residualFilters: listOf('residual'),
    derivedFilters: listOf('derived'),
    reasons,
  };
}
