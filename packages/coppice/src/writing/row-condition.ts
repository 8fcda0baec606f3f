import { type Expr, type Field, mapChildren, toCoppiceError } from '@coppice/core';
import { type AnalysisContext, analyzeCondition } from '@coppice/planner';
import { parseExpression } from '@coppice/sql';

/** A table's own condition on its columns, applied to the values that they are about to get. */
export function conditionOn(
  sql: string,
  columns: readonly Field[],
  values: readonly Expr[],
  context: Omit<AnalysisContext, 'table'>,
): Expr {
  const references = columns.map(({ name, type }) => context.ids.newColumn(name, type));
  const byId = new Map(references.map(({ id }, i) => [id, values[i]]));
  const filled = (expr: Expr): Expr => (expr.kind === 'column' && byId.get(expr.id)) || mapChildren(expr, filled);
  try {
    return filled(analyzeCondition(parseExpression(sql), references, context));
  } catch (error) {
    throw toCoppiceError(error).withContext({ sql });
  }
}
