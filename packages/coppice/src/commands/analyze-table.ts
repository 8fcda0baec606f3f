import { atOnce, type Field, isNested, sqlTypeName, vectorValues } from '@coppice/core';
import type { AnalyzeTable } from '@coppice/sql';
import type { Statistics } from '../catalog/format.ts';
import { quoteName } from '../catalog/names.ts';
import { findRelation, withRelation } from '../catalog/warehouse.ts';
import type { StatementContext } from '../session/context.ts';
import { embeddedQuery } from '../session/embedded-query.ts';
import { PreparedQuery } from '../session/prepared-query.ts';
import { filesOf } from '../tables/table-files.ts';
import { columnFinder } from '../writing/columns.ts';
import { type Lake, lakeOf } from '../writing/target.ts';
import { invalidClause, relationNamed } from './named.ts';
import { sameLayout } from './table-definition.ts';

export async function analyzeTable(analyze: AnalyzeTable, context: StatementContext): Promise<void> {
  const { catalog } = context;
  const lake = await lakeOf(await relationNamed(analyze.table, context), 'ANALYZE TABLE', context, analyze.table.span);
  const { relation, table } = lake;
  const columns = columnsToCount(analyze, lake);
  let bytes = 0;
  for await (const file of filesOf(table, [], context)) bytes += await file.measure();
  // As in Spark, what an earlier run counted holds for as long as the size does.
  const earlier = catalog.tables.statisticsOf(relation);
  const kept = earlier?.bytes === bytes ? earlier : { bytes, distinct: {} };
  const statistics = analyze.noScan ? kept : await withCounts(kept, columns, analyze, context);

  const { stored } = relation;
  if (!stored) return catalog.tables.keepStatistics(relation.key, statistics);
  await catalog.warehouse(context).update((state) => {
    const current = findRelation(state, stored);
    const isSame = current?.kind === 'table' && current.location === stored.location && sameLayout(current, stored);
    return isSame ? withRelation(state, stored, { ...current, statistics }) : state;
  });
}

function columnsToCount({ columns }: AnalyzeTable, { relation, table }: Lake): readonly Field[] {
  if (columns === 'all') return table.columns.filter(({ type }) => !isNested(type) && type.kind !== 'void');
  const find = columnFinder(table.columns, `columns of ${relation.name}`, 'COLUMN_NOT_FOUND');
  return columns.map(({ text, span }) => {
    const column = find(text, span);
    if (!isNested(column.type)) return column;
    const message = `"${text}" is ${sqlTypeName(column.type)}, which has no statistics.`;
    throw invalidClause('UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE', message, span, 'Leave it out.');
  });
}

async function withCounts(
  statistics: Statistics,
  columns: readonly Field[],
  { table }: AnalyzeTable,
  context: StatementContext,
): Promise<Statistics> {
  const items = ['count(*)', ...columns.map(({ name }) => `approx_count_distinct(${quoteName(name)})`)];
  const sql = `SELECT ${items.join(', ')} FROM ${table.parts.map(({ text }) => quoteName(text)).join('.')}`;
  const query = await PreparedQuery.prepare(atOnce(embeddedQuery(sql, table.span)), context);
  const values: number[] = [];
  for await (const batch of query.batches) values.push(...batch.columns.flatMap(vectorValues).map(Number));
  const [rows, ...counts] = values;
  const distinct = Object.fromEntries(columns.map(({ name }, i) => [name, Math.min(counts[i], rows)]));
  return { ...statistics, rows, distinct: { ...statistics.distinct, ...distinct } };
}
