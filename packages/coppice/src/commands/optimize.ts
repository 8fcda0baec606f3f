import {
  BIGINT,
  CoppiceError,
  columnsOf,
  conjunctsOf,
  type Expr,
  type Field,
  isDeterministic,
  nameKey,
  pauseOrStop,
  STRING,
  structType,
  valueKey,
} from '@coppice/core';
import { analyzeCondition, ColumnIds } from '@coppice/planner';
import { discover, type LakeTable, Snapshot } from '@coppice/scanner';
import type { Expression, Optimize } from '@coppice/sql';
import { baseName, parentPath } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { type Outcome, rowsOutcome } from '../session/outcome.ts';
import { PreparedQuery } from '../session/prepared-query.ts';
import { lossyColumn } from '../tables/lossy-column.ts';
import { openLake } from '../tables/open-tables.ts';
import { filesOf, pathsOf, type TableFile } from '../tables/table-files.ts';
import { columnFinder } from '../writing/columns.ts';
import { NOTHING_WRITTEN, planWrite } from '../writing/planned-write.ts';
import { type Target, targetOf, writableLake } from '../writing/target.ts';
import { invalidClause, relationNamed } from './named.ts';

/** A file below this share of the target size is worth merging. */
export const SMALL_SHARE: number = 0.75;
const BUCKET_IN_NAME = /_(\d+)(?:\..*)?$/;

const METRICS = ['numFilesAdded', 'numFilesRemoved', 'numRows', 'numBytesAdded'];

/** Reads exactly the files that it will replace, so that rows appended meanwhile are neither lost nor doubled. */
export async function optimize(statement: Optimize, context: StatementContext): Promise<Outcome> {
  const lake = await writableLake(
    await relationNamed(statement.table, context),
    'OPTIMIZE',
    context,
    statement.table.span,
  );
  const target = targetOf(lake);
  const zorderBy = zorderColumns(statement, target);
  const filters = statement.where ? partitionCondition(statement.where, target, context) : [];
  const listed = filesOf(lake.table, filters, context);
  const paths = await (zorderBy ? pathsOf(listed) : smallFiles(listed, target, context));

  let summary = NOTHING_WRITTEN;
  if (paths.length > 0) {
    const table = {
      ...(lake.table.snapshot ? lake.table : await asStored(target, context)),
      onlyFiles: new Set(paths),
    };
    await checkRewritable(table, paths, context);
    const query = await PreparedQuery.prepare(openLake(lake.relation, table), context);
    const placement = { mode: 'overwrite', overwrite: { kind: 'files', paths }, zorderBy } as const;
    summary = await (await planWrite(query, target, placement, context)).run();
  }
  const { files, filesRemoved, rows, bytes, warnings } = summary;
  const fields = [
    { name: 'path', type: STRING },
    { name: 'metrics', type: structType(METRICS.map((name) => ({ name, type: BIGINT }))) },
  ];
  return {
    ...rowsOutcome(fields, [[target.location, [files, filesRemoved, rows, bytes].map(BigInt)]]),
    written: summary,
    warnings: () => warnings,
  };
}

function zorderColumns({ zorderBy, table }: Optimize, target: Target): string[] | undefined {
  if (zorderBy.length === 0) return undefined;
  if (target.buckets && target.options.sortBy) {
    const message = `The buckets of ${target.name} are sorted, and must stay so.`;
    throw invalidClause('INVALID_WRITE_OPTION', message, table.span, 'Leave out ZORDER BY.');
  }
  const find = columnFinder(target.columns, `columns of ${target.name}`);
  return zorderBy.map(({ text, span }) => find(text, span).name);
}

function partitionCondition(where: Expression, target: Target, context: StatementContext): Expr[] {
  const ids = new ColumnIds();
  const columns = target.columns.map(({ name, type }) => ids.newColumn(name, type));
  const condition = analyzeCondition(where, columns, { ...context, ids });
  if (isDeterministic(condition) && columnsOf([condition]).every(({ name }) => target.partitionBy.includes(name))) {
    return conjunctsOf(condition);
  }
  const hint = target.partitionBy.length > 0 ? `Use only: ${target.partitionBy.join(', ')}.` : 'Leave out WHERE.';
  throw invalidClause(
    'NON_PARTITION_COLUMN',
    'OPTIMIZE rewrites whole partitions, so only their values can decide its filter.',
    where.span,
    hint,
  );
}

/** The small files that have another to merge with, in their directory and bucket. */
async function smallFiles(
  files: AsyncIterable<TableFile>,
  target: Target,
  { settings, signal }: StatementContext,
): Promise<string[]> {
  const limit = SMALL_SHARE * (target.options.targetFileBytes ?? settings.targetFileBytes);
  const groups = new Map<string, string[]>();
  for await (const { path, partitionValues, partitionName, measure } of files) {
    if ((await measure()) >= limit) continue;
    const partition = target.format ? (partitionName?.() ?? valueKey(partitionValues)) : parentPath(path);
    const key = `${partition}/${target.buckets ? BUCKET_IN_NAME.exec(baseName(path))?.[1] : ''}`;
    const group = groups.get(key) ?? [];
    group.push(path);
    groups.set(key, group);
  }
  const paths: string[] = [];
  for (const group of groups.values()) {
    if (group.length > 1) for (const path of group) paths.push(path);
    await pauseOrStop(signal);
  }
  return paths;
}

/** Compaction must change nothing but how rows are spread over files. */
async function checkRewritable(table: LakeTable, paths: readonly string[], context: StatementContext): Promise<void> {
  const shared = context.catalog.tables.environment(table.location, context);
  const snapshot = new Snapshot(shared.storage);
  const environment = { ...shared, storage: snapshot };
  // The listing finds any files that a commit has yet to move into place.
  await snapshot.list(table.location);
  for (const path of paths) {
    await pauseOrStop(context.signal);
    const file = await snapshot.open(path);
    try {
      if (file.size === 0) continue;
      const column = await lossyColumn(file, await shared.footers.get(file, () => undefined), table, environment);
      if (column === undefined) continue;
      throw new CoppiceError({
        code: 'UNSUPPORTED_FEATURE',
        message: `OPTIMIZE would change "${column.name}" in ${path}: it holds ${column.holds}, which cannot be written back.`,
        path,
        hint: 'To keep only what a query shows, INSERT OVERWRITE the table from itself.',
      });
    } finally {
      file.close();
    }
  }
}

/**
 * The table with all that its files hold, since a column that discovery or the declaration misses would be lost.
 * Partition values are text, so that rows return to the directory that they came from.
 */
async function asStored(
  { location, partitionBy, columns, buckets }: Target,
  context: StatementContext,
): Promise<LakeTable> {
  const settings = { ...context.settings, mergeSchema: true, inferPartitionTypes: false, binaryAsString: false };
  const environment = context.catalog.tables.environment(location, { ...context, settings });
  const found = await discover({ path: location, partitionedBy: partitionBy }, environment);
  const inFiles = new Map(found.columns.map((column) => [nameKey(column.name), column]));
  const schema = columns.map(({ name, type }): Field => {
    if (partitionBy.includes(name)) return { name, type: STRING };
    // A bucket's hash depends on the declared type.
    return { name, type: buckets?.columns.includes(name) ? type : (inFiles.get(nameKey(name))?.type ?? type) };
  });
  for (const { name } of columns) inFiles.delete(nameKey(name));
  return discover(
    { path: location, schema: [...schema, ...inFiles.values()], partitionedBy: partitionBy },
    environment,
  );
}
