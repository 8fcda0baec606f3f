import type { TableFormat } from '../table-format.ts';
import { FolderHome } from './catalogs/folder.ts';
import { formatIn } from './format.ts';

export { RestCatalog } from './catalogs/rest-catalog.ts';

export const iceberg: TableFormat = formatIn((location) => new FolderHome(location));
