import { type Field, parseByteSize } from '@coppice/core';
import type { TableInfo } from '@coppice/planner';
import { declaredShape } from '@coppice/scanner';
import { checkNames, checkOptions, invalidArgument } from '../api/arguments.ts';
import { schemaOf } from '../api/table-source.ts';
import { checkDistinct, columnFinder } from '../writing/columns.ts';

/** A Parquet table that has no files. */
export interface DeclaredTable {
  /** Every column, partition columns included, such as `'total DOUBLE, year INT'`. */
  readonly schema: string;
  /** The partition columns, outermost first. */
  readonly partitionedBy?: readonly string[];
  readonly buckets?: { readonly columns: readonly string[]; readonly count: number };
  /** Of all its files: bytes, or a size such as `'2GB'`. Without it, the table is too large to broadcast. */
  readonly size?: string | number;
  /** As `ANALYZE TABLE` would count them. */
  readonly rows?: number;
}

export function tableInfoOf(name: string, table: DeclaredTable): TableInfo {
  const of = (option: string): string => `${option} of table "${name}"`;
  checkOptions(`Table "${name}"`, table, ['schema', 'partitionedBy', 'buckets', 'size', 'rows']);
  checkNames(of('partitionedBy'), table.partitionedBy);
  const { partitionedBy = [], buckets, size, rows } = table;
  const schema = schemaOf(of('The schema'), table.schema);
  checkDistinct(schema.map((field) => field.name));
  const { columns, partitionColumns, estimatedBytes } = declaredShape(schema, partitionedBy, name);
  const stored = columns.filter((column) => !partitionColumns.includes(column.name));
  return {
    key: name,
    name,
    format: 'parquet',
    location: name,
    columns,
    partitionColumns,
    estimatedBytes: size === undefined ? estimatedBytes : bytesOf(of('size'), size),
    buckets: buckets === undefined ? undefined : bucketsOf(of('buckets'), buckets, stored),
    statistics: rows === undefined ? undefined : { rows: wholeNumber(of('rows'), rows, 0), distinct: {} },
  };
}

function bytesOf(subject: string, size: string | number): number {
  const bytes = parseByteSize(String(size));
  if (bytes !== undefined && bytes >= 0) return bytes;
  throw invalidArgument(subject, "a number of bytes, or a size such as '2GB'", size);
}

function wholeNumber(subject: string, value: number, least: number): number {
  if (Number.isInteger(value) && value >= least) return value;
  throw invalidArgument(subject, `a whole number from ${least} up`, value);
}

type Buckets = NonNullable<DeclaredTable['buckets']>;

function bucketsOf(subject: string, buckets: Buckets, stored: readonly Field[]): Buckets {
  checkOptions(subject, buckets, ['columns', 'count']);
  checkNames(`columns in ${subject}`, buckets.columns);
  if (!buckets.columns?.length) throw invalidArgument(`columns in ${subject}`, 'one name or more', buckets.columns);
  const find = columnFinder(stored, 'columns that can choose a bucket', 'COLUMN_NOT_DEFINED_IN_TABLE');
  const columns = buckets.columns.map((name) => find(name).name);
  return { columns, count: wholeNumber(`count in ${subject}`, buckets.count, 1) };
}
