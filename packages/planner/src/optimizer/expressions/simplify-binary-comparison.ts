import { type Comparison, conjunctsOf, type Expr, FALSE, isNullable, not, TRUE } from '@coppice/core';
import { Meanings, sameMeaning } from '../../logical/equivalence.ts';
import { literalComparison } from '../../logical/predicates.ts';
import { planRule, type Rule, rewriteExprs } from '../rule.ts';

/**
 * Decides a comparison of an expression with itself, and unwraps one with a truth value.
 * `a = a` is true only where `a` is known not to be NULL: `WHERE a = a` drops the rows where it is.
 */
export const simplifyBinaryComparison: Rule = planRule('SimplifyBinaryComparison', (plan) => {
  const conjuncts = plan.kind === 'filter' ? conjunctsOf(plan.condition) : [];
  const notNull = new Meanings(
    conjuncts.flatMap((conjunct) => (conjunct.kind === 'isNotNull' ? [conjunct.input] : [])),
  );
  return rewriteExprs(plan, (expr) =>
    expr.kind === 'compare' ? (withItself(expr, notNull) ?? withTruthValue(expr) ?? expr) : expr,
  );
});

function withItself({ op, left, right }: Comparison, notNull: Meanings): Expr | undefined {
  if (!sameMeaning(left, right)) return undefined;
  if (op !== '<=>' && isNullable(left) && !notNull.has(left)) return undefined;
  return op === '<' || op === '>' ? FALSE : TRUE;
}

function withTruthValue(expr: Comparison): Expr | undefined {
  const comparison = literalComparison(expr);
  if (typeof comparison?.constant.value !== 'boolean') return undefined;
  const { subject, op, constant } = comparison;
  if (op !== '=' && (op !== '<=>' || isNullable(subject))) return undefined;
  return constant.value ? subject : not(subject);
}
