import { columnsOf, nameKey, type SortKey, throwIfCancelled, type Value } from '@coppice/core';
import type { ScanProfile, ScanSpec } from '@coppice/planner';
import { listFiles } from '../lake/list-files.ts';
import { Snapshot } from '../lake/snapshot.ts';
import type { DataFile, LakeEnvironment, LakeTable } from '../lake/types.ts';
import { compileDescriber } from '../pruner/derived-facts.ts';
import { type ColumnFacts, constantFacts, type Facts } from '../pruner/facts.ts';
import { FilePlanner } from './file-planner.ts';
import { countersOf } from './profile.ts';
import { ScanShape } from './shape.ts';
import type { ReadTask, ScanTask } from './task.ts';
import { byPromise, perThreshold } from './threshold.ts';

/** A top-k orders this many row groups at a time, so that its memory does not grow with the table. */
const ORDERING_WINDOW = 4096;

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
  const storage = new Snapshot(environment.storage, environment.commitsSeen);
  try {
    yield* planTasks(table, spec, { ...environment, storage }, profile, threshold);
  } finally {
    // Also for a scan that a LIMIT stopped, and for one that failed on a file which the commit removed.
    await storage.verify();
  }
}

async function* planTasks(
  table: LakeTable,
  spec: ScanSpec,
  environment: LakeEnvironment,
  profile: ScanProfile,
  thresholdAbove: () => Value | undefined,
): AsyncGenerator<ScanTask> {
  const shape = new ScanShape(spec, environment.settings);
  const planner = new FilePlanner(table, shape, environment, profile);
  const request = { filters: spec.partitionFilters, skipFilters: spec.skipFilters };
  const { topK } = shape;
  if (topK === undefined) {
    for await (const file of listFiles(table, request, environment, profile)) yield* await planner.tasksOf(file);
    return;
  }

  const conditionAt = perThreshold(topK, (filter) => shape.condition(filter, true));
  const describeKey = compileDescriber(topK.expr, shape.settings);
  const compare = byPromise(topK);
  /** The best key of a row that a footer has proved to exist. */
  let proven: ColumnFacts | undefined;
  const threshold = (): Value | undefined => (spec.summary ? (proven?.constant ?? undefined) : thresholdAbove());
  function* bestFirst(tasks: readonly ReadTask[]): Generator<ScanTask> {
    const ranked = tasks.map((task) => ({ task, key: describeKey(shape.lookUp(task.facts)) }));
    for (const { task } of ranked.sort((a, b) => compare(a.key, b.key))) {
      throwIfCancelled(environment.signal);
      const current = threshold();
      if (conditionAt(current)?.judge(task.facts) !== 'none') {
        yield { ...task, threshold: current };
        continue;
      }
      profile.counters.rowGroupsSkipped++;
      if (task.directory !== undefined) countersOf(profile, task.directory).rowGroupsSkipped++;
    }
  }

  // Where directories give the key, the listing is already in order, and looking ahead would open files in vain.
  const window = readsOnlyPartitions(topK, table) ? 1 : ORDERING_WINDOW;
  const ordered = { ...request, order: topK, threshold: () => conditionAt(threshold())?.expr };
  const waiting: ReadTask[] = [];
  for await (const file of listFiles(table, ordered, environment, profile)) {
    for (const task of await planner.tasksOf(file)) {
      if (task.kind === 'read') {
        waiting.push(task);
        continue;
      }
      yield task;
      const key = describeKey(factsOfDirectory(file, table));
      if (proven === undefined || compare(key, proven) < 0) proven = key;
    }
    if (waiting.length >= window) yield* bestFirst(waiting.splice(0));
  }
  yield* bestFirst(waiting);
}

function readsOnlyPartitions({ expr }: SortKey, { partitionColumns }: LakeTable): boolean {
  const keys = partitionColumns.map(nameKey);
  return columnsOf([expr]).every(({ name }) => keys.includes(nameKey(name)));
}

function factsOfDirectory({ partitionValues }: DataFile, { partitionColumns }: LakeTable): Facts {
  return ({ name }) => constantFacts(partitionValues[partitionColumns.map(nameKey).indexOf(nameKey(name))]);
}
