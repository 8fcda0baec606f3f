import { type Batch, internalError, type Settings, sliceBatch, withScratch } from '@coppice/core';
import type { QueryProfile } from '@coppice/planner';
import { type BatchConsumer, TaskReader } from '@coppice/scanner';
import { storageFor } from '@coppice/storage';
import { HashAggregation } from '../aggregation/hash-aggregation.ts';
import { progression } from '../generators/range.ts';
import { partitionSteps } from '../joins/run.ts';
import { computeWindow } from '../windows/window.ts';
import type { SourceSpec, Task } from './pipeline.ts';
import { scanProfileOf } from './profile.ts';

/** Pushes a task's rows to the consumer. */
export type Source = (task: Task, consumer: BatchConsumer, profile: QueryProfile) => Promise<void>;

export function createSource(spec: SourceSpec, settings: Settings): Source {
  switch (spec.kind) {
    case 'fileScan': {
      const reader = new TaskReader(spec.spec, settings, (path) => storageFor(path, settings.access));
      return (task, consumer, profile) =>
        reader.read(expectTask('rowGroup', task).rowGroup, consumer, scanProfileOf(profile, spec.id));
    }
    case 'batches':
      return (task, consumer) => pushAll([expectTask('batch', task).batch], consumer);
    case 'join':
      return async (task, consumer) => {
        const { build, probe } = expectTask('partition', task);
        for (const step of partitionSteps(spec, build, probe, settings)) {
          const pieces = withScratch(() => {
            const joined = step();
            if (!('length' in joined)) return joined;
            if (joined.length > 0) consumer.push(joined);
            return [];
          });
          await consumer.pause();
          await pushAll(pieces, consumer);
          if (consumer.done) return;
        }
      };
    case 'range':
      return (task, consumer) => {
        const { first, length } = expectTask('stretch', task);
        const between = (start: number, end: number): Batch =>
          progression(first + BigInt(start) * spec.step, spec.step, end - start);
        return pushStretches(length, between, settings.batchRows, consumer);
      };
    case 'window':
      return (task, consumer) => {
        const rows = computeWindow(spec, expectTask('share', task).batches);
        return pushStretches(rows.length, (start, end) => sliceBatch(rows, start, end), settings.batchRows, consumer);
      };
    case 'hashAggregate':
      return (task, consumer) => {
        const aggregation = new HashAggregation(spec, spec.layout, settings);
        for (const partial of expectTask('groups', task).partials) aggregation.merge(partial);
        return pushAll(aggregation.finish(settings.batchRows), consumer);
      };
  }
}

async function pushAll(batches: Iterable<Batch>, consumer: BatchConsumer): Promise<void> {
  for (const batch of batches) {
    if (batch.length > 0) withScratch(() => consumer.push(batch));
    await consumer.pause();
    if (consumer.done) return;
  }
}

/** Each stretch of the rows is made in the scratch scope in which it is pushed. */
async function pushStretches(
  length: number,
  between: (start: number, end: number) => Batch,
  batchRows: number,
  consumer: BatchConsumer,
): Promise<void> {
  for (let start = 0; start < length && !consumer.done; start += batchRows) {
    withScratch(() => consumer.push(between(start, Math.min(length, start + batchRows))));
    await consumer.pause();
  }
}

function expectTask<Kind extends Task['kind']>(kind: Kind, task: Task): Extract<Task, { kind: Kind }> {
  if (task.kind !== kind) throw internalError(`A source of ${kind} tasks was given a ${task.kind} task.`);
  return task as Extract<Task, { kind: Kind }>;
}
