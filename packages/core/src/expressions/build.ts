import { BOOLEAN, type DataType, sameType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import type {
  Cast,
  ColumnRef,
  Comparison,
  ComparisonOperator,
  Expr,
  InList,
  Junction,
  Literal,
  Not,
  NullTest,
} from './expr.ts';

// These only assemble nodes: their arguments must already have the right types.

export function literal(value: Value, type: DataType): Literal {
  return { kind: 'literal', type, value };
}

export const TRUE: Literal = literal(true, BOOLEAN);
export const FALSE: Literal = literal(false, BOOLEAN);

export function columnRef(id: number, name: string, type: DataType, nullable = true): ColumnRef {
  return { kind: 'column', type, id, name, nullable };
}

export function cast(input: Expr, type: DataType, mode: Cast['mode'] = 'ansi'): Expr {
  return sameType(input.type, type) ? input : { kind: 'cast', type, input, mode, span: input.span };
}

export function compare(op: ComparisonOperator, left: Expr, right: Expr): Comparison {
  return { kind: 'compare', type: BOOLEAN, op, left, right };
}

/** The operator that says the same with its sides exchanged. */
export const MIRRORED: Readonly<Record<ComparisonOperator, ComparisonOperator>> = {
  '=': '=',
  '<=>': '<=>',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
};

export function and(left: Expr, right: Expr): Junction {
  return { kind: 'and', type: BOOLEAN, left, right };
}

export function or(left: Expr, right: Expr): Junction {
  return { kind: 'or', type: BOOLEAN, left, right };
}

export function not(input: Expr): Not {
  return { kind: 'not', type: BOOLEAN, input };
}

export function isNull(input: Expr): NullTest {
  return { kind: 'isNull', type: BOOLEAN, input };
}

export function isNotNull(input: Expr): NullTest {
  return { kind: 'isNotNull', type: BOOLEAN, input };
}

export function inList(input: Expr, list: readonly Expr[]): InList {
  return { kind: 'in', type: BOOLEAN, input, list };
}

/** A balanced tree, as Spark's parser builds, so that a long chain is never a deep one. */
export function allOf(terms: readonly Expr[]): Expr {
  return terms.length === 0 ? TRUE : balanced(terms, and);
}

export function anyOf(terms: readonly Expr[]): Expr {
  return terms.length === 0 ? FALSE : balanced(terms, or);
}

function balanced(
  terms: readonly Expr[],
  join: (left: Expr, right: Expr) => Expr,
  from = 0,
  to: number = terms.length,
): Expr {
  if (to - from === 1) return terms[from];
  const middle = Math.ceil((from + to) / 2);
  return join(balanced(terms, join, from, middle), balanced(terms, join, middle, to));
}

export function conjunctsOf(expr: Expr): Expr[] {
  return termsOf('and', expr, []);
}

export function disjunctsOf(expr: Expr): Expr[] {
  return termsOf('or', expr, []);
}

function termsOf(kind: Junction['kind'], expr: Expr, terms: Expr[]): Expr[] {
  if (expr.kind === kind) return termsOf(kind, expr.right, termsOf(kind, expr.left, terms));
  terms.push(expr);
  return terms;
}
