import { CoppiceError, nameKey } from '@coppice/core';
import { loadFormat } from '@coppice/formats';
import {
  discover,
  FORMAT_SIGNS,
  type FormatName,
  isIcebergMetadata,
  type LakeEnvironment,
  type LakeTable,
  TableFormatFound,
  type TableSnapshot,
} from '@coppice/scanner';
import { resolveLocation } from '@coppice/storage';
import type { ServedSource } from './relation.ts';

/** The table format that a name stands for, if it is one. */
export function formatNamed(name: string): FormatName | undefined {
  return FORMAT_SIGNS.find((sign) => sign.name === nameKey(name))?.name;
}

export function formatTitle(name: FormatName): string {
  return FORMAT_SIGNS.find((sign) => sign.name === name)?.title ?? name;
}

/**
 * Opens a table in whatever format its folder shows. Discovery's first listing tells.
 * `former` is the snapshot that the connection saw last.
 */
export async function openSource(
  source: ServedSource,
  environment: LakeEnvironment,
  former?: TableSnapshot,
): Promise<LakeTable> {
  const named = source.format ?? (!source.parts && isIcebergMetadata(source.path) ? 'iceberg' : undefined);
  const expected = named ?? former?.format;
  const reopened = expected && (await openFormat(expected, source, environment, former));
  if (reopened) return reopened;
  if (named) throw missingTable(named, source.path);
  try {
    const table = await discover(source, environment);
    if (source.asOf === undefined) return table;
    throw noHistory(table.location, 'Time travel');
  } catch (error) {
    const isWhole = error instanceof TableFormatFound && error.details.path === resolveLocation(source.path);
    const found = isWhole ? error.formatName : undefined;
    // The table's records give its columns, and a declaration must not be ignored.
    if (!found || source.schema || source.partitionedBy || source.parts || source.basePath !== undefined) throw error;
    return openSource({ ...source, format: found }, environment);
  }
}

/** Gives `undefined` where there is no table in that format. */
export async function openFormat(
  name: FormatName,
  { path, asOf, through }: ServedSource,
  environment: LakeEnvironment,
  former?: TableSnapshot,
): Promise<LakeTable | undefined> {
  const request = { location: resolveLocation(path), asOf, former: former?.format === name ? former : undefined };
  const snapshot = await (through ?? (await loadFormat(name))).open(request, environment);
  if (snapshot === undefined) return undefined;
  const { location, partitionColumns, estimatedBytes, discovery } = snapshot;
  const columns = snapshot.columns.map(({ name, type }) => ({ name, type }));
  const partitionFields = partitionColumns.flatMap((partition) =>
    columns.filter((column) => column.name === partition).map((column) => ({ ...column, declared: true })),
  );
  const shape = { columns, partitionColumns, partitionFields, schemaDeclared: true };
  return { location, ...shape, estimatedBytes, discovery, warnings: [], snapshot };
}

export function noHistory(name: string, action: string): CoppiceError {
  return new CoppiceError({
    code: 'UNSUPPORTED_FEATURE.TIME_TRAVEL',
    message: `${action} needs a Delta Lake or Iceberg table, and "${name}" is neither.`,
    hint: 'Only those formats keep their past versions.',
  });
}

function missingTable(format: FormatName, path: string): CoppiceError {
  return new CoppiceError({
    code: 'PATH_NOT_FOUND',
    message: `There is no ${formatTitle(format)} table at ${path}.`,
    path,
    hint: `Name the folder that holds ${FORMAT_SIGNS.find(({ name }) => name === format)?.folder}.`,
  });
}
