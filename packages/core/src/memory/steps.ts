import { throwIfCancelled } from '../errors/common.ts';
import { collectLitter } from './collecting.ts';
import { yieldIfDue } from './pacer.ts';

/**
 * Long work that yields wherever it may pause. It is written once, and its caller chooses whether it does pause.
 * Work that an asynchronous caller has given something to wait for may also yield a promise.
 */
export type Steps<T> = Generator<void | Promise<void>, T, void>;

/** Work that is given up after this many turns has left enough to be worth a collection. */
const LEAST_LITTERING_TURNS = 5;

/** Runs the steps between the turns of other work, until they end or the signal is aborted. */
export async function inTurns<T>(steps: Steps<T>, signal: AbortSignal | undefined): Promise<T> {
  for (let step = steps.next(), turns = 0; ; step = steps.next()) {
    if (step.done) return step.value;
    if (step.value) await step.value;
    const turn = yieldIfDue();
    if (turn) {
      await turn;
      turns++;
    }
    if (signal?.aborted && turns >= LEAST_LITTERING_TURNS) collectLitter();
    throwIfCancelled(signal);
  }
}

/** For a caller that is synchronous. */
export function atOnce<T>(steps: Steps<T>): T {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

// biome-ignore lint/correctness/useYield: the work is already done
export function* noSteps<T>(result: T): Steps<T> {
  return result;
}

/** What `await` is to an asynchronous function. Only `inTurns` can run it. */
export function* awaited<T>(promise: Promise<T>): Steps<T> {
  const settled: PromiseSettledResult<T>[] = [];
  yield Promise.allSettled([promise]).then(([outcome]) => void settled.push(outcome));
  const [outcome] = settled;
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** Few, since one item may be a row with long arrays. A step itself costs about what one narrow row does. */
export const ITEMS_PER_STEP = 16;

export function* repeatInSteps(count: number, visit: (index: number) => void): Steps<void> {
  for (let i = 0; i < count; i++) {
    visit(i);
    if ((i + 1) % ITEMS_PER_STEP === 0) yield;
  }
}

export function forEachInSteps<T>(items: readonly T[], visit: (item: T) => void): Steps<void> {
  return repeatInSteps(items.length, (i) => visit(items[i]));
}

export function* filterInSteps<T>(items: readonly T[], keeps: (item: T) => boolean): Steps<T[]> {
  const kept: T[] = [];
  yield* forEachInSteps(items, (item) => keeps(item) && kept.push(item));
  return kept;
}

/** Those that pass the test and those that do not, each in their order. */
export function* splitInSteps<T>(items: readonly T[], test: (item: T) => boolean): Steps<[T[], T[]]> {
  const parts: [T[], T[]] = [[], []];
  yield* forEachInSteps(items, (item) => parts[test(item) ? 0 : 1].push(item));
  return parts;
}

export function* findInSteps<T>(items: readonly T[], matches: (item: T) => boolean): Steps<T | undefined> {
  for (let i = 0; i < items.length; i++) {
    if (matches(items[i])) return items[i];
    if ((i + 1) % ITEMS_PER_STEP === 0) yield;
  }
  return undefined;
}

export function* mapInSteps<T, U>(items: readonly T[], convert: (item: T) => U): Steps<U[]> {
  const converted: U[] = [];
  yield* forEachInSteps(items, (item) => converted.push(convert(item)));
  return converted;
}

/** `mapInSteps` for items that may be long work themselves. It may pause within each, and after it. */
export function* mapEachInSteps<T, U>(items: readonly T[], convert: (item: T, index: number) => Steps<U>): Steps<U[]> {
  const converted: U[] = [];
  for (let i = 0; i < items.length; i++) {
    converted.push(yield* convert(items[i], i));
    yield;
  }
  return converted;
}

const ITEMS_PER_RUN = 1024;

/** For items that cost less than a call each, such as names, which the visitor then loops over itself. */
export function* forEachRunInSteps<T>(items: readonly T[], visit: (run: readonly T[]) => void): Steps<void> {
  if (items.length <= ITEMS_PER_RUN) return visit(items);
  for (let at = 0; at < items.length; at += ITEMS_PER_RUN) {
    visit(items.slice(at, at + ITEMS_PER_RUN));
    yield;
  }
}

export function* joinInSteps<T>(
  items: readonly T[],
  separator: string,
  spell: (item: T) => string = String,
): Steps<string> {
  let joined: string | undefined;
  yield* forEachRunInSteps(items, (run) => {
    joined = (joined === undefined ? '' : joined + separator) + run.map((item) => spell(item)).join(separator);
  });
  return joined ?? '';
}

export function* sumInSteps<T>(items: readonly T[], measure: (item: T) => number): Steps<number> {
  let sum = 0;
  yield* forEachRunInSteps(items, (run) => {
    for (const item of run) sum += measure(item);
  });
  return sum;
}

const SORTED_AT_ONCE = 1024;
const MERGED_PER_STEP = 128;

/** A stable merge sort. */
export function* sortInSteps<T>(items: readonly T[], compare: (a: T, b: T) => number): Steps<T[]> {
  if (items.length <= SORTED_AT_ONCE) return items.toSorted(compare);
  const left = yield* sortInSteps(items.slice(0, items.length >> 1), compare);
  const right = yield* sortInSteps(items.slice(items.length >> 1), compare);
  const merged = items.slice();
  for (let at = 0, l = 0, r = 0; at < merged.length; at++) {
    const takesLeft = r === right.length || (l < left.length && compare(left[l], right[r]) <= 0);
    merged[at] = takesLeft ? left[l++] : right[r++];
    if (at % MERGED_PER_STEP === 0) yield;
  }
  return merged;
}

/** Keeps the first of equal items. A `Set` would do that too, but it grows in steps that take ever longer. */
export function* sortDistinctInSteps<T>(items: readonly T[], compare: (a: T, b: T) => number): Steps<T[]> {
  const distinct: T[] = [];
  yield* forEachInSteps(yield* sortInSteps(items, compare), (item) => {
    if (distinct.length === 0 || compare(distinct[distinct.length - 1], item) !== 0) distinct.push(item);
  });
  return distinct;
}
