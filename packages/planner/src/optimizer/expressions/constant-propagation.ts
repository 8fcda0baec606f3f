import {
  type ColumnRef,
  columnsOf,
  conjunctsOf,
  type Expr,
  isFloating,
  isNested,
  type Literal,
  mapChildren,
  substitute,
} from '@coppice/core';
import { descending, type Rewriter, rewriteOwnExprs } from '../../logical/long-rewrite.ts';
import { literalComparison } from '../../logical/predicates.ts';
import { bottomUpRule, type Rule } from '../rule.ts';

/**
 * Uses `year = 2024` in the comparisons beside it: `id > year` becomes `id > 2024`, which can skip data.
 * Under a NOT only for a column without NULLs: where `a` is NULL, `NOT (a = 1 AND a > 5)` is NULL, and not true.
 */
export const constantPropagation: Rule = bottomUpRule('ConstantPropagation', ['filter'], (plan) =>
  rewriteOwnExprs(plan, IN_CONDITION),
);

interface Binding {
  readonly equality: Expr;
  readonly constant: Literal;
}

const IN_CONDITION: Rewriter = descending((condition) => forOperandsOf(condition, true));
const UNDER_NOT: Rewriter = descending((condition) => forOperandsOf(condition, false));

function forOperandsOf(condition: Expr, nullIsFalse: boolean): Rewriter | undefined {
  if (condition.kind === 'or') return nullIsFalse ? IN_CONDITION : UNDER_NOT;
  if (condition.kind === 'not') return UNDER_NOT;
  if (condition.kind !== 'and') return undefined;

  const conjuncts = conjunctsOf(condition);
  const bindings = bindingsIn(conjuncts, nullIsFalse);
  if (bindings.size === conjuncts.length) return undefined;
  const constants = new Map([...bindings].map(([id, { constant }]) => [id, constant]));
  const exactConstants = new Map([...constants].filter(([, constant]) => !mayBeSignedZero(constant)));
  const sources = new Set([...bindings.values()].map(({ equality }) => equality));
  const replace = (expr: Expr): Expr => {
    if (expr.kind !== 'compare') return mapChildren(expr, replace);
    if (sources.has(expr)) return expr;
    // `x = 0.0` also holds for -0.0. A comparison cannot tell the two apart, but a function such as a cast can.
    return mapChildren(expr, (side) => substitute(side, side.kind === 'column' ? constants : exactConstants));
  };
  const isBound = ({ id }: ColumnRef): boolean => bindings.has(id);
  const inConjunct: Rewriter = descending(
    (expr) => (expr.kind === 'and' ? inConjunct : forOperandsOf(expr, nullIsFalse)),
    (expr) => (expr.kind !== 'and' && bindings.size > 0 && columnsOf([expr]).some(isBound) ? replace(expr) : expr),
  );
  return inConjunct;
}

function bindingsIn(conjuncts: readonly Expr[], nullIsFalse: boolean): Map<number, Binding> {
  const bindings = new Map<number, Binding>();
  for (const equality of conjuncts) {
    const comparison = literalComparison(equality);
    if (comparison?.subject.kind !== 'column' || (comparison.op !== '=' && comparison.op !== '<=>')) continue;
    const { subject, constant } = comparison;
    if (nullIsFalse || !subject.nullable) bindings.set(subject.id, { equality, constant });
  }
  return bindings;
}

function mayBeSignedZero({ type, value }: Literal): boolean {
  return isNested(type) || (isFloating(type) && value === 0);
}
