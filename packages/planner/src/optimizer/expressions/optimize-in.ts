import { compare, FALSE, filterInSteps, LargeMap, valueKey } from '@coppice/core';
import { isLiteral } from '../../logical/predicates.ts';
import { exprRule, type Rule } from '../rule.ts';

/**
 * Drops repeated values from an IN list, and turns a list of one into an equality.
 * A NULL stays in the list: `a NOT IN (1, NULL)` keeps no row, whereas `a NOT IN (1)` keeps most.
 */
export const optimizeIn: Rule = exprRule('OptimizeIn', ['in'], function* (expr) {
  if (expr.list.length === 0) return FALSE;
  if (!expr.list.every(isLiteral)) return expr;
  const seen = new LargeMap<true>();
  const list = yield* filterInSteps(expr.list, ({ value }) => seen.add(valueKey(value), true));
  if (list.length === 1) return compare('=', expr.input, list[0]);
  return list.length === expr.list.length ? expr : { ...expr, list };
});
