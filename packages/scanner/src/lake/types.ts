import type { Batch, ColumnRef, Expr, Field, Settings, SortKey, Value, Vector } from '@coppice/core';
import type { DiscoveryCounters } from '@coppice/planner';
import type { Entry, Storage } from '@coppice/storage';
import type { Deletes, FormatName, TableSnapshot, TimeTravel } from '../formats/snapshot.ts';
import type { FooterCache } from '../parquet/index.ts';

/** A table as the user describes it. */
export interface LakeSource {
  /** A directory, file, glob or URL. */
  readonly path: string;
  /** Every column, partition columns included. */
  readonly schema?: readonly Field[];
  readonly partitionedBy?: readonly string[];
  /** A directory above `path`, from which on `key=value` names are columns. */
  readonly basePath?: string;
  /**
   * The directories, files and globs that make up the table, all on one kind of storage. `path` is then `basePath`.
   * Without that it is the first of them, and each is a root of its own.
   */
  readonly parts?: readonly string[];
  /** By `nameKey`, names that are columns where a part spells them, besides those found below the parts. */
  readonly partitionKeys?: readonly string[];
  /** Where it is not left to the folder to show. */
  readonly format?: FormatName;
  readonly asOf?: TimeTravel;
}

/** How much a scan of a remote table may fetch before it is decoded. */
export interface ReadAhead {
  /** For the tasks that wait, and again for the footers that do. */
  readonly bytes: number;
  readonly bytesPerTask: number;
}

export type Compute = (expr: Expr, layout: readonly ColumnRef[], rows: Batch) => Promise<Vector>;

export interface LakeEnvironment {
  readonly storage: Storage;
  readonly footers: FooterCache;
  readonly settings: Settings;
  readonly signal?: AbortSignal;
  readonly readAhead?: ReadAhead;
  /** Decides a partition filter on another thread, where the settings refuse it on this one as slow. */
  readonly computeElsewhere?: Compute;
  /** The commit at which the query's scans have found each table so far. */
  readonly commitsSeen?: Map<string, number>;
  /** If given, a scan adds to them. */
  readonly sightings?: Sightings;
}

/** What the scans of a table have seen of it. */
export interface Sightings {
  readonly listings: Listing[];
  /** Those that were opened. */
  readonly files: { readonly path: string; readonly version: string }[];
}

export interface Listing {
  readonly directory: string;
  readonly entersAll: boolean;
  readonly entries: readonly Entry[];
}

/** Where a table's files are. All paths are resolved. */
export interface LakeLocation {
  readonly location: string;
  readonly basePath?: string;
  /** If given, the table has only their files. */
  readonly parts?: readonly LakeLocation[];
  /** For a part that is a root of its own: the directories in its path that are partitions, outermost first. */
  readonly spelled?: readonly string[];
}

/** The shape of a table's directory tree. */
export interface Layout {
  /** Outermost first. */
  readonly partitionColumns: readonly string[];
  /** The directory that holds the outermost partitions, which plain folders may separate from the root. */
  readonly partitionRoot?: string;
  /** Those plain folders, for every root. */
  readonly passages?: ReadonlySet<string>;
}

export interface PartitionField extends Field {
  /** Directory names are cast to a declared type, and must be spelled exactly as an inferred one. */
  readonly declared: boolean;
}

/** What discovery learned. It holds no listing, so it stays true as files come and go. */
export interface LakeTable extends LakeLocation, Layout {
  /** In the order of `SELECT *`. */
  readonly columns: readonly Field[];
  /** In the order of `partitionColumns`. */
  readonly partitionFields: readonly PartitionField[];
  readonly schemaDeclared: boolean;
  /** For a table in a format, which gives its files in place of a listing. It serves one query. */
  readonly snapshot?: TableSnapshot;
  /** Confines a scan to these files, as compaction needs. */
  readonly onlyFiles?: ReadonlySet<string>;
  /** `Number.MAX_SAFE_INTEGER` for a table that was never looked at. */
  readonly estimatedBytes: number;
  readonly discovery: DiscoveryCounters;
  readonly warnings: readonly string[];
}

/** It may be empty: a disk's listing does not tell sizes, so the reader passes over files of no bytes. */
export interface DataFile {
  readonly path: string;
  /** In the order of the table's `partitionColumns`. */
  readonly partitionValues: readonly Value[];
  /** Such as `day_month=2024-01`, where a format divides rows by more than those values. */
  readonly partitionName?: () => string;
  /** The parts of that name which `partitionValues` do not give. */
  readonly hiddenSegments?: () => readonly string[];
  /** Where a table format records it. */
  readonly size?: number;
  /** By `nameKey`, the values of columns in case the file lacks them. */
  readonly constants?: ReadonlyMap<string, Value>;
  /** Present if some of its rows may have been deleted. */
  deletes?(environment: LakeEnvironment): Promise<Deletes>;
}

export interface ListingRequest {
  /** Over partition columns alone, found by name. Exactly the files that satisfy them are listed. */
  readonly filters: readonly Expr[];
  /** Over any columns. A directory in which one cannot hold is left out. */
  readonly skipFilters: readonly Expr[];
  /** Checked on the rows. A table format's statistics may rule a file out by them. */
  readonly rowFilters?: readonly Expr[];
  /** Directories that come first in this order are visited first. */
  readonly order?: SortKey;
  /** A skip filter that tightens while the scan runs. It is asked for before each directory is entered. */
  readonly threshold?: () => Expr | undefined;
}
