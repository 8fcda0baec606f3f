import type { DirectoryProfile, ScanCounters, ScanProfile } from '@coppice/planner';

const NOTHING_YET: Readonly<ScanCounters> = {
  directoriesListed: 0,
  directoriesPruned: 0,
  filesRead: 0,
  rowGroupsRead: 0,
  rowGroupsSkipped: 0,
  rowGroupsFromMetadata: 0,
  pagesRead: 0,
  pagesSkipped: 0,
  bytesRead: 0,
  rowsRead: 0,
  rowsOut: 0,
};

export function newScanProfile(mapsDirectories = false): ScanProfile {
  const directories = mapsDirectories ? new Map<string, DirectoryProfile>() : undefined;
  return { counters: { ...NOTHING_YET }, notes: new Set(), warnings: new Set(), directories };
}

export function mergeScanProfile(into: ScanProfile, from: ScanProfile): void {
  addCounters(into.counters, from.counters);
  into.hasPrunedValues ||= from.hasPrunedValues;
  for (const note of from.notes) into.notes.add(note);
  for (const warning of from.warnings) into.warnings.add(warning);
  for (const [path, { counters }] of from.directories ?? [])
    if (counters) addCounters(countersOf(into, path), counters);
}

/** A scan can run once for each bucket, so a directory that it ever listed stays listed. */
export function markDirectory({ directories }: ScanProfile, path: string, state: DirectoryProfile['state']): void {
  if (directories === undefined) return;
  const known = directories.get(path);
  if (known === undefined) directories.set(path, { state });
  else if (known.state !== 'listed' && state !== 'found') known.state = state;
}

/** Gives `work` the counters to add to. What it adds counts for the scan and, if one is named, for a directory too. */
export function countedIn<T>(
  profile: ScanProfile,
  directory: string | undefined,
  work: (counters: ScanCounters) => Promise<T>,
): Promise<T> {
  if (directory === undefined) return work(profile.counters);
  const counters = { ...NOTHING_YET };
  return work(counters).finally(() => {
    addCounters(profile.counters, counters);
    addCounters(countersOf(profile, directory), counters);
  });
}

export function countersOf(profile: ScanProfile, path: string): ScanCounters {
  profile.directories ??= new Map();
  const directory = profile.directories.get(path) ?? { state: 'listed' };
  profile.directories.set(path, directory);
  directory.counters ??= { ...NOTHING_YET };
  return directory.counters;
}

function addCounters(into: ScanCounters, from: ScanCounters): void {
  for (const name of Object.keys(NOTHING_YET) as (keyof ScanCounters)[]) into[name] += from[name];
}
