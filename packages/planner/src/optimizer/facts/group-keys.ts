import {
  type ColumnRef,
  type DataType,
  type Expr,
  isFloating,
  isNested,
  literal,
  mapChildren,
  substitute,
} from '@coppice/core';
import { definitionsOf, idsOf } from '../../logical/build.ts';
import type { NamedExpr } from '../../logical/plan.ts';
import { treatsEqualValuesAlike } from './equal-terms.ts';

// Rows with -0.0 join the group of 0.0, so what is asked of a key must not tell them apart once it is asked of the rows.
// Otherwise `GROUP BY d HAVING string(d) = '0.0'` would count only some rows of its group.

/** Whether `expr`, which reads these columns of an aggregate, can be restated `beforeGrouping`. */
export function isOnGroupKeys(expr: Expr, read: readonly ColumnRef[], keys: ReadonlySet<number>): boolean {
  const isSafe = ({ type }: ColumnRef): boolean =>
    !isNested(type) || !holdsFloats(type) || treatsEqualValuesAlike(expr, type);
  return read.every((column) => keys.has(column.id) && isSafe(column));
}

export function keyIdsOf(keys: readonly NamedExpr[]): ReadonlySet<number> {
  return idsOf(keys.map(({ column }) => column));
}

/** An expression of an aggregate's keys as one of its input, which gives each row the value that its group has. */
export function beforeGrouping(expr: Expr, keys: readonly NamedExpr[]): Expr {
  const floats = keys.filter(({ column }) => isFloating(column.type));
  const unsigned = new Map(floats.map(({ column }) => [column.id, plusZero(column)]));
  const guarded = (node: Expr): Expr =>
    node.kind === 'call' || (node.kind === 'cast' && !isFloating(node.type))
      ? substitute(node, unsigned)
      : mapChildren(node, guarded);
  return substitute(floats.length === 0 ? expr : guarded(expr), definitionsOf(keys));
}

/** The sum changes nothing but -0.0. */
function plusZero(column: ColumnRef): Expr {
  return { kind: 'call', name: '+', type: column.type, args: [column, literal(0, column.type)] };
}

function holdsFloats(type: DataType): boolean {
  if (type.kind === 'array') return holdsFloats(type.element);
  return type.kind === 'struct' ? type.fields.some((field) => holdsFloats(field.type)) : isFloating(type);
}
