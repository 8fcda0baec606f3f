import {
  and,
  BOOLEAN,
  type ColumnRef,
  type ComparisonOperator,
  columnsOf,
  compare,
  type Expr,
  FALSE,
  isNotNull,
  isNull,
  type Literal,
  literal,
  MIRRORED,
  not,
  nullIntolerantChildren,
  or,
  TRUE,
  type Value,
} from '@coppice/core';

/** The NULL of three-valued logic. */
export const UNKNOWN: Literal = literal(null, BOOLEAN);

export function isLiteral(expr: Expr): expr is Literal {
  return expr.kind === 'literal';
}

export function isConstant(expr: Expr | undefined, value: boolean | null): boolean {
  return expr?.kind === 'literal' && expr.value === value;
}

export function predicateCall(name: string, args: readonly Expr[]): Expr {
  return { kind: 'call', type: BOOLEAN, name, args };
}

export function readsOnly(expr: Expr, ids: ReadonlySet<number>): boolean {
  return columnsOf([expr]).every((column) => ids.has(column.id));
}

/** Those that pass the test and those that do not, each in their order. */
export function splitBy<T>(items: readonly T[], test: (item: T) => boolean): [T[], T[]] {
  const parts: [T[], T[]] = [[], []];
  for (const item of items) parts[test(item) ? 0 : 1].push(item);
  return parts;
}

const OPPOSITE: Partial<Record<ComparisonOperator, ComparisonOperator>> = {
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
};

/** `NOT expr`, with the NOT moved as far in as it goes. NaN is ordered like any value, so `NOT a < b` is `a >= b`. */
export function negated(expr: Expr): Expr {
  switch (expr.kind) {
    case 'literal':
      return expr.value === null ? UNKNOWN : expr.value ? FALSE : TRUE;
    case 'not':
      return expr.input;
    case 'and':
      return or(negated(expr.left), negated(expr.right));
    case 'or':
      return and(negated(expr.left), negated(expr.right));
    case 'isNull':
      return isNotNull(expr.input);
    case 'isNotNull':
      return isNull(expr.input);
    case 'compare': {
      const op = OPPOSITE[expr.op];
      return op ? compare(op, expr.left, expr.right) : not(expr);
    }
    default:
      return not(expr);
  }
}

/** A comparison with a literal, read with the literal on the right. */
export interface LiteralComparison {
  readonly subject: Expr;
  readonly op: ComparisonOperator;
  readonly constant: Literal;
}

export function literalComparison(expr: Expr): LiteralComparison | undefined {
  if (expr.kind !== 'compare') return undefined;
  if (isLiteral(expr.right)) return { subject: expr.left, op: expr.op, constant: expr.right };
  return isLiteral(expr.left) ? { subject: expr.right, op: MIRRORED[expr.op], constant: expr.left } : undefined;
}

export function compareWith(subject: Expr, op: ComparisonOperator, value: Value): Expr {
  return compare(op, subject, literal(value, subject.type));
}

/** A column, or a field reached from one through structs alone: what Parquet keeps statistics for. */
export interface ColumnPath {
  readonly column: ColumnRef;
  readonly fields: readonly string[];
}

export function columnPath(expr: Expr): ColumnPath | undefined {
  if (expr.kind === 'column') return { column: expr, fields: [] };
  if (expr.kind !== 'field' || expr.input.type.kind !== 'struct') return undefined;
  const parent = columnPath(expr.input);
  return parent && { column: parent.column, fields: [...parent.fields, expr.name] };
}

/** The columns and fields that cannot be NULL in a row where the conjuncts are true. A column is given once. */
export function provedNotNull(conjuncts: readonly Expr[]): Expr[] {
  const proved = new Map<number | Expr, Expr>();
  const visit = (expr: Expr): void => {
    const key = expr.kind === 'column' ? expr.id : expr;
    if (!isFieldChain(expr)) for (const child of nullIntolerantChildren(expr)) visit(child);
    else if (!proved.has(key)) proved.set(key, expr);
  };
  for (const conjunct of conjuncts) visit(conjunct.kind === 'isNotNull' ? conjunct.input : conjunct);
  return [...proved.values()];
}

function isFieldChain(expr: Expr): boolean {
  return expr.kind === 'column' || (expr.kind === 'field' && isFieldChain(expr.input));
}
