import { type ColumnRef, childrenOf, type Expr, isDeterministic } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import { Meanings } from '../../logical/equivalence.ts';
import { type Generate, generatedColumns, outputOf, type Window } from '../../logical/plan.ts';
import { treatsEqualValuesAlike } from './equal-terms.ts';

/**
 * Whether dropping rows for their value of `expr` before the operator is the same as dropping them after it.
 * Columns that are not the operator's count as constants.
 */
export function commutesWith(operator: Window | Generate, expr: Expr): boolean {
  return operator.kind === 'window'
    ? isPerPartition(expr, operator.partition, outputOf(operator))
    : readsOnlyKeys(expr, [], generatedColumns(operator));
}

/** Whether all rows of a partition agree on `expr`. 0.0 and -0.0 share one, and differ as text. */
export function isPerPartition(expr: Expr, partition: readonly Expr[], columns: readonly ColumnRef[]): boolean {
  const keys = partition.filter(({ type }) => treatsEqualValuesAlike(expr, type));
  return readsOnlyKeys(expr, keys, columns);
}

/** Whether `expr` is deterministic, and reads these columns nowhere but inside the keys. */
export function readsOnlyKeys(expr: Expr, keys: readonly Expr[], columns: readonly ColumnRef[]): boolean {
  const [ids, meanings, kinds] = [idsOf(columns), new Meanings(keys), new Set(keys.map(({ kind }) => kind))];
  const isFixed = (node: Expr): boolean =>
    (kinds.has(node.kind) && meanings.has(node)) ||
    (node.kind === 'column' ? !ids.has(node.id) : childrenOf(node).every(isFixed));
  return isDeterministic(expr) && isFixed(expr);
}
