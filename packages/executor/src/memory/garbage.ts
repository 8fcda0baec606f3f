const STEP_BYTES = 8 << 20;
/** So large that the allocator maps it afresh, and since it is never touched it takes no real memory. */
const BALLAST_BYTES = 40 << 20;

let unnoticed = 0;

/**
 * V8 lets each thread pile up 64 MB or more of dead buffers, and does not count shared ones at all.
 * Under a small limit that would outweigh the live rows, so this has V8 see more than there is, and collect sooner.
 */
export function noteGarbage(bytes: number): void {
  unnoticed += bytes;
  if (unnoticed < STEP_BYTES) return;
  unnoticed = 0;
  Buffer.allocUnsafeSlow(BALLAST_BYTES);
}
