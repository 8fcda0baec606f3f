import {
  compare,
  compareValues,
  type Expr,
  isNested,
  isNull,
  literal,
  mayBeMisread,
  or,
  type SortKey,
  type Value,
} from '@coppice/core';
import type { ColumnFacts } from '../pruner/facts.ts';

/**
 * What a row must satisfy to enter a top-k whose last row has `threshold` as its first key.
 * A tie may still win on a later key, so it passes. Gives nothing when every row does.
 */
export function thresholdFilter({ expr, descending, nullsFirst }: SortKey, threshold: Value): Expr | undefined {
  if (threshold === null) return nullsFirst ? isNull(expr) : undefined;
  if (isNested(expr.type) || mayBeMisread(threshold)) return undefined;
  const reaches = compare(descending ? '>=' : '<=', expr, literal(threshold, expr.type));
  return nullsFirst ? or(isNull(expr), reaches) : reaches;
}

/** Keeps what was built from a threshold until the threshold moves. */
export function perThreshold<T>(key: SortKey, build: (filter: Expr) => T): (threshold?: Value) => T | undefined {
  let last: { threshold: Value; built: T | undefined } | undefined;
  return (threshold) => {
    if (threshold === undefined) return undefined;
    if (last === undefined || compareValues(last.threshold, threshold) !== 0) {
      const filter = thresholdFilter(key, threshold);
      last = { threshold, built: filter && build(filter) };
    }
    return last.built;
  };
}

/** Orders row groups by the best key that each may hold, given the facts about the key. The unknown come early. */
export function byPromise({ descending, nullsFirst }: SortKey): (a: ColumnFacts, b: ColumnFacts) => number {
  const bestOf = (facts: ColumnFacts): Value | undefined => (descending ? facts.max : facts.min);
  const tierOf = (facts: ColumnFacts): number => {
    if (nullsFirst && facts.mayBeNull) return 0;
    if (!facts.mayHaveValue) return 3;
    return bestOf(facts) === undefined ? 1 : 2;
  };
  return (a, b) => tierOf(a) - tierOf(b) || compareValues(bestOf(a) ?? null, bestOf(b) ?? null) * (descending ? -1 : 1);
}
