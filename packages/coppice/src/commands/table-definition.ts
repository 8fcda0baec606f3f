import {
  type DataType,
  type Field,
  nameKey,
  type Settings,
  type Span,
  STRING,
  typeName,
  unsupported,
} from '@coppice/core';
import { layoutOfWrite } from '@coppice/executor';
import type { TableSnapshot } from '@coppice/scanner';
import type { ColumnDefinition, CreateTable, Identifier } from '@coppice/sql';
import { type StoredColumn, type StoredTable, typeSql } from '../catalog/format.ts';
import { columnFinder } from '../writing/columns.ts';
import { fileOptions } from '../writing/options.ts';
import { invalidClause, propertiesOf, storageOf } from './named.ts';

type Column = Field & Omit<StoredColumn, 'type'>;

/** All of a table but its name and place. */
export type TableShape = Omit<StoredTable, 'database' | 'name' | 'location' | 'managed'>;

/** Columns that come from a query or from files. */
interface FoundColumns {
  readonly columns: readonly Field[];
  readonly partitionColumns?: readonly string[];
  readonly snapshot?: TableSnapshot;
}

export function checkColumnSource({ query, name, columns, partitionedBy = [] }: CreateTable): void {
  if (!query || (columns.length === 0 && !partitionedBy.some(({ type }) => type))) return;
  const message = 'A table made from a query takes its columns from the query.';
  const hint = 'Leave out the column list and any types in PARTITIONED BY.';
  throw invalidClause('INVALID_SQL_SYNTAX', message, name.span, hint);
}

/** An entry of PARTITIONED BY as a format takes it. */
export function termOf({ name, transformArgs }: ColumnDefinition): string {
  return transformArgs ? `${name.text}(${transformArgs.join(', ')})` : name.text;
}

export function shapeOf(create: CreateTable, found: FoundColumns | undefined, settings: Settings): TableShape {
  const { partitionedBy, buckets: clustered, span, comment } = create;
  const columns = columnsOf(create, found);
  for (const column of columns) checkTyped(column, create.name.span);
  const find = columnFinder(columns, "table's columns", 'COLUMN_NOT_DEFINED_IN_TABLE');
  const namesOf = (names: readonly Identifier[]): string[] => names.map((name) => find(name.text, name.span).name);
  const { options, format: provider = found?.snapshot?.format } = storageOf(create);
  const termFor = (entry: ColumnDefinition): string => {
    if (!entry.transformArgs) return find(entry.name.text, entry.name.span).name;
    if (provider === 'iceberg') return termOf(entry);
    throw unsupported(
      `${entry.name.text}(...) in PARTITIONED BY, except for Iceberg`,
      entry.name.span,
      'Write USING iceberg, or partition by a column.',
    );
  };
  const partitionBy = partitionedBy?.map(termFor) ?? found?.snapshot?.partitionedBy ?? found?.partitionColumns ?? [];
  const buckets = clustered && {
    columns: namesOf(clustered.columns),
    count: clustered.count,
    sortBy: namesOf(clustered.sortedBy),
  };

  if (provider && clustered)
    throw unsupported(`CLUSTERED BY for ${provider}`, clustered.span, 'Use OPTIMIZE ... ZORDER BY.');
  const properties = propertiesOf(create.properties);
  const sortBy = clustered?.sortedBy.length ? buckets?.sortBy : fileOptions({ ...properties, ...options }, span).sortBy;
  // A table that could never be written to is refused now.
  const directories = provider === 'iceberg' ? [] : partitionBy;
  layoutOfWrite({ location: '', mode: 'append', columns, partitionBy: directories, buckets, sortBy }, settings);
  const ordered = [
    ...columns.filter(({ name }) => !partitionBy.includes(name)),
    ...directories.map((name) => find(name)),
  ];
  const stored = (provider ? columns : ordered).map((column) => ({ ...column, type: typeSql(column.type) }));
  return { kind: 'table', provider, columns: stored, partitionBy, buckets, options, properties, comment };
}

/** A declaration outranks what was found. */
function columnsOf({ columns, partitionedBy = [] }: CreateTable, found: FoundColumns | undefined): readonly Column[] {
  const declared = [...columns, ...partitionedBy.filter(({ type }) => type)].map(declaredColumn);
  const names = new Set(declared.map(({ name }) => nameKey(name)));
  const others = (found?.columns ?? []).filter(({ name }) => !names.has(nameKey(name)));
  // Directories that are all NULL so far may hold anything later.
  const isOpen = ({ name, type }: Field): boolean =>
    type.kind === 'void' && found?.partitionColumns?.includes(name) === true;
  return [...declared, ...others.map((column) => (isOpen(column) ? { ...column, type: STRING } : column))];
}

/** Whether the files of either table are right for the other. */
export function sameLayout(a: TableShape, b: TableShape): boolean {
  const layoutOf = ({ provider, columns, partitionBy, buckets }: TableShape): string =>
    JSON.stringify([provider, columns.map(({ name, type }) => [nameKey(name), type]), partitionBy, buckets]);
  return layoutOf(a) === layoutOf(b);
}

export function declaredColumn({ name, type, notNull, length, comment }: ColumnDefinition): Column {
  if (type) return { name: name.text, type, notNull: notNull || undefined, length, comment };
  throw invalidClause('PARSE_SYNTAX_ERROR', `The column "${name.text}" has no type.`, name.span, 'Write one after it.');
}

function checkTyped({ name, type }: Field, span: Span): void {
  if (isTyped(type)) return;
  const message = `The column "${name}" is ${typeName(type)}, which could only ever hold NULL.`;
  throw invalidClause(
    'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
    message,
    span,
    'Give it a type, as in CAST(NULL AS INT).',
  );
}

function isTyped(type: DataType): boolean {
  if (type.kind === 'array') return isTyped(type.element);
  if (type.kind === 'map') return isTyped(type.key) && isTyped(type.value);
  return type.kind === 'struct' ? type.fields.every((field) => isTyped(field.type)) : type.kind !== 'void';
}
