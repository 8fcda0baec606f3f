import {
  BOOLEAN,
  type ColumnRef,
  CoppiceError,
  type Expr,
  forEachInSteps,
  mapInSteps,
  resolveCast,
  type SortKey,
  type Span,
  type Steps,
} from '@coppice/core';
import type { Arrangement, Expression, Select } from '@coppice/sql';
import { project } from '../../logical/build.ts';
import { outputOf, passThrough } from '../../logical/plan.ts';
import { at, atInSteps, type QueryContext } from '../context.ts';
import { bindCondition, bindFilter, WHERE_AGGREGATES } from '../expressions/bind.ts';
import { type Environment, rowEnvironment } from '../expressions/environment.ts';
import { Aggregation } from '../grouping/aggregation.ts';
import { bindGroupBy, perGroup } from '../grouping/group-by.ts';
import { hasGroupingSets } from '../grouping/sets.ts';
import { Scope, type Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { Windows } from '../windows/windows.ts';
import { restoring } from './dropped-columns.ts';
import { hintForResult } from './hints.ts';
import { arrangeResult, bindSortKeys, limitResult, ORDER_AGGREGATES, sorted } from './ordering.ts';
import { checkComparable, distinctRows, Projection } from './projection.ts';
import { columnsAdded, mapStep } from './row-steps.ts';
import { bindSelectList } from './select-list.ts';

/** The clauses that work on the rows that passed WHERE. */
export interface Selection extends Pick<Select, 'list' | 'groupBy' | 'having' | 'span'> {
  readonly windows?: Select['windows'];
  /** Innermost first. An ORDER BY can read what the select list left out, so they are bound together with it. */
  readonly arrangements?: readonly Arrangement[];
  /** Present where the select list may have no aggregates. */
  readonly refuseAggregates?: Environment['aggregate'];
}

export function* filterRows(
  source: Source,
  where: Expression,
  context: QueryContext,
  former: readonly Scope[] = [],
): Steps<Source> {
  const subqueries = new Subqueries(context);
  const condition = yield* bindCondition(
    where,
    rowEnvironment(context, source.scope, WHERE_AGGREGATES, subqueries, former),
  );
  yield;
  const rows = former.length > 0 ? restoring(source.plan, subqueries.columnsBehind([condition]), former) : source.plan;
  return { ...source, plan: subqueries.filter(condition, rows) };
}

/** Plans aggregation, HAVING, generators, windows, the select list, DISTINCT and ORDER BY, in that order. */
export function* selectRows(source: Source, selection: Selection, context: QueryContext): Steps<Source> {
  const { list, groupBy, having, arrangements = [], span } = selection;
  const input = source.scope;
  const aggregation = new Aggregation(input, context);
  const subqueries = new Subqueries(context);
  const windows = new Windows([...(selection.windows ?? []), ...(arrangements.at(0)?.windows ?? [])]);
  const gather: Environment['aggregate'] = (call, name) => aggregation.addAggregate(call, name);
  const environment: Environment = {
    ...rowEnvironment(context, input, selection.refuseAggregates ?? gather, subqueries),
    grouping: groupBy && hasGroupingSets(groupBy) ? (call): ColumnRef => aggregation.addGrouping(call) : undefined,
  };

  const selected = yield* bindSelectList(list.items, { ...environment, windows });
  const { items: bound, generations } = selected;
  const output = new Scope();
  yield* forEachInSteps(bound, (item) => output.add(item.binding));
  const isGrouped = groupBy !== undefined || having !== undefined || aggregation.hasAggregates;
  if (groupBy) yield* bindGroupBy(groupBy, selected, aggregation, { ...environment, subqueries: subqueries.reusing() });
  const grouped = isGrouped ? groupRewrite(aggregation, input, subqueries) : (expr: Expr): Expr => expr;

  const ungrouped = aggregation.hasKeys ? 'MISSING_AGGREGATION' : 'MISSING_GROUP_BY';
  const items = yield* mapInSteps(bound, (item) => ({
    column: item.column,
    expr: grouped(item.expr, ungrouped, item.span),
  }));
  const condition =
    having && grouped(yield* bindHaving(having, output, aggregation, environment), UNRESOLVED, having.span);
  const ordering: Environment = {
    ...environment,
    scopes: [output, ...environment.scopes],
    aggregate: isGrouped ? gather : ORDER_AGGREGATES,
  };
  const sorts: SortKey[][] = [];
  for (const arrangement of list.distinct ? [] : arrangements) {
    // A window in a later ORDER BY would have to wait for the LIMIT before it.
    const inClause = { ...ordering, windows: sorts.length === 0 ? windows : undefined };
    const keys = yield* atInSteps(span, bindSortKeys(arrangement, output, inClause));
    sorts.push(yield* mapInSteps(keys, (key) => ({ ...key, expr: grouped(key.expr, UNRESOLVED, span) })));
  }
  const steps = yield* mapInSteps([...generations, ...windows.steps], (step) =>
    mapStep(step, (expr) => grouped(expr, ungrouped, span)),
  );

  const rows = isGrouped ? aggregation.plan(source.plan, subqueries, bound) : source.plan;
  yield;
  const projection = yield* Projection.of(items, rows, subqueries, span);
  if (condition && projection.readsAny([condition], columnsAdded(steps))) throw lateHaving(having.span);
  if (condition) yield* projection.filter(condition);
  yield* projection.add(steps);
  yield;
  const plan = yield* projection.finish(sorts.flat().map((key) => key.expr));
  yield;
  const result = { plan, scope: output, hint: hintForResult(list.hints) ?? source.hint };
  if (!list.distinct) {
    const arranged = (each: Source, arrangement: Arrangement, i: number): Source =>
      limitResult({ ...each, plan: sorted(sorts[i], each.plan, context) }, arrangement, context);
    return withoutKeys(arrangements.reduce(arranged, result));
  }
  checkComparable(outputOf(plan), 'DISTINCT', span);
  return yield* arrangeResult({ ...result, plan: distinctRows(plan) }, arrangements, context);
}

/** Makes an expression, and the subqueries in it, read the keys. `code` is the error for a column that is none. */
function groupRewrite(
  aggregation: Aggregation,
  input: Scope,
  subqueries: Subqueries,
): (expr: Expr, code: string, span: Span) => Expr {
  return (expr, code, span) => {
    const rewritten = perGroup(expr, aggregation, input, code, span);
    subqueries.rewriteInputs(rewritten, (read, { kind }) =>
      perGroup(read, aggregation, input, kind === 'scalarQuery' && code !== UNRESOLVED ? UNGROUPED_SCALAR : code, span),
    );
    return rewritten;
  };
}

/** After grouping, Spark no longer knows the columns that are not keys. */
const UNRESOLVED = 'UNRESOLVED_COLUMN.WITH_SUGGESTION';
const UNGROUPED_SCALAR = 'SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION';

/** In HAVING a key outranks an alias, which outranks any other column of the input. */
function* bindHaving(
  having: Expression,
  output: Scope,
  aggregation: Aggregation,
  environment: Environment,
): Steps<Expr> {
  const keys = new Scope(environment.input.bindings.filter((binding) => aggregation.isKey(binding.column)));
  const condition = yield* bindFilter(having, { ...environment, scopes: [keys, output, ...environment.scopes] });
  return at(having.span, () => resolveCast(condition, BOOLEAN, 'ansi'));
}

function lateHaving(span: Span): CoppiceError {
  const message = 'HAVING comes before window functions and generators, so it cannot read their results.';
  return new CoppiceError({ code: UNRESOLVED, message, span, hint: 'Filter with WHERE in a query around this one.' });
}

/** Drops the columns that only ORDER BY needed. */
function withoutKeys(source: Source): Source {
  const { plan, scope } = source;
  if (outputOf(plan).every((column) => scope.holds(column))) return source;
  const items = scope.bindings.map(({ column }) => passThrough(column));
  // The LIMIT stays on top, where the query around this one looks for it.
  return {
    ...source,
    plan: plan.kind === 'limit' ? { ...plan, input: project(items, plan.input) } : project(items, plan),
  };
}
