import { buffersOf } from '@coppice/core';
import { partialBuffers } from '../aggregation/hash-aggregation.ts';
import type { Output, Task } from './pipeline.ts';

/** Opening a file and setting up its readers costs about as much as decoding this many bytes. */
const ROW_GROUP_OVERHEAD = 16_384;

/** The cost of a task, in bytes to process. Rows count too, since a tiny chunk can hold millions. */
export function weightOf(task: Task): number {
  if (task.kind === 'stretch') return task.length * Float64Array.BYTES_PER_ELEMENT;
  if (task.kind !== 'rowGroup') return totalBytes(taskBuffers(task));
  return task.rowGroup.bytes === 0 ? 0 : task.rowGroup.bytes + task.rowGroup.rows + ROW_GROUP_OVERHEAD;
}

function taskBuffers(task: Task): ArrayBuffer[] {
  switch (task.kind) {
    case 'rowGroup':
    case 'stretch':
      return [];
    case 'share':
      return task.batches.flatMap(buffersOf);
    case 'batch':
      return buffersOf(task.batch);
    case 'groups':
      return task.partials.flatMap(partialBuffers);
    case 'partition':
      return [...task.build, ...task.probe].flatMap(buffersOf);
  }
}

export function outputBytes(output: Output): number {
  if (output.kind === 'encoded') return output.groups.file.byteLength;
  return totalBytes(output.kind === 'groups' ? partialBuffers(output.groups) : buffersOf(output.batch));
}

function totalBytes(buffers: readonly ArrayBuffer[]): number {
  return buffers.reduce((sum, buffer) => sum + buffer.byteLength, 0);
}
