import {
  type ColumnRef,
  CoppiceError,
  definitionOf,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isFoldable,
  literal,
  mayTakeLong,
  nullIntolerantChildren,
  substitute,
} from '@coppice/core';

/** Whether a condition drops every row in which all of these columns are NULL. */
export function rejectsNulls(condition: Expr, columns: readonly ColumnRef[], context: EvalContext): boolean {
  const padded = substitute(condition, new Map(columns.map(({ id, type }) => [id, literal(null, type)])));
  return padded !== condition && isNeverTrue(padded, context);
}

function isNeverTrue(expr: Expr, context: EvalContext): boolean {
  if (expr.kind === 'and') return isNeverTrue(expr.left, context) || isNeverTrue(expr.right, context);
  if (expr.kind === 'or') return isNeverTrue(expr.left, context) && isNeverTrue(expr.right, context);
  if (isAlwaysNull(expr.kind === 'isNotNull' ? expr.input : expr)) return true;
  try {
    return isFoldable(expr) && !mayTakeLong(expr) && evaluateConstant(expr, context) !== true;
  } catch (error) {
    // Such a row must still raise its error, if there is one.
    if (error instanceof CoppiceError) return false;
    throw error;
  }
}

function isAlwaysNull(expr: Expr): boolean {
  switch (expr.kind) {
    case 'literal':
      return expr.value === null;
    case 'in':
      return expr.list.length > 0 && isAlwaysNull(expr.input);
    case 'coalesce':
      return expr.args.every(isAlwaysNull);
    case 'call':
      return definitionOf(expr).nulls !== 'handled' && expr.args.some(isAlwaysNull);
    default:
      return nullIntolerantChildren(expr).some(isAlwaysNull);
  }
}
