import type { JoinSide } from '../logical/plan.ts';
import type { JoinMethod } from './plan.ts';

/** What a scan did, counted where the I/O happens. What lies under a pruned directory is unknown, and in no total. */
export interface ScanCounters {
  directoriesListed: number;
  directoriesPruned: number;
  /** Files opened. */
  filesRead: number;
  /** Row groups from which data was decoded. */
  rowGroupsRead: number;
  /** Row groups that could hold no matching row. */
  rowGroupsSkipped: number;
  /** Row groups whose footer gave the answer. */
  rowGroupsFromMetadata: number;
  pagesRead: number;
  pagesSkipped: number;
  bytesRead: number;
  /** Rows left after all skipping, before the filters were checked. */
  rowsRead: number;
  rowsOut: number;
}

/** The requests made to a server. Each attempt counts. */
export interface RequestCounters {
  list: number;
  get: number;
  head: number;
  /** Those among them that repeated a failed one. */
  retries: number;
  /** Received, listings and the gaps between merged ranges included. */
  bytes: number;
}

/** What it took to learn a table's schema. */
export interface DiscoveryCounters {
  directoriesListed: number;
  filesRead: number;
  bytesRead: number;
  /** Absent for a local table. */
  requests?: RequestCounters;
}

/** What a scan did with one directory. One that is only `found` was never reached, as under a LIMIT. */
export interface DirectoryProfile {
  state: 'found' | 'pruned' | 'listed';
  /** For the files directly in it. */
  counters?: ScanCounters;
}

export interface ScanProfile {
  readonly counters: ScanCounters;
  /** Absent for a local table. */
  requests?: RequestCounters;
  /** Whether a filter excluded a partition other than that of NULL, which nearly every join or comparison excludes. */
  hasPrunedValues?: boolean;
  /** Why statistics could not skip, each reason once. */
  readonly notes: Set<string>;
  /** What the user should know about the table, each once. */
  readonly warnings: Set<string>;
  /** By path. Absent unless a map was asked for. */
  directories?: Map<string, DirectoryProfile>;
}

export interface OperatorProfile {
  rows: number;
  /** Time in this operator alone, summed over threads. */
  milliseconds: number;
  /** Written to the query's temporary file. Absent if nothing was. */
  spilledBytes?: number;
}

/** How a join did run. */
export interface JoinProfile extends JoinMethod {
  /** A side that never ran, because the other was empty. */
  readonly skipped?: JoinSide;
}

/** The measurements of one run, by operator id. */
export interface QueryProfile {
  readonly operators: Map<number, OperatorProfile>;
  readonly scans: Map<number, ScanProfile>;
  readonly joins: Map<number, JoinProfile>;
  /** Whether scans record each directory that they meet. */
  readonly mapsDirectories?: boolean;
}
