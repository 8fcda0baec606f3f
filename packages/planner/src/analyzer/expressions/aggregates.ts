import {
  type AggregateCall,
  BOOLEAN,
  CoppiceError,
  columnsOf,
  definitionOf,
  type Expr,
  mapEachInSteps,
  nameKey,
  resolveAggregate,
  resolveCast,
  type SortKey,
  type Steps,
  someNode,
} from '@coppice/core';
import type { CallSyntax, Expression, SortItem } from '@coppice/sql';
import { isOuter } from '../context.ts';
import { type Bind, type Environment, refuseAggregates } from './environment.ts';
import { expressionText } from './names.ts';
import { expandStar } from './stars.ts';

const NESTED: Environment['aggregate'] = refuseAggregates(
  'NESTED_AGGREGATE_FUNCTION',
  'the argument of another aggregate',
  'Compute the inner one in a subquery.',
);

/** Binds an aggregate over the rows of the input, and gives the column that will hold its result. */
export function* bindAggregate(syntax: CallSyntax, outer: Environment, bind: Bind): Steps<Expr> {
  // In `sum(x) AS x ... HAVING sum(x) > 0` the argument is the input's column, not the alias.
  const environment: Environment = {
    ...outer,
    scopes: [outer.input, ...outer.scopes],
    aggregate: NESTED,
    windows: undefined,
    grouping: undefined,
  };
  const child = (part: Expression): Steps<Expr> => bindAggregated(part, environment, bind);
  const call: AggregateCall = yield* resolveAggregateSyntax(syntax, outer, child);
  yield;
  const owner = ownerOf(inputsOfAggregate(call), outer);
  yield;
  const name = yield* expressionText(syntax, environment);
  yield;
  return owner.aggregate(call, name, syntax.span);
}

export function* resolveAggregateSyntax(
  syntax: CallSyntax,
  outer: Environment,
  child: (part: Expression) => Steps<Expr>,
): Steps<AggregateCall> {
  const args: Expr[] = [];
  for (const arg of countsRows(syntax) ? [] : syntax.args) {
    if (arg.kind !== 'star') args.push(yield* child(arg));
    else for (const { expr } of expandStar(arg, outer.input, outer.context)) args.push(expr);
  }
  const options = {
    distinct: syntax.distinct === true,
    filter: syntax.filter && checkedFilter(yield* child(syntax.filter), syntax.filter),
    order: syntax.withinGroup && (yield* mapEachInSteps(syntax.withinGroup, (item) => bindSortItem(item, child))),
    ignoreNulls: syntax.ignoreNulls,
  };
  // The spread comes last, or each call would have a hidden class of its own.
  return { span: syntax.span, ...resolveAggregate(nameKey(syntax.name.text), args, options, outer.context) };
}

export function* bindSortItem(
  { expression, ...direction }: SortItem,
  child: (part: Expression) => Steps<Expr>,
): Steps<SortKey> {
  return { expr: yield* child(expression), ...direction };
}

export function inputsOfAggregate({ args, filter, order = [] }: AggregateCall): Expr[] {
  return [...args, ...(filter ? [filter] : []), ...order.map((key) => key.expr)];
}

export function refuseAggregateSyntax({ name, distinct, filter, withinGroup, ignoreNulls }: CallSyntax): void {
  const clauses = { DISTINCT: distinct, FILTER: filter, 'WITHIN GROUP': withinGroup, 'IGNORE NULLS': ignoreNulls };
  const clause = Object.entries(clauses).find(([, present]) => present)?.[0];
  if (clause === undefined) return;
  throw new CoppiceError({
    code: 'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX',
    message: `${name.text} does not take ${clause}.`,
    hint: `Only aggregate functions take ${clause}.`,
  });
}

/** An aggregate in a subquery that reads only columns of the query around it is an aggregate of that query. */
function ownerOf(inputs: readonly Expr[], environment: Environment): Pick<Environment, 'aggregate'> {
  const { outer } = environment.context;
  const columns = columnsOf(inputs);
  if (!outer || !columns.some((column) => isOuter(column, environment.context))) return environment;
  if (columns.every((column) => isOuter(column, environment.context))) return outer;
  throw new CoppiceError({
    code: 'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES',
    message: 'An aggregate cannot read columns of both a subquery and the query around it.',
    hint: 'Compute its argument in a subquery of FROM, or use the outer column outside the aggregate.',
  });
}

function countsRows({ name, args, distinct }: CallSyntax): boolean {
  if (nameKey(name.text) !== 'count' || args.length > 1) return false;
  if (args.length === 0) {
    const message = 'count needs an argument.';
    throw new CoppiceError({ code: 'WRONG_NUM_ARGS.WITH_SUGGESTION', message, hint: 'Write count(*) to count rows.' });
  }
  const [arg] = args;
  if (arg.kind === 'star' && arg.qualifier.length > 0) {
    throw new CoppiceError({
      code: 'INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT',
      message: 'It is unclear whether this counts all rows, or those with no NULL.',
      hint: 'Write count(*) for all rows, or list the columns that must not be NULL.',
    });
  }
  return !distinct && (arg.kind === 'star' ? arg.except.length === 0 : arg.kind === 'number');
}

function* bindAggregated(syntax: Expression, environment: Environment, bind: Bind): Steps<Expr> {
  const { input, subqueries, context } = environment;
  const expr = yield* bind(syntax, environment);
  yield;
  const foreign = subqueries.columnsBehind([expr]).find((column) => !input.holds(column) && !isOuter(column, context));
  if (foreign) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC',
      message: `An aggregate reads only the columns of its input, and "${foreign.name}" is not one.`,
      span: foreign.span,
      hint: 'Write out the expression that the name stands for.',
    });
  }
  // A registered function is non-deterministic unless it says otherwise, and sum(f(x)) must work without that.
  if (!someNode(expr, isRandomBuiltIn)) return expr;
  throw new CoppiceError({
    code: 'AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION',
    message: 'An aggregate cannot read a random value.',
    span: syntax.span,
    hint: 'Compute it as a column of a subquery.',
  });
}

function checkedFilter(filter: Expr, { span }: Expression): Expr {
  if (filter.type.kind === 'boolean' || filter.type.kind === 'void') return resolveCast(filter, BOOLEAN, 'ansi');
  const message = 'The condition of FILTER must be BOOLEAN.';
  throw new CoppiceError({
    code: 'INVALID_AGGREGATE_FILTER.NOT_BOOLEAN',
    message,
    span,
    hint: 'Compare it with something.',
  });
}

function isRandomBuiltIn(node: Expr): boolean {
  return node.kind === 'call' && !node.definition && definitionOf(node).deterministic === false;
}
