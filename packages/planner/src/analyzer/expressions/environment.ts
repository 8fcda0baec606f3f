import {
  type AggregateCall,
  type ColumnRef,
  CoppiceError,
  columnsOf,
  type Expr,
  type Span,
  type Steps,
} from '@coppice/core';
import type { Expression, InQuerySyntax, SubquerySyntax, WindowSpec, WindowSyntax } from '@coppice/sql';
import type { PlanningContext } from '../../logical/context.ts';
import type { NamedWindowCall, Window } from '../../logical/plan.ts';
import type { ExpressionContext } from '../context.ts';
import type { Scope } from '../scope.ts';

export type SubqueryForm = SubquerySyntax | InQuerySyntax;

export interface SubqueryBinder {
  /** Gives the column that will hold the subquery's value, or throws where there can be none. */
  bind(syntax: SubqueryForm, environment: Environment): Steps<ColumnRef>;
  /** The outer columns of a subquery that was bound, as its default name lists them. */
  outerNames(syntax: SubqueryForm): readonly string[];
  /** The columns that the expressions read, with each subquery's replaced by those that it reads from outside. */
  columnsBehind(exprs: readonly Expr[]): ColumnRef[];
}

export interface WindowUse extends NamedWindowCall, Pick<Window, 'partition' | 'order'> {}

export interface WindowBinder {
  /** The definition of a window that may be given by its name. */
  resolve(over: WindowSyntax): WindowSpec;
  add(use: WindowUse): ColumnRef;
  /** For an operand that a call reads more than once. A random one becomes a column, computed before the call. */
  steady(operand: Expr, context: PlanningContext): Expr;
}

/** A call of `grouping` or `grouping_id`. */
export interface GroupingCall {
  readonly name: 'grouping' | 'grouping_id';
  readonly args: readonly Expr[];
  readonly span: Span;
}

/** Where an expression stands: what it can name, and what becomes of the aggregates and subqueries in it. */
export interface Environment {
  readonly context: ExpressionContext;
  /** The rows that the clause works on, which `*` and the arguments of aggregates read. */
  readonly input: Scope;
  /** Nearest first. */
  readonly scopes: readonly Scope[];
  /** Gives the column that will hold the aggregate, or throws where there can be none. */
  readonly aggregate: (call: AggregateCall, name: string, span: Span) => ColumnRef;
  readonly subqueries: SubqueryBinder;
  /** Absent where there can be no window function. */
  readonly windows?: WindowBinder;
  /** Gives the column that will hold the call's value. Absent without grouping sets. */
  readonly grouping?: (call: GroupingCall) => ColumnRef;
  readonly depth: number;
}

/** Passed to the binders of single forms, so that they need not import the binder of all. */
export type Bind = (syntax: Expression, environment: Environment) => Steps<Expr>;

/** For `aggregate`, in a place that allows none. */
export function refuseAggregates(code: string, place: string, hint: string): Environment['aggregate'] {
  return (_call, name, span) => {
    throw new CoppiceError({ code, message: `The aggregate ${name} cannot be used in ${place}.`, span, hint });
  };
}

/** For `subqueries`, in a place that allows none. */
export function refuseSubqueries(code: string, place: string, hint: string): SubqueryBinder {
  return {
    bind({ span }): never {
      throw new CoppiceError({ code, message: `A subquery cannot be used in ${place}.`, span, hint });
    },
    outerNames: () => [],
    columnsBehind: columnsOf,
  };
}

/** For a clause that sees only the columns of its input, then any `former` ones, then those of the query around it. */
export function rowEnvironment(
  context: ExpressionContext,
  input: Scope,
  aggregate: Environment['aggregate'],
  subqueries: SubqueryBinder,
  former: readonly Scope[] = [],
): Environment {
  return {
    context,
    input,
    scopes: [input, ...former, ...(context.outer?.scopes ?? [])],
    aggregate,
    subqueries,
    windows: undefined,
    grouping: undefined,
    depth: 0,
  };
}
