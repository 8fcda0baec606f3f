import {
  type Batch,
  type ColumnRef,
  concat,
  concatBatches,
  DICTIONARY_TO_BATCH,
  type FlatVector,
  flatSizeOf,
  LIGHT_BYTES,
  own,
  sliceBatch,
  type Vector,
  withoutScratch,
} from '@coppice/core';
import { parcelOf } from '../exchange/parcel.ts';
import type { CollectSpec, Output, SinkState } from './pipeline.ts';
import type { Sink } from './sinks.ts';
import type { Strides } from './strides.ts';

/** Joining batches flattens them, so where their encodings matter only shorter ones are joined. */
const LEAST_ENCODED_ROWS = 256;
const MOST_JOINED_BYTES = LIGHT_BYTES / 2;

/** Sends rows on as they come, joining the slivers that a selective filter leaves. */
export class Collector implements Sink {
  readonly #layout: readonly ColumnRef[];
  readonly #limit: number;
  readonly #keepsEncodings: boolean;
  readonly #inParcels: boolean;
  readonly #leastRows: number;
  readonly #strides: Strides;
  readonly #send: (output: Output) => void;
  /** Batches that shared a dictionary share its copy, so what is computed on it serves them all. */
  readonly #dictionaries = new WeakMap<FlatVector, FlatVector>();
  #pending: Batch[] = [];
  #pendingRows = 0;
  #pendingBytes = 0;
  #requestRows = 0;

  constructor(
    spec: CollectSpec,
    layout: readonly ColumnRef[],
    batchRows: number,
    strides: Strides,
    send: (output: Output) => void,
  ) {
    this.#layout = layout;
    this.#limit = spec.limit ?? Infinity;
    this.#keepsEncodings = spec.keepsEncodings ?? false;
    this.#inParcels = spec.inParcels ?? false;
    this.#leastRows = Math.min((spec.batchRows ?? batchRows) / 2, spec.keepsEncodings ? LEAST_ENCODED_ROWS : Infinity);
    this.#strides = strides;
    this.#send = send;
  }

  get satisfied(): boolean {
    return this.#requestRows >= this.#limit;
  }

  add(batch: Batch): void {
    const length = Math.min(batch.length, this.#limit - this.#requestRows);
    const rows = { length, columns: sliceBatch(batch, 0, length).columns.map((column) => this.#own(column)) };
    const bytes = rows.columns.reduce((sum, column) => sum + flatSizeOf(column), 0);
    this.#strides.noteCopied(bytes);
    if ((this.#keepsEncodings && length >= this.#leastRows) || this.#pendingBytes + bytes > MOST_JOINED_BYTES)
      this.#sendPending();
    this.#pending.push(rows);
    this.#pendingRows += length;
    this.#pendingBytes += bytes;
    this.#requestRows += length;
    if (this.#pendingRows >= this.#leastRows) this.#sendPending();
  }

  flush(): void {
    this.#sendPending();
    this.#requestRows = 0;
  }

  finish(): Iterable<Output> {
    return [];
  }

  state(): SinkState {
    return { rows: 0, bytes: 0 };
  }

  #own(vector: Vector): Vector {
    if (!this.#keepsEncodings || vector.kind !== 'dictionary') return own(vector);
    const { type, length, valid, codes, dictionary: shared } = vector;
    if (shared.length > DICTIONARY_TO_BATCH * length) return own(vector);
    const dictionary = this.#dictionaries.get(shared) ?? withoutScratch(() => concat(shared.type, [shared]));
    this.#dictionaries.set(shared, dictionary);
    return { kind: 'dictionary', type, length, valid: valid?.slice() ?? null, codes: codes.slice(), dictionary };
  }

  #sendPending(): void {
    if (this.#pendingRows === 0) return;
    const pending = this.#pending;
    const types = this.#layout.map((column) => column.type);
    const batch = pending.length === 1 ? pending[0] : withoutScratch(() => concatBatches(types, pending));
    this.#pending = [];
    this.#pendingRows = 0;
    this.#pendingBytes = 0;
    this.#send(
      this.#inParcels
        ? { kind: 'parcel', parcel: parcelOf(batch) }
        : { kind: 'batch', batch: { ...batch, isOwned: true } },
    );
  }
}
