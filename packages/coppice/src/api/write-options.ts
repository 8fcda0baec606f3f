import type { WriteMode } from '@coppice/executor';
import { formatNamed } from '../tables/open-format.ts';
import { fileOptions } from '../writing/options.ts';
import type { PathWrite } from '../writing/path-write.ts';
import { checkNames, invalidArgument } from './arguments.ts';
import { locationOf } from './table-source.ts';

export const WRITE_MODES: readonly WriteMode[] = ['error', 'append', 'overwrite', 'ignore'];

export const TABLE_FORMATS: readonly string[] = ['parquet', 'delta', 'iceberg'];

/** Where rows go, and how their files are made. What is left out comes from the table, or else from the settings. */
export interface LayoutOptions {
  /** The partition columns, outermost first. */
  readonly partitionBy?: readonly string[];
  /** What to do if the folder already holds a table. The default is `error`. */
  readonly mode?: 'error' | 'append' | 'overwrite' | 'ignore';
  /** With `dynamic`, an overwrite replaces only the partitions that receive rows. */
  readonly partitionOverwriteMode?: 'static' | 'dynamic';
  readonly compression?: 'snappy' | 'zstd' | 'gzip' | 'lz4_raw' | 'brotli' | 'uncompressed';
  /** The most rows in a row group. */
  readonly rowGroupRows?: number;
  /** The size at which another file is started: bytes, or a size such as `'128MB'`. */
  readonly targetFileSize?: string | number;
  /** The order of rows within each partition. */
  readonly sortBy?: readonly string[];
  /** The format of a new table. The default is `parquet`, and a table that exists keeps its own. */
  readonly format?: 'parquet' | 'delta' | 'iceberg';
  /** Adds the columns that a Delta Lake or Iceberg table lacks. */
  readonly mergeSchema?: boolean;
  /** Lets an overwrite give a Delta Lake or Iceberg table other columns and partitioning. */
  readonly overwriteSchema?: boolean;
}

/** What one write did. */
export interface WriteResult {
  readonly rows: number;
  readonly files: number;
  readonly bytes: number;
  /** How many partitions received rows. */
  readonly partitions: number;
  readonly filesRemoved: number;
  readonly warnings: readonly string[];
}

const FILE_OPTIONS = ['partitionOverwriteMode', 'compression', 'rowGroupRows', 'targetFileSize'] as const;
export const LAYOUT_OPTIONS: readonly string[] = [
  'partitionBy',
  'mode',
  'sortBy',
  'format',
  'mergeSchema',
  'overwriteSchema',
  ...FILE_OPTIONS,
];

export function pathWriteOf(path: string | URL, options: LayoutOptions): PathWrite {
  const { partitionBy, sortBy, mode = 'error', format = 'parquet', mergeSchema, overwriteSchema } = options;
  if (!TABLE_FORMATS.includes(format)) throw invalidArgument('format', `one of ${TABLE_FORMATS.join(', ')}`, format);
  for (const [name, flag] of Object.entries({ mergeSchema, overwriteSchema })) {
    if (flag !== undefined && typeof flag !== 'boolean') throw invalidArgument(name, 'true or false', flag);
  }
  checkNames('partitionBy', partitionBy);
  checkNames('sortBy', sortBy);
  if (!WRITE_MODES.includes(mode)) throw invalidArgument('mode', `one of ${WRITE_MODES.join(', ')}`, mode);
  const given = FILE_OPTIONS.flatMap((name) => (options[name] === undefined ? [] : [[name, String(options[name])]]));
  const files = { ...fileOptions(Object.fromEntries(given)), ...(sortBy && { sortBy }) };
  return {
    path: locationOf('The path to write to', path),
    mode,
    partitionBy,
    options: files,
    format: formatNamed(format),
    mergeSchema,
    overwriteSchema,
  };
}
