import type { DataType, Span, Value } from '@coppice/core';
import type { Query } from './query.ts';

export interface Located {
  readonly span: Span;
}

/** A name as written, without its backquotes. */
export interface Identifier extends Located {
  readonly text: string;
}

/** An expression as written. `a NOT IN (...)` and its kin are a `not` around the plain form. */
export type Expression =
  | LiteralSyntax
  | ParameterSyntax
  | NameSyntax
  | StarSyntax
  | FieldSyntax
  | SubscriptSyntax
  | CallSyntax
  | UnarySyntax
  | BinarySyntax
  | JunctionSyntax
  | IsSyntax
  | BetweenSyntax
  | InListSyntax
  | InQuerySyntax
  | LikeSyntax
  | CaseSyntax
  | CastSyntax
  | RowSyntax
  | AliasSyntax
  | LambdaSyntax
  | SubquerySyntax;

export type LiteralSyntax =
  | (Located & { readonly kind: 'null' })
  | (Located & { readonly kind: 'boolean'; readonly value: boolean })
  | (Located & { readonly kind: 'string'; readonly value: string })
  | NumberSyntax
  | TypedLiteralSyntax
  | IntervalSyntax;

export interface NumberSyntax extends Located {
  readonly kind: 'number';
  /** With its sign and suffix: `-1.5BD`. */
  readonly text: string;
}

/** `DATE '2024-01-01'`, `X'FF'` or `INTERVAL '1 day'`. */
export interface TypedLiteralSyntax extends Located {
  readonly kind: 'typedLiteral';
  /** In lower case. */
  readonly type: string;
  readonly text: string;
}

export interface IntervalTerm {
  readonly negated: boolean;
  readonly amount: string;
  /** Singular and in lower case. */
  readonly unit: string;
}

/** `INTERVAL 1 DAY 2 HOURS`, or with `to`, `INTERVAL '1 2' DAY TO HOUR`. */
export interface IntervalSyntax extends Located {
  readonly kind: 'interval';
  readonly terms: readonly IntervalTerm[];
  readonly to?: string;
}

export interface ParameterSyntax extends Located {
  readonly kind: 'parameter';
  /** The name of `:name`, or which `?` this is, from 0. */
  readonly key: string | number;
  /** Present where the tree carries the value itself, as a DataFrame's does. */
  readonly given?: { readonly type: DataType; readonly value: Value };
}

/** A column with any qualifiers and fields. Only the analyzer can tell which part is which. */
export interface NameSyntax extends Located {
  readonly kind: 'name';
  readonly parts: readonly Identifier[];
  /** Only columns that passed the step with this label match. */
  readonly label?: number;
}

export interface StarSyntax extends Located {
  readonly kind: 'star';
  readonly qualifier: readonly Identifier[];
  readonly except: readonly NameSyntax[];
  readonly label?: number;
  /** The aggregate around it is made once for each numeric column. Only a DataFrame can write that. */
  readonly eachNumber?: boolean;
}

export interface FieldSyntax extends Located {
  readonly kind: 'field';
  readonly input: Expression;
  readonly name: Identifier;
}

export interface SubscriptSyntax extends Located {
  readonly kind: 'subscript';
  readonly input: Expression;
  readonly index: Expression;
}

/** Special forms such as `TRIM(BOTH a FROM b)` are calls of the functions that they stand for. */
export interface CallSyntax extends Located {
  readonly kind: 'call';
  readonly name: Identifier;
  readonly args: readonly Expression[];
  readonly distinct?: boolean;
  readonly withinGroup?: readonly SortItem[];
  readonly filter?: Expression;
  readonly ignoreNulls?: boolean;
  readonly over?: WindowSyntax;
  /** A last argument that a DataFrame has chosen, which shows in no column's name. */
  readonly seed?: number;
}

export interface UnarySyntax extends Located {
  readonly kind: 'unary';
  readonly operator: '-' | '+' | '~' | 'not';
  readonly input: Expression;
}

export type ArithmeticOperator = '*' | '/' | '%' | 'div' | '+' | '-' | '||' | '<<' | '>>' | '>>>' | '&' | '^' | '|';
export type BinaryOperator = ArithmeticOperator | '=' | '<=>' | '<>' | '<' | '<=' | '>' | '>=';

export interface BinarySyntax extends Located {
  readonly kind: 'binary';
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

/** A chain of any length is one node. */
export interface JunctionSyntax extends Located {
  readonly kind: 'and' | 'or';
  readonly terms: readonly Expression[];
}

export interface IsSyntax extends Located {
  readonly kind: 'is';
  readonly input: Expression;
  readonly negated: boolean;
  readonly test: 'null' | 'true' | 'false' | 'unknown';
}

export interface BetweenSyntax extends Located {
  readonly kind: 'between';
  readonly input: Expression;
  readonly low: Expression;
  readonly high: Expression;
}

export interface InListSyntax extends Located {
  readonly kind: 'inList';
  readonly input: Expression;
  readonly list: readonly Expression[];
}

export interface InQuerySyntax extends Located {
  readonly kind: 'inQuery';
  readonly input: Expression;
  readonly query: Query;
}

export interface LikeSyntax extends Located {
  readonly kind: 'like';
  readonly operator: 'like' | 'ilike' | 'rlike';
  readonly input: Expression;
  /** Applies to each pattern: `NOT LIKE ANY` holds where some pattern does not match. */
  readonly negated: boolean;
  readonly quantifier?: 'any' | 'all';
  /** One, unless there is a quantifier. */
  readonly patterns: readonly Expression[];
  readonly escape?: string;
}

export interface WhenSyntax {
  readonly when: Expression;
  readonly result: Expression;
}

export interface CaseSyntax extends Located {
  readonly kind: 'case';
  readonly subject?: Expression;
  readonly branches: readonly WhenSyntax[];
  readonly otherwise?: Expression;
}

export interface CastSyntax extends Located {
  readonly kind: 'cast';
  readonly input: Expression;
  readonly type: DataType;
  readonly mode: 'ansi' | 'try';
  /** A DataFrame's cast hands on a column's name through other casts too, where SQL's does not. */
  readonly keepsName?: boolean;
}

/** `(a, b)`. */
export interface RowSyntax extends Located {
  readonly kind: 'row';
  readonly items: readonly Expression[];
}

/** `x AS name`, or a generator's `AS (a, b)`. */
export interface AliasSyntax extends Located {
  readonly kind: 'alias';
  readonly input: Expression;
  readonly names: readonly Identifier[];
}

export interface LambdaSyntax extends Located {
  readonly kind: 'lambda';
  readonly params: readonly Identifier[];
  readonly body: Expression;
}

export interface SubquerySyntax extends Located {
  readonly kind: 'scalarQuery' | 'exists';
  readonly query: Query;
}

export interface SortItem {
  readonly expression: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export type WindowSyntax = (Located & { readonly kind: 'namedWindow'; readonly name: Identifier }) | WindowSpec;

export interface WindowSpec extends Located {
  readonly kind: 'window';
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortItem[];
  readonly frame?: WindowFrame;
}

export interface WindowFrame {
  readonly unit: 'rows' | 'range';
  readonly start: FrameBound;
  readonly end: FrameBound;
}

export interface FrameBound {
  readonly side: 'preceding' | 'current' | 'following';
  /** Absent for UNBOUNDED and CURRENT ROW. */
  readonly offset?: Expression;
}
