import type { Expr, Literal, SortKey } from '../expressions/expr.ts';
import type { DataType } from '../types/data-type.ts';

/** One end of a frame. */
export type Bound =
  | { readonly kind: 'unbounded' }
  | { readonly kind: 'current' }
  /** A negative offset precedes. */
  | { readonly kind: 'rows'; readonly offset: number }
  /** `expr` is the order key shifted by the offset, and `key` is the order key cast to the same type. */
  | {
      readonly kind: 'value';
      readonly expr: Expr;
      readonly key: Expr;
      /** As they were written, for printing the frame. */
      readonly offset: Literal;
      readonly side: 'preceding' | 'current' | 'following';
    };

/** The rows around the current one that a call sees. In a `range` frame, `current` takes in the rows that tie with it. */
export interface Frame {
  readonly unit: 'rows' | 'range';
  readonly start: Bound;
  readonly end: Bound;
}

/** One use of a window function or of a registry aggregate, with its arguments already cast. */
export interface WindowCall {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly Expr[];
  readonly filter?: Expr;
  /** From an aggregate's WITHIN GROUP. */
  readonly order?: readonly SortKey[];
  /** For a window function. An aggregate has the choice among its arguments. */
  readonly ignoreNulls: boolean;
  readonly frame: Frame;
}
