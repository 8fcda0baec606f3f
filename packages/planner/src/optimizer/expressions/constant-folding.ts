import {
  CoppiceError,
  type EvalContext,
  type Expr,
  evaluateConstant,
  flatSizeOf,
  isFoldable,
  literal,
  mapChildren,
  mayTakeLong,
  noSteps,
  type Steps,
  type Value,
  valueAt,
} from '@coppice/core';
import type { PlanningContext } from '../../logical/context.ts';
import { type Rewriter, rewriteChildren, rewritePlanExprs } from '../../logical/long-rewrite.ts';
import type { Plan } from '../../logical/plan.ts';
import type { Rule } from '../rule.ts';

/** A larger literal would be slow to print, compare and send to each worker. */
const LARGEST_LITERAL_BYTES = 1 << 20;

/** Gives the value of a constant that may take long, or `undefined` to leave it as it is. */
type SlowValue = (expr: Expr) => Value | undefined;

/**
 * Computes what is the same on every row. An error is raised now, unless it lies in a branch that no row may reach:
 * `SELECT CASE WHEN qty < 0 THEN 1 / 0 END` succeeds while no quantity is negative.
 */
export const constantFolding: Rule = { name: 'ConstantFolding', apply: folded };

/** A first walk finds the slow constants, and a second puts in what was computed for them meanwhile. */
function* folded(plan: Plan, { settings, slowConstants }: PlanningContext): Steps<Plan> {
  const slow: Expr[] = [];
  const quick = yield* rewritePlanExprs(
    plan,
    folder(settings, (expr) => void slow.push(expr)),
  );
  if (slow.length === 0) return quick;
  for (const expr of slow) yield slowConstants?.compute(expr);
  const computed: SlowValue = (expr) => {
    if (!slowConstants) return evaluateConstant(expr, settings);
    const vector = slowConstants.get(expr);
    return vector && flatSizeOf(vector) <= LARGEST_LITERAL_BYTES ? valueAt(vector, 0) : undefined;
  };
  return yield* rewritePlanExprs(quick, folder(settings, computed));
}

function folder(context: EvalContext, slowValue: SlowValue, mayNeverRun = false): Rewriter {
  const below = ({ kind }: Expr): Rewriter => {
    const branches = kind === 'case' || kind === 'coalesce' || kind === 'lambda';
    return branches && !mayNeverRun ? folder(context, slowValue, true) : rewriter;
  };

  function foldConstant(expr: Expr): Expr {
    const simpler = withQuickParts(expr, context);
    const isSlow = mayTakeLong(simpler);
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

  const rewriter: Rewriter = {
    short(expr) {
      if (expr.kind === 'literal' || expr.kind === 'column') return expr;
      return isFoldable(expr) ? foldConstant(expr) : mapChildren(expr, below(expr).short);
    },
    long: (expr) => (isFoldable(expr) ? noSteps(foldConstant(expr)) : rewriteChildren(expr, below(expr))),
  };
  return rewriter;
}

/** Once its arguments are literals, a call that looks slow may prove quick. Any other expression stays as it is. */
export function withQuickParts(expr: Expr, context: EvalContext): Expr {
  if (!mayTakeLong(expr)) return expr;
  const quick = folder(context, () => undefined, true);
  return mapChildren(expr, (child) => {
    const simpler = withQuickParts(child, context);
    return mayTakeLong(simpler) ? simpler : quick.short(simpler);
  });
}
