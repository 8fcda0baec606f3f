import {
  type Call,
  type Expr,
  integerFitter,
  isDeterministic,
  isIntegral,
  isNullable,
  literal,
  sameExpr,
} from '@coppice/core';
import { isLiteral, splitBy } from '../../logical/predicates.ts';
import { exprRule, type Rule } from '../rule.ts';

/**
 * Gathers the literals of a sum or a product at its end: `1 + id + 2` becomes `id + 3`.
 * Only for integers: in floating point `(x + 1e16) + -1e16` is not `x`.
 */
export const reorderAssociativeOperator: Rule = exprRule('ReorderAssociativeOperator', ['call'], (expr) => {
  if ((expr.name !== '+' && expr.name !== '*') || !isIntegral(expr.type)) return expr;
  const terms = termsOf(expr, expr);
  const [constants, others] = splitBy(terms, isLiteral);
  const numbers = constants.flatMap(integerIn);
  if (numbers.length === 0 || numbers.length < constants.length || others.length === 0) return expr;
  if (!isDeterministic(expr)) return expr;

  const isSum = expr.name === '+';
  const combined = numbers.reduce((a, b) => (isSum ? a + b : a * b));
  const value = integerFitter(expr.type)(combined);
  if (value === undefined) return expr;
  if (!isSum && combined === 0n && !isNullable(expr)) return literal(value, expr.type);
  const isNeutral = combined === (isSum ? 0n : 1n);
  const operands = isNeutral ? others : [...others, literal(value, expr.type)];
  const reordered = operands.reduce((left, right) => ({ ...expr, args: [left, right] }));
  return sameExpr(reordered, expr) ? expr : reordered;
});

function termsOf(expr: Expr, root: Call, terms: Expr[] = []): Expr[] {
  if (expr.kind !== 'call' || expr.name !== root.name) terms.push(expr);
  else for (const arg of expr.args) termsOf(arg, root, terms);
  return terms;
}

function integerIn(expr: Expr): bigint[] {
  return isLiteral(expr) && (typeof expr.value === 'number' || typeof expr.value === 'bigint')
    ? [BigInt(expr.value)]
    : [];
}
