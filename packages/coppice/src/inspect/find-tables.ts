import { compareCodeUnits } from '@coppice/core';
import { formatSignIn, type LakeEnvironment } from '@coppice/scanner';
import { baseName, beginsPattern, hasGlobSyntax, parentPath } from '@coppice/storage';
import { folderKind, PARQUET_SUFFIX, tablesIn } from '../tables/lake-folder.ts';

export interface NamedPath {
  readonly name: string;
  readonly path: string;
}

/** The tables at a location, which is a file, a glob, a table's folder or a folder of tables. */
export async function findTables(location: string, { storage }: LakeEnvironment): Promise<NamedPath[]> {
  const found = await storage.stat(location);
  const isFolder = found ? found.kind === 'directory' : !hasGlobSyntax(location);
  if (isFolder) {
    const entries = await storage.list(location);
    const isInFormat = await formatSignIn(location, entries, (inner) => storage.list(inner));
    if (!isInFormat && folderKind(entries) === 'lake') {
      const tables = (await tablesIn(location, storage)).map(([name, path]) => ({ name, path }));
      return tables.sort((a, b) => compareCodeUnits(a.path, b.path));
    }
  }
  let named = location;
  while (!found && beginsPattern(named)) named = parentPath(named);
  return [{ name: baseName(named).replace(PARQUET_SUFFIX, ''), path: location }];
}
