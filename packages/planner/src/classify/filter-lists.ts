import { type EvalContext, formatExpr, formatSql, type Steps } from '@coppice/core';
import type { Classification, FilterKind } from './classify.ts';
import { formatSourceFilter, toSourceFilter } from './source-filter.ts';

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
  // One text may be that of a long list.
  const reasons: FilterReason[] = [];
  for (const { kind, expr, reason, rewrite } of filters) {
    const source = kind === 'pushed' ? toSourceFilter(expr) : undefined;
    const text = source ? yield* formatSourceFilter(source, context) : formatExpr(expr, context, style);
    reasons.push({
      filter: text,
      kind,
      reason,
      ...(rewrite && { rewrite: formatSql(rewrite, context) }),
    });
    yield;
  }
  const listOf = (wanted: FilterKind): string[] =>
    reasons.filter(({ kind }) => kind === wanted).map(({ filter }) => filter);
  return {
    partitionFilters: listOf('partition'),
    dataFilters: dataFilters.map((expr) => formatExpr(expr, context, style)),
    pushedFilters: listOf('pushed'),
    residualFilters: listOf('residual'),
    derivedFilters: listOf('derived'),
    reasons,
  };
}
