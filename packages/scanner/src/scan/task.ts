import type { Batch, Value } from '@coppice/core';
import type { Piece } from '@coppice/storage';
import type { Chunk } from '../parquet/index.ts';
import type { FileBinding } from './binding.ts';
import type { KnownFacts } from './shape.ts';

/** One row group's work, as plain data that can be sent to a worker. */
export type ScanTask = ReadTask | StandInTask;

interface Weight {
  /** The directory that its work is credited to, while the scan is being mapped. */
  readonly directory?: string;
  /** The compressed bytes that it may read. */
  readonly bytes: number;
  /** What those become once they are decompressed. */
  readonly plainBytes: number;
  readonly rows: number;
}

export interface TaskFile {
  readonly path: string;
  /** As it was when its footer was read. */
  readonly version: string;
  readonly size: number;
  readonly partitionValues: readonly Value[];
  readonly binding: FileBinding;
}

export interface ReadTask extends Weight {
  readonly kind: 'read';
  readonly file: TaskFile;
  /** Those that it may need, by leaf index. */
  readonly chunks: ReadonlyMap<number, Chunk>;
  /** The rows that a table format has deleted, in order. */
  readonly deleted?: Float64Array;
  /** What the footer proves. */
  readonly facts: KnownFacts;
  /** The positions of the scan's conditions that the footer leaves open. */
  readonly undecided: readonly number[];
  /** The top-k threshold at the time when the task was given out. */
  readonly threshold?: Value;
  /** Present for a remote file: what has been fetched of it so far. */
  readonly fetched?: readonly Piece[];
  /** How much more of a remote file may be fetched before it is needed. */
  readonly aheadBytes?: number;
}

/** Rows made up from a footer, which give the same summary as the real ones. */
export interface StandInTask extends Weight {
  readonly kind: 'standIn';
  readonly rowGroups: number;
  readonly runs: readonly Run[];
}

/** Rows that are all alike. */
export interface Run {
  readonly length: number;
  /** One for each output column. */
  readonly values: readonly Value[];
}

/** Where a task's rows go. */
export interface BatchConsumer {
  /** Called inside `withScratch`, with the scan's output columns and at least one row. */
  push(batch: Batch): void;
  /** How many of the available rows the next batch may be made from. */
  mostRows(available: number): number;
  /** Whether no more rows are wanted. */
  readonly done: boolean;
  /** Awaited between batches, outside any scratch scope. It may throw to end the task. */
  pause(): Promise<void> | undefined;
}
