import type { RequestOptions } from '@coppice/storage';
import type { FormatWrite, TableFormat } from './table-format.ts';

/** How to reach a catalog, and sign in to it. */
export interface CatalogAccess {
  readonly url: string;
  readonly warehouse?: string;
  readonly requests?: RequestOptions;
  readonly token?: string;
  readonly oauth?: {
    readonly clientId: string;
    readonly clientSecret: string;
    readonly scope?: string;
    readonly tokenUrl?: string;
  };
}

/** A table of a catalog, which has its own `format` because its commits go through that catalog. */
export interface CatalogTable {
  readonly location: string;
  readonly format: TableFormat;
}

/** A server that names tables. A table's name is the levels of its namespace, and then its own. */
export interface TableCatalog {
  find(name: readonly string[], signal?: AbortSignal): Promise<CatalogTable | undefined>;
  /** Asks where a new table should go, unless the write has a location. It exists once the write commits. */
  stage(name: readonly string[], write: FormatWrite, signal?: AbortSignal): Promise<CatalogTable>;
  /** These give false if there was nothing to do. */
  drop(name: readonly string[], signal?: AbortSignal): Promise<boolean>;
  createNamespace(
    namespace: readonly string[],
    properties: Readonly<Record<string, string>>,
    signal?: AbortSignal,
  ): Promise<boolean>;
  dropNamespace(namespace: readonly string[], signal?: AbortSignal): Promise<boolean>;
  tables(namespace: readonly string[], signal?: AbortSignal): Promise<string[]>;
  namespaces(parent: readonly string[], signal?: AbortSignal): Promise<string[]>;
}
