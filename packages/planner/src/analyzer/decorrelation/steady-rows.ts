import { type ColumnRef, columnsOf } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { commonTable } from '../../logical/common-table.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { dependsOnOrder } from '../../logical/order-dependence.ts';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { copyPlan, operatorsOf, outerReferences } from '../../logical/references.ts';
import { exprsOf } from '../../logical/tree.ts';

/**
 * The outer rows of subqueries that read these columns. A subquery may be joined with a second run of them, and would
 * find no row whose `avg` of doubles came out a bit different there. Such rows come from a table that is computed once.
 */
export function steadyRows(rows: Plan, read: readonly ColumnRef[], ids: ColumnIds): Plan {
  if (read.length === 0 || !mayDiffer(rows, read) || outerReferences(rows).length > 0) return rows;
  const input = copyPlan(rows, ids);
  const numbered = ({ type, nullable }: ColumnRef, i: number): ColumnRef =>
    ids.newColumn(`col${i + 1}`, type, nullable);
  const items = outputOf(input).map((expr, i) => ({ column: numbered(expr, i), expr }));
  const table = commonTable('outer', { number: ids.newTable(), query: { kind: 'project', items, input } });
  const output = outputOf(rows);
  const columns = output.map(numbered);
  return {
    kind: 'project',
    items: output.map((column, i) => ({ column, expr: columns[i] })),
    input: { kind: 'scan', table, columns },
  };
}

/** Whether an aggregate that depends on the order of its rows has a say in the columns' values. */
function mayDiffer(plan: Plan, columns: readonly ColumnRef[]): boolean {
  const relevant = idsOf(columns);
  const isRelevant = ({ column }: { readonly column: ColumnRef }): boolean => relevant.has(column.id);
  const sourcesOf = (operator: Plan): readonly ColumnRef[] => {
    if (operator.kind === 'union') return operator.inputs.flatMap(outputOf);
    if (operator.kind !== 'project') return columnsOf(exprsOf(operator));
    return columnsOf(operator.items.filter(isRelevant).map(({ expr }) => expr));
  };
  for (const operator of operatorsOf(plan)) {
    if (
      operator.kind === 'aggregate' &&
      operator.aggregates.filter(isRelevant).some(({ call }) => dependsOnOrder(call))
    )
      return true;
    for (const { id } of sourcesOf(operator)) relevant.add(id);
  }
  return false;
}
