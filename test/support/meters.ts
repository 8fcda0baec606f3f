import { afterEach, beforeAll } from 'vitest';
import { replaceClock } from './clock.ts';

/** Gives `meterOf`. The clock then moves only with the calls that it counts, so a turn of 10 ms holds a known number. */
export function meteredClock() {
  let now = 1e9;
  const restorers = [];
  beforeAll(() => replaceClock(() => now));
  afterEach(() => {
    for (const restore of restorers.splice(0).reverse()) restore();
  });

  /** Counts the calls of a method that `counts` takes, in all and in the busiest turn of the event loop. */
  return function meterOf(object, method, counts = () => true, millisecondsEach = 0.1) {
    const original = object[method];
    const meter = { total: 0, most: 0 };
    let inTurn = 0;
    object[method] = function (...args) {
      if (counts(...args)) {
        if (inTurn === 0) setImmediate(() => (inTurn = 0));
        now += millisecondsEach;
        meter.total++;
        meter.most = Math.max(meter.most, ++inTurn);
      }
      return original.apply(this, args);
    };
    // A function such as BigInt has methods of its own.
    Object.setPrototypeOf(object[method], original);
    restorers.push(() => (object[method] = original));
    return meter;
  };
}
