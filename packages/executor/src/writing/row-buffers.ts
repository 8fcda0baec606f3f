import {
  addressOf,
  type Batch,
  byteSizeOf,
  concatBatches,
  type DataType,
  gatherInt32s,
  kernels,
  newInt32s,
  ownBatch,
  sliceBatch,
  takeBatch,
  withoutScratch,
  withScratch,
} from '@coppice/core';

/** The rows that wait for one partition, or for one bucket of it. */
export interface RowBuffer {
  readonly id: number;
  readonly batches: Batch[];
  rows: number;
  bytes: number;
  /** When it last got rows, on a clock that only orders. */
  filledAt: number;
}

/** What the objects of a vector cost besides its values. */
const VECTOR_OVERHEAD = 256;

/**
 * Holds rows by the id of their destination. Batches of mixed ids are dealt out many at a time,
 * since one batch over thousands of partitions would leave a sliver in each.
 */
export class RowBuffers {
  readonly #types: readonly DataType[];
  readonly #mostMixedBytes: number;
  readonly #buffers = new Map<number, RowBuffer>();
  #mixed: { readonly batch: Batch; readonly ids: Int32Array }[] = [];
  #mixedBytes = 0;
  #clock = 0;
  #dealtBytes = 0;

  constructor(types: readonly DataType[], mostMixedBytes: number) {
    this.#types = types;
    this.#mostMixedBytes = mostMixedBytes;
  }

  get byteSize(): number {
    return this.#dealtBytes + this.#mixedBytes;
  }

  /** Copies the batch, and gives the buffers that have grown. */
  add(batch: Batch, ids: Int32Array | number): RowBuffer[] {
    if (typeof ids !== 'number' && !areAlike(ids)) {
      // Grouping each batch while it is in the cache lets the deal read memory in order.
      const { order } = groupById([ids], ids.length);
      const mixed = { batch: ownBatch(takeBatch(batch, order)), ids: gatherInt32s(ids, order).slice() };
      this.#mixed.push(mixed);
      this.#mixedBytes += sizeOf(mixed.batch) + ids.byteLength;
      return this.#mixedBytes >= this.#mostMixedBytes ? this.#deal() : [];
    }
    // Earlier rows go first, so that each destination keeps the order of the input.
    const grown = this.#deal();
    this.#clock++;
    return [...grown, this.#push(typeof ids === 'number' ? ids : ids[0], ownBatch(batch))];
  }

  /** Every buffer with rows, those that are least likely to grow first. `isLast` promises that all will be taken. */
  all(isLast: boolean): RowBuffer[] {
    this.#deal(isLast);
    return [...this.#buffers.values()].sort((a, b) => a.filledAt - b.filledAt || b.bytes - a.bytes);
  }

  /** Gives up a buffer's rows, and leaves it empty. */
  take(buffer: RowBuffer): Batch[] {
    this.#buffers.delete(buffer.id);
    this.#dealtBytes -= buffer.bytes;
    buffer.rows = 0;
    buffer.bytes = 0;
    return buffer.batches.splice(0);
  }

  /** Each buffer gets a copy of its own, so that taking it frees memory, unless this is the last deal. */
  #deal(isLast = false): RowBuffer[] {
    const mixed = this.#mixed;
    if (mixed.length === 0) return [];
    this.#mixed = [];
    this.#mixedBytes = 0;
    this.#clock++;
    const rows = withoutScratch(() =>
      concatBatches(
        this.#types,
        mixed.map(({ batch }) => batch),
      ),
    );
    const { order, ends } = groupById(
      mixed.map(({ ids }) => ids),
      rows.length,
    );
    const dealt = isLast ? takeBatch(rows, order) : undefined;
    const bytesPerRow = sizeOf(rows) / rows.length;
    const grown: RowBuffer[] = [];
    for (let id = 0, start = 0; id < ends.length; start = ends[id++]) {
      const end = ends[id];
      if (end === start) continue;
      const copy = (): Batch => ownBatch(takeBatch(rows, order.subarray(start, end)));
      if (dealt) grown.push(this.#push(id, sliceBatch(dealt, start, end), Math.ceil(bytesPerRow * (end - start))));
      else grown.push(this.#push(id, withScratch(copy)));
    }
    return grown;
  }

  #push(id: number, batch: Batch, bytes = sizeOf(batch)): RowBuffer {
    const buffer = this.#buffers.get(id) ?? { id, batches: [], rows: 0, bytes: 0, filledAt: 0 };
    buffer.batches.push(batch);
    buffer.rows += batch.length;
    buffer.bytes += bytes;
    buffer.filledAt = this.#clock;
    this.#buffers.set(id, buffer);
    this.#dealtBytes += bytes;
    return buffer;
  }
}

function areAlike(ids: Int32Array): boolean {
  return withScratch(() => kernels().countEqual(addressOf(ids), ids.length, ids[0])) === ids.length;
}

/** A constant takes no room yet, but will when it is encoded. */
function sizeOf(batch: Batch): number {
  let bytes = byteSizeOf(batch) + VECTOR_OVERHEAD * batch.columns.length;
  for (const column of batch.columns) {
    if (column.kind !== 'constant') continue;
    const { value } = column;
    bytes += batch.length * (typeof value === 'string' || value instanceof Uint8Array ? 4 + value.length : 8);
  }
  return bytes;
}

/** A stable counting sort of the rows of all the parts. The rows of an id stop at its place in `ends`. */
function groupById(parts: readonly Int32Array[], length: number): { order: Int32Array; ends: Int32Array } {
  let highest = 0;
  for (const ids of parts) for (let i = 0; i < ids.length; i++) highest = Math.max(highest, ids[i]);
  const next = newInt32s(highest + 2).fill(0);
  for (const ids of parts) for (let i = 0; i < ids.length; i++) next[ids[i] + 1]++;
  for (let id = 0; id <= highest; id++) next[id + 1] += next[id];
  const order = newInt32s(length);
  let row = 0;
  for (const ids of parts) for (let i = 0; i < ids.length; i++) order[next[ids[i]]++] = row++;
  return { order, ends: next };
}
