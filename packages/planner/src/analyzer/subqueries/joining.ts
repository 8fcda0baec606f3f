import { allOf, conjunctsOf, type Expr, INT, literal, mapChildren, resolveAggregate, TRUE } from '@coppice/core';
import { project } from '../../logical/build.ts';
import { randomOperands } from '../../logical/extraction.ts';
import { type Join, outputOf, type Plan } from '../../logical/plan.ts';
import { compareWith } from '../../logical/predicates.ts';
import { at, type ExpressionContext } from '../context.ts';
import type { OuterRows } from '../decorrelation/correlation.ts';
import { Decorrelator, isOneRow } from '../decorrelation/lift.ts';
import { joinHints } from '../queries/hints.ts';
import type { Subquery } from './subquery.ts';

/** The outer rows, each with the value of the subquery in its column. */
export function joinValue(outer: OuterRows, subquery: Subquery, context: ExpressionContext): Plan {
  const { column } = subquery;
  if (subquery.kind === 'scalarQuery') return at(subquery.span, () => joinScalar(outer, subquery, context));
  const { test, ...join } = joinRows(outer, subquery, context);
  if (test || subquery.references.length > 0) return { ...join, type: 'mark', mark: { column, ...(test && { test }) } };
  // An uncorrelated EXISTS has one answer for all rows. As a value, it can prune their scan.
  const call = resolveAggregate('count', [literal(1, INT)], { distinct: false }, context);
  const count = context.ids.newColumn('count', call.type, false);
  const counted: Plan = { kind: 'aggregate', keys: [], aggregates: [{ column: count, call }], input: join.right };
  return { ...join, type: 'inner', right: project([{ column, expr: compareWith(count, '>', 0n) }], counted) };
}

/** The outer rows for which IN or EXISTS is true, or with `anti`, for which EXISTS is false. */
export function joinFilter(
  outer: OuterRows,
  subquery: Subquery,
  type: 'semi' | 'anti',
  context: ExpressionContext,
): Plan {
  const { test, ...join } = joinRows(outer, subquery, context);
  const conditions = [test ?? TRUE, join.condition].filter((condition) => condition !== TRUE);
  return { ...join, type, condition: allOf(conditions) };
}

function joinRows(
  outer: OuterRows,
  subquery: Subquery,
  context: ExpressionContext,
): Omit<Join, 'type'> & Pick<Subquery, 'test'> {
  const isExists = subquery.kind === 'exists';
  const rows = isExists ? decidingRows(subquery.plan) : subquery.plan;
  const { plan, conditions } = at(subquery.span, () => new Decorrelator(outer, context).lift(rows));
  const right: Plan = isExists && conditions.length === 0 ? { kind: 'limit', count: 1, offset: 0, input: plan } : plan;
  // A random value is looked for as one value, not drawn again for each row of the subquery.
  const drawn = randomOperands(context);
  const steady = (equality: Expr): Expr => mapChildren(equality, (side) => drawn.columnFor(side));
  const test = subquery.test && allOf(conjunctsOf(subquery.test).map(steady));
  return {
    kind: 'join',
    condition: allOf(conditions),
    ...joinHints(undefined, subquery.hint),
    left: drawn.over(outer.rows),
    right,
    test,
  };
}

/** Leaves out the last steps of a plan, where they cannot change whether it has a row. */
function decidingRows(plan: Plan): Plan {
  switch (plan.kind) {
    case 'project':
    case 'sort':
      return decidingRows(plan.input);
    case 'limit':
      return plan.count !== 0 && plan.offset === 0 ? decidingRows(plan.input) : plan;
    case 'aggregate':
      return plan.keys.length > 0 ? decidingRows(plan.input) : { kind: 'local', columns: [], rows: [[]] };
    default:
      return plan;
  }
}

function joinScalar(outer: OuterRows, { column, plan, references, hint }: Subquery, context: ExpressionContext): Plan {
  const [value] = outputOf(plan);
  const named = project([{ column, expr: value }], plan);
  if (references.length === 0) {
    const call = resolveAggregate('single_value', [value], { distinct: false }, context);
    const right: Plan = isOneRow(plan)
      ? named
      : { kind: 'aggregate', keys: [], aggregates: [{ column, call }], input: plan };
    return { kind: 'join', type: 'inner', condition: TRUE, left: outer.rows, right };
  }
  const decorrelator = new Decorrelator(outer, context);
  if (isOneRow(plan)) return decorrelator.appendRow(named);
  const { plan: right, conditions } = decorrelator.lift(named);
  return {
    kind: 'join',
    type: 'single',
    condition: allOf(conditions),
    ...joinHints(undefined, hint),
    left: outer.rows,
    right,
  };
}
