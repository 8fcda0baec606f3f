import { pauseOrStop } from '@coppice/core';
import { differsFromSightings, parseSegment, rootFolders, type Sightings } from '@coppice/scanner';
import { baseName, parentPath } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { commitMark } from './commit-marks.ts';
import { apartFrom, type FolderWatch, touchesAny } from './folder-watches.ts';
import { openSource } from './open-format.ts';
import type { OpenTable } from './open-tables.ts';
import type { ServedSource } from './relation.ts';

/** What is known of the query that filled a cache. */
export interface CacheOrigin {
  readonly watch: FolderWatch;
  readonly states: readonly TableState[];
  /** Each query that reads the cache repeats them, as it would without one. */
  readonly warnings: readonly string[];
}

/** How a query found a table. */
export type TableState = Versioned | Sighted;

interface Versioned {
  readonly location: string;
  /** The mark of a plain table's journal, or else the version of a snapshot. */
  readonly version: string;
  /** How to open a table in a format again. */
  readonly source?: ServedSource;
}

/** Shows the writes that the table's journal does not: another engine's, and those by a partition's path. */
interface Sighted {
  readonly location: string;
  readonly sightings: Sightings;
}

/** What a query reads. */
interface Input {
  readonly tables: readonly OpenTable[];
  /** Those of its paths that have no data yet. */
  readonly emptyPaths: readonly string[];
  readonly caches: readonly CacheOrigin[];
  /** Is given, for each plain table, those to which its scans are to add. */
  readonly sightings: Map<string, Sightings>;
}

/** For a query that has been planned and has yet to run. Of a table that it reads from a cache, that has the older state. */
export async function statesOf(
  { tables, emptyPaths, caches, sightings }: Input,
  context: StatementContext,
): Promise<TableState[]> {
  const found = caches.flatMap(({ states }) => states).filter(tellsAnything);
  const folders = new Set<string>();
  for (const location of emptyPaths) {
    const listings = [{ directory: location, entersAll: true, entries: [] }];
    found.push({ location, sightings: { listings, files: [] } });
  }
  for (const open of tables) {
    if (open.kind !== 'lake') continue;
    if (open.table.snapshot) {
      const { location, version, format } = open.table.snapshot;
      found.push({ location, version, source: { path: location, ...open.source, format } });
    } else {
      const roots = await rootFolders(open.table, context.catalog.tables.environment(open.table.location, context));
      for (const root of roots) for (const folder of withTablesAbove(root)) folders.add(folder);
      const seen = { listings: [], files: [] };
      sightings.set(open.info.key, seen);
      found.push({ location: open.info.location, sightings: seen });
    }
  }
  for (const location of folders) found.push({ location, version: await markOf(location, context) });
  // Otherwise each cache of a chain would add its own copies.
  const identityOf = (state: TableState): unknown =>
    'sightings' in state ? state.sightings : `${state.location}\0${state.version}`;
  return [...new Map(found.map((state) => [identityOf(state), state])).values()];
}

/** A query over a cache names that cache's tables, and scans none of them. */
function tellsAnything(state: TableState): boolean {
  return 'version' in state || state.sightings.listings.length + state.sightings.files.length > 0;
}

/** A write to the table that holds a partition is in that table's journal. */
function withTablesAbove(folder: string): string[] {
  return [folder, ...(parseSegment(baseName(folder)) ? withTablesAbove(parentPath(folder)) : [])];
}

/** Whether a table in or around the folder has been written to since a cache was filled. */
export async function lacksWrite({ states }: CacheOrigin, folder: string, context: StatementContext): Promise<boolean> {
  const { access } = context.settings;
  const locations = states.map(({ location }) => location);
  const apart = await apartFrom(folder, locations, access);
  const isInFolder = (path: string): Promise<boolean> => touchesAny(folder, [path], access);
  const hasChanged = async (state: TableState): Promise<boolean> =>
    'sightings' in state
      ? differsFromSightings(state.sightings, isInFolder, context.catalog.tables.environment(state.location, context))
      : (await versionNow(state, context)) !== state.version;
  for (const state of states) if (!apart.has(state.location) && (await hasChanged(state))) return true;
  return false;
}

async function versionNow({ location, source }: Versioned, context: StatementContext): Promise<string | undefined> {
  if (!source) return markOf(location, context);
  return (await openSource(source, context.catalog.tables.environment(location, context))).snapshot?.version;
}

async function markOf(folder: string, context: StatementContext): Promise<string> {
  await pauseOrStop(context.signal);
  return commitMark(folder, undefined, context);
}
