import { type ColumnRef, CoppiceError, isDeterministic, isOrderable, sqlTypeName } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { keepsUnmatched, outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { copyPlan, operatorsOf } from '../../logical/references.ts';
import { exprsOf, mapInputs } from '../../logical/tree.ts';

export function unsupportedSubquery(condition: string, message: string, hint: string): CoppiceError {
  return new CoppiceError({ code: `UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.${condition}`, message, hint });
}

/** Each combination of values that these columns of `outer` can have, once, in new columns of the same order. */
export function domainOf(outer: Plan, columns: readonly ColumnRef[], ids: ColumnIds): Plan {
  const unordered = columns.find(({ type }) => !isOrderable(type));
  if (unordered) {
    throw unsupportedSubquery(
      'UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE',
      `The subquery cannot depend on "${unordered.name}", which is ${sqlTypeName(unordered.type)}.`,
      'Select the value that it needs from the map in a subquery of FROM.',
    );
  }
  const input = coveringRows(outer, columns);
  if (!operatorsOf(input).flatMap(exprsOf).every(isDeterministic)) {
    throw unsupportedSubquery(
      'CORRELATED_COLUMN_IS_NOT_ALLOWED_IN_PREDICATE',
      'The subquery needs the rows of the outer query twice, but those depend on a random value.',
      'Compare the outer columns only with =, in the WHERE of the subquery.',
    );
  }
  const available = new Map(outputOf(input).map((column) => [column.id, column]));
  const keys = columns.map((column) => passThrough(available.get(column.id) ?? column));
  return copyPlan({ kind: 'aggregate', keys, aggregates: [], input }, ids);
}

export function provides(plan: Plan, columns: readonly ColumnRef[]): boolean {
  const ids = idsOf(outputOf(plan));
  return columns.every(({ id }) => ids.has(id));
}

/**
 * A plan that has at least the values that `plan` has in these columns. It leaves out joins that only add columns,
 * as those of earlier subqueries do, and steps that might keep other rows in a second run.
 */
function coveringRows(plan: Plan, columns: readonly ColumnRef[]): Plan {
  switch (plan.kind) {
    case 'sort':
    case 'limit':
      return coveringRows(plan.input, columns);
    case 'project':
    case 'window':
    case 'generate':
      return provides(plan.input, columns) ? coveringRows(plan.input, columns) : repeatable(plan);
    case 'filter':
      return isDeterministic(plan.condition) ? repeatable(plan) : coveringRows(plan.input, columns);
    case 'join': {
      const keepsRows = plan.type === 'left' || plan.type === 'single' || plan.type === 'mark';
      return keepsRows && provides(plan.left, columns) ? coveringRows(plan.left, columns) : repeatable(plan);
    }
    default:
      return plan;
  }
}

/** Drops each LIMIT and random filter whose removal only adds rows, and keeps all columns. */
function repeatable(plan: Plan): Plan {
  if (plan.kind === 'limit' || plan.kind === 'sort') return repeatable(plan.input);
  if (plan.kind === 'filter' && !isDeterministic(plan.condition)) return repeatable(plan.input);
  if (plan.kind === 'window' || (plan.kind === 'aggregate' && plan.aggregates.length > 0)) return plan;
  if (plan.kind !== 'join' || plan.type === 'inner') return mapInputs(plan, repeatable);
  return keepsUnmatched(plan.type, 'right') ? plan : { ...plan, left: repeatable(plan.left) };
}
