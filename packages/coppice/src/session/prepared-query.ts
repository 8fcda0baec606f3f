import {
  type Batch,
  type ColumnRef,
  type Expr,
  type Field,
  inTurns,
  internalError,
  isNullable,
  yieldIfDue,
} from '@coppice/core';
import { execute, newQueryProfile, type QueryContext } from '@coppice/executor';
import {
  ColumnIds,
  type DiscoveryCounters,
  describeScansInSteps,
  type ExplainedPlan,
  type ExplainMode,
  explainInSteps,
  outputOf,
  type Plan,
  planQuery,
  type QueryPlan,
  type QueryProfile,
  type ScanDescription,
  type ScanUsage,
  scanUsage,
} from '@coppice/planner';
import { newScanProfile, type Sightings } from '@coppice/scanner';
import type { Query } from '@coppice/sql';
import { type CacheOrigin, statesOf, type TableState } from '../tables/cache-origin.ts';
import { locationsOf, NO_ROWS, type OpenTable, partsOf, type Resolution } from '../tables/open-tables.ts';
import { rememberScan } from '../testing/scans.ts';
import { BoundNames } from './bound-names.ts';
import type { StatementContext } from './context.ts';
import type { ScanReport } from './outcome.ts';
import { scanningEnvironment, slowConstantsOf } from './slow-calls.ts';

/** A query, or all the rows of a table that no name stands for. */
export type RowSource = Query | OpenTable;

/** Computes the columns that are wanted, each with its name, from those that a query has. */
export type Reshape = (columns: readonly ColumnRef[], ids: ColumnIds) => readonly (readonly [string, Expr])[];

const NO_DISCOVERY: DiscoveryCounters = { directoriesListed: 0, filesRead: 0, bytesRead: 0 };

/** A query whose tables are known and whose plan is made. It runs at most once. */
export class PreparedQuery {
  readonly plan: QueryPlan;
  readonly fields: readonly Field[];
  readonly profile: QueryProfile;
  /** By their keys. */
  readonly tables: ReadonlyMap<string, Resolution>;
  /** Made beforehand, where spelling out long filters can pause. */
  readonly #descriptions: readonly ScanDescription[];
  readonly #warnings: string[];
  readonly #emptyPaths: readonly string[];
  readonly caches: readonly CacheOrigin[];
  readonly #context: StatementContext;
  /** By table, and kept only once `states` has asked. */
  readonly #sightings = new Map<string, Sightings>();

  static async prepare(source: RowSource, context: StatementContext, reshape?: Reshape): Promise<PreparedQuery> {
    const ids = new ColumnIds();
    const { plan, ...read } = await analyzeSource(source, ids, context);
    const items = reshape?.(outputOf(plan), ids).map(([name, expr]) => ({
      column: ids.newColumn(name, expr.type, isNullable(expr)),
      expr,
    }));
    await yieldIfDue();
    const analyzed: Plan = items ? { kind: 'project', items, input: plan } : plan;
    const planning = { settings: context.settings, ids, slowConstants: slowConstantsOf(context) };
    const planned = await inTurns(planQuery(analyzed, planning), context.signal);
    await yieldIfDue();
    const descriptions = await inTurns(describeScansInSteps(planned), context.signal);
    return new PreparedQuery(planned, descriptions, read, context);
  }

  private constructor(
    plan: QueryPlan,
    descriptions: readonly ScanDescription[],
    { tables, caches, warnings = [], emptyPaths = [] }: Read,
    context: StatementContext,
  ) {
    this.tables = tables;
    this.caches = caches;
    this.#warnings = [...warnings, ...caches.flatMap((cache) => cache.warnings)];
    this.#emptyPaths = emptyPaths;
    this.#descriptions = descriptions;
    this.#context = context;
    this.profile = newQueryProfile(context.mapsDirectories);
    this.fields = outputOf(plan.analyzed).map(({ name, type }) => ({ name, type }));
    this.plan = plan;
  }

  get batches(): AsyncIterable<Batch> {
    return execute(this.plan.physical, this.execution);
  }

