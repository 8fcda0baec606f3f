import type { ColumnRef, Expr, Field, SortKey } from '@coppice/core';

/** How a table's rows are spread over its files. */
export interface Bucketing {
  readonly columns: readonly Field[];
  readonly count: number;
  /** The one bucket to read, while a join goes bucket by bucket. */
  readonly only?: number;
}

/** What a scan must deliver. Columns are found by name, and their struct types hold only the fields to read. */
export interface ScanSpec {
  /** The columns of each batch, partition columns included. Filters may read others. */
  readonly output: readonly ColumnRef[];
  /** Over partition columns alone. Directories decide them exactly. */
  readonly partitionFilters: readonly Expr[];
  /**
   * Every row delivered satisfies these, which may also read partition columns.
   * One that can fail is evaluated only on rows that passed those before it.
   */
  readonly rowFilters: readonly Expr[];
  /** Implied by the other filters, so a scan may skip with them and never has to check them. */
  readonly skipFilters: readonly Expr[];
  readonly buckets?: Bucketing;
  /**
   * The first key of the top-k that this scan feeds, over the scan's columns.
   * The scan visits the most promising data first, and skips what cannot reach the current threshold.
   * Beside a `summary`, it is the argument of a lone `min` or `max`, and the scan keeps the threshold itself.
   */
  readonly topK?: SortKey;
  /**
   * Present when the scan feeds only `count`, `min` and `max`, grouped by nothing but partition columns.
   * Where a footer proves those, the scan may deliver stand-in rows that have the same number of rows,
   * of NULLs in each output column, and the same extremes in the columns listed here by id.
   */
  readonly summary?: { readonly minOf: readonly number[]; readonly maxOf: readonly number[] };
}
