import {
  CoppiceError,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isFoldable,
  isNested,
  literal,
  mapChildren,
  mayTakeLong,
} from '@coppice/core';
import { mapExprs } from '../../logical/tree.ts';
import { planRule, type Rule } from '../rule.ts';

/**
 * Computes what is the same on every row. An error is raised now, unless it lies in a branch that no row may reach:
 * `SELECT CASE WHEN qty < 0 THEN 1 / 0 END` succeeds while no quantity is negative.
 * What may take long, such as `sequence(1, 1000000)`, is left for a worker, unless a condition could prune by its value.
 */
export const constantFolding: Rule = planRule('ConstantFolding', (plan, context) => {
  const isCondition = plan.kind === 'filter' || plan.kind === 'join';
  const isWanted = (expr: Expr): boolean => (isCondition && !isNested(expr.type)) || !mayTakeLong(expr);

  function fold(expr: Expr, mayNeverRun: boolean): Expr {
    if (expr.kind === 'literal' || expr.kind === 'column') return expr;
    if (!isFoldable(expr)) {
      const branches = expr.kind === 'case' || expr.kind === 'coalesce' || expr.kind === 'lambda';
      return mapChildren(expr, (child) => fold(child, mayNeverRun || branches));
    }
    if (isWanted(expr)) return computed(expr, mayNeverRun, context);
    // Once its arguments are literals, it may prove short.
    const simpler = mapChildren(expr, (child) => fold(child, true));
    return isWanted(simpler) ? computed(simpler, mayNeverRun, context) : simpler;
  }
  return mapExprs(plan, (expr) => fold(expr, false));
});

function computed(expr: Expr, mayNeverRun: boolean, context: EvalContext): Expr {
  try {
    return literal(evaluateConstant(expr, context), expr.type);
  } catch (error) {
    if (mayNeverRun && error instanceof CoppiceError) return expr;
    throw error;
  }
}
