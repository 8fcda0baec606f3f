import { isDeepStrictEqual } from 'node:util';
import { CoppiceError } from '@coppice/core';
import type { CatalogState, StoredTable } from '../catalog/format.ts';
import { fullName } from '../catalog/names.ts';
import { findRelation } from '../catalog/warehouse.ts';
import type { StatementContext } from '../session/context.ts';

/** Refuses a write whose table has been dropped or replaced since it was planned, by whichever process. */
export async function checkStillStored(stored: StoredTable | undefined, context: StatementContext): Promise<void> {
  if (stored && !stillHolds(await context.catalog.warehouse(context).read(), stored)) throw tableGone(stored);
}

/** A table that was made again with the same definition counts, since the same files suit it. */
export function stillHolds(state: CatalogState, table: StoredTable): boolean {
  return isDeepStrictEqual(
    { ...findRelation(state, table), statistics: undefined },
    { ...table, statistics: undefined },
  );
}

export function tableGone(table: StoredTable): CoppiceError {
  return new CoppiceError({
    code: 'CONCURRENT_WRITE',
    message: `The table ${fullName(table)} was dropped or replaced while this statement ran, which has left it alone.`,
    hint: 'Run the statement again if it should apply to the catalog as it is now.',
  });
}
