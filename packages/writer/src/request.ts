import type { Field, Value, WriteCodec } from '@coppice/core';
import type { Committer } from './formats/committer.ts';

/** What to do where the location already holds a table. */
export type WriteMode = 'error' | 'append' | 'overwrite' | 'ignore';

/** Values for some of the partition columns, in those columns' types. */
export type PartitionSpec = readonly (readonly [string, Value])[];

/** Which files an overwrite replaces. */
export type Overwrite =
  /** Those of every partition that matches. An empty spec matches the whole table. */
  | { readonly kind: 'static'; readonly partition: PartitionSpec }
  /** Those of the partitions that the new rows fall in. */
  | { readonly kind: 'dynamic' }
  /** Exactly these, as compaction needs. The write fails if another commit has removed one. */
  | { readonly kind: 'files'; readonly paths: readonly string[] };

export interface Bucketing {
  readonly columns: readonly string[];
  readonly count: number;
}

/**
 * Any one file that a table had at some moment, if it had one. A commit that starts a table or changes its columns
 * leaves no older file, so there has been none while this is there. Numbers of commits would restart with the table.
 */
export interface Witness {
  readonly path?: string;
}

/** What is left out comes from the connection's settings. */
export interface WriteRequest {
  readonly location: string;
  /** The input's columns by position, already in the table's types, partition columns included. */
  readonly columns: readonly Field[];
  readonly partitionBy: readonly string[];
  /** The types that readers infer for partition columns, where nothing declares them. */
  readonly inferredPartitions?: readonly Field[];
  /** From before the table's columns were looked at. By default, from when the write begins. */
  readonly witness?: Witness;
  /** Whether the rows may come from the table itself. */
  readonly readsTarget?: boolean;
  readonly mode: WriteMode;
  /** Used in the mode `overwrite`. */
  readonly overwrite?: Overwrite;
  /** For a table in a format, which commits in place of the journal. */
  readonly committer?: Committer;
  /** May refuse the write. It is called before anything is touched, and last before each attempt to commit. */
  readonly confirm?: () => Promise<void>;
  readonly buckets?: Bucketing;
  readonly sortBy?: readonly string[];
  readonly zorderBy?: readonly string[];
  readonly codec?: WriteCodec;
  readonly rowGroupRows?: number;
  readonly targetFileBytes?: number;
  readonly maxPartitions?: number;
}

export interface WriteSummary {
  readonly rows: number;
  readonly files: number;
  readonly bytes: number;
  /** How many received rows. An unpartitioned table has none. */
  readonly partitions: number;
  readonly filesRemoved: number;
  readonly warnings: string[];
}
