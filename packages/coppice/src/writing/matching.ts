import { type ColumnRef, CoppiceError, type Expr, literal, nameKey, type Span, suggestName, VOID } from '@coppice/core';
import type { Assignment } from './assignment.ts';
import { checkDistinct } from './columns.ts';
import type { TargetColumn } from './target.ts';

/** Which of a query's columns goes to which of a table's. */
export type Matches = ReadonlyMap<TargetColumn, Expr>;

export const NO_VALUE: Expr = literal(null, VOID);

export function matchByPosition(
  data: readonly ColumnRef[],
  columns: readonly TargetColumn[],
  table: string,
  span: Span,
): Matches {
  if (data.length === columns.length) return new Map(columns.map((column, i) => [column, data[i]]));
  throw new CoppiceError({
    code: `INSERT_COLUMN_ARITY_MISMATCH.${data.length > columns.length ? 'TOO_MANY' : 'NOT_ENOUGH'}_DATA_COLUMNS`,
    message: `The query gives ${data.length} columns, and ${table} takes ${columns.length} here.`,
    span,
    hint: `Give, in this order: ${columns.map(({ name }) => name).join(', ')}.`,
  });
}

export function noDataFor({ name }: TargetColumn, assignment: Assignment): CoppiceError {
  const hint = 'Give every column of the table, as NULL if need be.';
  return assignment.incompatible('CANNOT_FIND_DATA', `there is no data for "${name}".`, hint);
}

export function matchByName(
  data: readonly ColumnRef[],
  columns: readonly TargetColumn[],
  assignment: Assignment,
): Matches {
  checkDistinct(data.map(({ name }) => name));
  const byName = new Map(columns.map((column) => [nameKey(column.name), column]));
  return new Map(
    data.map((value) => {
      const column = byName.get(nameKey(value.name));
      if (column) return [column, value];
      const names = columns.map(({ name }) => name);
      const hint = suggestName(value.name, names, 'It takes');
      throw assignment.incompatible('EXTRA_COLUMNS', `it takes no column "${value.name}".`, hint);
    }),
  );
}
