import { setImmediate } from 'node:timers';
import { throwIfCancelled } from '../errors/common.ts';

const TURN_MILLISECONDS = 10;
/** The time before a pause may have been the program's own, so no waiter is put back by more than this. */
const MOST_CHARGED_MILLISECONDS = 250;

let turnStarted = 0;
let chargedUntil = 0;
/** The place of the latest to be resumed. Places count the milliseconds that each waiter has had. */
let served = 0;
/** In the order of their places. */
const line: { readonly place: number; resume(): void }[] = [];

/**
 * Lets timers, sockets and other queries run once this thread has computed for a while.
 * Long loops `await` this between steps: awaiting settled promises alone never leaves the current turn.
 * Each turn of the event loop resumes one waiter, so a turn is as short with many queries as with one.
 * Whoever took a long step waits until the others have had as much time.
 */
export function yieldIfDue(): Promise<void> | undefined {
  const now = performance.now();
  if (now - turnStarted < TURN_MILLISECONDS) return undefined;
  // With nobody in line, the thread may have been idle.
  const place = served + (line.length === 0 ? 0 : Math.min(MOST_CHARGED_MILLISECONDS, now - chargedUntil));
  chargedUntil = now;
  if (line.length === 0) setImmediate(resumeFirst);
  return new Promise((resume) => {
    line.splice(line.findLastIndex((other) => other.place <= place) + 1, 0, { place, resume });
  });
}

/** The same, and the place at which a cancelled loop stops. */
export async function pauseOrStop(signal: AbortSignal | undefined): Promise<void> {
  await yieldIfDue();
  throwIfCancelled(signal);
}

function resumeFirst(): void {
  const [first] = line.splice(0, 1);
  if (line.length > 0) setImmediate(resumeFirst);
  served = first.place;
  turnStarted = performance.now();
  chargedUntil = turnStarted;
  first.resume();
}
