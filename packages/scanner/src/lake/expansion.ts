import { filterInSteps, forEachInSteps, inTurns, pauseOrStop, splitInSteps } from '@coppice/core';
import { alternativesOf, childPath } from '@coppice/storage';
import { namesBelow, wildcardScope } from './scope.ts';
import { isHiddenName } from './segments.ts';
import type { LakeEnvironment } from './types.ts';

/** What matches `pattern` below `prefix`. A hidden name counts only where the alternative that matched spells its start. */
export async function expand(
  prefix: string,
  pattern: string,
  { storage, signal }: Pick<LakeEnvironment, 'storage' | 'signal'>,
): Promise<string[]> {
  const matched = await storage.glob(childPath(prefix, pattern));
  const isHidden = (match: string): boolean => namesBelow(prefix, match).some(isHiddenName);
  const [hidden, plain] = await inTurns(splitInSteps(matched, isHidden), signal);
  if (hidden.length === 0) return plain;

  const spelled = new Set<string>();
  for (const alternative of alternativesOf(pattern)) {
    await pauseOrStop(signal);
    const names = namesBelow('', alternative);
    if (!names.some(isHiddenName)) continue;
    // The storage decides what matches, so stars are enough to tell which name each wildcard stood for.
    const scope = wildcardScope(names.map((name) => (name === '**' ? name : name.replace(/(?:[*?]|\[.+?\])+/g, '*'))));
    const note = (match: string): void => {
      const trail = namesBelow(prefix, match);
      const directory = trail.slice(0, -1).reduce((outer, name) => outer.enter(name), scope);
      if (directory.admits(trail[trail.length - 1])) spelled.add(match);
    };
    const own = alternative === pattern ? hidden : await storage.glob(childPath(prefix, alternative));
    await inTurns(forEachInSteps(own, note), signal);
  }
  const isSpelled = (match: string): boolean => spelled.has(match);
  return [...plain, ...(await inTurns(filterInSteps(hidden, isSpelled), signal))];
}
