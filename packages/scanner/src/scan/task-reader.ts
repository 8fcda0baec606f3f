import { constantVector, type Settings, type Value, withScratch } from '@coppice/core';
import type { ScanCounters, ScanProfile, ScanSpec } from '@coppice/planner';
import type { ReadableFile, Storage } from '@coppice/storage';
import { RowGroupReader } from '../parquet/index.ts';
import type { Condition } from './condition.ts';
import { FetchedFile } from './fetched-file.ts';
import { Materializer } from './materializer.ts';
import { Narrowing, type Remainder } from './narrowing.ts';
import { countedIn } from './profile.ts';
import { ScanShape } from './shape.ts';
import { StagePlanner } from './stages.ts';
import type { BatchConsumer, ReadTask, ScanTask, StandInTask } from './task.ts';
import { checkUnchanged, type Fetcher, reopen, unopened } from './task-file.ts';
import { perThreshold } from './threshold.ts';

/** A constant costs most aggregates nothing, but a FILTER or a CASE a few bytes for each row. */
const STAND_IN_ROWS = 1 << 19;

/** Reads the tasks of one scan on one thread. It keeps compiled filters between tasks, but no file and no memory. */
export class TaskReader {
  readonly #shape: ScanShape;
  readonly #storageFor: (path: string) => Storage;
  readonly #fetch: Fetcher;
  readonly #thresholdCondition: ((threshold?: Value) => Condition | undefined) | undefined;
  readonly #stages: StagePlanner;

  constructor(spec: ScanSpec, settings: Settings, storageFor: (path: string) => Storage, fetch: Fetcher) {
    const shape = ScanShape.of(spec, settings);
    this.#shape = shape;
    this.#storageFor = storageFor;
    this.#fetch = fetch;
    this.#stages = new StagePlanner(shape);
    this.#thresholdCondition = shape.topK && perThreshold(shape.topK, (filter) => shape.condition(filter, true));
  }

  read(task: ScanTask, consumer: BatchConsumer, profile: ScanProfile): Promise<void> {
    return countedIn(profile, task.directory, (counters) => this.#read(task, consumer, counters, profile.notes));
  }

  async #read(task: ScanTask, consumer: BatchConsumer, counters: ScanCounters, notes: Set<string>): Promise<void> {
    if (task.kind === 'standIn') return this.#pushStandIns(task, consumer, counters);

    const needsFile = task.chunks.size > 0;
    const file = needsFile ? await this.#open(task) : unopened(task.file);
    const reader = new RowGroupReader(file, task.rows, task.chunks, counters);
    try {
      const { ranges, conditions } = await this.#narrow(task, reader, notes, consumer);
      counters[ranges.length === 0 ? 'rowGroupsSkipped' : needsFile ? 'rowGroupsRead' : 'rowGroupsFromMetadata']++;
      const checked = conditions.filter((condition) => condition.checked);
      const route = { ranges, stages: this.#stages.stagesFor(checked, task) };
      await consumer.pause();
      await new Materializer(this.#shape, task, reader, route).run(consumer, counters);
      await checkUnchanged(file);
    } catch (error) {
      await checkUnchanged(file);
      throw error;
    } finally {
      reader.close();
      file.close();
    }
  }

  #open(task: ReadTask): Promise<ReadableFile> | ReadableFile {
    return task.fetched ? new FetchedFile(task, this.#fetch) : reopen(task.file, this.#storageFor(task.file.path));
  }

  async #narrow(
    task: ReadTask,
    reader: RowGroupReader,
    notes: Set<string>,
    consumer: BatchConsumer,
  ): Promise<Remainder> {
    const conditions = task.undecided.map((position) => this.#shape.conditions[position]);
    const threshold = this.#thresholdCondition?.(task.threshold);
    if (threshold !== undefined && threshold.judge(task.facts) !== 'all') conditions.push(threshold);
    if (!this.#shape.skipping || conditions.length === 0) return { ranges: [{ start: 0, end: task.rows }], conditions };
    return new Narrowing(task, reader, notes, consumer).apply(conditions);
  }

  async #pushStandIns(
    { runs, rowGroups }: StandInTask,
    consumer: BatchConsumer,
    counters: ScanCounters,
  ): Promise<void> {
    counters.rowGroupsFromMetadata += rowGroups;
    for (const run of runs) {
      for (let left = run.length; left > 0; left -= STAND_IN_ROWS) {
        const length = Math.min(left, STAND_IN_ROWS);
        const columns = this.#shape.spec.output.map(({ type }, i) => constantVector(type, run.values[i], length));
        counters.rowsOut += length;
        withScratch(() => consumer.push({ length, columns }));
        if (length === STAND_IN_ROWS) await consumer.pause();
      }
    }
  }
}
