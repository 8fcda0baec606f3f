import type { Configuration, RegisteredFunctions, Settings } from '@coppice/core';
import type { QueryContext } from '@coppice/executor';
import type { ParameterLookup } from '@coppice/planner';
import type { Cluster } from '../cluster/cluster.ts';
import type { Catalog, Names } from '../tables/catalog.ts';
import type { Attachments } from '../tables/relation.ts';

/** What a statement runs with. */
export interface StatementContext extends Pick<QueryContext, 'threads' | 'memoryPool' | 'onProgress'> {
  readonly catalog: Catalog;
  readonly names: Names;
  readonly settings: Settings;
  /** The same settings, as they were given. */
  readonly configuration: Configuration;
  /** Present when the connection has `remote`. */
  readonly cluster?: Cluster;
  readonly functions: RegisteredFunctions;
  readonly signal: AbortSignal;
  readonly parameters: ParameterLookup;
  /** Present when the statement is a DataFrame's tree. */
  readonly attachments?: Attachments;
  /** When the statement began, in microseconds. */
  readonly now: bigint;
  /** Whether scans record each directory that they meet. */
  readonly mapsDirectories?: boolean;
}
