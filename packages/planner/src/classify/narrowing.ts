import { childrenOf, disjunctsOf, dottedPath, type Expr, sameExpr } from '@coppice/core';
import { containerOf } from '../logical/access.ts';
import { coversEveryValue } from './coverage.ts';
import { acceptsAnyText } from './wildcards.ts';

/** The columns and struct fields that an expression reads, as dotted paths. */
export function pathsIn(expr: Expr): string[] {
  const path = pathOf(expr);
  return path === undefined ? childrenOf(expr).flatMap(pathsIn) : [path, ...positionsIn(expr).flatMap(pathsIn)];
}

/** A field of one element, as in `items[0].price`, has the path of that field in all of them. */
export function pathOf(expr: Expr): string | undefined {
  if (expr.kind === 'column') return dottedPath(expr.name);
  if (expr.kind !== 'field') return undefined;
  const parent = pathOf(arrayOf(expr.input) ?? expr.input);
  return parent === undefined ? undefined : `${parent}.${dottedPath(expr.name)}`;
}

/** The array of which an expression picks an element, through any arrays of arrays. */
function arrayOf(expr: Expr): Expr | undefined {
  const container = expr.kind === 'call' ? containerOf(expr) : undefined;
  return container?.type.kind === 'array' ? (arrayOf(container) ?? container) : undefined;
}

/** What picks the elements along a path. */
function positionsIn(path: Expr): Expr[] {
  const [parent, ...positions] = childrenOf(path);
  return parent ? [...positionsIn(parent), ...positions] : [];
}

/**
 * The paths whose values a filter chooses among. Keeping every value but NULL is no choice,
 * and the optimizer adds such a filter for nearly every column that a condition or a join mentions.
 */
export function narrowedPaths(filter: Expr): string[] {
  if (filter.kind === 'and') return childrenOf(filter).flatMap(narrowedPaths);
  if (coversEveryValue(filter)) return [];
  if (filter.kind !== 'or') return keepsEveryValue(filter) ? [] : pathsIn(filter);
  const sides = disjunctsOf(filter).map(narrowedPaths);
  return sides.some((paths) => paths.length === 0) ? [] : sides.flat();
}

function keepsEveryValue(filter: Expr): boolean {
  if (filter.kind === 'in') return filter.list.some((item) => sameExpr(item, filter.input));
  if (filter.kind === 'compare' && sameExpr(filter.left, filter.right)) return filter.op.includes('=');
  return filter.kind === 'isNotNull' || acceptsAnyText(filter);
}

/** Whether a filter leaves a column only values that it lists. Nothing less rules out a bucket. */
export function listsValuesOf(column: string, filter: Expr): boolean {
  const operands = childrenOf(filter);
  if (filter.kind === 'and') return operands.some((operand) => listsValuesOf(column, operand));
  if (filter.kind === 'or') return operands.every((operand) => listsValuesOf(column, operand));
  const isEquality = filter.kind === 'compare' && (filter.op === '=' || filter.op === '<=>');
  const [subject, ...others] = operands.filter(({ kind }) => kind !== 'literal');
  const isList = isEquality || filter.kind === 'in' || filter.kind === 'isNull';
  return isList && others.length === 0 && subject?.kind === 'column' && subject.name === column;
}
