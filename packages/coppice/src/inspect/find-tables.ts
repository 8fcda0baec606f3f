import { compareCodeUnits, nameKey } from '@coppice/core';
import { chosenWords } from '@coppice/executor';
import { discover, formatSignIn, isHiddenName, type LakeEnvironment } from '@coppice/scanner';
import { baseName, beginsPattern, childPath, type Entry, hasGlobSyntax, parentPath } from '@coppice/storage';
import { PARQUET_SUFFIX, tablesIn } from '../tables/lake-folder.ts';
import { sampleOf } from './sample.ts';
import { faultOfLake } from './visit.ts';

const MOST_COMPARED = 16;

export interface NamedPath {
  readonly name: string;
  readonly path: string;
}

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

/** A guess. Where it takes separate tables for one, `doubtOfOneTable` keeps the advice from merging them in place. */
async function holdsTables(folder: string, entries: readonly Entry[], environment: LakeEnvironment): Promise<boolean> {
  const isOfOneTable = ({ name, kind }: Entry): boolean =>
    kind === 'file' ? chosenWords(name) === '' : name.includes('=');
  if (entries.some(isOfOneTable)) return false;
  const files = entries.flatMap(({ name, kind }) => (kind === 'file' && PARQUET_SUFFIX.test(name) ? name : [])).sort();
  const folders = entries.flatMap(({ name, kind }) => (kind === 'directory' ? name : [])).sort();
  const isSeries = files.length > 1 && new Set(files.map(chosenWords)).size === 1;
  if (!isSeries && folders.length > 0) return true;

  // What has a name of its own is a table of its own, unless all have the same columns.
  const shapes = new Set<string>();
  const compared = isSeries
    ? [files[0], ...folders.slice(0, MOST_COMPARED)]
    : sampleOf(files, MOST_COMPARED).map(({ item }) => item);
  for (const name of compared) {
    const table = await discover({ path: childPath(folder, name) }, environment).catch(
      (error) => void faultOfLake(error),
    );
    if (table) shapes.add(JSON.stringify(table.columns.map((column) => nameKey(column.name)).sort()));
  }
  return shapes.size > 1;
}
