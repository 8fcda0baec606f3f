import type { Storage } from './storage.ts';

/** Enough to hide a round trip of tens of milliseconds behind the work on the replies. */
export const REQUESTS_AT_ONCE = 48;

export function concurrencyOf({ remote }: Pick<Storage, 'remote'>): number {
  return remote ? REQUESTS_AT_ONCE : 1;
}

/** Stops starting work at the first failure, which it throws once nothing is under way any more. */
export async function inParallel<T>(
  items: readonly T[],
  width: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  let next = 0;
  const takeTurns = async (): Promise<void> => {
    try {
      while (next < items.length && failures.length === 0) await work(items[next++]);
    } catch (error) {
      failures.push(error);
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, items.length) }, takeTurns));
  if (failures.length > 0) throw failures[0];
}

export interface Lead<T> {
  /** The most items that are started and not yet taken. */
  readonly width: number;
  /** No further item is started while those weigh `most` or more. */
  readonly weight?: { readonly of: (item: T) => number; readonly most: number };
}

/**
 * Maps items in order, working ahead of the reader. The lead grows by one with each result that is taken, so a
 * reader that stops early has wasted no more than it used. A failure is met in its turn, which may be never.
 */
export function ahead<T, Result>(
  items: AsyncIterable<T> | Iterable<T>,
  lead: Lead<T>,
  work: (item: T) => Promise<Result>,
): AsyncGenerator<Result> {
  return lead.width === 1 ? oneByOne(items, work) : overlapping(items, lead, work);
}

/** A disk would notice the bookkeeping of the other way. */
async function* oneByOne<T, Result>(
  items: AsyncIterable<T> | Iterable<T>,
  work: (item: T) => Promise<Result>,
): AsyncGenerator<Result> {
  for await (const item of items) yield work(item);
}

async function* overlapping<T, Result>(
  items: AsyncIterable<T> | Iterable<T>,
  { width, weight }: Lead<T>,
  work: (item: T) => Promise<Result>,
): AsyncGenerator<Result> {
  const source = Symbol.asyncIterator in items ? items[Symbol.asyncIterator]() : items[Symbol.iterator]();
  const started: { readonly result: Promise<Result>; readonly weight: number }[] = [];
  let held = 0;
  let lead = 1;
  let ended = false;
  let drawing: Promise<void> | undefined;
  const start = (result: Promise<Result>, itemWeight: number): void => {
    result.catch(() => undefined);
    started.push({ result, weight: itemWeight });
    held += itemWeight;
  };
  const drawOne = async (): Promise<void> => {
    try {
      const next = await source.next();
      if (next.done) ended = true;
      else if (!ended) start(work(next.value), weight?.of(next.value) ?? 0);
    } catch (error) {
      ended = true;
      start(Promise.reject(error), 0);
    }
  };
  // It goes on by itself, so that a slow source never holds back a result that is ready.
  const draw = (): void => {
    const hasRoom = started.length === 0 || (started.length < lead && held < (weight?.most ?? Infinity));
    if (ended || drawing || !hasRoom) return;
    drawing = drawOne().then(() => {
      drawing = undefined;
      draw();
    });
  };
  try {
    for (; ; lead = Math.min(width, lead + 1)) {
      draw();
      if (started.length === 0) await drawing;
      if (started.length === 0) return;
      const result = await started[0].result;
      held -= started.shift()?.weight ?? 0;
      yield result;
    }
  } finally {
    ended = true;
    // A source that is in the middle of an item ends only after it.
    const closing = Promise.resolve(source.return?.());
    if (drawing) closing.catch(() => undefined);
    else await closing;
  }
}
