import {
  type BytesVector,
  bytesVector,
  CACHED_BYTES,
  CoppiceError,
  copyRange,
  gatherInt32s,
  grown,
  newInt32s,
  PREFETCH_ROWS,
  prefetchRanges,
  type Ranges,
  type Selection,
  sameBytes,
  viewOf,
  withScratch,
} from '@coppice/core';
import { hashBytes } from './hash.ts';
import { ABSENT, fetchHomes, hasRoom, newSlots, place, probe, type Slots } from './slots.ts';

const MAX_BYTES = 2 ** 31 - 1;
const [stringStarts, stringEnds] = [new Int32Array(PREFETCH_ROWS), new Int32Array(PREFETCH_ROWS)];

export interface BytesTableData {
  count: number;
  /** The strings, end to end in the order of their ids. */
  bytes: Uint8Array;
  offsets: Int32Array;
  hashes: Int32Array;
  slots: Slots;
}

/** Gives each distinct string of bytes a dense id. */
export class BytesTable {
  readonly data: BytesTableData;
  #view: DataView;

  constructor(data?: BytesTableData) {
    this.data = data ?? {
      count: 0,
      bytes: new Uint8Array(0),
      offsets: new Int32Array(2),
      hashes: new Int32Array(0),
      slots: newSlots(0),
    };
    this.#view = viewOf(this.data.bytes);
  }

  get byteSize(): number {
    const { bytes, offsets, hashes, slots } = this.data;
    return bytes.byteLength + offsets.byteLength + hashes.byteLength + slots.byteLength;
  }

  /** Without the room to grow, which another thread has no use for. */
  get used(): BytesTableData {
    const { count, bytes, offsets, hashes, slots } = this.data;
    const text = bytes.subarray(0, offsets[count]);
    return { count, bytes: text, offsets: offsets.subarray(0, count + 1), hashes: hashes.subarray(0, count), slots };
  }

  /** The id of each row. A NULL gets `ABSENT`, and so does a new string unless `inserts`. */
  resolve(vector: BytesVector, inserts: boolean): Int32Array {
    const ids = newInt32s(vector.length);
    for (let start = 0; start < vector.length; start += PREFETCH_ROWS) {
      const end = Math.min(start + PREFETCH_ROWS, vector.length);
      const { type, valid, bytes, starts, ends } = vector;
      const block = bytesVector(
        type,
        valid?.subarray(start, end) ?? null,
        bytes,
        starts.subarray(start, end),
        ends.subarray(start, end),
      );
      if (inserts) this.#reserve(this.data.count + block.length);
      withScratch(() => this.#resolveBlock(block, inserts, ids.subarray(start, end)));
    }
    return ids;
  }

  #resolveBlock(block: BytesVector, inserts: boolean, ids: Int32Array): void {
    const { starts, ends, valid, length } = block;
    const { slots } = this.data;
    const view = viewOf(block.bytes);
    const hashes = hashBytes(block);
    const homes = fetchHomes(slots, hashes, 0, length);
    // The first slot with a row's hash most likely has its string.
    for (let row = 0; row < length; row++) ids[row] = slots[probe(slots, hashes[row], homes[row]) + 1] - 1;
    this.#prefetchStrings(ids);
    for (let row = 0; row < length; row++) {
      const id = ids[row];
      if (valid !== null && valid[row] === 0) ids[row] = ABSENT;
      else if (id === ABSENT ? inserts : !this.#isAt(id, view, starts[row], ends[row]))
        ids[row] = this.#find(view, starts[row], ends[row], hashes[row], homes[row], inserts);
    }
  }

  /** Where the strings with these ids lie in `data.bytes`. */
  rangesOf(ids: Selection): Ranges {
    const { offsets } = this.data;
    return { starts: gatherInt32s(offsets, ids), ends: gatherInt32s(offsets.subarray(1), ids) };
  }

  #prefetchStrings(ids: Int32Array): void {
    const { offsets, bytes } = this.data;
    if (bytes.length < CACHED_BYTES) return;
    for (let row = 0; row < ids.length; row++) {
      const id = Math.max(0, ids[row]);
      stringStarts[row] = offsets[id];
      stringEnds[row] = offsets[id + 1];
    }
    prefetchRanges(bytes, stringStarts, stringEnds, ids.length);
  }

  #isAt(id: number, view: DataView, start: number, end: number): boolean {
    const { offsets } = this.data;
    return (
      offsets[id + 1] - offsets[id] === end - start && sameBytes(view, start, this.#view, offsets[id], end - start)
    );
  }

  #find(view: DataView, start: number, end: number, hash: number, home: number, inserts: boolean): number {
    const { slots } = this.data;
    let at = home;
    for (; slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] === hash && this.#isAt(slots[at + 1] - 1, view, start, end)) return slots[at + 1] - 1;
    }
    if (!inserts) return ABSENT;
    slots[at] = hash;
    slots[at + 1] = this.data.count + 1;
    return this.#append(view, start, end - start, hash);
  }

  #append(source: DataView, start: number, size: number, hash: number): number {
    const { data } = this;
    const offset = data.offsets[data.count];
    if (offset + size > data.bytes.length) this.#reserveBytes(offset + size);
    copyRange(source, start, this.#view, offset, size);
    data.hashes[data.count] = hash;
    data.offsets[data.count + 1] = offset + size;
    return data.count++;
  }

  #reserve(count: number): void {
    const { data } = this;
    data.offsets = grown(data.offsets, count + 1);
    data.hashes = grown(data.hashes, count);
    if (hasRoom(data.slots, count)) return;
    data.slots = newSlots(count);
    place(data.slots, data.hashes.subarray(0, data.count), 0);
  }

  #reserveBytes(size: number): void {
    if (size > MAX_BYTES) {
      const message = 'The distinct values of one key need over 2 GiB.';
      throw new CoppiceError({ code: 'UNABLE_TO_ACQUIRE_MEMORY', message, hint: 'Use a shorter key, or fewer rows.' });
    }
    this.data.bytes = grown(this.data.bytes, size);
    this.#view = viewOf(this.data.bytes);
  }
}
