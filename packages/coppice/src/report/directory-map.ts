import type { DirectoryProfile, ScanCounters, ScanProfile } from '@coppice/planner';
import { unescapeName } from '@coppice/scanner';
import { baseName, parentPath } from '@coppice/storage';
import { type DirectoryMap, FATES, type Fate } from './map-format.ts';

type Column = Exclude<keyof DirectoryMap, 'names'>;

/** Arranges what a scan recorded as a tree. Nothing is added for what lies under a directory that was not listed. */
export function directoryMap(directories: ReadonlyMap<string, DirectoryProfile>): DirectoryMap {
  const children = new Map<string, string[]>();
  const roots: string[] = [];
  for (const path of directories.keys()) {
    const parent = parentPath(path);
    if (parent === path || !directories.has(parent)) roots.push(path);
    else if (children.get(parent)?.push(path) === undefined) children.set(parent, [path]);
  }

  const names = new Map<string, number>();
  const map: Record<Column, number[]> = { name: [], depth: [], fate: [], files: [], bytes: [], rows: [] };
  const add = (path: string, depth: number): number => {
    const { state = 'found', counters } = directories.get(path) ?? {};
    const name = unescapeName(baseName(path));
    if (!names.has(name)) names.set(name, names.size);
    const at = map.name.push(names.get(name) ?? 0) - 1;
    map.depth.push(depth);
    map.fate.push(FATES.indexOf(fateOf({ state, counters })));
    map.files.push(counters?.filesRead ?? 0);
    map.bytes.push(counters?.bytesRead ?? 0);
    map.rows.push(counters?.rowsOut ?? 0);
    for (const child of children.get(path)?.sort(NATURAL_ORDER.compare) ?? []) {
      const inner = add(child, depth + 1);
      map.fate[at] = Math.min(map.fate[at], map.fate[inner]);
      for (const column of [map.files, map.bytes, map.rows]) column[at] += column[inner];
    }
    return at;
  };
  for (const root of roots) add(root, 0);
  return { names: [...names.keys()], ...map };
}

/** The counters, with directories counted as the map has them. A table in a format has partitions, and lists nothing. */
export function mappedCounters({ counters, directories }: ScanProfile): ScanCounters {
  if (!directories?.size) return counters;
  const states = { found: 0, listed: 0, pruned: 0 };
  for (const { state } of directories.values()) states[state]++;
  return { ...counters, directoriesListed: states.listed, directoriesPruned: states.pruned };
}

/** Puts month=2 before month=10. */
const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

function fateOf({ state, counters }: DirectoryProfile): Fate {
  if (state !== 'listed') return state === 'pruned' ? 'pruned' : 'unreached';
  if (counters === undefined) return 'listed';
  if (counters.rowGroupsRead > 0) return 'read';
  if (counters.rowGroupsFromMetadata > 0) return 'footers';
  return counters.rowGroupsSkipped > 0 ? 'skipped' : 'listed';
}
