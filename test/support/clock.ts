import { yieldIfDue } from '../../packages/core/src/index.ts';

/** Has `performance.now` read this clock until the function that it gives is awaited. */
export function replaceClock(now) {
  performance.now = now;
  return async () => {
    // Test files share the pacer, whose current turn would otherwise lie in the future.
    performance.now = () => Number.MAX_VALUE;
    const turn = yieldIfDue();
    delete performance.now;
    await turn;
  };
}
