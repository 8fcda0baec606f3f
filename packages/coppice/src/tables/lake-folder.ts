import { CoppiceError } from '@coppice/core';
import { chosenWords } from '@coppice/executor';
import { isHiddenName } from '@coppice/scanner';
import { byName, type Entry, type Storage } from '@coppice/storage';

export const PARQUET_SUFFIX: RegExp = /\.parquet$/i;

/**
 * What the names in a folder say that it is. With `either`, it is what the user takes it for.
 *
 * | It holds                               | Kind   |
 * | -------------------------------------- | ------ |
 * | year=2024/, or only part-0.parquet     | table  |
 * | orders/, or a.parquet and b.parquet    | lake   |
 * | sales_1.parquet and sales_2.parquet    | either |
 */
export function folderKind(entries: readonly Entry[]): 'table' | 'lake' | 'either' {
  const visible = entries.filter(({ name }) => !isHiddenName(name));
  const folders = visible.filter(({ kind }) => kind === 'directory');
  if (folders.some(({ name }) => name.includes('='))) return 'table';
  const words = new Set<string>();
  let pieces = 0;
  for (const { name, kind } of visible) {
    if (kind === 'directory') continue;
    const chosen = chosenWords(name);
    if (chosen === '') pieces++;
    else if (PARQUET_SUFFIX.test(name)) words.add(chosen);
  }
  // Several pieces beside a folder may be a table with a stray folder in it.
  if (words.size > 1 || (folders.length > 0 && pieces < 2)) return 'lake';
  return pieces > 0 && words.size + folders.length === 0 ? 'table' : 'either';
}

/** Each folder and Parquet file in a directory, as a name and a path. */
export async function tablesIn(lake: string, storage: Storage): Promise<(readonly [string, string])[]> {
  const entries = (await storage.list(lake)).filter(({ name }) => !/^[._]/.test(name)).sort(byName);
  if (folderKind(entries) === 'table') {
    throw new CoppiceError({
      code: 'INVALID_ARGUMENT',
      message: `${lake} holds partition directories or numbered files, so it is one table and not a lake of them.`,
      path: lake,
      hint: `Use --table NAME=${lake}, or give --lake the folder above it.`,
    });
  }
  return entries
    .filter(({ name, kind }) => kind === 'directory' || PARQUET_SUFFIX.test(name))
    .map(({ name }) => [name.replace(PARQUET_SUFFIX, ''), `${lake}/${name}`]);
}
