import { CoppiceError } from '@coppice/core';
import type { StatementContext } from '../session/context.ts';
import { apartFrom, type FolderWatch, type PendingWrite } from '../tables/folder-watches.ts';

/**
 * An overwrite notices the commits that follow its start. One that reads its own table from a cache must also know of
 * those since the cache was filled, or it would delete their rows.
 */
export async function checkCachedInput(
  caches: readonly FolderWatch[],
  own: PendingWrite,
  { catalog, settings }: StatementContext,
): Promise<void> {
  const others = [...catalog.tables.watches.pending].filter((write) => write !== own);
  const touches = async (locations: readonly string[]): Promise<boolean> => {
    const apart = await apartFrom(own.location, locations, settings.access);
    return locations.some((location) => !apart.has(location));
  };
  for (const cache of caches) {
    if (!(await touches(cache.locations))) continue;
    if (!cache.changed && !(await touches(others.map(({ location }) => location)))) continue;
    throw new CoppiceError({
      code: 'CONCURRENT_WRITE',
      message: `Another write ran beside this overwrite of ${own.location}, which reads a cache of that table. Nothing was changed.`,
      path: own.location,
      hint: 'Run the overwrite again once the other has ended.',
    });
  }
}
