import { nameKey } from '@coppice/core';
import { type CatalogAccess, type CatalogTable, loadCatalog, type TableCatalog } from '@coppice/formats';
import type { TableRelation } from './relation.ts';

/** A name whose first part is that of a catalog. */
export interface RemoteName {
  readonly catalog: TableCatalog;
  /** The other parts, as they were written, since a server may tell letter cases apart. */
  readonly parts: readonly string[];
  readonly written: string;
}

/** The catalogs that `connect` was given. None is contacted before a statement names it. */
export class RemoteCatalogs {
  readonly #access = new Map<string, CatalogAccess>();
  readonly #loaded = new Map<string, Promise<TableCatalog>>();

  register(name: string, access: CatalogAccess): void {
    this.#access.set(nameKey(name), access);
  }

  async named(written: readonly string[]): Promise<RemoteName | undefined> {
    const [first, ...parts] = written;
    const key = nameKey(first);
    const access = this.#access.get(key);
    if (access === undefined) return undefined;
    const loading = this.#loaded.get(key) ?? loadCatalog(key, access);
    this.#loaded.set(key, loading);
    return { catalog: await loading, parts, written: [key, ...parts].join('.') };
  }
}

export function remoteRelation({ written, parts }: RemoteName, { location, format }: CatalogTable): TableRelation {
  const definition = { kind: 'lake', source: { path: location, format: 'iceberg', through: format } } as const;
  return {
    kind: 'table',
    key: `remote:${JSON.stringify([written, parts])}`,
    name: written,
    temporary: false,
    definition,
  };
}
