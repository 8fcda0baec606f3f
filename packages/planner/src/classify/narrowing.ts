import { childrenOf, dottedPath, type Expr, sameExpr } from '@coppice/core';

/** The columns and struct fields that an expression reads, as dotted paths. */
export function pathsIn(expr: Expr): string[] {
  const path = pathOf(expr);
  return path === undefined ? childrenOf(expr).flatMap(pathsIn) : [path];
}

export function pathOf(expr: Expr): string | undefined {
  if (expr.kind === 'column') return dottedPath(expr.name);
  if (expr.kind !== 'field') return undefined;
  const parent = pathOf(expr.input);
  return parent === undefined ? undefined : `${parent}.${dottedPath(expr.name)}`;
}

/**
 * The paths whose values a filter chooses among. Keeping every value but NULL is no choice,
 * and the optimizer adds such a filter for nearly every column that a condition or a join mentions.
 */
export function narrowedPaths(filter: Expr): string[] {
  if (filter.kind === 'and') return childrenOf(filter).flatMap(narrowedPaths);
  if (filter.kind !== 'or') return keepsEveryValue(filter) ? [] : pathsIn(filter);
  const sides = childrenOf(filter).map(narrowedPaths);
  return sides.some((paths) => paths.length === 0) ? [] : sides.flat();
}

/** By function, the patterns that programs pass to mean "any". */
const MATCH_ALL: Readonly<Record<string, RegExp>> = {
  like: /^%+$/,
  ilike: /^%+$/,
  rlike: /^(?:\.\*)?$/,
  startswith: /^$/,
  endswith: /^$/,
  contains: /^$/,
};

function keepsEveryValue(filter: Expr): boolean {
  if (filter.kind === 'in') return filter.list.some((item) => sameExpr(item, filter.input));
  if (filter.kind === 'compare') return filter.op.includes('=') && sameExpr(filter.left, filter.right);
  if (filter.kind === 'call' && Object.hasOwn(MATCH_ALL, filter.name)) {
    const [, pattern] = filter.args;
    return pattern.kind === 'literal' && MATCH_ALL[filter.name].test(String(pattern.value));
  }
  return filter.kind === 'isNotNull';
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
