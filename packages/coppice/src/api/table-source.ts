import { type Field, toCoppiceError } from '@coppice/core';
import { parseSchema } from '@coppice/sql';
import type { TableDefinition } from '../tables/relation.ts';
import { checkNames, checkOptions, checkString, invalidArgument } from './arguments.ts';

/** Parquet files, with what need not be discovered about them. */
export interface ParquetSource {
  /** A folder, a file, a glob or a URL: `s3:`, `s3a:`, `file:`, or for one file `http:` or `https:`. */
  readonly path: string | URL;
  /** Such as `'id BIGINT, year INT'`. With it, no file is opened to learn the columns. */
  readonly schema?: string;
  /** The partition columns, outermost first. */
  readonly partitionedBy?: readonly string[];
  /** The folder below which `name=value` directories count as columns, when that is above `path`. */
  readonly basePath?: string | URL;
}

export function lakeDefinition(name: string, source: ParquetSource): TableDefinition & { kind: 'lake' } {
  checkOptions(`Table "${name}"`, source, ['path', 'schema', 'partitionedBy', 'basePath']);
  checkNames(`partitionedBy of table "${name}"`, source.partitionedBy);
  const { path, schema, partitionedBy, basePath } = source;
  return {
    kind: 'lake',
    source: {
      path: locationOf(`The path of table "${name}"`, path, READABLE),
      schema: schema === undefined ? undefined : schemaOf(`The schema of table "${name}"`, schema),
      partitionedBy,
      basePath: basePath === undefined ? undefined : locationOf(`basePath of table "${name}"`, basePath),
    },
  };
}

export function schemaOf(name: string, ddl: string): Field[] {
  checkString(name, ddl);
  try {
    return parseSchema(ddl);
  } catch (error) {
    throw toCoppiceError(error).withContext({ sql: ddl });
  }
}

export const READABLE = 'a folder, a file, a glob or a URL';

export function locationOf(name: string, path: unknown, expected = 'a folder or a URL'): string {
  if (path instanceof URL) return path.href;
  if (typeof path === 'string' && path !== '') return path;
  throw invalidArgument(name, expected, path);
}
