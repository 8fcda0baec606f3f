import { CoppiceError, type Field } from '@coppice/core';
import type { TableReference } from '@coppice/planner';
import { quoted, type Read } from '@coppice/spark';
import { isWebUrl, resolveLocation, schemeOf } from '@coppice/storage';
import type { ClusterTable, TableRelation } from '../tables/relation.ts';
import { filesRead } from './table-reads.ts';

// Tables that only the cluster can read: those of its catalog, and files that this process cannot reach.

/** What this process may be told of a table that is there for the cluster. */
const OUT_OF_REACH = [
  'TABLE_OR_VIEW_NOT_FOUND',
  'REQUIRES_SINGLE_PART_NAMESPACE',
  'PATH_NOT_FOUND',
  'PERMISSION_DENIED',
  'MISSING_CREDENTIALS',
];

export function isOutOfReach(error: unknown): boolean {
  return error instanceof CoppiceError && OUT_OF_REACH.includes(error.code);
}

/** Such as `hdfs:` or `abfss:`, which Hadoop has and we do not. */
export function isForeign(path: string): boolean {
  const scheme = schemeOf(path);
  return scheme !== undefined && !['file', 's3', 's3a'].includes(scheme) && !isWebUrl(path);
}

export type ColumnsOf = (read: Read) => Promise<readonly Field[]>;

export async function catalogTable(
  reference: TableReference & { kind: 'name' },
  columnsOf: ColumnsOf,
): Promise<TableRelation> {
  const name = reference.parts.join('.');
  const read = { table: { name: reference.parts.map(quoted).join('.') } };
  const named = { key: `cluster:${read.table.name}`, name };
  const definition = { kind: 'cluster', table: clusterTable(named, '', read, await columnsOf(read)) } as const;
  return { kind: 'table', ...named, temporary: false, transient: true, definition };
}

export async function filesTable(relation: TableRelation, columnsOf: ColumnsOf): Promise<ClusterTable | undefined> {
  if (relation.definition.kind !== 'lake') return undefined;
  const { source } = relation.definition;
  const location = resolveLocation(source.path);
  const paths = source.parts?.map((part) => resolveLocation(part)) ?? [location];
  const read = filesRead({ ...source, basePath: source.basePath && resolveLocation(source.basePath) }, paths, false);
  const columns = source.schema ?? (await columnsOf(read));
  return { ...clusterTable(relation, location, read, columns, source.partitionedBy), roots: paths };
}

function clusterTable(
  { key, name }: Pick<TableRelation, 'key' | 'name'>,
  location: string,
  read: Read,
  columns: readonly Field[],
  partitionColumns: readonly string[] = [],
): ClusterTable {
  const estimatedBytes = Number.MAX_SAFE_INTEGER;
  return {
    kind: 'cluster',
    read,
    info: { key, name, format: 'parquet', location, columns, partitionColumns, estimatedBytes },
  };
}
