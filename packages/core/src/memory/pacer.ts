import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MILLISECONDS = 10;
let turnStarted = 0;
/** Settles when the last of those who wait has its turn. */
let lastInLine: Promise<void> = Promise.resolve();

/**
 * Lets timers, sockets and other queries run once this thread has computed for a while.
 * Long loops `await` this between steps: awaiting settled promises alone never leaves the current turn.
 * Each turn of the event loop resumes one waiter, so a turn is as short with many queries as with one.
 */
export function yieldIfDue(): Promise<void> | undefined {
  if (performance.now() - turnStarted < TURN_MILLISECONDS) return undefined;
  lastInLine = lastInLine.then(async () => {
    await nextTurn();
    turnStarted = performance.now();
  });
  return lastInLine;
}
