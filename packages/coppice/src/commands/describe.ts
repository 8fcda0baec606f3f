import { type Field, inTurns, nameKey, redactUrls, typeName } from '@coppice/core';
import { ColumnIds, outputOf } from '@coppice/planner';
import type { DescribeDatabase, DescribeQuery, DescribeTable, Identifier, Query, TableName } from '@coppice/sql';
import { childPath } from '@coppice/storage';
import { checkDatabase } from '../catalog/errors.ts';
import { DEFAULT_DATABASE, type Properties, type StoredColumn } from '../catalog/format.ts';
import { CATALOG_NAME, quoteName } from '../catalog/names.ts';
import { BoundNames } from '../session/bound-names.ts';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, textOutcome } from '../session/outcome.ts';
import type { OpenTable } from '../tables/open-tables.ts';
import type { Relation, TableRelation, ViewRelation } from '../tables/relation.ts';
import { columnFinder } from '../writing/columns.ts';
import { databaseOf, relationNamed } from './named.ts';

const HEADINGS = ['col_name', 'data_type', 'comment'];

type Row = readonly [string, string, string | null];
/** Those without a value are left out. */
type Details = readonly (readonly [string, string | undefined])[];

export async function describeTable(describe: DescribeTable, context: StatementContext): Promise<Outcome> {
  const relation = await relationNamed(describe.table, context);
  const fields = await fieldsOfRelation(describe.table, context);
  const open = relation.kind === 'table' ? (await context.catalog.tables.open(relation, context)).open : undefined;
  const snapshot = open?.kind === 'lake' ? open.table.snapshot : undefined;
  const columns = columnRows(fields, snapshot ?? (relation.kind === 'view' ? relation.definition : relation.stored));
  if (describe.column) return describeColumn(describe.column, describe.extended, columns, relation, context);
  const info = open?.info;
  const partitions = (info?.partitionColumns ?? []).flatMap((name) => columns.filter((row) => row[0] === name));
  const rows = [...columns];
  const terms = (open?.kind === 'lake' && open.table.snapshot?.partitionedBy) || [];
  if (terms.length > partitions.length) {
    rows.push(['', '', ''], ['# Partitioning', '', ''], ...terms.map((term, i): Row => [`Part ${i}`, term, '']));
  } else if (partitions.length > 0) {
    rows.push(['# Partition Information', '', ''], ['# col_name', 'data_type', 'comment'], ...partitions);
  }
  if (describe.extended && (relation.stored || info?.format === 'parquet')) {
    const details = relation.kind === 'table' ? tableDetails(relation, open, context) : viewDetails(relation);
    const given = [...identity(relation), ...details].flatMap(([key, value]): Row[] =>
      value === undefined ? [] : [[key, value, '']],
    );
    rows.push(['', '', ''], ['# Detailed Table Information', '', ''], ...given);
  }
  return textOutcome(HEADINGS, rows);
}

export async function describeQuery({ query }: DescribeQuery, context: StatementContext): Promise<Outcome> {
  return textOutcome(HEADINGS, columnRows(await fieldsOf(query, context)));
}

export async function describeDatabase({ name }: DescribeDatabase, context: StatementContext): Promise<Outcome> {
  const warehouse = context.catalog.warehouse(context);
  const state = await warehouse.read();
  const database = databaseOf(name);
  checkDatabase(state, database, name.span);
  return textOutcome(
    ['info_name', 'info_value'],
    [
      ['Catalog Name', CATALOG_NAME],
      ['Namespace Name', database],
      ['Comment', state.databases.find((each) => each.name === database)?.comment ?? ''],
      [
        'Location',
        database === DEFAULT_DATABASE ? warehouse.location : childPath(warehouse.location, `${database}.db`),
      ],
    ],
  );
}

export function fieldsOfRelation(relation: TableName, context: StatementContext): Promise<readonly Field[]> {
  const { span } = relation;
  const body = { kind: 'from', relation, span } as const;
  return fieldsOf({ kind: 'query', ctes: [], recursive: false, body, tables: [relation], span }, context);
}

async function fieldsOf(query: Query, context: StatementContext): Promise<readonly Field[]> {
  const names = await BoundNames.of(query, context);
  return outputOf(await inTurns(names.analyze(new ColumnIds()), context.signal));
}

type Declaration = { readonly columns: readonly Pick<StoredColumn, 'name' | 'comment' | 'length'>[] };

function columnRows(fields: readonly Field[], declaration?: Declaration): Row[] {
  const byName = new Map(declaration?.columns.map((column) => [nameKey(column.name), column]));
  return fields.map(({ name, type }) => {
    const { length, comment = null } = byName.get(nameKey(name)) ?? {};
    return [name, length ? `${length.padded ? 'char' : 'varchar'}(${length.limit})` : typeName(type), comment];
  });
}

function describeColumn(
  { text, span }: Identifier,
  extended: boolean,
  columns: readonly Row[],
  relation: Relation,
  { catalog }: StatementContext,
): Outcome {
  const named = columns.map(([name, type, comment]) => ({ name, type, comment }));
  const { name, type, comment } = columnFinder(named, `columns of ${relation.name}`)(text, span);
  const counts = relation.kind === 'table' ? catalog.tables.statisticsOf(relation)?.distinct : undefined;
  const distinct = counts && Object.hasOwn(counts, name) ? String(counts[name]) : 'NULL';
  const rows = [
    ['col_name', name],
    ['data_type', type],
    ['comment', comment ?? 'NULL'],
  ];
  return textOutcome(['info_name', 'info_value'], extended ? [...rows, ['distinct_count', distinct]] : rows);
}

function identity({ name, stored }: Relation): Details {
  return [
    ['Catalog', stored && CATALOG_NAME],
    ['Database', stored?.database],
    ['Table', stored?.name ?? name],
    ['Comment', stored?.comment],
    ['Table Properties', listed(stored?.properties)],
  ];
}

function tableDetails(relation: TableRelation, open: OpenTable | undefined, { catalog }: StatementContext): Details {
  const { buckets, managed, options } = relation.stored ?? {};
  const { bytes, rows } = catalog.tables.statisticsOf(relation) ?? {};
  const names = (columns: readonly string[]): string => `[${columns.map(quoteName).join(', ')}]`;
  return [
    ['Type', managed ? 'MANAGED' : 'EXTERNAL'],
    ['Provider', (open?.kind === 'lake' && open.table.snapshot?.format) || 'parquet'],
    ['Num Buckets', buckets && String(buckets.count)],
    ['Bucket Columns', buckets && names(buckets.columns)],
    ['Sort Columns', buckets && names(buckets.sortBy)],
    ['Statistics', bytes === undefined ? undefined : `${bytes} bytes${rows === undefined ? '' : `, ${rows} rows`}`],
    ['Location', open?.info.location],
    ['Storage Properties', listed(options)],
  ];
}

function viewDetails({ definition }: ViewRelation): Details {
  return [
    ['Type', 'VIEW'],
    ['View Text', redactUrls(definition.sql)],
    ['View Catalog and Namespace', `${CATALOG_NAME}.${definition.scope.database}`],
  ];
}

function listed(properties: Properties = {}): string | undefined {
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${value}`);
  return pairs.length > 0 ? `[${pairs.sort().join(', ')}]` : undefined;
}
