import { aggregateNamed, columnsOf, isFloating, nameKey } from '@coppice/core';
import type { NamedAggregate } from '../../logical/plan.ts';
import { rewriteUp } from '../../logical/plan-walk.ts';
import type { Rule } from '../rule.ts';

/**
 * Has a sum of doubles keep its rounding errors where two operators seem to compute it. Threads add in no fixed order, so
 * otherwise `WITH s AS (SELECT k, avg(x) a ...) FROM s WHERE a = (SELECT max(a) FROM s)` may find no row.
 * To take two sums for one by mistake costs only some time.
 */
export const compensateRepeatedSums: Rule = {
  name: 'CompensateRepeatedSums',
  needs: ['aggregate'],
  *apply(root) {
    const uses = new Map<string | undefined, number>();
    yield* rewriteUp(root, (plan) => {
      if (plan.kind !== 'aggregate') return plan;
      for (const key of new Set(plan.aggregates.map(likenessOf))) if (key) uses.set(key, (uses.get(key) ?? 0) + 1);
      return plan;
    });
    if ([...uses.values()].every((count) => count === 1)) return root;
    return yield* rewriteUp(root, (plan) => {
      if (plan.kind !== 'aggregate') return plan;
      const isRepeated = (named: NamedAggregate): boolean => (uses.get(likenessOf(named)) ?? 0) > 1;
      if (!plan.aggregates.some(isRepeated)) return plan;
      const compensated = (named: NamedAggregate): NamedAggregate => ({
        ...named,
        call: { ...named.call, compensated: true },
      });
      return { ...plan, aggregates: plan.aggregates.map((named) => (isRepeated(named) ? compensated(named) : named)) };
    });
  },
};

/** A sum of doubles by its names alone, since each use has its own filters and ids. Other aggregates give nothing. */
function likenessOf({ call: { name, args } }: NamedAggregate): string | undefined {
  if (!aggregateNamed(name).compensates || !isFloating(args[0].type)) return undefined;
  return `${name} ${columnsOf(args).map((column) => nameKey(column.name))}`;
}
