import { fromArrowTable } from '@coppice/core/arrow';
import type { RequestOptions, S3Options } from '@coppice/storage';
import { isArrowTable, type Table } from 'apache-arrow';
import { Session } from '../session/session.ts';
import { tableOfObjects } from '../tables/objects.ts';
import type { TableDefinition } from '../tables/relation.ts';
import type { ValueOptions } from '../values/forms.ts';
import { isRecord } from '../values/infer.ts';
import { accessOf } from './access.ts';
import { checkOptions, invalidArgument } from './arguments.ts';
import { type CatalogOptions, catalogsOf } from './catalog-options.ts';
import { clusterOf } from './cluster-options.ts';
import { type Connection, SessionConnection } from './connection.ts';
import { byteLimit, threadCount } from './limits.ts';
import { remoteOptions } from './remote-options.ts';
import { lakeDefinition, locationOf, type ParquetSource } from './table-source.ts';
import { chooseValues } from './value-options.ts';

/** A folder, file, glob or URL of Parquet; the same with a declared schema; an Arrow table; or an array of objects. */
export type TableSource = string | URL | ParquetSource | Table | readonly object[];

export interface ConnectOptions {
  readonly tables?: Readonly<Record<string, TableSource>>;
  /** The folder of the catalog and its managed tables. It is created when something is first stored there. */
  readonly warehouse?: string | URL;
  /** Settings by name, as `SET` takes them. */
  readonly config?: Readonly<Record<string, string | number | boolean>>;
  /** What the queries may hold together before they spill to disk: bytes, or a size such as `'512MB'`. */
  readonly memoryLimit?: string | number;
  /**
   * The most threads that a query uses. The default is one per core but at least 2.
   * With 1, only steps that would hold the event loop use a worker.
   */
  readonly threads?: number;
  /** How big integers, decimals, dates and timestamps come back in rows. */
  readonly values?: ValueOptions;
  /** Refuses whatever would change a file. */
  readonly readOnly?: boolean;
  /** The only folders and files that may be read or written, those of `tables` and `warehouse` included. */
  readonly allowedPaths?: readonly (string | URL)[];
  /** Keeps calls to the local disk off this thread, so that a slow mount cannot hold the event loop. Each costs more. */
  readonly asyncDisk?: boolean;
  /** How to reach `s3://` and `s3a://` URLs. What is left out comes from the AWS environment. */
  readonly s3?: S3Options;
  /** The time-out and the retries of requests to S3 and HTTP servers. */
  readonly requests?: RequestOptions;
  /** Iceberg REST catalogs by name. A table in one is named `catalog.namespace.table`. */
  readonly catalogs?: Readonly<Record<string, CatalogOptions>>;
  /** A Spark Connect server that runs the queries, as in `'sc://host:15002'` or `'sc://host:443/;token=...'`. */
  readonly remote?: string;
  /** With it, only a query that has more than this to read after pruning goes to `remote`: bytes, or such as `'50GB'`. */
  readonly offloadAbove?: string | number;
}

/** Opens a connection. It reads nothing: a table is discovered when a query first names it. */
export async function connect(options: ConnectOptions = {}): Promise<Connection> {
  checkOptions('connect', options, [
    'tables',
    'warehouse',
    'config',
    'memoryLimit',
    'threads',
    'values',
    'readOnly',
    'allowedPaths',
    'asyncDisk',
    's3',
    'requests',
    'catalogs',
    'remote',
    'offloadAbove',
  ]);
  const { tables = {}, config = {} } = options;
  if (!isRecord(tables)) throw invalidArgument('tables', "an object such as { orders: './lake/orders' }", tables);
  if (!isRecord(config)) throw invalidArgument('config', 'an object of setting names and values', config);
  const threads = threadCount('threads', options.threads);
  const warehouse = options.warehouse === undefined ? undefined : locationOf('warehouse', options.warehouse);
  const session = new Session({
    config,
    warehouse,
    threads,
    remote: remoteOptions(options.s3, options.requests),
    access: accessOf(options),
    memoryLimit: byteLimit('memoryLimit', options.memoryLimit),
    cluster: await clusterOf(options),
  });
  for (const [name, source] of Object.entries(tables)) session.catalog.register(name, definitionOf(name, source));
  for (const [name, access] of catalogsOf(options.catalogs))
    session.catalog.remote.register(name, { ...access, requests: { ...options.requests } });
  return new SessionConnection(session, chooseValues(options.values));
}

function definitionOf(name: string, source: TableSource): TableDefinition {
  if (typeof source === 'string' || source instanceof URL) return lakeDefinition(name, { path: source });
  if (Array.isArray(source)) return { kind: 'memory', load: (batchRows) => tableOfObjects(name, source, batchRows) };
  if (isArrowTable(source)) return { kind: 'memory', load: (batchRows) => fromArrowTable(source, batchRows) };
  if (isRecord(source) && 'path' in source) return lakeDefinition(name, source as ParquetSource);
  throw invalidArgument(
    `Table "${name}"`,
    'a path, { path, schema, partitionedBy }, an Arrow table or an array of objects',
    source,
  );
}
