import { collectSoon } from './garbage.ts';

// When the calling thread has V8 collect garbage. A full collection there also goes through the program's own heap.

/** Loaded on first need, which most processes never have. */
const v8 = (): typeof import('node:v8') => process.getBuiltinModule('node:v8');

const QUICK_HEAP_BYTES = 128 << 20;
/** In a larger heap it takes up to a second of CPU time, which only so large a share of it in buffers repays. */
const WORTHWHILE_SHARE = 1 / 4;

export function isHeapSmall(): boolean {
  return v8().getHeapStatistics().used_heap_size <= QUICK_HEAP_BYTES;
}

/** For what a query that was given up has left. */
export function collectLitter(): void {
  const { used_heap_size: heap, external_memory: buffers } = v8().getHeapStatistics();
  if (heap <= QUICK_HEAP_BYTES || buffers >= WORTHWHILE_SHARE * heap) collectSoon();
  else collectYoungSoon();
}

const BYTES_PER_COLLECTION = { young: 8 << 20, full: 512 << 20 } as const;
const uncollected = { young: 0, full: 0 };

/**
 * V8 does not count shared memory, so it has to be prompted to free what this thread has let go of. Most goes with the
 * young objects. A block that was read over many turns may have an old one, for which there is a rare full collection.
 */
export function noteFreed(bytes: number): void {
  uncollected.young += bytes;
  uncollected.full += bytes;
  if (uncollected.young >= BYTES_PER_COLLECTION.young) {
    uncollected.young = 0;
    collectYoungSoon();
  }
  if (uncollected.full >= BYTES_PER_COLLECTION.full) {
    uncollected.full = 0;
    collectSoon();
  }
}

const SLOTS_PER_FILLER = 8192;
const FILLER_BYTES = 8 * SLOTS_PER_FILLER;
/** Takes a few milliseconds. */
const FILLERS_PER_TURN = 256;

/** So that making them cannot be optimised away. */
const fillers: unknown[][] = [];
let nextTurn: NodeJS.Timeout | undefined;

/**
 * Has V8 collect this thread's young objects, once what is running now has unwound, by filling the room that is left for
 * them. Unlike a full collection, that is quick however large the heap is.
 */
function collectYoungSoon(): void {
  soon(() => {
    const spaces = v8().getHeapSpaceStatistics();
    const room = spaces.find(({ space_name }) => space_name === 'new_space')?.space_available_size ?? 0;
    fill(Math.floor(room / FILLER_BYTES) + 1);
  });
}

function fill(count: number): void {
  for (let i = 0; i < Math.min(count, FILLERS_PER_TURN); i++) fillers[0] = new Array(SLOTS_PER_FILLER);
  fillers.pop();
  if (count > FILLERS_PER_TURN) soon(() => fill(count - FILLERS_PER_TURN));
}

function soon(work: () => void): void {
  clearTimeout(nextTurn);
  nextTurn = setTimeout(work).unref();
}
