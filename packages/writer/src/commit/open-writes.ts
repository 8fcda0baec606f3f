import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Access, throwIfCancelled } from '@coppice/core';
import { overlaps, realLocation } from '@coppice/storage';

// Deleting thousands of files takes longer than a cancel may, so a write can go on doing that after it has rejected.

export interface OpenWrite {
  readonly location: string;
  /** The same object for all that one connection does. */
  readonly access: Access | undefined;
  readonly signal: AbortSignal | undefined;
}

/** How long a cancelled write clears up before it rejects. For most, that is enough to leave nothing. */
const CLEARING_MILLISECONDS = 20;

/** Each with the promise that it has cleared up. */
const open = new Map<OpenWrite, Promise<void>>();

/** Gives the outcome once `clearUp`, which follows it and never fails, has ended. A cancelled write may fail sooner. */
export async function clearedUp<T>(write: OpenWrite, outcome: Promise<T>, clearUp: () => Promise<void>): Promise<T> {
  const cleared = outcome.then(clearUp, clearUp).finally(() => open.delete(write));
  open.set(write, cleared);
  const result = await outcome.catch(async (error: unknown) => {
    await untilAborted(cleared, write.signal);
    await Promise.race([cleared, sleep(CLEARING_MILLISECONDS, undefined, { ref: false })]);
    throw error;
  });
  await cleared;
  return result;
}

/** Waits for the cancelled writes in and above a folder, whose remains could be taken for a table. */
export function afterCancelledWrites(folder: string, signal: AbortSignal | undefined): Promise<void> {
  return afterWritesIn(folder, signal, (write) => write.signal?.aborted === true);
}

/** Waits for this process's writes in and above a folder. */
export async function afterWritesIn(
  folder: string,
  signal: AbortSignal | undefined,
  counts: (write: OpenWrite) => boolean = () => true,
): Promise<void> {
  const isInTheWay = async (write: OpenWrite): Promise<boolean> =>
    counts(write) &&
    overlaps(await realLocation(write.location, write.access), await realLocation(folder, write.access));
  await untilAborted(allCleared(isInTheWay), signal);
  throwIfCancelled(signal);
}

/** Waits for every write of a connection. */
export function afterWritesOf(access: Access): Promise<void> {
  return allCleared((write) => write.access === access);
}

async function allCleared(counts: (write: OpenWrite) => boolean | Promise<boolean>): Promise<void> {
  await Promise.all([...open].map(async ([write, cleared]) => (await counts(write)) && cleared));
}

async function untilAborted(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  if (!signal?.aborted) await Promise.race(signal ? [work, once(signal, 'abort')] : [work]);
}
