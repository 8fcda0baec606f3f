import { CoppiceError, nameKey, sqlName, unsupported } from '@coppice/core';
import type { WriteMode, WriteSummary } from '@coppice/executor';
import { tableReference } from '@coppice/planner';
import type { CreateTable, Insert, Query, Statement, TableName } from '@coppice/sql';
import { resolveLocation } from '@coppice/storage';
import type { ActionOptions } from '../../api/running.ts';
import type { Properties } from '../../catalog/format.ts';
import type { StatementContext } from '../../session/context.ts';
import { formatNamed } from '../../tables/open-format.ts';
import type { TableRelation } from '../../tables/relation.ts';
import { checkOptionName, fileOptions } from '../../writing/options.ts';
import { NOTHING_WRITTEN } from '../../writing/planned-write.ts';
import { flagNamed, optionNamed } from '../options.ts';
import type { Lineage } from './lineage.ts';
import { type FrameRunner, valueRows } from './runner.ts';
import { BUILT, identifier, nameParts, tableSyntax } from './syntax.ts';

/** All that a writer has been told. */
export interface Write {
  readonly runner: FrameRunner;
  readonly lineage: Lineage;
  readonly format: string;
  readonly mode: WriteMode;
  readonly options: Properties;
  readonly partitionBy?: readonly string[];
  readonly buckets?: { readonly count: number; readonly columns: readonly string[] };
  readonly sortBy?: readonly string[];
}

export async function discard({ runner, lineage }: Write, options: ActionOptions): Promise<WriteSummary> {
  const outcome = await runner.run(lineage, options);
  let rows = 0;
  for await (const batch of outcome.batches) rows += batch.length;
  return { ...NOTHING_WRITTEN, rows, warnings: outcome.warnings() };
}

export function saveToPath(write: Write, path: string, options: ActionOptions): Promise<WriteSummary> {
  const { runner, lineage, mode, partitionBy, sortBy } = write;
  checkFiles(write);
  if (write.buckets)
    throw unsupported('bucketBy for a path', BUILT, 'Use saveAsTable: only the catalog records buckets.');
  const files = { ...fileOptions(write.options), ...(sortBy && { sortBy }) };
  return runner.write(
    lineage,
    { path, mode, partitionBy, options: files, format: formatNamed(write.format), ...schemaChanges(write) },
    options,
  );
}

export async function saveAsTable(write: Write, name: string, given: ActionOptions): Promise<WriteSummary> {
  checkFiles(write);
  const { session } = write.runner;
  const options = session.pinned(given);
  const table = tableSyntax(nameParts(name));
  const scope = { signal: options.signal, start: options.start };
  const stored = await session.within(scope, async (context) => storedName(table, context));
  const { mergeSchema } = schemaChanges(write);
  const create = (): Promise<WriteSummary> =>
    run(write, options, (query) => createStatement(write, table, query)).catch((error: unknown) => {
      const isTaken = error instanceof CoppiceError && error.code === 'LOCATION_ALREADY_EXISTS';
      if (!isTaken || optionNamed(write.options, 'path') === undefined) throw error;
      const hint = "Use mode('overwrite') to replace its files, or save(path) to add to them.";
      throw new CoppiceError({ ...error.details, hint }, { cause: error });
    });
  if (write.mode !== 'append') return create();

  const reference = tableReference(stored);
  const append = async (): Promise<WriteSummary> => {
    const existing = await session.within(scope, (context) => context.catalog.lookUp(reference, context));
    if (existing.kind === 'table') checkAgrees(write, existing);
    if (mergeSchema && existing.kind === 'table' && existing.definition.kind === 'lake') {
      return saveToPath(write, existing.definition.source.path, options);
    }
    return run(write, options, (query) => ({ ...insertStatement(stored, query), byName: true, needsAllColumns: true }));
  };
  if (await session.within(scope, (context) => context.catalog.find(reference, context))) return append();
  return create().catch((error: unknown) => {
    // Another writer has just created it.
    if (error instanceof CoppiceError && error.code === 'TABLE_OR_VIEW_ALREADY_EXISTS') return append();
    throw error;
  });
}

/** As in Spark, saveAsTable passes over a temporary view. A registered table could as well be what is meant. */
function storedName(table: TableName, { names }: StatementContext): TableName {
  const hider = table.parts.length === 1 ? names.temporary.get(nameKey(table.parts[0].text)) : undefined;
  if (!hider) return table;
  if (hider.kind === 'view') return tableSyntax([identifier(names.database), ...table.parts]);
  const [name, stored] = [sqlName(hider.name), `${names.database}.${sqlName(hider.name)}`];
  throw new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `saveAsTable writes to the catalog, but "${hider.name}" is a table registered with this connection.`,
    hint: `Use insertInto('${name}') for the registered table, or saveAsTable('${stored}') for a stored one.`,
  });
}

