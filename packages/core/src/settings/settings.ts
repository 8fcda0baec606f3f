import type { EvalContext } from '../expressions/expr.ts';

export const WRITE_CODECS = ['snappy', 'zstd', 'gzip', 'lz4_raw', 'brotli', 'uncompressed'] as const;
export type WriteCodec = (typeof WRITE_CODECS)[number];

/** What a connection may do with storage. */
export interface Access {
  readonly readOnly: boolean;
  /** Resolved folders, files and URL prefixes. Absent, every path is allowed. */
  readonly allowedPaths?: readonly string[];
  /** Whether calls to the local disk go through Node's thread pool. */
  readonly asyncDisk?: boolean;
  /** Its way to servers, which only the storage package looks into. */
  readonly remote?: object;
}

/** A connection's settings, typed. `registry.ts` gives each its public name, default and description. */
export interface Settings extends EvalContext {
  /** It has no public name, so that no statement can change it. */
  readonly access?: Access;
  readonly mergeSchema: boolean;
  readonly binaryAsString: boolean;
  readonly inferPartitionTypes: boolean;
  /** List every directory when learning a table's partition columns, not a sample. */
  readonly fullDiscovery: boolean;
  /** Off, a scan lists every directory and decodes every row of the columns it needs. */
  readonly pruning: boolean;
  /** Off, a scan still prunes directories but skips nothing inside a file. */
  readonly filterPushdown: boolean;
  /** The user's word that no FLOAT or DOUBLE column holds a NaN. */
  readonly assumeNoNaN: boolean;
  /** The estimated bytes up to which a join's side is broadcast. Below 0, none is. */
  readonly broadcastThreshold: number;
  readonly adaptive: boolean;
  /** The same for a side's measured bytes, where it differs. */
  readonly adaptiveBroadcastThreshold: number | undefined;
  readonly dynamicPruning: boolean;
  /** Off, a side runs first to prune the other however large it is thought to be. */
  readonly dynamicPruningUsesStats: boolean;
  readonly pruneByBroadcastOnly: boolean;
  /** Optimizer rules that must not run. */
  readonly excludedRules: readonly string[];
  /** The most rows that a scan puts in a batch. */
  readonly batchRows: number;
  /** The bytes of input from which work is spread over worker threads. */
  readonly parallelThreshold: number;
  /** Where temporary files go, if not in the operating system's folder for them. */
  readonly localDirectory: string | undefined;
  /** The folder of the catalog and its managed tables. */
  readonly warehouse: string;
  readonly partitionOverwriteMode: 'static' | 'dynamic';
  readonly codec: WriteCodec;
  /** The most rows in a row group that we write. */
  readonly rowGroupRows: number;
  /** A file that reaches this size gets no further row group. */
  readonly targetFileBytes: number;
  /** The most partitions that one write may put rows in. */
  readonly maxPartitions: number;
}

export const DEFAULT_SETTINGS: Settings = {
  timeZone: 'UTC',
  mergeSchema: false,
  binaryAsString: false,
  inferPartitionTypes: true,
  fullDiscovery: false,
  pruning: true,
  filterPushdown: true,
  assumeNoNaN: false,
  broadcastThreshold: 10 << 20,
  adaptive: true,
  adaptiveBroadcastThreshold: undefined,
  dynamicPruning: true,
  dynamicPruningUsesStats: true,
  pruneByBroadcastOnly: false,
  excludedRules: [],
  batchRows: 32_768,
  parallelThreshold: 4 << 20,
  localDirectory: undefined,
  warehouse: 'spark-warehouse',
  partitionOverwriteMode: 'static',
  codec: 'snappy',
  rowGroupRows: 1 << 17,
  targetFileBytes: 128 << 20,
  maxPartitions: 10_000,
};
