import { inTurns, mapInSteps, pauseOrStop } from '@coppice/core';
import { ahead, baseName, commonFolder, concurrencyOf, hasGlobSyntax, isWebUrl } from '@coppice/storage';
import type { Parts } from './parts.ts';
import { namesBelow } from './scope.ts';
import { isHiddenName, isMarkerName, isStagingName } from './segments.ts';
import type { LakeEnvironment, LakeLocation } from './types.ts';

/**
 * Several paths are often all that a folder holds. So hidden files are left out, as in Spark, and so is what a writer
 * has staged, unless all the paths lie in there. Only markers go without a warning.
 */
export async function siftParts(
  { location, basePath, parts: given = [] }: LakeLocation,
  { storage, signal }: LakeEnvironment,
): Promise<Parts> {
  const paths = await inTurns(
    mapInSteps(given, (part) => part.location),
    signal,
  );
  const top = basePath ?? (await inTurns(commonFolder(paths), signal));
  const isData = async (path: string): Promise<boolean> => {
    if (isWebUrl(path)) return true;
    const isStaged = namesBelow(top, path).some(isStagingName);
    if (!isStaged && !isHiddenName(baseName(path))) return true;
    const found = await storage.stat(path);
    // A path that is missing is kept, so that it fails.
    if (found === undefined) return !(isStaged && hasGlobSyntax(path));
    return !isStaged && found.kind !== 'file';
  };

  const [parts, places, leftOut]: [LakeLocation[], number[], string[]] = [[], [], []];
  let place = 0;
  for await (const isKept of ahead(paths, { width: concurrencyOf(storage) }, isData)) {
    await pauseOrStop(signal);
    if (isKept) {
      parts.push(given[place]);
      places.push(place);
    } else if (!isMarkerName(baseName(paths[place]))) leftOut.push(paths[place]);
    place++;
  }
  return { location, parts, places, warnings: leftOut.length > 0 ? [leftOutWarning(leftOut)] : [] };
}

function leftOutWarning(paths: readonly string[]): string {
  const others = paths.length > 1 ? ` and ${paths.length - 1} more` : '';
  return (
    `Left out ${paths[0]}${others}: among several paths, hidden files and uncommitted writes are not data. ` +
    'To read one, give it as the only path, with no basePath.'
  );
}
