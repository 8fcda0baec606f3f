import {
  CoppiceError,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isFoldable,
  isLeaf,
  literal,
  mapChildren,
  mayMakeMuch,
  mayTakeLong,
  type Value,
} from '@coppice/core';
import { type Rewriter, rewriteChildren } from './long-rewrite.ts';

/** Gives the value of a constant that may take long, or `undefined` to leave it as it is. */
export type SlowValue = (expr: Expr) => Value | undefined;

/** Replaces constants with their values. Where `mayNeverRun`, one that fails stays as it is. */
export function folder(context: EvalContext, slowValue: SlowValue, mayNeverRun = false): Rewriter {
  const below = ({ kind }: Expr): Rewriter => {
    const branches = kind === 'case' || kind === 'coalesce' || kind === 'lambda';
    return branches && !mayNeverRun ? folder(context, slowValue, true) : rewriter;
  };

  function foldConstant(expr: Expr): Expr {
    const simpler = withQuickParts(expr, context);
    const isSlow = mayTakeLong(simpler);
    // A literal boxes each element, of which there may be millions.
    if (expr.type.kind === 'array' && mayMakeMuch(simpler)) return simpler;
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
      if (isLeaf(expr)) return expr;
      return isFoldable(expr) ? foldConstant(expr) : mapChildren(expr, below(expr).short);
    },
    *long(expr) {
      if (isLeaf(expr)) return expr;
      if (!isFoldable(expr)) return yield* rewriteChildren(expr, below(expr));
      const simpler = yield* rewriteChildren(expr, quickFolder(context));
      yield;
      return foldConstant(simpler);
    },
  };
  return rewriter;
}

/** Leaves what is slow or fails. */
function quickFolder(context: EvalContext): Rewriter {
  return folder(context, () => undefined, true);
}

/** Once its arguments are literals, a call that looks slow may prove quick. Any other expression stays as it is. */
export function withQuickParts(expr: Expr, context: EvalContext): Expr {
  if (!mayTakeLong(expr)) return expr;
  const quick = quickFolder(context);
  return mapChildren(expr, (child) => {
    const simpler = withQuickParts(child, context);
    return mayTakeLong(simpler) ? simpler : quick.short(simpler);
  });
}
