import { once } from 'node:events';
import { atOnce, byteSizeOf, CoppiceError, type Field, inTurns, type Settings, throwIfCancelled } from '@coppice/core';
import type { MemoryTable } from '@coppice/executor';
import type { DiscoveryCounters, TableInfo } from '@coppice/planner';
import { discover, FooterCache, type LakeEnvironment, type LakeSource, type LakeTable } from '@coppice/scanner';
import { checkAllowed, commonFolder, isWebUrl, resolveLocation, storageFor } from '@coppice/storage';
import type { Statistics } from '../catalog/format.ts';
import { checkDistinct } from '../writing/columns.ts';
import { apartFrom, FolderWatches } from './folder-watches.ts';
import { openSource } from './open-format.ts';
import type { ClusterTable, ServedSource, TableRelation } from './relation.ts';

export interface OpenLake {
  readonly kind: 'lake';
  readonly info: TableInfo;
  readonly table: LakeTable;
  readonly source?: ServedSource;
}

export type OpenTable =
  OpenLake | ClusterTable | { readonly kind: 'memory'; readonly info: TableInfo; readonly table: MemoryTable };

export interface Resolution {
  readonly open: OpenTable;
  /** What this use of the table paid for its discovery, if it was the first. */
  readonly discovery?: DiscoveryCounters;
}

export interface OpenContext {
  readonly settings: Settings;
  readonly signal: AbortSignal;
}

/** What is known of one table. */
interface Knowledge {
  /** By the settings and the declaration that shaped it. */
  readonly opened: Map<string, OpenTable>;
  /** As it was before a write. */
  readonly former?: OpenTable;
  statistics?: Statistics;
  /** Settles, and never fails, when the query that is converting the program's rows has done so or given up. */
  converting?: Promise<unknown>;
}

/** These shape a table's columns and values, so it is discovered again when one changes. */
export const SHAPING_SETTINGS: readonly (keyof Settings)[] = [
  'mergeSchema',
  'binaryAsString',
  'inferPartitionTypes',
  'fullDiscovery',
  'timeZone',
];

/** Statements can name paths without end, so only this many of the latest are remembered. */
const MOST_PATHS = 256;

/** What a connection has learned about its tables. */
export class OpenTables {
  readonly watches: FolderWatches = new FolderWatches();
  readonly #known = new Map<string, Knowledge>();
  /** The keys of tables named by their path, the least recently used first. */
  readonly #paths = new Set<string>();
  readonly #footers = new FooterCache();

  /** With `sized`, a stored table that was never analyzed is sampled for its size, which only a join needs. */
  async open(relation: TableRelation, asker: OpenContext, sized = false): Promise<Resolution> {
    const { definition, stored } = relation;
    const mergeSchema = definition.kind === 'lake' ? definition.source.mergeSchema : undefined;
    const context = mergeSchema === undefined ? asker : { ...asker, settings: { ...asker.settings, mergeSchema } };
    if (definition.kind === 'cluster') return { open: definition.table };
    if (!stored && !relation.temporary && !relation.transient) this.#notePath(relation.key);
    const knowledge: Knowledge = relation.transient ? { opened: new Map() } : this.#knowledgeOf(relation.key);
    const statistics = stored ? stored.statistics : knowledge.statistics;
    const sample = sized && stored !== undefined && !statistics;
    const declaration = stored && [definition, stored.buckets, sample];
    const shape = JSON.stringify([SHAPING_SETTINGS.map((key) => context.settings[key]), declaration]);
    while (knowledge.converting) {
      throwIfCancelled(context.signal);
      await Promise.race([knowledge.converting, once(context.signal, 'abort')]);
    }
    const known = knowledge.opened.get(shape);
    // A table in a format is opened for each query, which then sees that one snapshot.
    if (known && !snapshotOf(known)) return { open: withStatistics(known, statistics) };

    if (definition.kind === 'memory') {
      const converted = inTurns(definition.load(context.settings.batchRows), context.signal).then((table) => {
        const open = openMemory(relation, table);
        knowledge.opened.set(shape, open);
        return open;
      });
      knowledge.converting = Promise.allSettled([converted]).then(() => {
        knowledge.converting = undefined;
      });
      return { open: withStatistics(await converted, statistics) };
    }
    const open = openLake(
      relation,
      await this.#discover(definition.source, sample, known ?? knowledge.former, context),
    );
    knowledge.opened.set(shape, open);
    return { open: withStatistics(open, statistics), discovery: open.table.discovery };
  }

  environment(location: string, { settings, signal }: OpenContext): LakeEnvironment {
    return {
      storage: storageFor(resolveLocation(location), settings.access, { signal }),
      footers: this.#footers,
      settings,
      signal,
    };
  }

  /** For a table that has no place in the warehouse to keep them. */
  keepStatistics(key: string, statistics: Statistics): void {
    this.#knowledgeOf(key).statistics = statistics;
  }

  statisticsOf({ key, stored }: TableRelation): Statistics | undefined {
    return stored ? stored.statistics : this.#known.get(key)?.statistics;
  }

  forget(key: string): void {
    this.#known.delete(key);
  }

