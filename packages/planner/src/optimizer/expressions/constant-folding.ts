import {
  CoppiceError,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isFoldable,
  isLongConstantArray,
  literal,
  mapChildren,
} from '@coppice/core';
import { mapExprs } from '../../logical/tree.ts';
import { planRule, type Rule } from '../rule.ts';

/**
 * Computes what is the same on every row. An error is raised now, unless it lies in a branch that no row may reach:
 * `SELECT CASE WHEN qty < 0 THEN 1 / 0 END` succeeds while no quantity is negative.
 */
export const constantFolding: Rule = planRule('ConstantFolding', (plan, context) =>
  mapExprs(plan, (expr) =>
    // A literal boxes each element, only for the generator to put them back in a vector.
    plan.kind === 'generate' && isLongConstantArray(expr, context)
      ? mapChildren(expr, (child) => fold(child, false, context))
      : fold(expr, false, context),
  ),
);

function fold(expr: Expr, mayNeverRun: boolean, context: EvalContext): Expr {
  if (expr.kind === 'literal' || expr.kind === 'column') return expr;
  if (!isFoldable(expr)) {
    const branches = expr.kind === 'case' || expr.kind === 'coalesce' || expr.kind === 'lambda';
    return mapChildren(expr, (child) => fold(child, mayNeverRun || branches, context));
  }
  try {
    return literal(evaluateConstant(expr, context), expr.type);
  } catch (error) {
    if (mayNeverRun && error instanceof CoppiceError) return expr;
    throw error;
  }
}
