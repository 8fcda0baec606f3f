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
import { maySeeSignOfZero } from './equal-terms.ts';

// Rows with -0.0 join the group of 0.0, so what is asked of a key must not tell them apart once it is asked of the rows.
// Otherwise `GROUP BY d HAVING string(d) = '0.0'` would count only some rows of its group.

/** Whether `expr`, which reads these columns of an aggregate, can be restated `beforeGrouping`. */
export function isOnGroupKeys(expr: Expr, read: readonly ColumnRef[], keys: ReadonlySet<number>): boolean {
  if (!read.every(({ id }) => keys.has(id))) return false;
  if (!read.some(({ type }) => isNested(type))) return true;
  let exposesNested = false;
  mapExposedFloats(expr, keys, (path) => {
    exposesNested ||= isNested(path.type);
    return path;
  });
  return !exposesNested;
}

export function keyIdsOf(keys: readonly NamedExpr[]): ReadonlySet<number> {
  return idsOf(keys.map(({ column }) => column));
}

/** An expression of an aggregate's keys as one of its input, which gives each row the value that its group has. */
export function beforeGrouping(expr: Expr, keys: readonly NamedExpr[]): Expr {
  const floats = keyIdsOf(keys.filter(({ column }) => holdsFloats(column.type)));
  return substitute(floats.size === 0 ? expr : mapExposedFloats(expr, floats, plusZero), definitionsOf(keys));
}

/** Changes those keys and fields of keys that hold floats, wherever the sign of a zero may be seen. */
function mapExposedFloats(expr: Expr, keys: ReadonlySet<number>, change: (path: Expr) => Expr): Expr {
  const isPath = (node: Expr): boolean =>
    node.kind === 'field' ? isPath(node.input) : node.kind === 'column' && keys.has(node.id);
  const mapped = (node: Expr, isExposed: boolean): Expr => {
    if (isPath(node)) return isExposed && holdsFloats(node.type) ? change(node) : node;
    return mapChildren(node, (child) => mapped(child, isExposed || maySeeSignOfZero(node)));
  };
  return mapped(expr, false);
}

/** The sum changes nothing but -0.0. */
function plusZero(value: Expr): Expr {
  return { kind: 'call', name: '+', type: value.type, args: [value, literal(0, value.type)] };
}

function holdsFloats(type: DataType): boolean {
  if (type.kind === 'array') return holdsFloats(type.element);
  return type.kind === 'struct' ? type.fields.some((field) => holdsFloats(field.type)) : isFloating(type);
}
