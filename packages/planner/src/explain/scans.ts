import {
  atOnce,
  type EvalContext,
  formatExpr,
  mapEachInSteps,
  type SortKey,
  type Steps,
  structType,
  typeName,
} from '@coppice/core';
import { type FilterLists, type FilterReason, filterLists, type TextStyle } from '../classify/filter-lists.ts';
import type { DynamicFilter } from '../physical/dynamic-filter.ts';
import type { PlannedScan } from '../physical/planner.ts';
import type { QueryPlan } from '../plan-query.ts';

export interface ScanDescription extends FilterLists {
  /** The scan operator's id, which is also the key of its profile. */
  readonly id: number;
  readonly table: string;
  /** The columns and fields that are read from files. */
  readonly readSchema: string;
  readonly dynamicFilters: string[];
}

/** One for each scan of files. A query that was proved empty has none. */
export function describeScans(plan: QueryPlan): ScanDescription[] {
  return atOnce(describeScansInSteps(plan));
}

export function describeScansInSteps(plan: QueryPlan): Steps<ScanDescription[]> {
  return mapEachInSteps(plan.scans, (scan) => describeScan(scan, plan, { ids: false }));
}

export function* describeScan(
  { operator, columns, classification }: PlannedScan,
  { joinFilters, context }: QueryPlan,
  style: TextStyle,
): Steps<ScanDescription> {
  const { id, table, spec } = operator;
  const { reasons, ...lists } = yield* filterLists(classification, context, style);
  const dynamic = [
    ...(joinFilters.get(id) ?? []).map((filter) => joinFilter(filter, context, style)),
    ...(spec.topK ? [topKThreshold(spec.topK, spec.summary !== undefined, context, style)] : []),
  ];
  return {
    id,
    table: table.name,
    readSchema: typeName(structType(columns.filter(({ name }) => !table.partitionColumns.includes(name)))),
    ...lists,
    dynamicFilters: dynamic.map(({ filter }) => filter),
    reasons: [...reasons, ...dynamic],
  };
}

/** What Spark prints around a dynamic filter on partitions. */
export const PARTITION_WRAPPER = 'dynamicpruningexpression';

export function dynamicFilterText(
  { id, target, source }: DynamicFilter,
  context: EvalContext,
  style: TextStyle,
): string {
  return `${formatExpr(target, context, style)} ${source ? 'IN' : 'WITH'} dynamicpruning#${id}`;
}

function joinFilter(filter: DynamicFilter, context: EvalContext, style: TextStyle): FilterReason {
  const text = dynamicFilterText(filter, context, style);
  const values = filter.source ? "The keys of the join's other side" : "The subquery's values";
  return {
    filter: filter.onPartitions ? `${PARTITION_WRAPPER}(${text})` : text,
    kind: 'dynamic',
    reason: `${values} are known before this scan starts, and ${filter.onPartitions ? 'prune its directories' : 'skip its row groups and pages'}.`,
  };
}

function topKThreshold(
  { expr, descending }: SortKey,
  isExtreme: boolean,
  context: EvalContext,
  style: TextStyle,
): FilterReason {
  return {
    filter: `(${formatExpr(expr, context, style)} ${descending ? '>=' : '<='} top-k threshold)`,
    kind: 'dynamic',
    reason: isExtreme
      ? 'Once a footer proves a row, directories that cannot beat it are skipped.'
      : 'Once the LIMIT is filled, data that cannot beat the worst row kept is skipped.',
  };
}
