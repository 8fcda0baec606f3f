import { nameKey } from '@coppice/core';
import type { Overwrite } from '@coppice/executor';
import type { Expression, Insert, InsertDirectory, Query } from '@coppice/sql';
import type { StatementContext } from '../session/context.ts';
import { PreparedQuery } from '../session/prepared-query.ts';
import { hasFiles } from '../tables/table-files.ts';
import { Assignment } from '../writing/assignment.ts';
import { checkDistinct, columnFinder } from '../writing/columns.ts';
import { isAlias } from '../writing/inner-tables.ts';
import { matchByName, matchByPosition, NO_VALUE, noDataFor } from '../writing/matching.ts';
import { checkHoldsNoTable } from '../writing/nesting.ts';
import { fileOptions } from '../writing/options.ts';
import { planPathWrite } from '../writing/path-write.ts';
import { isDynamic, NOTHING_WRITTEN, type Placement, type PlannedWrite, planWrite } from '../writing/planned-write.ts';
import { type Target, type TargetColumn, targetOf, writableLake } from '../writing/target.ts';
import { allowClauses, invalidClause, relationNamed, storageOf } from './named.ts';
import { partitionFilters, type StaticValues, staticValues, typedValues } from './partition-spec.ts';

export async function planInsert(insert: Insert, context: StatementContext): Promise<PlannedWrite> {
  const { span } = insert.table;
  const lake = await writableLake(await relationNamed(insert.table, context), 'INSERT', context, span);
  const target = targetOf(lake);
  if (insert.overwrite && !target.format && !lake.relation.stored)
    await checkHoldsNoTable(target.location, context, isAlias);
  const statics = staticValues(insert.partition, target, context);
  const filled = filledColumns(insert, target, statics);
  const assignment = new Assignment(target, { byName: insert.byName }, context, span);
  const query = await PreparedQuery.prepare(withDefaults(insert.query), context, (data, ids) => {
    const matches = insert.byName
      ? matchByName(data, filled, assignment)
      : matchByPosition(data, filled, target.name, span);
    const missing = insert.needsAllColumns && !target.format && filled.find((column) => !matches.has(column));
    if (missing) throw noDataFor(missing, assignment);
    return assignment.assignRow(
      ids,
      target.columns,
      (column) => statics.get(column)?.written ?? matches.get(column) ?? NO_VALUE,
    );
  }).catch(assignment.rethrow);

  const fixed = [...statics].map(([{ name }, { written }]) => [name, written.value] as const);
  const overwrite: Overwrite = isDynamic(target, statics.size, context)
    ? { kind: 'dynamic' }
    : { kind: 'static', partition: fixed };
  const placement: Placement = insert.overwrite ? { mode: 'overwrite', overwrite } : { mode: 'append' };
  const write = await planWrite(query, target, placement, context, assignment);
  if (!insert.ifNotExists) return write;
  if (statics.size < target.partitionBy.length) {
    const message = 'IF NOT EXISTS needs a value for every partition column.';
    throw invalidClause('UNSUPPORTED_FEATURE.INSERT_PARTITION_SPEC_IF_NOT_EXISTS', message, span, 'Give each a value.');
  }
  const isPresent = await hasFiles(lake.table, partitionFilters(typedValues(statics), lake.table), context);
  return isPresent ? { query, run: async () => NOTHING_WRITTEN } : write;
}

/** DEFAULT in a row of VALUES is NULL, as no column declares another. */
function withDefaults(query: Query): Query {
  const { body } = query;
  if (body.kind !== 'from' || body.relation.kind !== 'derived' || body.relation.query.kind !== 'values') return query;
  const cell = (value: Expression): Expression => {
    const isDefault = value.kind === 'name' && value.parts.length === 1 && nameKey(value.parts[0].text) === 'default';
    return isDefault ? { kind: 'null', span: value.span } : value;
  };
  const values = body.relation.query;
  const rows = values.rows.map((row) => (row.kind === 'row' ? { ...row, items: row.items.map(cell) } : cell(row)));
  return { ...query, body: { ...values, rows } };
}

/** The columns that the query gives, in its order. */
function filledColumns({ columns, table }: Insert, target: Target, statics: StaticValues): readonly TargetColumn[] {
  if (!columns) return target.columns.filter((column) => !statics.has(column));
  checkDistinct(
    columns.map(({ text }) => text),
    table.span,
  );
  const find = columnFinder(target.columns, `columns of ${target.name}`);
  return columns.map(({ text, span }) => {
    const column = find(text, span);
    if (!statics.has(column)) return column;
    const message = `"${text}" already has a value from the PARTITION clause.`;
    throw invalidClause('STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST', message, span, 'Leave it out of this list.');
  });
}

export function planInsertDirectory(insert: InsertDirectory, context: StatementContext): Promise<PlannedWrite> {
  allowClauses(insert, 'format', 'options', 'location');
  const { path, format, options } = storageOf(insert);
  if (path === undefined) {
    throw invalidClause('INVALID_PATH', 'No directory is given.', insert.span, "Write DIRECTORY './path'.");
  }
  const whole = { ...fileOptions(options, insert.span), partitionOverwriteMode: 'static' } as const;
  return planPathWrite(insert.query, { path, format, mode: 'overwrite', options: whole }, context);
}
