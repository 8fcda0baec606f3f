import { CoppiceError } from '@coppice/core';
import { writesBeside } from '@coppice/executor';
import type { StatementContext } from '../session/context.ts';
import { type FolderWatch, touchesAny } from '../tables/folder-watches.ts';

/**
 * An overwrite notices the commits that follow its start. One that reads its own table from a cache must also know of
 * those since the cache was filled, or it would delete their rows.
 */
export async function checkCachedInput(
  caches: readonly FolderWatch[],
  location: string,
  { settings: { access }, signal }: StatementContext,
): Promise<void> {
  // The caches have yet to hear of these.
  const others = writesBeside({ access, signal });
  const touches = (locations: readonly string[]): Promise<boolean> => touchesAny(location, locations, access);
  for (const cache of caches) {
    if (!(await touches(cache.locations))) continue;
    if (!cache.changed && !(await touches(others))) continue;
    throw new CoppiceError({
      code: 'CONCURRENT_WRITE',
      message: `Another write ran beside this overwrite of ${location}, which reads a cache of that table. Nothing was changed.`,
      path: location,
      hint: 'Run the overwrite again once the other has ended.',
    });
  }
}
