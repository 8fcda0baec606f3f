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
export function collectYoungSoon(): void {
  soon(() => {
    const spaces = process.getBuiltinModule('node:v8').getHeapSpaceStatistics();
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
