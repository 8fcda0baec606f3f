import { CoppiceError } from '@coppice/core';
import { Journal } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import type { Resolution } from '../tables/open-tables.ts';

/**
 * Has the cluster `list` these tables, and fails if it may have seen the old and the new files of a commit together.
 * Spark does not read a journal, so it is read here, before and after.
 */
export async function listSteadily(
  tables: Iterable<Resolution>,
  context: StatementContext,
  list: () => Promise<unknown>,
): Promise<void> {
  const journals = [...tables].flatMap(({ open }) => {
    if (open.kind !== 'lake' || open.table.snapshot) return [];
    const { location, schemaDeclared } = open.table;
    const { storage } = context.catalog.tables.environment(location, context);
    // A declared schema is how to name a bucket that only the cluster can reach.
    return storage.remote && schemaDeclared ? [] : new Journal(storage, location);
  });
  const numbers = await Promise.all(journals.map(appliedNumber));
  await list();
  const now = await Promise.all(journals.map((journal) => journal.number()));
  const changed = journals.find((_, i) => now[i] !== numbers[i]);
  if (changed) fail(changed, 'was committed while the cluster was listing it', 'Run the query again.');
}

async function appliedNumber(journal: Journal): Promise<number> {
  const { number, pending } = await journal.head();
  const hint = 'Run the query again. If the writer has died, the next write to the table finishes its commit.';
  if (pending) fail(journal, 'is still moving its files, so the cluster would read old and new rows together', hint);
  return number;
}

function fail({ table: path }: Journal, fault: string, hint: string): never {
  throw new CoppiceError({ code: 'CONCURRENT_WRITE', message: `A write to ${path} ${fault}.`, path, hint });
}
