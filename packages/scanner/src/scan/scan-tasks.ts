import { columnsOf, inTurns, nameKey, type SortKey, throwIfCancelled, type Value, yieldIfDue } from '@coppice/core';
import type { ScanProfile, ScanSpec } from '@coppice/planner';
import { ahead, concurrencyOf, newRequestCounts, type Storage } from '@coppice/storage';
import { listFiles } from '../lake/list-files.ts';
import { Snapshot } from '../lake/snapshot.ts';
import type { DataFile, LakeEnvironment, LakeTable, ListingRequest, ReadAhead } from '../lake/types.ts';
import { compileDescriber } from '../pruner/derived-facts.ts';
import { type ColumnFacts, constantFacts, type Facts } from '../pruner/facts.ts';
import { carriedBytes, fetchAhead } from './fetch-ahead.ts';
import { FilePlanner } from './file-planner.ts';
import { countersOf } from './profile.ts';
import { ScanShape } from './shape.ts';
import type { ReadTask, ScanTask } from './task.ts';
import { byPromise, perThreshold } from './threshold.ts';

/** A top-k orders this many row groups at a time, so that its memory does not grow with the table. */
const ORDERING_WINDOW = 4096;
const DEFAULT_READ_AHEAD: ReadAhead = { bytes: 64 << 20, bytesPerTask: 16 << 20 };
/** What a remote footer comes with, as a rule. */
const FOOTER_BYTES = 64 << 10;

interface PlannedFile {
  readonly file: DataFile;
  readonly tasks: readonly ScanTask[];
}

/**
 * The row groups that a scan has to look at. Directories are listed and footers read only as tasks are asked for,
 * and no file stays open in between. `threshold` gives the first key of the last row of the top-k so far.
 */
export async function* scanTasks(
  table: LakeTable,
  spec: ScanSpec,
  environment: LakeEnvironment,
  profile: ScanProfile,
  threshold: () => Value | undefined = () => undefined,
): AsyncGenerator<ScanTask> {
  // The pipeline has just walked its filters, and the scan is about to.
  await yieldIfDue();
  const ended = new AbortController();
  const storage = new Snapshot(storageOfScan(environment, profile, ended), environment.signal, environment.commitsSeen);
  try {
    const shape = await inTurns(ScanShape.inSteps(spec, environment.settings), environment.signal);
    yield* planTasks(table, shape, { ...environment, storage }, profile, threshold);
  } finally {
    // Also for a scan that a LIMIT stopped, and for one that failed on a file which the commit removed.
    await storage.verify().finally(() => storage.remote && ended.abort());
  }
}

/** Counts a scan's requests. Those that it began ahead of need end with it. */
export function storageOfScan(
  { storage, signal }: Pick<LakeEnvironment, 'storage' | 'signal'>,
  profile: ScanProfile,
  ended: AbortController,
): Storage {
  if (storage.scoped === undefined) return storage;
  profile.requests ??= newRequestCounts();
  return storage.scoped({ signal: AbortSignal.any([ended.signal, signal ?? []].flat()), counts: profile.requests });
}

function planTasks(
  table: LakeTable,
  shape: ScanShape,
  environment: LakeEnvironment,
  profile: ScanProfile,
  thresholdAbove: () => Value | undefined,
): AsyncIterable<ScanTask> {
  const { spec } = shape;
  const planner = new FilePlanner(table, shape, environment, profile);
  const { storage, readAhead = DEFAULT_READ_AHEAD } = environment;
  const request = { filters: spec.partitionFilters, skipFilters: spec.skipFilters, rowFilters: spec.rowFilters };
  const plannedFiles = (listing: ListingRequest): AsyncIterable<PlannedFile> => {
    const width = Math.min(concurrencyOf(storage), Math.ceil(readAhead.bytes / FOOTER_BYTES));
    const plan = async (file: DataFile): Promise<PlannedFile> => ({ file, tasks: await planner.tasksOf(file) });
    return ahead(listFiles(table, listing, environment, profile), { width }, plan);
  };
  const withBytes = (tasks: AsyncIterable<ScanTask>): AsyncIterable<ScanTask> =>
    storage.remote ? fetchAhead(tasks, shape, storage, readAhead) : tasks;
  async function* inListedOrder(): AsyncGenerator<ScanTask> {
    if (storage.remote) for await (const { tasks } of plannedFiles(request)) yield* tasks;
    else {
      // One more generator for each file, or even `yield*`, would show in the time of a table of tiny local ones.
      for await (const file of listFiles(table, request, environment, profile)) {
        for (const task of await planner.tasksOf(file)) yield task;
      }
    }
  }
  const { topK } = shape;
  if (topK === undefined) return withBytes(inListedOrder());

  const conditionAt = perThreshold(topK, (filter) => shape.condition(filter, true));
  const describeKey = compileDescriber(topK.expr, shape.settings);
  const compare = byPromise(topK);
  /** The best key of a row that a footer has proved to exist. */
  let proven: ColumnFacts | undefined;
  const threshold = (): Value | undefined => (spec.summary ? (proven?.constant ?? undefined) : thresholdAbove());
  const isPromising = (task: ReadTask): boolean => {
    throwIfCancelled(environment.signal);
    if (conditionAt(threshold())?.judge(task.facts) !== 'none') return true;
    profile.counters.rowGroupsSkipped++;
    if (task.directory !== undefined) countersOf(profile, task.directory).rowGroupsSkipped++;
    return false;
  };
  function* bestFirst(tasks: readonly ReadTask[]): Generator<ScanTask> {
    const ranked = tasks.map((task) => ({ task, key: describeKey(shape.lookUp(task.facts)) }));
    for (const { task } of ranked.sort((a, b) => compare(a.key, b.key))) if (isPromising(task)) yield task;
  }

  // Where directories or a format's records give the key, the listing is already in order, and looking ahead would open files in vain.
  const window = table.snapshot || readsOnlyPartitions(topK, table) ? 1 : ORDERING_WINDOW;
  const ordered = { ...request, order: topK, threshold: () => conditionAt(threshold())?.expr };
  async function* inPromisingOrder(): AsyncGenerator<ScanTask> {
    const waiting: ReadTask[] = [];
    let carried = 0;
    for await (const { file, tasks } of plannedFiles(ordered)) {
      for (const task of tasks) {
        if (task.kind === 'read') {
          waiting.push(task);
          carried += carriedBytes(task);
          continue;
        }
        yield task;
        const key = describeKey(factsOfDirectory(file, table));
        if (proven === undefined || compare(key, proven) < 0) proven = key;
      }
      if (waiting.length < window && carried < readAhead.bytes) continue;
      yield* bestFirst(waiting.splice(0));
      carried = 0;
    }
    yield* bestFirst(waiting);
  }
  async function* withThreshold(): AsyncGenerator<ScanTask> {
    for await (const task of withBytes(inPromisingOrder())) {
      if (task.kind !== 'read') yield task;
      // The threshold may have risen while its bytes were fetched.
      else if (!task.fetched || isPromising(task)) yield { ...task, threshold: threshold() };
    }
  }
  return withThreshold();
}

function readsOnlyPartitions({ expr }: SortKey, { partitionColumns }: LakeTable): boolean {
  const keys = partitionColumns.map(nameKey);
  return columnsOf([expr]).every(({ name }) => keys.includes(nameKey(name)));
}

function factsOfDirectory({ partitionValues }: DataFile, { partitionColumns }: LakeTable): Facts {
  return ({ name }) => constantFacts(partitionValues[partitionColumns.map(nameKey).indexOf(nameKey(name))]);
}
