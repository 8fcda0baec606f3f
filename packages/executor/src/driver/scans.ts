import { allOf, type Batch, batchesOfRows, type Expr, inTurns, nameKey, type Value, young } from '@coppice/core';
import type { FileScanExec, LocalScanExec, MemoryScanExec } from '@coppice/planner';
import { type ReadAhead, scanTasks } from '@coppice/scanner';
import type { Task } from '../pipeline/pipeline.ts';
import { record, Stopwatch, scanProfileOf } from '../pipeline/profile.ts';
import { LITTER_PER_ROW_GROUP } from '../threads/litter.ts';
import { pool } from '../threads/pool.ts';
import type { ExecutionContext } from './context.ts';
import { type Flow, flowOfBatches, withStep } from './flow.ts';

const MOST_READ_AHEAD = 128 << 20;

/** A dynamic filter that has its values. */
export interface RuntimeFilter {
  readonly scan: number;
  readonly condition: Expr;
  /** Otherwise it only skips, and the join drops the rows that remain. */
  readonly checksRows: boolean;
}

/** What the operators above a scan have learned by the time that it starts. */
export interface ScanHints {
  readonly filters: readonly RuntimeFilter[];
  /** The bucket that a join is at, and the scans that it reads it from. */
  readonly bucket?: { readonly id: number; readonly scans: readonly number[] };
  /** That of a top-k, for a scan whose rows reach it through filters and projections alone. */
  readonly threshold?: () => Value | undefined;
}

function conditionsOn(id: number, filters: readonly RuntimeFilter[], checksRows: boolean): Expr[] {
  return filters
    .filter((filter) => filter.scan === id && filter.checksRows === checksRows)
    .map(({ condition }) => condition);
}

export function fileScanFlow(
  scan: FileScanExec,
  { filters, threshold, bucket }: ScanHints,
  context: ExecutionContext,
): Flow {
  const { id, output } = scan;
  const checked = conditionsOn(id, filters, true);
  const spec = {
    ...scan.spec,
    buckets: scan.spec.buckets && { ...scan.spec.buckets, only: bucket?.scans.includes(id) ? bucket.id : undefined },
    rowFilters: [...scan.spec.rowFilters, ...checked],
    skipFilters: [...scan.spec.skipFilters, ...conditionsOn(id, filters, false), ...checked],
  };
  const { table, environment: shared } = context.lake(scan.table);
  const environment = { ...shared, readAhead: readAheadOf(context) };
  // Listing and reading footers are the scan's work too, and all of it where no row group is read.
  async function* tasks(): AsyncGenerator<Task> {
    const stopwatch = new Stopwatch();
    for await (const rowGroup of scanTasks(table, spec, environment, scanProfileOf(context.profile, id), threshold)) {
      record(context.profile, id, 0, stopwatch.lap());
      context.litter.add(pool.calling, LITTER_PER_ROW_GROUP);
      yield young({ kind: 'rowGroup', rowGroup });
      stopwatch.lap();
    }
    record(context.profile, id, 0, stopwatch.lap());
  }
  // The listing decides the partition filters. Left out, a registered function among them keeps no scan from the workers.
  return {
    source: { kind: 'fileScan', id, output, spec: { ...spec, partitionFilters: [] } },
    steps: [],
    tasks: tasks(),
  };
}

/** Each thread has two tasks at hand, and may fetch as much again for one of them. Footers wait too. */
function readAheadOf({ budget, threads }: ExecutionContext): ReadAhead {
  const bytes = Math.min(MOST_READ_AHEAD, budget.limit / 8);
  return { bytes, bytesPerTask: Math.min(bytes / 4, budget.limit / (16 * threads)) };
}

export function memoryScanFlow(
  { id, output, table }: MemoryScanExec,
  { filters }: ScanHints,
  context: ExecutionContext,
): Flow {
  const { columns, batches } = context.memory(table);
  const positions = new Map(columns.map((column, i) => [nameKey(column.name), i]));
  const wanted = output.flatMap((column) => positions.get(nameKey(column.name)) ?? []);
  const narrow = (batch: Batch): Batch => ({ length: batch.length, columns: wanted.map((i) => batch.columns[i]) });
  const checked = conditionsOn(id, filters, true);
  if (checked.length === 0) return flowOfBatches(batches.map(narrow), output, id);
  return withStep(
    flowOfBatches(batches.map(narrow), output),
    { kind: 'filter', id, output, condition: allOf(checked) },
    checked,
  );
}

export async function localScanFlow({ id, output, rows }: LocalScanExec, { signal }: ExecutionContext): Promise<Flow> {
  const types = output.map(({ type }) => type);
  const batches = batchesOfRows(types, rows.length, (row) => rows[row], rows.length);
  return flowOfBatches(await inTurns(batches, signal), output, id);
}
