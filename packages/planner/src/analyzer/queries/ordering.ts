import {
  atOnce,
  CoppiceError,
  type Expr,
  evaluateConstant,
  isFoldable,
  isOrderable,
  type SortKey,
  type Steps,
  sqlTypeName,
} from '@coppice/core';
import type { Arrangement, Expression, SortItem } from '@coppice/sql';
import { randomOperands } from '../../logical/extraction.ts';
import type { Plan } from '../../logical/plan.ts';
import { exprsOf } from '../../logical/tree.ts';
import { at, type ExpressionContext, type QueryContext } from '../context.ts';
import { bind } from '../expressions/bind.ts';
import { type Environment, refuseAggregates, refuseSubqueries, rowEnvironment } from '../expressions/environment.ts';
import { Scope, type Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { Windows } from '../windows/windows.ts';
import { restoring } from './dropped-columns.ts';
import { afterStep } from './row-steps.ts';
import { itemAtPosition, meansAll } from './select-list.ts';

export const ORDER_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  'this ORDER BY',
  'Put it in the select list with an alias, and order by the alias.',
);

/**
 * The keys that an arrangement sorts by. A result here is one partition, so SORT BY and CLUSTER BY order all of it,
 * and DISTRIBUTE BY has only its names checked.
 */
export function* bindSortKeys(arrangement: Arrangement, output: Scope, environment: Environment): Steps<SortKey[]> {
  const { orderBy, sortBy, clusterBy, distributeBy } = arrangement;
  const clauses = [orderBy, sortBy ?? distributeBy, clusterBy].filter((clause) => clause !== undefined);
  if (clauses.length > 1) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES',
      message: 'ORDER BY, SORT BY and CLUSTER BY cannot be combined.',
      hint: 'Keep one of them.',
    });
  }
  for (const expression of distributeBy ?? []) yield* bind(expression, environment);
  const ascending = clusterBy?.map((expression): SortItem => ({ expression, descending: false, nullsFirst: true }));
  const items = orderBy ?? sortBy ?? ascending ?? [];
  const isAll = meansAll(
    items.map((item) => item.expression),
    environment.scopes,
  );
  const keys: SortKey[] = [];
  for (const { expression, descending, nullsFirst } of items) {
    const exprs = isAll
      ? output.bindings.map((binding) => binding.column)
      : [itemAtPosition(expression, output.bindings, 'ORDER')?.column ?? (yield* bind(expression, environment))];
    for (const expr of exprs) keys.push({ expr: orderable(expr, expression), descending, nullsFirst });
    yield;
  }
  return keys;
}

function orderable(expr: Expr, { span }: Expression): Expr {
  if (isOrderable(expr.type)) return expr;
  throw new CoppiceError({
    code: 'DATATYPE_MISMATCH.INVALID_ORDERING_TYPE',
    message: `Values of type ${sqlTypeName(expr.type)} have no order.`,
    span,
    hint: 'Order by a value inside the map, or by map_entries of it.',
  });
}

/** Random keys become columns, since with a LIMIT each thread sorts its own rows, and the best are sorted again. */
export function sorted(keys: readonly SortKey[], input: Plan, context: ExpressionContext): Plan {
  if (keys.length === 0) return input;
  const drawn = randomOperands(context);
  const steady = keys.map((key) => ({ ...key, expr: drawn.columnFor(key.expr) }));
  return { kind: 'sort', keys: steady, input: drawn.over(input) };
}

/** Arranges by keys that can read only the columns of the result, or of the `former` scopes. */
export function* arrangeResult(
  source: Source,
  arrangements: readonly Arrangement[],
  context: QueryContext,
  former: readonly Scope[] = [],
): Steps<Source> {
  let result = source;
  for (const arrangement of arrangements)
    result = limitResult(yield* sortResult(result, arrangement, context, former), arrangement, context);
  return result;
}

function* sortResult(
  source: Source,
  arrangement: Arrangement,
  context: QueryContext,
  former: readonly Scope[],
): Steps<Source> {
  const { plan, scope } = source;
  const subqueries = new Subqueries(context);
  const windows = new Windows(arrangement.windows);
  const environment = { ...rowEnvironment(context, scope, ORDER_AGGREGATES, subqueries, former), windows };
  const keys = yield* bindSortKeys(arrangement, scope, environment);
  const exprs = keys.map((key) => key.expr);
  const read = [...exprs, ...windows.steps.flatMap((step) => exprsOf({ ...step, input: plan }))];
  const restored = restoring(plan, subqueries.columnsBehind(read), former);
  const rows = windows.steps.reduce(
    (input, step) => afterStep(step, subqueries.attach(exprsOf({ ...step, input }), input)),
    restored,
  );
  return { ...source, plan: sorted(keys, subqueries.attach(exprs, rows), context) };
}

export function limitResult(source: Source, { limit, offset }: Arrangement, context: ExpressionContext): Source {
  if (!limit && !offset) return source;
  const count = limit && rowCount(limit, 'LIMIT', context);
  const skipped = offset ? rowCount(offset, 'OFFSET', context) : 0;
  return { ...source, plan: { kind: 'limit', count, offset: skipped, input: source.plan } };
}

export function rowCount(syntax: Expression, clause: string, context: ExpressionContext): number {
  const hint = 'Give a constant INT, from 0 up.';
  const code = 'INVALID_LIMIT_LIKE_EXPRESSION';
  const invalid = (condition: string, problem: string): CoppiceError =>
    new CoppiceError({ code: `${code}.${condition}`, message: `${clause} ${problem}.`, span: syntax.span, hint });
  const refusal = [`${code}.IS_UNFOLDABLE`, clause, hint] as const;
  const environment = rowEnvironment(context, new Scope(), refuseAggregates(...refusal), refuseSubqueries(...refusal));
  const expr = atOnce(bind(syntax, environment));
  if (!isFoldable(expr)) throw invalid('IS_UNFOLDABLE', 'is not a constant');
  const value = at(syntax.span, () => evaluateConstant(expr, context));
  // A program may hold a row count as a bigint, and cannot write a cast in its place.
  const isCount = expr.type.kind === 'int' || (syntax.kind === 'parameter' && expr.type.kind === 'bigint');
  if (!isCount) throw invalid('DATA_TYPE', `is ${sqlTypeName(expr.type)}, not INT`);
  if (value === null) throw invalid('IS_NULL', 'is NULL');
  if (Number(value) < 0) throw invalid('IS_NEGATIVE', 'is negative');
  return Number(value);
}
