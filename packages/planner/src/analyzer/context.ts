import {
  type AggregateCall,
  type BindContext,
  type ColumnRef,
  CoppiceError,
  type DataType,
  type Expr,
  type RegisteredFunctions,
  type Span,
  type Steps,
  type Value,
} from '@coppice/core';
import {
  type AsOf,
  type BinarySyntax,
  type Expression,
  type Hint,
  parseTypeOrSchema,
  type QueryBody,
  type Relation,
} from '@coppice/sql';
import type { PlanningContext } from '../logical/context.ts';
import type { Plan, TableInfo } from '../logical/plan.ts';
import type { Scope, Source } from './scope.ts';

export type TableReference = { readonly asOf?: AsOf; readonly span: Span } & (
  | {
      readonly kind: 'name';
      readonly parts: readonly string[];
      readonly attachment?: string;
      readonly database?: string;
    }
  | { readonly kind: 'path'; readonly format: string; readonly path: string }
);

export interface Parameter {
  readonly type: DataType;
  readonly value: Value;
}

/** By the position of a `?`, from 0, or by the name of a `:name`. */
export type ParameterLookup = (key: number | string) => Parameter | undefined;

export interface AnalysisContext extends PlanningContext {
  /** A table, or the analysis of a view, whose plan has column ids of its own. Throws if there is neither. */
  table(reference: TableReference): TableInfo | Steps<Plan>;
  /** Whether a table that holds a query's rows no longer does, so that the query must run. */
  readonly isOutdated?: (held: TableReference) => boolean;
  readonly parameters: ParameterLookup;
  /** When the statement began, in microseconds. */
  readonly now: bigint;
  /** The one that USE chose, if any. */
  readonly database?: string;
  readonly functions?: RegisteredFunctions;
}

/** The clause that a subquery stands in. */
export interface OuterClause {
  /** Nearest first. */
  readonly scopes: readonly Scope[];
  /** Takes the aggregates that read only its columns. */
  readonly aggregate: (call: AggregateCall, name: string, span: Span) => ColumnRef;
}

/** What binding an expression depends on, besides the names of its own query. */
export interface ExpressionContext extends Omit<AnalysisContext, 'table' | 'isOutdated'>, BindContext {
  readonly outer?: OuterClause;
  /** What each window call and each offset of a frame last came to, as default names depend on that. */
  readonly bound: Map<Expression, Expr>;
  /** The same for the operators that are named by their operands' types. A map of every node would grow in long steps. */
  readonly operandTypes: Map<BinarySyntax, readonly [DataType, DataType]>;
}

export interface CommonTableLink {
  readonly key: string;
  /** Gives a copy with column ids of its own. */
  readonly instantiate: () => Steps<Source>;
  readonly earlier?: CommonTableLink;
}

/** What a query can name besides its own columns. */
export interface QueryContext extends ExpressionContext, Pick<AnalysisContext, 'table' | 'isOutdated'> {
  /** The CTEs in scope, latest first. */
  readonly commonTables?: CommonTableLink;
  /** The tables of unfilled caches, by their numbers. */
  readonly caches: Map<number, CommonTableLink['instantiate']>;
  /** Those of the SELECT whose FROM this is. */
  readonly hints: readonly Hint[];
  // The clauses reach the queries inside them through these, so that they need not import the analyzer of all.
  readonly analyzeBody: (body: QueryBody, context: QueryContext) => Steps<Source>;
  readonly analyzeRelation: (relation: Relation, context: QueryContext) => Steps<Source>;
}

export function expressionContext({
  settings,
  ids,
  parameters,
  now,
  database,
  functions,
  slowConstants,
}: Omit<AnalysisContext, 'table'>): ExpressionContext {
  return {
    settings,
    ids,
    parameters,
    now,
    database,
    functions,
    slowConstants,
    timeZone: settings.timeZone,
    parseType: parseTypeOrSchema,
    bound: new Map(),
    operandTypes: new Map(),
  };
}

export function isOuter(column: ColumnRef, { outer }: ExpressionContext): boolean {
  return outer?.scopes.some((scope) => scope.holds(column)) ?? false;
}

/** The expression as standing at `span`, where an error in it or in an implicit cast of it will point. */
export function located(expr: Expr, span: Span): Expr {
  // A list may have a million of these, and spelling one out is the quickest copy.
  if (expr.kind === 'literal') return { kind: 'literal', type: expr.type, value: expr.value, span };
  // A spread that adds a property gives each copy a hidden class of its own, which slows every later walk tenfold.
  return Object.assign({}, expr, { span });
}

/** Runs a step whose errors do not know where in the text they belong. */
export function at<T>(span: Span, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw placed(error, span);
  }
}

export function* atInSteps<T>(span: Span, steps: Steps<T>): Steps<T> {
  try {
    return yield* steps;
  } catch (error) {
    throw placed(error, span);
  }
}

export function placed(error: unknown, span: Span): unknown {
  return error instanceof CoppiceError && !error.details.span ? error.withContext({ span }) : error;
}
