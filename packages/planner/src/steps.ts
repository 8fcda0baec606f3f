import type { Steps } from '@coppice/core';

/** `mapInSteps` for items that may be long work themselves. It may pause within each, and after it. */
export function* mapEachInSteps<T, U>(items: readonly T[], convert: (item: T, index: number) => Steps<U>): Steps<U[]> {
  const converted: U[] = [];
  for (let i = 0; i < items.length; i++) {
    converted.push(yield* convert(items[i], i));
    yield;
  }
  return converted;
}