  /** For a folder that has changed, or else for any. Its tables are discovered again, and their caches filled again. */
  async outdate(folder: string | undefined, { access }: Settings): Promise<void> {
    const unaffected = await apartFrom(folder, [...this.#locations(), ...this.watches.locations], access);
    this.watches.notify(folder, unaffected);
    this.#rediscoverAllBut(unaffected);
  }

  /** For a folder whose columns may have changed. Caches keep their rows. */
  async rediscover(folder: string, { access }: Settings): Promise<void> {
    this.#rediscoverAllBut(await apartFrom(folder, this.#locations(), access));
  }

  #locations(): string[] {
    return [...this.#known.values()].flatMap((knowledge) => locationsOf(latestOf(knowledge)));
  }

  /** Tables that are being discovered just now are among them. */
  #rediscoverAllBut(unaffected: ReadonlySet<string>): void {
    for (const [key, knowledge] of this.#known) {
      const last = latestOf(knowledge);
      if (knowledge.converting || last?.kind === 'memory') continue;
      if (last && locationsOf(last).every((location) => unaffected.has(location))) continue;
      this.#known.set(key, { opened: new Map(), former: last });
    }
  }

  #notePath(key: string): void {
    this.#paths.delete(key);
    this.#paths.add(key);
    if (this.#paths.size <= MOST_PATHS) return;
    const [oldest] = this.#paths;
    this.#paths.delete(oldest);
    this.forget(oldest);
  }

  #knowledgeOf(key: string): Knowledge {
    const knowledge = this.#known.get(key) ?? { opened: new Map() };
    this.#known.set(key, knowledge);
    return knowledge;
  }

  async #discover(
    source: LakeSource,
    sample: boolean,
    former: OpenTable | undefined,
    context: OpenContext,
  ): Promise<LakeTable> {
    // A table whose columns are declared is not read here.
    await checkAllowed(resolveLocation(source.path), context.settings.access);
    // Only its storage is told the secrets in a web address, which everything else knows by its public name.
    for (const part of source.parts ?? []) if (isWebUrl(part)) this.environment(part, context);
    const environment = this.environment(source.path, context);
    try {
      const table = await openSource(source, environment, snapshotOf(former));
      if (!sample || table.snapshot) return table;
      // A fault in the folder is for the scan that meets it to report.
      const sampled = await discover({ ...source, partitionedBy: undefined }, environment).catch(() => table);
      return { ...table, estimatedBytes: sampled.estimatedBytes, discovery: sampled.discovery };
    } catch (error) {
      // A table that this connection has emptied keeps its columns.
      if (former?.kind === 'lake' && !former.table.snapshot && hasNoData(error))
        return { ...former.table, estimatedBytes: 0 };
      throw error;
    }
  }
}

function latestOf({ opened, former }: Knowledge): OpenTable | undefined {
  return [...opened.values()].at(-1) ?? former;
}

/** The folders, files and patterns that hold a table's rows. */
export function locationsOf(open: OpenTable | undefined): readonly string[] {
  if (open === undefined || open.kind === 'memory') return [];
  return (open.kind === 'lake' ? rootsOf(open.table) : open.roots) ?? [open.info.location];
}

/** The paths that a table was made of, if there were several. */
export function partsOf(open: OpenTable | undefined): readonly string[] {
  if (open?.kind === 'lake') return open.table.parts?.map(({ location }) => location) ?? [];
  return (open?.kind === 'cluster' && open.roots) || [];
}

function rootsOf({ basePath, parts }: LakeTable): string[] | undefined {
  return basePath === undefined ? parts?.map(({ location }) => location) : undefined;
}

function snapshotOf(open: OpenTable | undefined): LakeTable['snapshot'] {
  return open?.kind === 'lake' ? open.table.snapshot : undefined;
}

export function hasNoData(error: unknown): boolean {
  return error instanceof CoppiceError && error.code === 'UNABLE_TO_INFER_SCHEMA';
}

export function openLake({ key, name, stored, definition }: TableRelation, table: LakeTable): OpenLake {
  const { location, columns, partitionColumns, estimatedBytes } = table;
  const buckets = stored?.buckets && { columns: stored.buckets.columns, count: stored.buckets.count };
  const info: TableInfo = {
    key,
    name,
    format: 'parquet',
    location: atOnce(commonFolder([location, ...(rootsOf(table) ?? [])])),
    partCount: table.parts?.length,
    columns,
    partitionColumns,
    hiddenPartitions: table.snapshot?.hiddenPartitions,
    estimatedBytes,
    buckets,
  };
  return { kind: 'lake', table, info, source: definition.kind === 'lake' ? definition.source : undefined };
}

export function openMemory({ key, name }: Pick<TableRelation, 'key' | 'name'>, table: MemoryTable): OpenTable {
  const estimatedBytes = table.batches.reduce((sum, batch) => sum + byteSizeOf(batch), 0);
  const { columns } = table;
  checkDistinct(columns.map((column) => column.name));
  return {
    kind: 'memory',
    table,
    info: { key, name, format: 'memory', location: '', columns, partitionColumns: [], estimatedBytes },
  };
}

export const NO_ROWS = 'no rows';

export function noRows(columns: readonly Field[]): OpenTable {
  return openMemory({ key: NO_ROWS, name: NO_ROWS }, { columns, batches: [] });
}

function withStatistics(open: OpenTable, analyzed: Statistics | undefined): OpenTable {
  if (!analyzed) return open;
  const { bytes, rows, distinct } = analyzed;
  const statistics = rows === undefined ? undefined : { rows, distinct };
  return { ...open, info: { ...open.info, estimatedBytes: bytes, statistics } };
}
