import { childPath, hasGlobSyntax, parentPath, realLocation, type Storage } from '@coppice/storage';
import { PARQUET_SUFFIX } from '../tables/lake-folder.ts';

/** Such as `year=2024` or `year=202*`, and not `year=*`. */
const CHOOSES_VALUES = /=.*[^*?{},]/;

/**
 * How much of a table's folder a path or a pattern selects. Like a filter, it is judged by what it says.
 * The storage is opened only if need be, since a cluster's table may lie where coppice cannot read.
 */
export async function shareSelected(
  path: string,
  table: string,
  storage: () => Storage,
): Promise<'none' | 'some' | 'all'> {
  const [selection, folder] = [realLocation(path), realLocation(table)];
  if (!(await reaches(selection, folder, storage))) return 'none';
  const own = folder.split('/');
  const names = selection.split('/').filter((name) => !own.includes(name));
  const isOneFile = names.some((name) => PARQUET_SUFFIX.test(name)) && !names.some(hasGlobSyntax);
  return isOneFile || names.some((name) => CHOOSES_VALUES.test(name)) ? 'some' : 'all';
}

async function reaches(selection: string, folder: string, storage: () => Storage): Promise<boolean> {
  if (holds(folder, selection)) return true;
  let start = selection;
  while (hasGlobSyntax(start) && !holds(start, folder) && parentPath(start) !== start) start = parentPath(start);
  // Only a pattern that starts above the folder has to be expanded.
  if (start === selection || !holds(start, folder)) return false;
  return (await storage().glob(selection)).some((match) => holds(folder, realLocation(match)));
}

function holds(folder: string, path: string): boolean {
  return childPath(path, '').startsWith(childPath(folder, ''));
}
