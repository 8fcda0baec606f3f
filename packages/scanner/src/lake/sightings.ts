import { filterInSteps, forEachInSteps, inTurns, LargeMap, pauseOrStop, type Steps } from '@coppice/core';
import { ahead, childPath, concurrencyOf, type Entry, isNotFound, listIfPresent, type Storage } from '@coppice/storage';
import { isHiddenName } from './segments.ts';
import { Snapshot } from './snapshot.ts';
import type { LakeEnvironment, Listing, Sightings } from './types.ts';

/**
 * Whether a file that `matters` has come to the directories that were listed, has left them, or has been rewritten.
 * `matters` is asked about the file, or about a folder that has come or gone with it.
 */
export async function differsFromSightings(
  sightings: Sightings,
  matters: (path: string) => Promise<boolean>,
  environment: LakeEnvironment,
): Promise<boolean> {
  const { signal } = environment;
  for await (const path of changedPaths(sightings, new Snapshot(environment.storage, signal), signal))
    if (await matters(path)) return true;
  return false;
}

async function* changedPaths(
  { listings, files }: Sightings,
  storage: Snapshot,
  signal: AbortSignal | undefined,
): AsyncGenerator<string> {
  const list = async (directory: string, entersAll?: boolean): Promise<Entry[]> => {
    await pauseOrStop(signal);
    return listIfPresent({ list: () => storage.list(directory, entersAll) }, directory);
  };
  // A write makes its directories before it commits, so an empty one is no change.
  const holdsFile = async (path: string, { name, kind }: Entry): Promise<boolean> => {
    if (isHiddenName(name)) return false;
    if (kind === 'file') return true;
    for (const entry of await list(path)) if (await holdsFile(childPath(path, entry.name), entry)) return true;
    return false;
  };
  const relist = async (before: Listing) => ({ before, now: await list(before.directory, before.entersAll) });
  for await (const { before, now } of ahead(listings, { width: concurrencyOf(storage) }, relist)) {
    const pathOf = ({ name }: Entry): string => childPath(before.directory, name);
    for (const entry of await inTurns(onlyIn(before.entries, now), signal)) yield pathOf(entry);
    for (const entry of await inTurns(onlyIn(now, before.entries), signal))
      if (await holdsFile(pathOf(entry), entry)) yield pathOf(entry);
  }
  for (const { path, version } of files) {
    await pauseOrStop(signal);
    if ((await versionOf(path, storage)) !== version) yield path;
  }
}

/** The visible entries that the `others` lack. */
function* onlyIn(entries: readonly Entry[], others: readonly Entry[]): Steps<Entry[]> {
  const names = new LargeMap<true>();
  yield* forEachInSteps(others, ({ name }) => names.set(name, true));
  return yield* filterInSteps(entries, ({ name }) => !isHiddenName(name) && !names.get(name));
}

async function versionOf(path: string, storage: Storage): Promise<string | undefined> {
  // A remote listing has told it already.
  if (storage.remote) return (await storage.stat(path, 'file'))?.state?.version;
  try {
    const file = await storage.open(path);
    file.close();
    return file.version;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}
