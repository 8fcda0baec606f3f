import { nameKey } from '@coppice/core';
import { layoutOfWrite, type WriteLayout, type WriteSummary } from '@coppice/executor';
import { outputOf, type Plan } from '@coppice/planner';
import { cannotRunRemotely, type Delivery, SAVE_MODES } from '@coppice/spark';
import type { StatementContext } from '../session/context.ts';
import type { PreparedQuery } from '../session/prepared-query.ts';
import type { PathWrite } from '../writing/path-write.ts';
import type { RemoteQuery } from './remote-query.ts';
import { arrangement, fileOptions } from './remote-write.ts';

// A write to storage that only the cluster can reach. Spark's committer does it, and there is no journal.

export function directLayout(query: PreparedQuery, write: PathWrite, { settings }: StatementContext): WriteLayout {
  const { path: location, mode, partitionBy = [], options } = write;
  if (write.format || write.mergeSchema || write.overwriteSchema)
    throw cannotRunRemotely('A write in a table format', 'Write plain Parquet.');
  // Spark empties the folder before it reads.
  const isWithin = (a: string, b: string): boolean => `${nameKey(a)}/`.startsWith(`${nameKey(b)}/`);
  if (
    mode === 'overwrite' &&
    query.locations.some((read) => isWithin(read, location) || (read !== '' && isWithin(location, read)))
  )
    throw cannotRunRemotely(`An overwrite of ${location} by a query that reads it`, 'Write to another folder.');
  return layoutOfWrite({ ...options, location, columns: query.fields, partitionBy, mode }, settings);
}

export function directDelivery(plan: Plan, layout: WriteLayout): Delivery {
  const columns = outputOf(plan).map((column) => [column.name, column] as const);
  return {
    columns,
    ...arrangement(
      plan,
      layout,
      layout.partitionColumns.map(({ name }) => name),
    ),
  };
}

/** Spark tells none of the counts. */
export async function writeDirectly(
  query: RemoteQuery,
  write: PathWrite,
  layout: WriteLayout,
  { settings }: StatementContext,
): Promise<WriteSummary> {
  const partitionOverwriteMode = write.options.partitionOverwriteMode ?? settings.partitionOverwriteMode;
  const command = {
    input: query.relation,
    format: 'parquet',
    path: write.path,
    mode: SAVE_MODES[write.mode],
    partitionBy: layout.partitionColumns.map(({ name }) => name),
    options: { ...fileOptions(layout), partitionOverwriteMode },
  };
  for await (const _ of query.run({ command: { write: command } }));
  const untold = Number.NaN;
  return {
    rows: untold,
    files: untold,
    bytes: untold,
    partitions: untold,
    filesRemoved: untold,
    warnings: query.warnings(),
  };
}
