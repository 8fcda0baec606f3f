import { CoppiceError } from '@coppice/core';
import { writesBeside } from '@coppice/executor';
import type { StatementContext } from '../session/context.ts';
import { type CacheOrigin, lacksWrite } from '../tables/cache-origin.ts';
import { touchesAny } from '../tables/folder-watches.ts';

/**
 * An overwrite notices the commits that follow its start. One that reads its own table from a cache must also know of
 * those since the cache was filled, or it would delete their rows.
 */
export async function checkCachedInput(
  caches: readonly CacheOrigin[],
  location: string,
  context: StatementContext,
): Promise<void> {
  const { access } = context.settings;
  // The caches have yet to hear of these.
  const others = writesBeside({ access, signal: context.signal });
  const touches = (locations: readonly string[]): Promise<boolean> => touchesAny(location, locations, access);
  for (const cache of caches) {
    const { watch } = cache;
    if (!(await touches(watch.locations))) continue;
    // That outdates every cache of the table, so the next action reads it again.
    if (await lacksWrite(cache, location, context)) await context.catalog.tables.outdate(location, context.settings);
    if (!watch.changed && !(await touches(others))) continue;
    throw new CoppiceError({
      code: 'CONCURRENT_WRITE',
      message: `This overwrite of ${location} reads a cache of that table, which lacks another write. Nothing was changed.`,
      path: location,
      hint: 'Run the overwrite again when no other write is under way. It then reads the table anew.',
    });
  }
}
