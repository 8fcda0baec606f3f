import { CoppiceError, type Field, nameKey, type Span } from '@coppice/core';
import { type Bucketing, type Witness, witnessIn } from '@coppice/executor';
import type { FormatWrite, TableFormat } from '@coppice/formats';
import type { FormatColumn, FormatName, LakeTable } from '@coppice/scanner';
import { checkWritable, hasGlobSyntax, resolveLocation, storageFor } from '@coppice/storage';
import type { StoredColumn, StoredTable } from '../catalog/format.ts';
import type { StatementContext } from '../session/context.ts';
import type { Relation, TableRelation } from '../tables/relation.ts';
import { checkOutsideFormats, enclosureOf } from './nesting.ts';
import { type FileOptions, fileOptions } from './options.ts';

export interface TargetColumn
  extends Field,
    Pick<StoredColumn, 'notNull' | 'length'>,
    Pick<FormatColumn, 'notNullParts' | 'default'> {
  /** A partition column whose type was guessed from its directories. */
  readonly inferred?: boolean;
}

/** What rows must fit to be written to a table. */
export interface Target {
  readonly name: string;
  readonly location: string;
  readonly columns: readonly TargetColumn[];
  readonly partitionBy: readonly string[];
  readonly inferredPartitions?: readonly Field[];
  /** From before `columns` were learnt from the files. */
  readonly witness?: Witness;
  /** What the catalog said of the table, and must still say at the commit. */
  readonly stored?: StoredTable;
  readonly buckets?: Bucketing;
  readonly options: FileOptions;
  readonly format?: TargetFormat;
}

/** How a write stands to a table in a format. */
export interface TargetFormat extends Pick<FormatWrite, 'base' | 'schema' | 'columns' | 'properties' | 'comment'> {
  readonly name: FormatName;
  /** For a table that a catalog is creating. */
  readonly through?: TableFormat;
}

/** A table of Parquet files that exists. */
export interface Lake extends Pick<Target, 'witness'> {
  readonly relation: TableRelation;
  readonly table: LakeTable;
}

/** Opens the table that a statement about files names. `action` is that statement, as in "INSERT". */
export async function lakeOf(
  relation: Relation,
  action: string,
  context: StatementContext,
  span?: Span,
): Promise<Lake> {
  if (relation.kind === 'table') {
    const { open } = await context.catalog.tables.open(relation, context);
    if (open.kind === 'lake') return { relation, table: open.table };
  }
  throw new CoppiceError({
    code: 'EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE',
    message: `${action} needs a table of files, and "${relation.name}" is ${relation.kind === 'view' ? 'a view' : 'in memory'}.`,
    span,
    hint: 'Make a table of it with CREATE TABLE ... AS SELECT.',
  });
}

/** As `lakeOf`, for a statement that changes the files. A stored table rules its folder under any name. */
export async function writableLake(
  relation: Relation,
  action: string,
  context: StatementContext,
  span?: Span,
): Promise<Lake> {
  const { catalog, settings, signal } = context;
  const notWhole = (hint: string, path: string): CoppiceError => {
    const message = `${action} needs a table that is one whole folder, which "${relation.name}" is not.`;
    return new CoppiceError({ code: 'UNSUPPORTED_INSERT.NOT_ALLOWED', message, span, path, hint });
  };
  let witness: Witness | undefined;
  if (relation.kind === 'table' && relation.definition.kind === 'lake' && !relation.stored) {
    const location = resolveLocation(relation.definition.source.path);
    await checkWritable(location, settings.access);
    if (relation.definition.source.through) return lakeOf(relation, action, context, span);
    const owner = await catalog.tableAt(location, context);
    if (owner.stored) return lakeOf(owner, action, context, span);
    await checkOutsideFormats(location, context);
    const root = (await enclosureOf(location, context))?.root;
    if (root !== undefined && !hasGlobSyntax(location))
      throw notWhole(`Name the table ${root}, and choose its partitions in the statement.`, location);
    witness = await witnessIn(location, storageFor(location, settings.access, { signal }), signal);
    // Another process may have rewritten it since this connection last looked.
    await catalog.tables.rediscover(location, settings);
  }
  const lake = await lakeOf(relation, action, context, span);
  const { location, basePath, partitionRoot = location } = lake.table;
  const found = await storageFor(location, settings.access, { signal }).stat(location);
  const isFolder = found ? found.kind === 'directory' : !hasGlobSyntax(location);
  if (isFolder && (basePath ?? location) === location && partitionRoot === location) return { ...lake, witness };
  throw notWhole(
    'Name the folder that directly holds its files or outermost partitions, with no pattern and no basePath.',
    location,
  );
}

export function targetOf({ relation, table, witness }: Lake): Target {
  const { name, stored } = relation;
  const { snapshot, location } = table;
  if (snapshot) {
    const { columns } = snapshot;
    const options = { ...fileOptions(stored?.properties ?? {}), ...fileOptions(stored?.options ?? {}) };
    const format = { name: snapshot.format, base: snapshot, schema: 'keep', columns } as const;
    return {
      name,
      location,
      columns,
      partitionBy: snapshot.partitionedBy ?? snapshot.partitionColumns,
      options,
      format,
      stored,
    };
  }
  if (stored) return { ...storedTarget(stored, name, table.location, table.columns), stored };
  const inferred = new Set(table.partitionFields.filter((field) => !field.declared).map((field) => field.name));
  const columns = table.columns.map((column) => ({ ...column, inferred: inferred.has(column.name) }));
  const inferredPartitions = table.columns.filter((column) => inferred.has(column.name));
  return {
    name,
    location: table.location,
    columns,
    partitionBy: table.partitionColumns,
    inferredPartitions,
    witness,
    options: {},
  };
}

export function storedTarget(stored: StoredTable, name: string, location: string, fields: readonly Field[]): Target {
  const declared = new Map(stored.columns.map((column) => [nameKey(column.name), column]));
  const columns = fields.map((field) => ({ ...declared.get(nameKey(field.name)), ...field }));
  const { partitionBy, buckets } = stored;
  const options = { ...fileOptions(stored.properties), ...fileOptions(stored.options) };
  const sortBy = buckets?.sortBy.length ? buckets.sortBy : options.sortBy;
  return { name, location, columns, partitionBy, buckets, options: { ...options, sortBy } };
}
