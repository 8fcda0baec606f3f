import {
  allOf,
  anyOf,
  atOnce,
  compare,
  conjunctsOf,
  type Expr,
  isDeterministic,
  isNull,
  substitute,
} from '@coppice/core';
import { idsOf, isPassThrough } from '../../logical/build.ts';
import { type Join, type NamedExpr, outputOf, type Plan, type Union } from '../../logical/plan.ts';
import { isLiteral } from '../../logical/predicates.ts';
import { pairedById } from '../unions/branches.ts';
import { EqualTerms } from './equal-terms.ts';

const known = new WeakMap<Plan, readonly Expr[]>();

/**
 * Conditions that are true on every row of a plan. They may name columns further down that the plan does not give,
 * which then have the values of a row that it came from: that is how a fact reaches an alias or a grouping key.
 */
export function factsOf(plan: Plan): readonly Expr[] {
  const facts = known.get(plan) ?? gathered(plan);
  known.set(plan, facts);
  return facts;
}

export function factsIn(condition: Expr): Expr[] {
  return conjunctsOf(condition).filter(isDeterministic);
}

function gathered(plan: Plan): readonly Expr[] {
  switch (plan.kind) {
    case 'scan':
    case 'local':
    case 'range':
      return [];
    case 'filter':
      return [...factsOf(plan.input), ...factsIn(plan.condition)];
    case 'project':
      return [...factsOf(plan.input), ...plan.items.flatMap(definitionAsFact)];
    case 'aggregate':
      // Without keys, the one row may have come from no row at all.
      return plan.keys.length === 0 ? [] : [...factsOf(plan.input), ...plan.keys.flatMap(definitionAsFact)];
    case 'sort':
    case 'limit':
    case 'window':
    case 'generate':
      return factsOf(plan.input);
    case 'join':
      return joinFacts(plan);
    case 'union':
      return unionFacts(plan);
  }
}

function definitionAsFact(item: NamedExpr): Expr[] {
  const { column, expr } = item;
  if (isPassThrough(item) || !isDeterministic(expr)) return [];
  if (!isLiteral(expr)) return [compare('<=>', column, expr)];
  return [expr.value === null ? isNull(column) : compare('=', column, expr)];
}

/** Nothing is known of a side that may be missing from a row. */
function joinFacts({ type, condition, left, right }: Join): readonly Expr[] {
  if (type === 'inner' || type === 'semi') return [...factsOf(left), ...factsOf(right), ...factsIn(condition)];
  return type === 'full' ? [] : factsOf(type === 'right' ? right : left);
}

function unionFacts({ columns, inputs }: Union): Expr[] {
  const alternatives = inputs.map((input) => {
    const [facts, output] = [factsOf(input), outputOf(input)];
    const own = atOnce(new EqualTerms(facts).restate(facts, output, idsOf(output)));
    return substitute(allOf(own), pairedById(output, columns));
  });
  return alternatives.some(isLiteral) ? [] : [anyOf(alternatives)];
}
