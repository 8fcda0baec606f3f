const NOTICED_BYTES = 8 << 20;
/** So large that the allocator maps it afresh, and since it is never touched it takes no real memory. */
const BALLAST_BYTES = 40 << 20;

let unnoticed = 0;

/**
 * V8 lets each thread pile up 64 MB or more of dead buffers, and does not count shared ones at all.
 * Under a small limit that would outweigh the live rows, so this has V8 see more than there is, and collect sooner.
 */
export function noteGarbage(bytes: number): void {
  unnoticed += bytes;
  if (unnoticed < NOTICED_BYTES) return;
  unnoticed = 0;
  Buffer.allocUnsafeSlow(BALLAST_BYTES);
}

/** V8 begins a collection, in small steps, once buffers have grown by 64 MiB since the last. */
const PROMPT_BYTES = 96 << 20;
/** A collection that is under way spares what was alive at its start, so a second one follows it. */
const COLLECTIONS = 2;
/** A prompt is lost if it comes while V8 is still freeing buffers, so it is repeated a few times. */
const MOST_PROMPTS = 8;
const MILLISECONDS_BETWEEN_PROMPTS = 30;

const left = { collections: 0, prompts: 0 };
let nextPrompt: NodeJS.Timeout | undefined;
let isWitnessed = false;
/** Only a full collection calls it. */
const witness = new FinalizationRegistry<undefined>(() => {
  isWitnessed = false;
  left.collections--;
  // Rows can stay reachable for some tens of milliseconds after their query, and would outlive two collections in a row.
  promptIn(MILLISECONDS_BETWEEN_PROMPTS);
});

/** Has V8 collect this thread's garbage, once what is running now has unwound. */
export function collectSoon(): void {
  [left.collections, left.prompts] = [COLLECTIONS, MOST_PROMPTS];
  promptIn(0);
}

function promptIn(milliseconds: number): void {
  clearTimeout(nextPrompt);
  if (left.collections > 0 && left.prompts > 0) nextPrompt = setTimeout(prompt, milliseconds).unref();
}

function prompt(): void {
  if (!isWitnessed) witness.register({}, undefined);
  isWitnessed = true;
  left.prompts--;
  promptIn(MILLISECONDS_BETWEEN_PROMPTS);
  try {
    Buffer.allocUnsafeSlow(PROMPT_BYTES);
  } catch {
    // V8 collects all that it can before it refuses a buffer.
  }
}

const EMPTY: readonly never[] = [];

/**
 * `[]` for code that runs for each file. Once the arrays from one literal have outlived a collection, V8 makes all later
 * ones old from the start, and only a full collection frees them and what they hold. It keeps no such record for a copy.
 */
export function newArray<T>(): T[] {
  return EMPTY.slice();
}
