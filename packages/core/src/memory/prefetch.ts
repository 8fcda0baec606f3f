// JavaScript has no prefetch instruction, and its checks make an ordinary loop too long for the processor to see
// the next row's cache miss coming. Eight loads in one statement do overlap, which makes random access to a large
// array about three times quicker. There is one function for each array type, so that each sees only one.

/** Rows are fetched and then used this many at a time, so that they are still in the nearest cache. */
export const PREFETCH_ROWS = 512;
/** A smaller array stays in the cache anyway. */
export const CACHED_BYTES = 1 << 19;

/** Keeps the compiler from dropping the loads. */
const sink = new Float64Array(1);

export function prefetchDoubles(array: Float64Array, at: Int32Array, start: number, end: number): void {
  if (array.byteLength < CACHED_BYTES) return;
  for (let i = start; i + 8 <= end; i += 8) {
    const first = array[at[i]] + array[at[i + 1]] + array[at[i + 2]] + array[at[i + 3]];
    sink[0] = first + array[at[i + 4]] + array[at[i + 5]] + array[at[i + 6]] + array[at[i + 7]];
  }
}

export function prefetchWords(array: Int32Array, at: Int32Array, start: number, end: number): void {
  if (array.byteLength < CACHED_BYTES) return;
  for (let i = start; i + 8 <= end; i += 8) {
    const first = array[at[i]] | array[at[i + 1]] | array[at[i + 2]] | array[at[i + 3]];
    sink[0] = first | array[at[i + 4]] | array[at[i + 5]] | array[at[i + 6]] | array[at[i + 7]];
  }
}

/** The first, middle and last byte of each range. The processor fetches the rest of a long one by itself. */
export function prefetchRanges(bytes: Uint8Array, starts: Int32Array, ends: Int32Array, count: number): void {
  for (let i = 0; i < count; i++) {
    const first = starts[i];
    const last = ends[i] - 1;
    if (first <= last) sink[0] = bytes[first] | bytes[(first + last) >>> 1] | bytes[last];
  }
}
