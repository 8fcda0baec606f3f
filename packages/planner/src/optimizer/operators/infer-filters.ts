import {
  type ColumnRef,
  canFail,
  columnsOf,
  conjunctsOf,
  type Expr,
  isDeterministic,
  isNotNull,
  isNullable,
  substitute,
} from '@coppice/core';
import { filterBy } from '../../logical/build.ts';
import { distinctExprs, sameMeaning } from '../../logical/equivalence.ts';
import type { Plan } from '../../logical/plan.ts';
import { rewriteUp } from '../../logical/plan-walk.ts';
import { provedNotNull, splitBy } from '../../logical/predicates.ts';
import { treatsEqualValuesAlike } from '../facts/equal-terms.ts';
import { deriveDownwards } from '../joins/derive-downwards.ts';
import { withInferredSideFilters } from '../joins/infer-side-filters.ts';
import type { Rule } from '../rule.ts';

/**
 * Adds what a filter or a join's condition implies, which may prune where it cannot: that its columns are not NULL,
 * and, given `a = b`, that what holds for `a` holds for `b`.
 * Only operators that pass a NULL on imply anything: `coalesce(a, 0) = 0` keeps the rows where `a` is NULL.
 */
export const inferFilters: Rule = {
  name: 'InferFiltersFromConstraints',
  needs: ['filter', 'join'],
  *apply(plan, { settings }) {
    const acrossJoins = yield* deriveDownwards(plan, settings, (node) =>
      node.kind === 'join' ? withInferredSideFilters(node) : node,
    );
    return yield* rewriteUp(acrossJoins, withinFilter);
  },
};

function withinFilter(plan: Plan): Plan {
  if (plan.kind !== 'filter') return plan;
  const conjuncts = conjunctsOf(plan.condition);
  const notNull = provedNotNull(conjuncts).filter(isNullable).map(isNotNull);
  const inferred = distinctExprs([...acrossEqualities(conjuncts), ...notNull], conjuncts);
  if (inferred.length === 0) return plan;
  // What can fail goes last, behind the equality that made it safe.
  const [last, first] = splitBy(inferred, canFail);
  return filterBy([...first, plan.condition, ...last], plan.input);
}

function acrossEqualities(conjuncts: readonly Expr[]): Expr[] {
  if (conjuncts.every((conjunct) => replacementsFrom(conjunct).length === 0)) return [];
  const factsByColumn = new Map<number, Expr[]>();
  for (const fact of conjuncts.filter((conjunct) => conjunct.kind !== 'isNotNull' && isDeterministic(conjunct))) {
    for (const { id } of columnsOf([fact])) {
      const facts = factsByColumn.get(id) ?? [];
      factsByColumn.set(id, facts);
      facts.push(fact);
    }
  }
  return conjuncts.flatMap((equality) =>
    replacementsFrom(equality).flatMap(([column, replacement]) =>
      (factsByColumn.get(column.id) ?? [])
        .filter((fact) => fact !== equality && treatsEqualValuesAlike(fact, column.type))
        .map((fact) => substitute(fact, new Map([[column.id, replacement]])))
        .filter((fact) => fact.kind !== 'compare' || fact.op !== '<=>' || !sameMeaning(fact.left, fact.right)),
    ),
  );
}

function replacementsFrom(equality: Expr): [ColumnRef, Expr][] {
  if (equality.kind !== 'compare' || equality.op !== '=') return [];
  const replacing = (side: Expr, other: Expr): [ColumnRef, Expr][] =>
    side.kind === 'column' && (other.kind === 'cast' ? other.input : other).kind === 'column' ? [[side, other]] : [];
  return [...replacing(equality.left, equality.right), ...replacing(equality.right, equality.left)];
}
