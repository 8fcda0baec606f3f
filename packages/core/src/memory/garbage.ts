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

let isPromptDue = false;
let isRepeatDue = false;
/** Only a full collection calls it. One that was under way spares what was alive at its start, so another follows. */
const witness = new FinalizationRegistry<undefined>(promptSoon);

/** Has V8 collect this thread's garbage, once what is running now has unwound. */
export function collectSoon(): void {
  isRepeatDue = true;
  promptSoon();
}

function promptSoon(): void {
  if (!isPromptDue) setTimeout(prompt).unref();
  isPromptDue = true;
}

function prompt(): void {
  if (isRepeatDue) witness.register({}, undefined);
  [isPromptDue, isRepeatDue] = [false, false];
  try {
    Buffer.allocUnsafeSlow(PROMPT_BYTES);
  } catch {
    // V8 collects all that it can before it refuses a buffer.
  }
}
