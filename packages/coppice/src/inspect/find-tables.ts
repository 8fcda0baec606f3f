import { compareCodeUnits, nameKey } from '@coppice/core';
import { discover, formatSignIn, isHiddenName, type LakeEnvironment } from '@coppice/scanner';
import { baseName, beginsPattern, childPath, type Entry, hasGlobSyntax, parentPath } from '@coppice/storage';
import { PARQUET_SUFFIX, tablesIn } from '../tables/lake-folder.ts';
import { faultOfLake } from './visit.ts';

export interface NamedPath {
  readonly name: string;
  readonly path: string;
}

/** As writers name the pieces of one table: `part-00000`, `data_0`, `000000_0`, or after a UUID. */
const PIECE = /^(?:part|data)[-_.]?\d|^\d|^[\da-f]{8}/i;

/** The tables at a location, which is a file, a glob, a table's folder or a folder of tables. */
export async function findTables(location: string, environment: LakeEnvironment): Promise<NamedPath[]> {
  const { storage } = environment;
  const found = await storage.stat(location);
  const isFolder = found ? found.kind === 'directory' : !hasGlobSyntax(location);
  if (isFolder) {
    const entries = await storage.list(location);
    const isInFormat = await formatSignIn(location, entries, (inner) => storage.list(inner));
    const visible = entries.filter(({ name }) => !isHiddenName(name));
    if (!isInFormat && (await holdsTables(location, visible, environment))) {
      const tables = (await tablesIn(location, storage)).map(([name, path]) => ({ name, path }));
      return tables.sort((a, b) => compareCodeUnits(a.path, b.path));
    }
  }
  let named = location;
  while (!found && beginsPattern(named)) named = parentPath(named);
  return [{ name: baseName(named).replace(PARQUET_SUFFIX, ''), path: location }];
}

async function holdsTables(folder: string, entries: readonly Entry[], environment: LakeEnvironment): Promise<boolean> {
  const isOfOneTable = ({ name, kind }: Entry): boolean => (kind === 'file' ? PIECE.test(name) : name.includes('='));
  if (entries.some(isOfOneTable)) return false;
  if (entries.some(({ kind }) => kind === 'directory')) return true;

  // Files with names of their own are tables of their own, unless they have the same columns.
  const names = entries.flatMap(({ name }) => (PARQUET_SUFFIX.test(name) ? name : [])).sort();
  if (names.length < 2) return false;
  try {
    const [first, last] = await Promise.all(
      [names[0], names[names.length - 1]].map(async (name) => {
        const { columns } = await discover({ path: childPath(folder, name) }, environment);
        return columns.map((column) => nameKey(column.name));
      }),
    );
    return !first.every((name) => last.includes(name)) && !last.every((name) => first.includes(name));
  } catch (error) {
    faultOfLake(error);
    return false;
  }
}