export function insertInto(write: Write, name: string, options: ActionOptions): Promise<WriteSummary> {
  checkFiles(write);
  const { partitionBy, buckets, sortBy, mode } = write;
  if (partitionBy || buckets || sortBy || Object.keys(write.options).length > 0) {
    throw new CoppiceError({
      code: 'INVALID_ARGUMENT',
      message: 'insertInto takes its layout and options from the table.',
      hint: 'Leave out partitionBy, bucketBy, sortBy and option. For a dynamic overwrite, set spark.sql.sources.partitionOverwriteMode.',
    });
  }
  const table = tableSyntax(nameParts(name));
  return run(write, options, (query) => ({ ...insertStatement(table, query), overwrite: mode === 'overwrite' }));
}

async function run(
  { runner, lineage }: Write,
  options: ActionOptions,
  statementOf: (query: Query) => Statement,
): Promise<WriteSummary> {
  const outcome = await runner.run(lineage, options, statementOf);
  await valueRows(outcome);
  return outcome.written ?? NOTHING_WRITTEN;
}

function checkFiles({ format, options }: Write): void {
  if (format !== 'parquet' && !formatNamed(format))
    throw unsupported(`the format "${format}" here`, BUILT, 'Use parquet, delta or iceberg.');
  for (const name of Object.keys(formatNamed(format) ? lastingOptions(options) : options)) checkOptionName(name, BUILT);
}

/** Without those that concern only this write. */
function lastingOptions(options: Properties): Properties {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !/^(?:merge|overwrite)Schema$/i.test(key)));
}

function schemaChanges({ options }: Write): { mergeSchema: boolean; overwriteSchema: boolean } {
  const isSet = (name: string): boolean => flagNamed(options, name) ?? false;
  return { mergeSchema: isSet('mergeSchema'), overwriteSchema: isSet('overwriteSchema') };
}

function insertStatement(table: TableName, query: Query): Insert {
  return {
    kind: 'insert',
    table,
    overwrite: false,
    partition: [],
    ifNotExists: false,
    byName: false,
    query,
    span: BUILT,
  };
}

/** Without buckets, a table keeps its order as an option. */
function tableOptions({ options: given, buckets, sortBy }: Write): Properties {
  const options = lastingOptions(given);
  if (buckets || !sortBy?.length) return options;
  return { ...options, sortBy: sortBy.map(sqlName).join(',') };
}

function createStatement(write: Write, name: TableName, query: Query): CreateTable {
  const { format, mode, partitionBy, buckets, sortBy = [] } = write;
  return {
    kind: 'createTable',
    name,
    onConflict: mode === 'overwrite' ? 'replace' : mode === 'ignore' ? 'ignore' : 'fail',
    overwritesFiles: mode === 'overwrite',
    columns: [],
    format: identifier(format),
    options: Object.entries(tableOptions(write)).map(([key, value]) => ({ key, value, span: BUILT })),
    partitionedBy: partitionBy?.map((column) => ({ name: identifier(column), notNull: false })),
    buckets: buckets && {
      count: buckets.count,
      columns: buckets.columns.map(identifier),
      sortedBy: sortBy.map(identifier),
      span: BUILT,
    },
    query,
    span: BUILT,
  };
}

/** Appended rows follow the table's definition, so whatever else the writer asked for would be ignored. */
function checkAgrees(write: Write, { name, stored, definition }: TableRelation): void {
  const { partitionBy, buckets, sortBy } = write;
  const path = optionNamed(write.options, 'path');
  const folded = (value: unknown): string => nameKey(JSON.stringify(value ?? null));
  const comparisons: (readonly [what: string, asked: unknown, actual: unknown])[] = [
    ['format', formatNamed(write.format), stored?.provider],
    ['partitionBy', partitionBy, stored?.partitionBy],
    [
      'bucketBy',
      buckets && [buckets.count, buckets.columns],
      stored?.buckets && [stored.buckets.count, stored.buckets.columns],
    ],
    ['sortBy', buckets && sortBy, stored?.buckets?.sortBy],
    ['path', path && resolveLocation(path), definition.kind === 'lake' && definition.source.path],
    ...Object.entries(tableOptions(write))
      .filter(([key]) => nameKey(key) !== 'path')
      .map(([key, value]) => [key, value, optionNamed(stored?.options ?? {}, key)] as const),
  ];
  const [what] = comparisons.find(([, asked, actual]) => asked !== undefined && folded(asked) !== folded(actual)) ?? [];
  if (what === undefined) return;
  throw new CoppiceError({
    code: what === 'partitionBy' ? 'PARTITION_COLUMNS_MISMATCH' : 'INVALID_ARGUMENT',
    message: `Cannot append to ${name}: it was not created with this ${what}.`,
    hint: `Leave ${what} out to use the table's own.`,
  });
}
