import { atOnce, type ColumnRef, type Expr, FALSE } from '@coppice/core';
import type { PlanningContext } from '../logical/context.ts';
import type { TableInfo } from '../logical/plan.ts';
import { planQuery } from '../plan-query.ts';
import type { Classification } from './classify.ts';
import { type FilterLists, filterLists } from './filter-lists.ts';

/** A plan for such a predicate has no scan. The lists still have to equal the predicate, so one of them says `false`. */
const NEVER_TRUE: Classification = {
  filters: [
    { kind: 'partition', expr: FALSE, implied: false, reason: 'No row can satisfy the predicate, so nothing is read.' },
  ],
  dataFilters: [],
};

/** What EXPLAIN shows for `SELECT * FROM table WHERE condition`. A condition that is always true leaves every list empty. */
export function classifyPredicate(
  condition: Expr,
  table: TableInfo,
  columns: readonly ColumnRef[],
  context: PlanningContext,
): FilterLists {
  const files: TableInfo = { ...table, format: 'parquet' };
  const { scans } = atOnce(
    planQuery({ kind: 'filter', condition, input: { kind: 'scan', table: files, columns } }, context),
  );
  return atOnce(filterLists(scans.at(0)?.classification ?? NEVER_TRUE, context.settings, { ids: false }));
}
