import type { FormatColumn, History, LakeEnvironment, TableSnapshot, TimeTravel } from '@coppice/scanner';
import type { Committer, Overwrite, WriteMode } from '@coppice/writer';

/** What the engine asks of a table format. */
export interface TableFormat {
  /** Gives `undefined` where there is no such table. */
  open(request: OpenRequest, environment: LakeEnvironment): Promise<TableSnapshot | undefined>;
  history(location: string, environment: LakeEnvironment, snapshot: TableSnapshot): Promise<History>;
  /** Refuses a write that the table or the format does not allow. It touches nothing. */
  committer(write: FormatWrite, environment: LakeEnvironment): Committer;
}

export interface OpenRequest {
  readonly location: string;
  readonly asOf?: TimeTravel;
  /** What this connection last saw of the table, which may save reading its records again. */
  readonly former?: TableSnapshot;
}

export interface FormatWrite {
  readonly location: string;
  /** The table as it was before the write read anything. Absent for a new one. */
  readonly base: TableSnapshot | undefined;
  /** Those that the table has after the write. */
  readonly columns: readonly FormatColumn[];
  readonly partitionBy: readonly string[];
  readonly mode: WriteMode;
  readonly overwrite?: Overwrite;
  /**
   * `keep`: the columns are those of `base`. `merge`: they are those and more, at any depth.
   * `replace`: they and the partitioning are new, as the table may be. Every old row goes.
   */
  readonly schema: 'keep' | 'merge' | 'replace';
  /** From CREATE TABLE. */
  readonly properties?: Readonly<Record<string, string>>;
  readonly comment?: string;
  readonly zorderBy?: readonly string[];
}
