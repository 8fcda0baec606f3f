import {
  CoppiceError,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isFoldable,
  literal,
  mapChildren,
  mayTakeLong,
  type Steps,
  type Value,
} from '@coppice/core';
import type { PlanningContext } from '../../logical/context.ts';
import type { Plan } from '../../logical/plan.ts';
import { mapExprs, transformPlanUp } from '../../logical/tree.ts';
import type { Rule } from '../rule.ts';

/** Gives the value of a constant that may take long, or `undefined` to leave it as it is. */
type SlowValue = (expr: Expr) => Value | undefined;

/**
 * Computes what is the same on every row. An error is raised now, unless it lies in a branch that no row may reach:
 * `SELECT CASE WHEN qty < 0 THEN 1 / 0 END` succeeds while no quantity is negative.
 */
export const constantFolding: Rule = {
  name: 'ConstantFolding',
  apply: (plan, context) => folded(plan, context, (expr) => evaluateConstant(expr, context)),
  applyInSteps: foldInSteps,
};

/** A first walk finds the slow constants, and a second puts in what was computed for them meanwhile. */
function* foldInSteps(plan: Plan, { settings, slowConstants }: PlanningContext): Steps<Plan> {
  const slow: Expr[] = [];
  const quick = folded(plan, settings, (expr) => void slow.push(expr));
  if (slow.length === 0) return quick;
  for (const expr of slow) yield slowConstants?.compute(expr);
  return folded(quick, settings, (expr) =>
    slowConstants ? slowConstants.get(expr) : evaluateConstant(expr, settings),
  );
}

function folded(root: Plan, context: EvalContext, slowValue: SlowValue): Plan {
  function fold(expr: Expr, mayNeverRun: boolean): Expr {
    if (expr.kind === 'literal' || expr.kind === 'column') return expr;
    if (!isFoldable(expr)) {
      const branches = expr.kind === 'case' || expr.kind === 'coalesce' || expr.kind === 'lambda';
      return mapChildren(expr, (child) => fold(child, mayNeverRun || branches));
    }
    // Once its arguments are literals, a call that looked slow may prove quick.
    const looksSlow = mayTakeLong(expr);
    const simpler = looksSlow ? withQuickParts(expr) : expr;
    const isSlow = looksSlow && mayTakeLong(simpler);
    // A literal boxes each element, of which there may be millions.
    if (isSlow && expr.type.kind === 'array') return simpler;
    try {
      const value = isSlow ? slowValue(simpler) : evaluateConstant(simpler, context);
      return value === undefined ? simpler : literal(value, expr.type);
    } catch (error) {
      if (mayNeverRun && error instanceof CoppiceError) return simpler;
      throw error;
    }
  }

  function withQuickParts(expr: Expr): Expr {
    return mapChildren(expr, (child) => {
      const simpler = mayTakeLong(child) ? withQuickParts(child) : child;
      return mayTakeLong(simpler) ? simpler : fold(simpler, true);
    });
  }
  return transformPlanUp(root, (plan) => mapExprs(plan, (expr) => fold(expr, false)));
}
