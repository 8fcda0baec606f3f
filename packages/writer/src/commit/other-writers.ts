import { setTimeout as sleep } from 'node:timers/promises';
import type { Access } from '@coppice/core';
import { Journal, storageFor } from '@coppice/storage';
import { isDead } from './write-id.ts';

/** Enough for a write that is about to commit. One that takes longer has yet to confirm, or died on another machine. */
const [CHECKS, PAUSE_MS] = [20, 50];

/**
 * Gives the writes of other threads and processes a moment to end. Each has a staging folder from before it confirms
 * until after it commits. It never fails, and a cancel only ends the wait.
 */
export async function afterOtherWriters(
  table: string,
  access: Access | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  const wait = async (): Promise<void> => {
    const journal = new Journal(storageFor(table, access, { signal }), table);
    for (let check = 0; check < CHECKS && !(await journal.contents()).writes.every(isDead); check++)
      await sleep(PAUSE_MS, undefined, { signal });
  };
  await wait().catch(() => undefined);
}
