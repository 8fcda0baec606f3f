import { type FileScanExec, operatorsOf, type PhysicalPlan } from '@coppice/planner';
import { FilePlanner, listFiles, newScanProfile, ScanShape, Snapshot } from '@coppice/scanner';
import { ahead, concurrencyOf } from '@coppice/storage';
import type { PreparedQuery } from '../session/prepared-query.ts';

/**
 * The compressed bytes of the columns that a query reads, in the row groups that directories and footers leave.
 * It stops counting once they are over `most`. What a join prunes is not known before it runs, and so is counted.
 */
export async function bytesLeft(query: PreparedQuery, most: number): Promise<number> {
  const { physical, scans } = query.plan;
  let total = 0;
  for (const { operator } of scans) {
    const wanted = rowsWanted(physical, operator);
    let rows = 0;
    for await (const task of tasksOf(operator, query)) {
      total += task.bytes;
      rows += task.rows;
      if (total > most) return total;
      if (rows >= wanted) break;
    }
  }
  return total;
}

async function* tasksOf(
  { table: info, spec }: FileScanExec,
  query: PreparedQuery,
): AsyncGenerator<{ bytes: number; rows: number }> {
  const { table, environment: shared } = query.execution.lake(info);
  const environment = { ...shared, storage: new Snapshot(shared.storage) };
  const profile = newScanProfile();
  const planner = new FilePlanner(table, ScanShape.of(spec, environment.settings), environment, profile);
  const { partitionFilters: filters, skipFilters, rowFilters } = spec;
  const files = listFiles(table, { filters, skipFilters, rowFilters }, environment, profile);
  for await (const tasks of ahead(files, { width: concurrencyOf(shared.storage) }, (file) => planner.tasksOf(file)))
    yield* tasks;
}

/** A LIMIT stops a scan after a known number of rows only if nothing between them drops any. */
function rowsWanted(plan: PhysicalPlan, scan: FileScanExec): number {
  const feeds = (input: PhysicalPlan): boolean => input === scan || (input.kind === 'project' && feeds(input.input));
  const limit = operatorsOf(plan).find((each) => each.kind === 'limit' && feeds(each.input));
  if (limit?.kind !== 'limit' || scan.spec.rowFilters.length > 0) return Infinity;
  return (limit.count ?? Infinity) + limit.offset;
}
