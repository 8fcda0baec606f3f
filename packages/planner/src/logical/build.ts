import { allOf, type ColumnRef, type Expr } from '@coppice/core';
import { type LocalRelation, type NamedExpr, outputOf, type Plan, passThrough } from './plan.ts';

/** With no conjuncts this is the input itself. */
export function filterBy(conjuncts: readonly Expr[], input: Plan): Plan {
  return conjuncts.length === 0 ? input : { kind: 'filter', condition: allOf(conjuncts), input };
}

/** A column that is selected twice is in the plan once. */
export function project(items: readonly NamedExpr[], input: Plan): Plan {
  const unique = new Map(items.map(({ column, expr }) => [column.id, { column, expr }]));
  return { kind: 'project', items: [...unique.values()], input };
}

/** Adds columns to all that the plan has. */
export function extend(input: Plan, items: readonly NamedExpr[]): Plan {
  return items.every(isPassThrough) ? input : project([...outputOf(input).map(passThrough), ...items], input);
}

/** The plan's columns with no rows. */
export function emptyLike(plan: Plan): LocalRelation {
  return { kind: 'local', columns: outputOf(plan), rows: [] };
}

export function isPassThrough({ column, expr }: NamedExpr): boolean {
  return expr.kind === 'column' && expr.id === column.id;
}

/** Whether the items give exactly these columns, in this order. */
export function isIdentity(items: readonly NamedExpr[], input: readonly ColumnRef[]): boolean {
  return (
    items.length === input.length && items.every((item, i) => isPassThrough(item) && item.column.id === input[i].id)
  );
}

/** What each computed column stands for, by id, as `substitute` takes it. */
export function definitionsOf(items: readonly NamedExpr[]): Map<number, Expr> {
  return new Map(items.filter((item) => !isPassThrough(item)).map(({ column, expr }) => [column.id, expr]));
}

export function idsOf(columns: readonly ColumnRef[]): Set<number> {
  return new Set(columns.map((column) => column.id));
}
