import {
  conjunctsOf,
  type Expr,
  isFloating,
  isNested,
  type Literal,
  mapChildren,
  someNode,
  substitute,
  withParts,
} from '@coppice/core';
import { literalComparison } from '../../logical/predicates.ts';
import { bottomUpRule, type Rule } from '../rule.ts';

/**
 * Uses `year = 2024` in the comparisons beside it: `id > year` becomes `id > 2024`, which can skip data.
 * Under a NOT only for a column without NULLs: where `a` is NULL, `NOT (a = 1 AND a > 5)` is NULL, and not true.
 */
export const constantPropagation: Rule = bottomUpRule('ConstantPropagation', ['filter'], (plan) =>
  withParts(plan, { condition: propagate(plan.condition, true) }),
);

interface Binding {
  readonly equality: Expr;
  readonly constant: Literal;
}

function propagate(condition: Expr, nullIsFalse: boolean): Expr {
  if (condition.kind === 'or') return mapChildren(condition, (side) => propagate(side, nullIsFalse));
  if (condition.kind === 'not') return mapChildren(condition, (input) => propagate(input, false));
  if (condition.kind !== 'and') return condition;

  const conjuncts = conjunctsOf(condition);
  const bindings = bindingsIn(conjuncts, nullIsFalse);
  if (bindings.size === conjuncts.length) return condition;
  const constants = new Map([...bindings].map(([id, { constant }]) => [id, constant]));
  const exactConstants = new Map([...constants].filter(([, constant]) => !mayBeSignedZero(constant)));
  const sources = new Set([...bindings.values()].map(({ equality }) => equality));
  const replace = (expr: Expr): Expr => {
    if (expr.kind !== 'compare') return mapChildren(expr, replace);
    if (sources.has(expr)) return expr;
    // `x = 0.0` also holds for -0.0. A comparison cannot tell the two apart, but a function such as a cast can.
    return mapChildren(expr, (side) => substitute(side, side.kind === 'column' ? constants : exactConstants));
  };
  const isBound = (node: Expr): boolean => node.kind === 'column' && bindings.has(node.id);
  const visit = (expr: Expr): Expr => {
    if (expr.kind === 'and') return mapChildren(expr, visit);
    const inner = propagate(expr, nullIsFalse);
    return bindings.size > 0 && someNode(inner, isBound) ? replace(inner) : inner;
  };
  return visit(condition);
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
