import {
  type BytesVector,
  CACHED_BYTES,
  CoppiceError,
  copyRange,
  gatherInt32s,
  grown,
  newInt32s,
  PREFETCH_ROWS,
  prefetchWords,
  type Ranges,
  type Selection,
  sameBytes,
  viewOf,
} from '@coppice/core';
import { hashBytes } from './hash.ts';
import { ABSENT, fetchHomes, hasRoom, newSlots, place, probe, type Slots } from './slots.ts';

const MAX_BYTES = 2 ** 31 - 1;
const LINE_BYTES = 64;
/** The processor fetches the rest of a longer string by itself. */
const MOST_PREFETCHED_LINES = 3;
const places = new Int32Array(PREFETCH_ROWS);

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

  /** The id of each row. A NULL gets `ABSENT`, and so does a new string unless `inserts`. */
  resolve(vector: BytesVector, inserts: boolean): Int32Array {
    const ids = newInt32s(vector.length);
    const hashes = hashBytes(vector);
    const view = viewOf(vector.bytes);
    for (let start = 0; start < vector.length; start += PREFETCH_ROWS) {
      const end = Math.min(start + PREFETCH_ROWS, vector.length);
      if (inserts) this.#reserve(this.data.count + end - start);
      const homes = fetchHomes(this.data.slots, hashes, start, end);
      this.#prefetchStrings(homes, hashes.subarray(start, end));
      for (let row = start; row < end; row++) {
        const isNull = vector.valid !== null && vector.valid[row] === 0;
        ids[row] = isNull
          ? ABSENT
          : this.#find(view, vector.starts[row], vector.ends[row], hashes[row], homes[row - start], inserts);
      }
    }
    return ids;
  }

  /** Where the strings with these ids lie in `data.bytes`. */
  rangesOf(ids: Selection): Ranges {
    const { offsets } = this.data;
    return { starts: gatherInt32s(offsets, ids), ends: gatherInt32s(offsets.subarray(1), ids) };
  }

  /** Moves each home on to the first slot with its hash, and fetches the string there, which is most likely the one. */
  #prefetchStrings(homes: Int32Array, hashes: Int32Array): void {
    const count = hashes.length;
    const { slots, offsets, bytes } = this.data;
    if (bytes.length < CACHED_BYTES) return;
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 4));
    for (let i = 0; i < count; i++) {
      homes[i] = probe(slots, hashes[i], homes[i]);
      places[i] = Math.max(0, slots[homes[i] + 1] - 1);
    }
    prefetchWords(offsets, places, 0, count);
    for (let i = 0; i < count; i++) places[i] = Math.min(offsets[places[i]] >> 2, words.length - 1);
    const lines = Math.min(
      MOST_PREFETCHED_LINES,
      Math.ceil(offsets[this.data.count] / this.data.count / LINE_BYTES + 0.5),
    );
    for (let line = 0; line < lines; line++) {
      prefetchWords(words, places, 0, count);
      for (let i = 0; i < count; i++) places[i] = Math.min(places[i] + LINE_BYTES / 4, words.length - 1);
    }
  }

  #find(view: DataView, start: number, end: number, hash: number, home: number, inserts: boolean): number {
    const { slots, offsets } = this.data;
    const size = end - start;
    let at = home;
    for (; slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] !== hash) continue;
      const id = slots[at + 1] - 1;
      if (offsets[id + 1] - offsets[id] === size && sameBytes(view, start, this.#view, offsets[id], size)) return id;
    }
    if (!inserts) return ABSENT;
    slots[at] = hash;
    slots[at + 1] = this.data.count + 1;
    return this.#append(view, start, size, hash);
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
