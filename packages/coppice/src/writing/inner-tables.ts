import { nameKey } from '@coppice/core';
import { isHiddenName, parseSegment, sameName } from '@coppice/scanner';
import { childPath, realLocation, resolveLocation, storageFor } from '@coppice/storage';
import type { StoredTable } from '../catalog/format.ts';
import { fullName } from '../catalog/names.ts';
import type { StatementContext } from '../session/context.ts';

/** A table that reads a folder or a part of it, and so would feel a write there. */
export interface InnerTable {
  readonly name: string;
  /** The directories down to its own. */
  readonly names: readonly string[];
  /** Absent for a table registered with the connection. */
  readonly stored?: StoredTable;
}

export interface Layout extends Pick<StoredTable, 'provider' | 'partitionBy' | 'buckets'> {
  readonly columns: readonly { readonly name: string }[];
}

/** The catalog's tables at or below a real location, and the registered folders below it. */
export async function tablesIn(real: string, context: StatementContext): Promise<InnerTable[]> {
  const { catalog, settings, signal } = context;
  const warehouse = catalog.warehouse(context);
  const prefix = childPath(real, '');
  const namesDownTo = async (location: string): Promise<string[] | undefined> => {
    const folder = await realLocation(location, settings.access);
    if (folder === real) return [];
    const names = folder.slice(prefix.length).split('/');
    return folder.startsWith(prefix) && !names.some(isHiddenName) ? names : undefined;
  };
  const tables: InnerTable[] = [];
  for (const stored of (await warehouse.read()).relations) {
    if (stored.kind !== 'table') continue;
    const names = await namesDownTo(warehouse.locationOf(stored));
    if (names) tables.push({ name: fullName(stored), names, stored });
  }
  for (const relation of context.names.temporary.values()) {
    if (relation.kind !== 'table' || relation.definition.kind !== 'lake') continue;
    const location = resolveLocation(relation.definition.source.path);
    const names = await namesDownTo(location);
    if (!names?.length) continue;
    // A file or a pattern may only pick from the table that is being written.
    const found = await storageFor(location, settings.access, { signal }).stat(location);
    if (found?.kind === 'directory') tables.push({ name: relation.name, names });
  }
  return tables;
}

/** Whether it may be no more than a name for the folder's plain table, or for one partition of that. */
export function isAlias({ names, stored }: InnerTable): boolean {
  return !stored?.provider && names.every((name) => parseSegment(name));
}

/** Whether it is such a name for a table of this layout, and finds its columns there. */
export function isAliasIn(layout: Layout, table: InnerTable): boolean {
  const { names, stored } = table;
  if (layout.provider) return names.length === 0 && stored?.provider === layout.provider;
  const keys = [...names.map((name) => parseSegment(name)?.key ?? ''), ...(stored?.partitionBy ?? [])];
  const isPlaced = keys.every((key, level) => sameName(key, layout.partitionBy.at(level) ?? ''));
  if (!isAlias(table) || !isPlaced) return false;
  if (!stored) return true;
  const present = new Set(layout.columns.map(({ name }) => nameKey(name)));
  return (
    keys.length === layout.partitionBy.length &&
    (!stored.buckets || JSON.stringify(stored.buckets) === JSON.stringify(layout.buckets)) &&
    stored.columns.every(({ name }) => stored.partitionBy.includes(name) || present.has(nameKey(name)))
  );
}
