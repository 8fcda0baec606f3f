import type { Span } from '../errors/coppice-error.ts';
import type { Primitive } from '../functions/definition.ts';
import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import type { Batch, Vector } from '../vectors/vector.ts';

/**
 * A resolved, typed scalar expression, as plain data.
 * Aggregates, windows and subqueries are plan nodes whose results appear here as columns,
 * so every expression can be evaluated on a batch.
 */
export type Expr =
  | Literal
  | ColumnRef
  | FieldAccess
  | Cast
  | Call
  | Lambda
  | Comparison
  | Junction
  | Not
  | NullTest
  | InList
  | Case
  | Coalesce;

interface Node {
  readonly type: DataType;
  /** Where the user wrote it, for errors raised at run time. Not part of its identity. */
  readonly span?: Span;
}

export interface Literal extends Node {
  readonly kind: 'literal';
  readonly value: Value;
}

/** A column is known by its `id`, unique within a statement. The name is for people. */
export interface ColumnRef extends Node {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
  readonly nullable: boolean;
}

/** A field of a struct, or that field of each struct in an array. */
export interface FieldAccess extends Node {
  readonly kind: 'field';
  readonly input: Expr;
  readonly index: number;
  readonly name: string;
}

export interface Cast extends Node {
  readonly kind: 'cast';
  readonly input: Expr;
  /** `try` gives NULL where `ansi` fails. */
  readonly mode: 'ansi' | 'try';
}

/** A registry function under its main name. Arithmetic and pattern matching are functions too. */
export interface Call extends Node {
  readonly kind: 'call';
  readonly name: string;
  /** The other name that it was called by, which plans show. Not part of its identity. */
  readonly alias?: string;
  /** The entry of a function that a connection registered. A copy on another thread lacks its closure. */
  readonly definition?: Primitive;
  readonly args: readonly Expr[];
}

/** An argument of a higher-order function. Its type is that of its body. */
export interface Lambda extends Node {
  readonly kind: 'lambda';
  readonly params: readonly ColumnRef[];
  readonly body: Expr;
}

export type ComparisonOperator = '=' | '<=>' | '<' | '<=' | '>' | '>=';

/** Both sides have the same type. `a <> b` is `NOT (a = b)`. */
export interface Comparison extends Node {
  readonly kind: 'compare';
  readonly op: ComparisonOperator;
  readonly left: Expr;
  readonly right: Expr;
}

/** The right side is evaluated only on rows that the left does not decide. */
export interface Junction extends Node {
  readonly kind: 'and' | 'or';
  readonly left: Expr;
  readonly right: Expr;
}

export interface Not extends Node {
  readonly kind: 'not';
  readonly input: Expr;
}

export interface NullTest extends Node {
  readonly kind: 'isNull' | 'isNotNull';
  readonly input: Expr;
}

export interface InList extends Node {
  readonly kind: 'in';
  readonly input: Expr;
  readonly list: readonly Expr[];
}

export interface Branch {
  readonly when: Expr;
  readonly result: Expr;
}

/** A branch is evaluated only on the rows that reach it. Spark prints and simplifies `if` differently from CASE. */
export interface Case extends Node {
  readonly kind: 'case';
  readonly spelling: 'case' | 'if';
  readonly branches: readonly Branch[];
  readonly otherwise?: Expr;
}

export interface Coalesce extends Node {
  readonly kind: 'coalesce';
  readonly args: readonly Expr[];
}

export interface SortKey {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** One use of a registry aggregate, with its arguments already cast. */
export interface AggregateCall {
  readonly name: string;
  readonly type: DataType;
  /** Empty for `count(*)`. */
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  readonly filter?: Expr;
  /** From WITHIN GROUP. */
  readonly order?: readonly SortKey[];
  readonly span?: Span;
}

/** All that evaluation depends on besides the rows. */
export interface EvalContext {
  readonly timeZone: string;
  /** For a thread that has an event loop to keep. A call that could hold it throws a `SlowCall`. */
  readonly refusesSlowCalls?: boolean;
  /** For a thread that lacks the registered functions. It has one computed where it is, on a batch of arguments. */
  readonly callBack?: (call: Call, args: Batch) => Vector;
}
