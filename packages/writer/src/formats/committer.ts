import type { ColumnRef, Expr, Value } from '@coppice/core';
import type { FieldMapping, FileStatistics } from '@coppice/scanner';
import type { WritableStorage } from '@coppice/storage';
import type { Overwrite } from '../request.ts';

/** A table format's part in one write. The writer makes the files, and this makes them part of the table. */
export interface Committer {
  /** The columns that files store, with their physical names and ids. Without it, all but the partition columns. */
  readonly mapping?: readonly FieldMapping[];
  /** Whether there was a table when the write was planned. */
  readonly exists: boolean;
  /** What divides the rows, with a name for each, where the format computes that and keeps its values itself. */
  partitionKeys?(columns: readonly ColumnRef[]): (readonly [string, Expr])[];
  /** Fails if a commit that replaces rows would be refused, though one that only moves them is not. */
  checkReplacesRows?(): void;
  /** Relative to the table, and different for each partition. */
  directoryOf(partition: readonly Value[]): string;
  /**
   * Commits at once or not at all, and tries again after losing a race that left the write valid.
   * The files are deleted if it fails, unless the code is `COMMIT_STATE_UNKNOWN`.
   * Gives `undefined` if the mode is `ignore` and another write has made the table.
   */
  commit(change: FormatChange, storage: WritableStorage): Promise<Committed | undefined>;
}

export interface FormatChange {
  readonly files: readonly WrittenFile[];
  /** Absent for an append. */
  readonly overwrite: Overwrite | undefined;
}

/** A file that lies in its final place, and that no reader knows of yet. */
export interface WrittenFile extends FileStatistics {
  /** Relative to the table, and not escaped. */
  readonly path: string;
  readonly bytes: number;
  /** In the order of the request's `partitionBy`. */
  readonly partition: readonly Value[];
}

export interface Committed {
  readonly filesRemoved: number;
  readonly warnings?: readonly string[];
}
