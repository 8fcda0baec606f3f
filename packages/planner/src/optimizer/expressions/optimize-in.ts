import { compare, type Expr, FALSE, filterInSteps, LargeMap, valueKey } from '@coppice/core';
import { isLiteral } from '../../logical/predicates.ts';
import { exprRule, type Rule } from '../rule.ts';

/** The rule runs in every pass, and a long list takes a while and leaves much garbage. */
const distinctLists = new WeakSet<readonly Expr[]>();

/**
 * Drops repeated values from an IN list, and turns a list of one into an equality.
 * A NULL stays in the list: `a NOT IN (1, NULL)` keeps no row, whereas `a NOT IN (1)` keeps most.
 */
export const optimizeIn: Rule = exprRule('OptimizeIn', ['in'], function* (expr) {
  if (expr.list.length === 0) return FALSE;
  if (distinctLists.has(expr.list) || !expr.list.every(isLiteral)) return expr;
  const seen = new LargeMap<true>();
  const list = yield* filterInSteps(expr.list, ({ value }) => seen.add(valueKey(value), true));
  if (list.length === 1) return compare('=', expr.input, list[0]);
  const distinct = list.length === expr.list.length ? expr : { ...expr, list };
  distinctLists.add(distinct.list);
  return distinct;
});
