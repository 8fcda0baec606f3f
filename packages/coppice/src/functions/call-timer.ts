import type { CallCost } from '@coppice/core';

/** What is assumed of a function that has never been called. */
const UNTIMED_MILLISECONDS = 0.3;
/** Reading the clock costs as much as a quick call, so it is read about this often. */
const TIMED_EVERY_MILLISECONDS = 0.02;
const MOST_UNTIMED_CALLS = 64;
/** The share of the estimate that outlasts one quicker call. */
const RETAINED = 0.75;

/** Keeps how long a function's calls take. It believes a slow call at once, and quick ones by degrees. */
export class CallTimer implements CallCost {
  millisecondsPerCall: number = UNTIMED_MILLISECONDS;
  #sinceTimed = 0;

  call<Args, Result>(body: (args: Args) => Result, args: Args): Result {
    this.#sinceTimed += this.millisecondsPerCall;
    if (this.#sinceTimed < TIMED_EVERY_MILLISECONDS) return body(args);
    const start = performance.now();
    const result = body(args);
    const least = TIMED_EVERY_MILLISECONDS / MOST_UNTIMED_CALLS;
    this.millisecondsPerCall = Math.max(least, performance.now() - start, RETAINED * this.millisecondsPerCall);
    this.#sinceTimed = 0;
    return result;
  }
}