  get locations(): string[] {
    return [...this.tables.values()].flatMap(({ open }) => locationsOf(open)).concat(this.#emptyPaths);
  }

  /** Whether it only gives columns to a write that has no query, such as that of an empty table. */
  get standsForNoQuery(): boolean {
    return this.tables.has(NO_ROWS);
  }

  get execution(): QueryContext {
    const context = this.#context;
    const commitsSeen = new Map<string, number>();
    return {
      ...context,
      profile: this.profile,
      lake: (info) => {
        const { open } = this.#resolution(info.key);
        if (open.kind !== 'lake') throw internalError(`${info.name} is not a lake.`);
        const sightings = this.#sightings.get(info.key);
        return {
          table: open.table,
          environment: { ...scanningEnvironment(open.table.location, context), commitsSeen, sightings },
        };
      },
      memory: (info) => {
        const { open } = this.#resolution(info.key);
        if (open.kind !== 'memory') throw internalError(`${info.name} is not in memory.`);
        return open.table;
      },
    };
  }

  states(): Promise<TableState[]> {
    const tables = Array.from(this.tables.values(), ({ open }) => open);
    return statesOf(
      { tables, emptyPaths: this.#emptyPaths, caches: this.caches, sightings: this.#sightings },
      this.#context,
    );
  }

  scans(): ScanReport[] {
    const tables = new Map(this.plan.scans.map(({ operator }) => [operator.id, operator.table]));
    const discoveryOf = this.discoveries();
    return this.#descriptions.map(({ id, ...description }) => {
      const key = tables.get(id)?.key ?? '';
      const discovery = discoveryOf(key);
      const { counters, requests, hasPrunedValues } = this.profile.scans.get(id) ?? newScanProfile();
      const report = {
        ...description,
        metrics: { ...counters, ...(requests && { requests: { ...requests } }), discovery },
      };
      rememberScan(report, { usage: usageOf(this.plan, id), hasPrunedValues, paths: this.pathsOf(key) });
      return report;
    });
  }

  pathsOf(key: string): readonly string[] {
    return partsOf(this.tables.get(key)?.open);
  }

  /** Gives what discovering a table took, but only the first time that it is asked: one scanned twice was discovered once. */
  discoveries(): (key: string) => DiscoveryCounters {
    const unclaimed = new Map(this.tables);
    return (key) => {
      const discovery = unclaimed.get(key)?.discovery ?? NO_DISCOVERY;
      unclaimed.delete(key);
      return { ...discovery };
    };
  }

  explain(mode: ExplainMode, hasRun: boolean): Promise<{ text: string; json(): ExplainedPlan }> {
    const profile = hasRun ? this.profile : undefined;
    return inTurns(explainInSteps(this.plan, this.#descriptions, mode, profile), this.#context.signal);
  }

  warn(warning: string): void {
    this.#warnings.push(warning);
  }

  warnings(): string[] {
    const discovered = [...this.tables.values()].flatMap(({ open }) =>
      open.kind === 'lake' ? open.table.warnings : [],
    );
    const met = [...this.profile.scans.values()].flatMap((scan) => [...scan.warnings]);
    return [...new Set([...this.#warnings, ...discovered, ...met])];
  }

  #resolution(key: string): Resolution {
    const resolution = this.tables.get(key);
    if (!resolution) throw internalError(`The table ${key} was not resolved before planning.`);
    return resolution;
  }
}

/** Made here, so that a report keeps only the plan alive, and not the query with its tables. */
function usageOf(plan: QueryPlan, id: number): () => ScanUsage {
  return () => scanUsage(plan, id);
}

type Read = Pick<PreparedQuery, 'tables' | 'caches'> & Partial<Pick<BoundNames, 'warnings' | 'emptyPaths'>>;

async function analyzeSource(
  source: RowSource,
  ids: ColumnIds,
  context: StatementContext,
): Promise<Read & { plan: Plan }> {
  if (source.kind === 'query') {
    const names = await BoundNames.of(source, context);
    await yieldIfDue();
    const { tables, caches, warnings, emptyPaths } = names;
    return { plan: await inTurns(names.analyze(ids), context.signal), tables, caches, warnings, emptyPaths };
  }
  const table = source.info;
  const columns = table.columns.map(({ name, type }) => ids.newColumn(name, type));
  return { plan: { kind: 'scan', table, columns }, tables: new Map([[table.key, { open: source }]]), caches: [] };
}
