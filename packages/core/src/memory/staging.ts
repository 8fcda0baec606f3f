import { copyInto } from './copy.ts';
import { threadHeap } from './heap.ts';
import { scratchAddress, withScratch } from './scratch.ts';

// Kernels reach only the heap. A pipeline's arrays are there already, and others are copied.

/** Where a kernel can read the array, or 0 for none. For use inside `writeWith`. */
export function addressOf(array: ArrayBufferView | null): number {
  if (array === null) return 0;
  if (threadHeap().holds(array)) return array.byteOffset;
  const address = scratchAddress(array.byteLength);
  copyInto(threadHeap().bytesAt(address, array.byteLength), array);
  return address;
}

/** Runs a kernel that changes `output`, given its address. Nothing that matters may follow `output` in its block. */
export function writeWith<T>(output: ArrayBufferView, run: (address: number) => T): T {
  return withScratch(() => {
    if (threadHeap().holds(output)) return run(output.byteOffset);
    const address = addressOf(output);
    const result = run(address);
    copyInto(output, threadHeap().bytesAt(address, output.byteLength));
    return result;
  });
}

/** Longer arrays are not worth staging: the heap never shrinks. */
export const MOST_STAGED_ROWS = 1 << 17;

/** Below this, a call into wasm costs more than it saves. Planning stays below it, and so never loads the kernels. */
export const LEAST_STAGED_ROWS = 64;

export function suitsKernels(rows: number): boolean {
  return rows >= LEAST_STAGED_ROWS && rows <= MOST_STAGED_ROWS;
}
