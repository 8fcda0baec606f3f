import {
  CoppiceError,
  type Expr,
  exprKey,
  flatSizeOf,
  internalError,
  throwIfCancelled,
  type Value,
  valueAt,
} from '@coppice/core';
import { computeConstant, newQueryProfile } from '@coppice/executor';
import type { SlowConstants } from '@coppice/planner';
import type { StatementContext } from './context.ts';

/** A larger literal would be slow to print, compare and send to each worker. */
const LARGEST_LITERAL_BYTES = 1 << 20;

/** Has the executor compute each slow constant of one query, once. */
export function slowConstantsOf(context: StatementContext): SlowConstants {
  const outcomes = new Map<string, Value | undefined | CoppiceError>();
  const noTable = (): never => {
    throw internalError('A constant reads no table.');
  };

  async function outcomeOf(expr: Expr): Promise<Value | undefined | CoppiceError> {
    try {
      const query = { ...context, profile: newQueryProfile(), lake: noTable, memory: noTable };
      const vector = await computeConstant(expr, query);
      return flatSizeOf(vector) > LARGEST_LITERAL_BYTES ? undefined : valueAt(vector, 0);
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
