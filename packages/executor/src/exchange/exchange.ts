import {
  type Arena,
  type Batch,
  byteSizeOf,
  type ColumnRef,
  compileExprs,
  concatBatches,
  type DataType,
  type EvalContext,
  type Expr,
  MOST_STAGED_ROWS,
  withScratch,
} from '@coppice/core';
import { type Parcel, packParcel } from './parcel.ts';

export interface ExchangeSpec {
  readonly keys: readonly Expr[];
  readonly partitions: number;
  /** The most that may wait for a parcel. */
  readonly taskBytes: number;
}

/** Rows wait until each partition would get about this much, since a piece costs the same however little it holds. */
const BYTES_PER_PIECE = 48 << 10;

/** Gathers one thread's rows into parcels. */
export class Exchange {
  readonly #types: readonly DataType[];
  readonly #keysOf: ReturnType<typeof compileExprs>;
  readonly #partitions: number;
  readonly #parcelBytes: number;
  readonly #arena: Arena;
  #waiting: Batch[] = [];
  #rows = 0;
  #bytes = 0;

  constructor(
    { keys, partitions, taskBytes }: ExchangeSpec,
    layout: readonly ColumnRef[],
    context: EvalContext,
    arena: Arena,
  ) {
    this.#types = layout.map(({ type }) => type);
    this.#keysOf = compileExprs(keys, layout, context);
    this.#partitions = partitions;
    this.#parcelBytes = Math.min(taskBytes, BYTES_PER_PIECE * partitions);
    this.#arena = arena;
  }

  /** Gives the earlier rows if they fill a parcel. */
  add(batch: Batch): Parcel[] {
    const isFull = this.#rows + batch.length > MOST_STAGED_ROWS || this.#bytes >= this.#parcelBytes;
    const parcels = isFull ? this.drain() : [];
    const copy = this.#arena.fill(() => concatBatches(this.#types, [batch]));
    this.#waiting.push(copy);
    this.#rows += copy.length;
    this.#bytes += byteSizeOf(copy);
    return parcels;
  }

  drain(): Parcel[] {
    if (this.#rows === 0) return [];
    const parcel = withScratch(() => {
      const rows = concatBatches(this.#types, this.#waiting);
      return packParcel(rows, this.#keysOf(rows), this.#partitions);
    });
    this.#arena.release();
    this.#waiting = [];
    this.#rows = 0;
    this.#bytes = 0;
    return [parcel];
  }
}
