import type { FormatName } from '@coppice/scanner';
import type { CatalogAccess, TableCatalog } from './table-catalog.ts';
import type { TableFormat } from './table-format.ts';

export type * from './table-catalog.ts';
export type * from './table-format.ts';

const LOADERS: Readonly<Record<FormatName, () => Promise<TableFormat>>> = {
  delta: async () => (await import('./delta/index.ts')).delta,
  iceberg: async () => (await import('./iceberg/index.ts')).iceberg,
};

/** A format's code and libraries are loaded when a table first needs them. */
export function loadFormat(name: FormatName): Promise<TableFormat> {
  return LOADERS[name]();
}

export async function loadCatalog(name: string, access: CatalogAccess): Promise<TableCatalog> {
  return new (await import('./iceberg/index.ts')).RestCatalog(name, access);
}
