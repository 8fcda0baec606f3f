import type { TableInfo } from '@coppice/planner';
import { cannotRunRemotely, type Files, type HeldRows, type Read, schemaText } from '@coppice/remote';
import type { LakeTable, TimeTravel } from '@coppice/scanner';
import { hasGlobSyntax, isWebUrl, schemeOf } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import type { Resolution } from '../tables/open-tables.ts';
import { filesOf } from '../writing/target.ts';

/** A location as Hadoop names it. Without a scheme, a cluster would look in its default file system. */
export function hadoopPath(location: string): string {
  return schemeOf(location) === undefined ? `file:${location}` : location.replace(/^s3:/, 's3a:');
}

/** Spark takes every path that it reads for a pattern. */
function literalPath(location: string): string {
  return hadoopPath(location).replace(/[\\{}[\]*?]/g, '\\$&');
}

/** How the cluster comes by a table's rows. It is told the columns that the query was planned with. */
export async function readOf({ open }: Resolution, context: StatementContext): Promise<Read | HeldRows> {
  if (open.kind === 'memory') return open.table;
  const { table, info } = open;
  const { location, columns } = table;
  if (isWebUrl(location))
    throw cannotRunRemotely(
      `A scan of the web address ${info.name}`,
      'Copy the file to storage that the cluster reads.',
    );
  if (table.snapshot) return { files: formatFiles(table.snapshot.format, info, open.asOf) };
  const paths = await rootsOf(table, context);
  if (paths.length === 0) return { columns, batches: [] };
  const basePath = table.basePath ?? (table.partitionColumns.length > 0 ? table.partitionRoot : undefined);
  const options = basePath === undefined || basePath === location ? undefined : { basePath: hadoopPath(basePath) };
  return { files: { format: 'parquet', paths: paths.map(literalPath), schema: schemaText(columns), options } };
}

/** Hadoop's patterns are not ours, so one is expanded here. */
async function rootsOf(table: LakeTable, context: StatementContext): Promise<string[]> {
  const { location } = table;
  const { storage } = context.catalog.tables.environment(location, context);
  if (!hasGlobSyntax(location) || (await storage.stat(location))) return [location];
  return (await filesOf(table, [], context)).map(({ path }) => path);
}

/** The cluster reads a table format's records itself, with that format's connector. */
function formatFiles(format: string, { location }: TableInfo, asOf: TimeTravel | undefined): Files {
  const paths = [hadoopPath(location)];
  if (asOf === undefined) return { format, paths };
  if (asOf.kind === 'version') return { format, paths, options: { versionAsOf: asOf.version } };
  return { format, paths, options: { timestampAsOf: new Date(Number(asOf.micros / 1000n)).toISOString() } };
}
