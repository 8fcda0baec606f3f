// The records of manifests and of their lists, under the specification's names. Version 1 lacks those that are optional.

export const EXISTING = 0;
export const ADDED = 1;
export const DELETED = 2;

export const DATA = 0;
export const POSITION_DELETES = 1;
export const EQUALITY_DELETES = 2;

export interface FieldSummary {
  readonly contains_null: boolean;
  readonly contains_nan?: boolean | null;
  readonly lower_bound?: Buffer | null;
  readonly upper_bound?: Buffer | null;
}

/** An entry of a manifest list. */
export interface Manifest {
  readonly manifest_path: string;
  readonly manifest_length: number;
  readonly partition_spec_id: number;
  /** `DATA`, or else it lists delete files. */
  readonly content?: number;
  readonly sequence_number?: number;
  readonly min_sequence_number?: number;
  readonly added_snapshot_id: bigint | null;
  readonly added_files_count?: number | null;
  readonly existing_files_count?: number | null;
  readonly deleted_files_count?: number | null;
  readonly added_rows_count?: number | null;
  readonly existing_rows_count?: number | null;
  readonly deleted_rows_count?: number | null;
  readonly partitions?: readonly FieldSummary[] | null;
  readonly key_metadata?: Buffer | null;
}

/** By field id. */
export type Metric<T> = readonly { readonly key: number; readonly value: T }[] | null;

/** What Avro holds of a partition value. */
export type Datum = null | boolean | number | bigint | string | Buffer;

export interface ContentFile {
  readonly content?: number;
  readonly file_path: string;
  readonly file_format: string;
  /** In the order of the spec's fields, under the names `p0`, `p1` and so on. */
  readonly partition: Readonly<Record<string, Datum>>;
  readonly record_count: number;
  readonly file_size_in_bytes: number;
  readonly column_sizes?: Metric<number>;
  readonly value_counts?: Metric<number>;
  readonly null_value_counts?: Metric<number>;
  readonly nan_value_counts?: Metric<number>;
  readonly lower_bounds?: Metric<Buffer>;
  readonly upper_bounds?: Metric<Buffer>;
  readonly key_metadata?: Buffer | null;
  readonly split_offsets?: readonly number[] | null;
  readonly equality_ids?: readonly number[] | null;
  readonly sort_order_id?: number | null;
  readonly referenced_data_file?: string | null;
}

export interface EntryRecord {
  readonly status: number;
  readonly snapshot_id: bigint | null;
  readonly sequence_number?: number | null;
  readonly file_sequence_number?: number | null;
  readonly data_file: ContentFile;
}

export function metricOf<T>(metric: Metric<T> | undefined, id: number): T | undefined {
  // Ids mostly count up from 1, which spares a wide table the search.
  return (metric?.[id - 1]?.key === id ? metric[id - 1] : metric?.find(({ key }) => key === id))?.value;
}
