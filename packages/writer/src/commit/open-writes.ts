import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Access, throwIfCancelled } from '@coppice/core';
import { overlaps, realLocation } from '@coppice/storage';

// The writes that this thread has under way, on any connection.

export interface OpenWrite {
  readonly location: string;
  /** The same object for all that one connection does. */
  readonly access: Access | undefined;
  /** Likewise for one statement. */
  readonly signal: AbortSignal | undefined;
  /** It takes the folder from its table, so no other write there may run beside it. */
  readonly isExclusive?: boolean;
}

/** How long a cancelled write clears up before it rejects. For most, that is enough to leave nothing. */
const CLEARING_MILLISECONDS = 20;

/** Each with the promise that it has ended. */
const open = new Map<OpenWrite, Promise<void>>();

/**
 * Runs `work` as an open write, after those in its way. Each waits only for earlier ones, so none waits for ever
 * unless calls are nested. A cancel only ends the wait.
 */
export function inOrder<T>(write: OpenWrite, work: () => Promise<T>): Promise<T> {
  const earlier = allEndedIn(write.location, (other) => Boolean(write.isExclusive || other.isExclusive));
  const outcome = untilAborted(earlier, write.signal).then(work);
  keepOpen(write, outcome);
  return outcome;
}

/**
 * Gives the outcome once `clearUp`, which follows it and never fails, has ended. Deleting thousands of files takes
 * longer than a cancel may, so a cancelled write can go on doing that after it has rejected.
 */
export async function clearedUp<T>(write: OpenWrite, outcome: Promise<T>, clearUp: () => Promise<void>): Promise<T> {
  const cleared = keepOpen(write, outcome.then(clearUp, clearUp));
  const result = await outcome.catch(async (error: unknown) => {
    await untilAborted(cleared, write.signal);
    await Promise.race([cleared, sleep(CLEARING_MILLISECONDS, undefined, { ref: false })]);
    throw error;
  });
  await cleared;
  return result;
}

/** Waits for the cancelled writes in and above a folder, whose remains could be taken for a table. */
export async function afterCancelledWrites(folder: string, signal: AbortSignal | undefined): Promise<void> {
  await untilAborted(
    allEndedIn(folder, (write) => write.signal?.aborted === true),
    signal,
  );
  throwIfCancelled(signal);
}

/** Waits for every write of a connection. */
export function afterWritesOf(access: Access): Promise<void> {
  return allEnded((write) => write.access === access);
}

/** Where the other statements of the same connection are writing. */
export function writesBeside({ access, signal }: Pick<OpenWrite, 'access' | 'signal'>): string[] {
  return [...open.keys()].flatMap((write) =>
    write.access === access && write.signal !== signal ? write.location : [],
  );
}

function keepOpen(write: OpenWrite, work: Promise<unknown>): Promise<void> {
  const end = (): void => void open.delete(write);
  const ended = work.then(end, end);
  open.set(write, ended);
  return ended;
}

function allEndedIn(folder: string, counts: (write: OpenWrite) => boolean): Promise<void> {
  return allEnded(
    async (write) =>
      counts(write) &&
      overlaps(await realLocation(write.location, write.access), await realLocation(folder, write.access)),
  );
}

async function allEnded(counts: (write: OpenWrite) => boolean | Promise<boolean>): Promise<void> {
  await Promise.all([...open].map(async ([write, ended]) => (await counts(write)) && ended));
}

async function untilAborted(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  if (!signal?.aborted) await Promise.race(signal ? [work, once(signal, 'abort')] : [work]);
}
