import { threadHeap } from './heap.ts';
import { kernels } from './kernels.ts';
import { scratchAddress, withScratch } from './scratch.ts';

const WORD_BYTES = 8;
/** A shorter copy is not worth the detour. */
const LEAST_REALIGNED_BYTES = 2048;
/** Stays in the CPU's cache while it is realigned. And a worker can be ended between two pieces, but not within one. */
const PIECE_BYTES = 1 << 17;

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** Copies all of `source` into `target`, from the byte `offset` on. They must not overlap. */
export function copyInto(target: ArrayBufferView, source: ArrayBufferView, offset = 0): void {
  const from = bytesOf(source);
  const to = bytesOf(target).subarray(offset, offset + from.length);
  if (from.length <= PIECE_BYTES) {
    copyPiece(to, from);
    return;
  }
  for (let at = 0; at < from.length; at += PIECE_BYTES)
    copyPiece(to.subarray(at, at + PIECE_BYTES), from.subarray(at, at + PIECE_BYTES));
}

function copyPiece(target: Uint8Array, source: Uint8Array): void {
  if (source.length >= LEAST_REALIGNED_BYTES && isSlow(target, source)) withScratch(() => realign(target, source));
  else target.set(source);
}

/** To or from shared memory, such as the heap, V8 copies a byte at a time unless both sides are aligned alike. */
function isSlow(target: Uint8Array, source: Uint8Array): boolean {
  const isShared = target.buffer instanceof SharedArrayBuffer || source.buffer instanceof SharedArrayBuffer;
  return isShared && (target.byteOffset - source.byteOffset) % WORD_BYTES !== 0;
}

/** Only a kernel copies quickly between any two addresses, so a side outside the heap has a stand-in there. */
function realign(target: Uint8Array, source: Uint8Array): void {
  const [to, from] = [standInFor(target), standInFor(source)];
  if (from !== source) from.set(source);
  kernels().copyBytes(to.byteOffset, from.byteOffset, from.length);
  if (to !== target) target.set(to);
}

function standInFor(bytes: Uint8Array): Uint8Array {
  const heap = threadHeap();
  if (heap.holds(bytes)) return bytes;
  return heap.bytesAt(scratchAddress(bytes.length + WORD_BYTES) + (bytes.byteOffset % WORD_BYTES), bytes.length);
}
