import { CoppiceError } from '@coppice/core';
import type { StatementContext } from '../session/context.ts';
import { type FolderWatch, type PendingWrite, touchesAny } from '../tables/folder-watches.ts';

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
  const touches = (locations: readonly string[]): Promise<boolean> =>
    touchesAny(own.location, locations, settings.access);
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
