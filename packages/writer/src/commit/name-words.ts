// Tells what a person put in the name of a file or a folder from what a writer did.

/** Trino's query id, a UUID, a hash, and any other jumble of letters and digits. */
const IDS =
  /(?<![a-z\d])(?:\d{8}_\d{6}_\d{5}_[a-z\d]{5}|[\da-f]{8}(?:[-_][\da-f]{4}){3}|[\da-f]{8,}|[a-z]*(?:\d+[a-z]+){3}[a-z\d]*)(?![a-z\d])/g;
/** What Spark, Hive, Trino, DuckDB and pyarrow put before a number. */
const COUNTERS =
  /(?<![a-z])(?:part(?:-[mr])?|data|tid|copy|bucket|[cv]|base|(?:delete_)?delta|hive_union_subdir|ext)[-_.]?\d/g;
const EXTENSIONS = /\.(?:parquet|parq|pq|snappy|zstd|gz|gzip|br|brotli|lz\w+)\b/g;

/** `orders` for 2024_orders.parquet, and nothing for a name that a writer made up. */
export function chosenWords(name: string): string {
  return withoutIds(name)
    .replace(EXTENSIONS, '')
    .replace(COUNTERS, '')
    .replace(/\P{L}+/gu, '');
}

/** A name up to its first number or id, which the files of one writer share. */
export function stemOf(name: string): string {
  return withoutIds(name).replace(/\d.*/s, '');
}

function withoutIds(name: string): string {
  return name.toLowerCase().replace(IDS, '0');
}
