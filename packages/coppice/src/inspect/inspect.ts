import { nameKey } from '@coppice/core';
import { discover } from '@coppice/scanner';
import { publicName, realLocation, resolveLocation } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import type { Session } from '../session/session.ts';
import { hasNoData } from '../tables/open-tables.ts';
import { describePartitioning, sizeBands, takeCensus } from './census.ts';
import { describeColumns } from './columns.ts';
import { findTables, type NamedPath } from './find-tables.ts';
import { findingsOf } from './findings.ts';
import { sampleFooters } from './footers.ts';
import type { LakeReport, SizeRule, TableHealth, TableReport } from './report.ts';
import { Statements } from './statements.ts';
import { faultOfLake, Visit } from './visit.ts';
import { isEstimable, type Workload, type WorkloadScan } from './workload/queries.ts';
import { recommendLayout } from './workload/recommend.ts';

export interface InspectOptions {
  readonly rule: SizeRule;
  /** How many footers of each table to read. */
  readonly sample?: number;
  /** Called once the tables have their names in the session. */
  readonly planWorkload?: () => Promise<Workload>;
}

/** Reports on each table at `path`. It writes nothing. */
export async function inspect(path: string, session: Session, options: InspectOptions): Promise<LakeReport> {
  const given = resolveLocation(path);
  const location = publicName(given);
  const { catalog } = session;
  const found = await session.within({}, (context) => findTables(location, catalog.tables.environment(given, context)));
  const taken = new Set(catalog.temporary.map(({ name }) => nameKey(name)));
  for (const table of found) {
    if (!taken.has(nameKey(table.name))) catalog.define(table.name, { kind: 'lake', source: { path: table.path } });
  }
  const { scans = [], skipped = [] } = (await options.planWorkload?.()) ?? {};
  const scansAt = (table: NamedPath): WorkloadScan[] => {
    const real = realLocation(table.path);
    return scans.filter((scan) => scan.location === real);
  };

  const tables: TableReport[] = [];
  for (const table of found) {
    try {
      tables.push(await session.within({}, (context) => inspectTable(table, scansAt(table), options, context)));
    } catch (error) {
      const { code, message, hint } = faultOfLake(error).details;
      // The user named something that is no table, which is not a table in poor health.
      if (table.path === location && (hasNoData(error) || code === 'PATH_NOT_FOUND')) throw error;
      tables.push({ ...table, findings: [{ code, severity: 'error', message, advice: hint }] });
    }
  }
  const unestimated = found.flatMap((table) =>
    scansAt(table)
      .filter((scan) => !isEstimable(scan))
      .map(({ query }) => ({
        ...query,
        reason: `Only a join or a LIMIT narrows its scan of ${table.name}, and it takes a run to tell how far.`,
      })),
  );
  const skippedQueries = [...skipped, ...unestimated].sort((a, b) => a.line - b.line);
  return { version: 1, path: location, ...options.rule, tables, skippedQueries };
}

async function inspectTable(
  named: NamedPath,
  scans: readonly WorkloadScan[],
  { rule, sample }: InspectOptions,
  context: StatementContext,
): Promise<TableReport> {
  const environment = context.catalog.tables.environment(named.path, context);
  const table = await discover({ path: named.path }, environment);
  const visit = new Visit(table, environment);
  const census = await takeCensus(visit);
  const footers = await sampleFooters(visit, census, sample);
  const survey = { visit, census, footers, rule };
  const workload = await recommendLayout(scans, survey);
  await visit.verify();

  const health: TableHealth = {
    files: census.files.length,
    bytes: census.bytes,
    footersRead: footers.footersRead,
    rows: footers.rows,
    rowGroups: footers.rowGroups,
    writers: footers.writers,
    columns: describeColumns(table, footers),
    partitioning: describePartitioning(table, census, context.settings),
    fileSizes: sizeBands(census.files, rule),
    damaged: visit.damaged,
  };
  const statements = await Statements.of(named, survey, context);
  return { ...named, health, workload, findings: findingsOf({ ...survey, health, workload, statements }) };
}
