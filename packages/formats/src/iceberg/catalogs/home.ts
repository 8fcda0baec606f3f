import type { DiscoveryCounters } from '@coppice/planner';
import type { LakeEnvironment } from '@coppice/scanner';
import type { WritableStorage } from '@coppice/storage';
import type { Locations } from '../metadata/locations.ts';
import type { TableMetadata } from '../metadata/table-metadata.ts';

/** One version of a table. */
export interface LoadedTable {
  readonly metadata: TableMetadata;
  readonly locations: Locations;
  /** The metadata file that it was read from, unless a catalog sent it. */
  readonly file?: string;
  /** What it took to find and read that file. */
  readonly cost?: Partial<DiscoveryCounters>;
}

/** Whatever knows which version of a table is the current one: its folder, or a catalog. */
export interface TableHome {
  /** The first version that a catalog has proposed for a table that is being created. */
  readonly staged?: TableMetadata;
  load(environment: LakeEnvironment): Promise<LoadedTable | undefined>;
  /** Throws if no version could follow this one. */
  checkWritable?(base: LoadedTable): void;
  /** Makes `next` current in one step, or gives false because `base` no longer is. */
  swap(base: LoadedTable | undefined, next: TableMetadata, storage: WritableStorage): Promise<boolean>;
}
