import { CoppiceError, type Expr, exprKey, internalError, throwIfCancelled, type Vector } from '@coppice/core';
import { computeConstant, newQueryProfile } from '@coppice/executor';
import type { SlowConstants } from '@coppice/planner';
import type { StatementContext } from './context.ts';

/** Has the executor compute each slow constant of one query, once. */
export function slowConstantsOf(context: StatementContext): SlowConstants {
  const outcomes = new Map<string, Vector | CoppiceError>();
  const noTable = (): never => {
    throw internalError('A constant reads no table.');
  };

  async function outcomeOf(expr: Expr): Promise<Vector | CoppiceError> {
    try {
      const query = { ...context, profile: newQueryProfile(), lake: noTable, memory: noTable };
      return await computeConstant(expr, query);
    } catch (error) {
      throwIfCancelled(context.signal);
      if (error instanceof CoppiceError) return error;
      throw error;
    }
  }

  return {
    async compute(expr) {
      if (!outcomes.has(exprKey(expr))) outcomes.set(exprKey(expr), await outcomeOf(expr));
    },
    get(expr) {
      const outcome = outcomes.get(exprKey(expr));
      if (outcome instanceof CoppiceError) throw outcome;
      return outcome;
    },
  };
}
