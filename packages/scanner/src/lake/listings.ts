import { filterInSteps, forEachInSteps, inTurns, LargeMap, pauseOrStop, type Steps } from '@coppice/core';
import { ahead, childPath, concurrencyOf, type Entry, listIfPresent } from '@coppice/storage';
import { isHiddenName } from './segments.ts';
import { Snapshot } from './snapshot.ts';
import type { LakeEnvironment, Listing } from './types.ts';

/**
 * Whether a file that `matters` has come to these directories since they were listed, or in a new folder of one.
 * `matters` is asked about the file, or about that folder.
 */
export async function hasGainedFiles(
  listings: readonly Listing[],
  matters: (path: string) => Promise<boolean>,
  environment: LakeEnvironment,
): Promise<boolean> {
  const { signal } = environment;
  const storage = new Snapshot(environment.storage, signal);
  const gainedBy = async ({ directory, entries }: Listing): Promise<Gain> => {
    await pauseOrStop(signal);
    return { directory, added: await inTurns(addedTo(entries, await listIfPresent(storage, directory)), signal) };
  };
  // A write makes its directories before it commits, so an empty one is no gain.
  const holdsFile = async (path: string, { kind }: Entry): Promise<boolean> => {
    if (kind === 'file') return true;
    const { added } = await gainedBy({ directory: path, entries: [] });
    for (const entry of added) if (await holdsFile(childPath(path, entry.name), entry)) return true;
    return false;
  };
  for await (const { directory, added } of ahead(listings, { width: concurrencyOf(storage) }, gainedBy)) {
    for (const entry of added) {
      const path = childPath(directory, entry.name);
      await pauseOrStop(signal);
      if ((await matters(path)) && (await holdsFile(path, entry))) return true;
    }
  }
  return false;
}

interface Gain {
  readonly directory: string;
  readonly added: readonly Entry[];
}

function* addedTo(before: readonly Entry[], now: readonly Entry[]): Steps<Entry[]> {
  const known = new LargeMap<true>();
  yield* forEachInSteps(before, ({ name }) => known.set(name, true));
  return yield* filterInSteps(now, ({ name }) => !isHiddenName(name) && !known.get(name));
}
