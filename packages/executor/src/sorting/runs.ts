import { type Arena, type Batch, byteSizeOf, concatBatches, takeBatch } from '@coppice/core';
import { type Parcel, packParcel } from '../exchange/parcel.ts';
import type { Piece } from '../exchange/piece.ts';
import { sortedRows } from './row-order.ts';
import type { SortLayout } from './sort-layout.ts';

/** The keys of every `stride`th row of a sorted run, and of its last. */
export interface RunIndex {
  readonly samples: Piece;
  readonly stride: number;
}

export interface Run extends RunIndex {
  readonly parcel: Parcel;
  readonly samples: Parcel;
}

/** Larger runs and ranges would miss the CPU's cache, and outgrow what a lane may compute ahead. */
export const MOST_SORTED_BYTES: number = 16 << 20;
const SAMPLES_PER_FULL_RUN = 1024;
const LEAST_STRIDE = 16;
const MOST_STRIDE = 256;

/** Sorts one thread's rows a stretch at a time. Rows that tie stay in the order in which they were added. */
export class RunBuilder {
  readonly #layout: SortLayout;
  readonly #runBytes: number;
  readonly #arena: Arena;
  #waiting: Batch[] = [];
  #bytes = 0;

  constructor(layout: SortLayout, runBytes: number, arena: Arena) {
    this.#layout = layout;
    this.#runBytes = runBytes;
    this.#arena = arena;
  }

  /** Gives a run if this fills one. */
  add(batch: Batch): Run[] {
    const rows = this.#layout.withKeys(batch);
    const copy = this.#arena.fill(() => concatBatches(this.#layout.types, [rows]));
    this.#waiting.push(copy);
    this.#bytes += byteSizeOf(copy);
    return this.#bytes >= this.#runBytes ? this.drain() : [];
  }

  drain(): Run[] {
    if (this.#waiting.length === 0) return [];
    const layout = this.#layout;
    const run = this.#arena.fill(() => {
      const rows = this.#waiting.length === 1 ? this.#waiting[0] : concatBatches(layout.types, this.#waiting);
      this.#waiting = [];
      const sorted = takeBatch(rows, sortedRows(layout.keysOf(rows), layout.keys, rows.length));
      const fullRunRows = (rows.length * this.#runBytes) / Math.max(1, this.#bytes);
      const stride = Math.max(LEAST_STRIDE, Math.min(MOST_STRIDE, Math.floor(fullRunRows / SAMPLES_PER_FULL_RUN)));
      const count = Math.ceil((rows.length - 1) / stride) + 1;
      const sampled = Int32Array.from({ length: count }, (_, i) => Math.min(i * stride, rows.length - 1));
      const keys = { length: rows.length, columns: layout.keysOf(sorted) };
      return { parcel: packParcel(sorted, [], 1), stride, samples: packParcel(takeBatch(keys, sampled), [], 1) };
    });
    this.#arena.release();
    this.#bytes = 0;
    return [run];
  }
}
