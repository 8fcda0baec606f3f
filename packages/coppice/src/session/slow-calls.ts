import { CoppiceError, type Expr, internalError, throwIfCancelled, type Vector } from '@coppice/core';
import { compute, newQueryProfile } from '@coppice/executor';
import { type Meaning, Meanings, type SlowConstants } from '@coppice/planner';
import type { Compute, LakeEnvironment } from '@coppice/scanner';
import type { StatementContext } from './context.ts';

// The planner and the scanner run on the calling thread, so they leave what may take long to the executor.

function executorOf(context: StatementContext): Compute {
  const noTable = (): never => {
    throw internalError('An expression reads no table.');
  };
  return (expr, layout, rows) =>
    compute(expr, layout, rows, { ...context, profile: newQueryProfile(), lake: noTable, memory: noTable });
}

/** For listing a table by filters, and judging its files. A slow call then skips nothing, unless it decides a partition. */
export function scanningEnvironment(location: string, context: StatementContext): LakeEnvironment {
  const settings = { ...context.settings, refusesSlowCalls: true };
  return {
    ...context.catalog.tables.environment(location, { ...context, settings }),
    computeElsewhere: executorOf(context),
  };
}

/** Has the executor compute each slow constant of one query, once. */
export function slowConstantsOf(context: StatementContext): SlowConstants {
  const meanings = new Meanings();
  const outcomes = new Map<Meaning, Vector | CoppiceError>();

  async function outcomeOf(expr: Expr): Promise<Vector | CoppiceError> {
    try {
      return await executorOf(context)(expr, [], { length: 1, columns: [] });
    } catch (error) {
      throwIfCancelled(context.signal);
      if (error instanceof CoppiceError) return error;
      throw error;
    }
  }

  return {
    async compute(expr) {
      const meaning = meanings.of(expr);
      if (!outcomes.has(meaning)) outcomes.set(meaning, await outcomeOf(expr));
    },
    get(expr) {
      const outcome = outcomes.get(meanings.of(expr));
      if (outcome instanceof CoppiceError) throw outcome;
      return outcome;
    },
  };
}
