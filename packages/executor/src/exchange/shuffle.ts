import { type Batch, type DataType, throwIfCancelled } from '@coppice/core';
import type { QueryProfile } from '@coppice/planner';
import type { Budget } from '../memory/budget.ts';
import { recordSpill } from '../pipeline/profile.ts';
import type { Parcel } from './parcel.ts';
import { blocksOf, loadPiece, type Piece, slicePiece } from './piece.ts';
import type { StoredRows } from './stored-rows.ts';

/** So that a small query never goes to disk because a large one has taken the pool. */
const TRIFLING_SHARE = 1 / 256;
/** Holding less of the rows than this saves little reading, and the memory is of more use to others. */
const WORTHWHILE_SHARE = 1 / 2;

type Kept = Parcel<StoredRows>;

/**
 * The parcels of all threads, in the order of their tasks. This is the one place where rows spill:
 * a parcel that the budget has no room for goes to the query's temporary file.
 */
export class Shuffle {
  readonly id: number | undefined;
  readonly #budget: Budget;
  readonly #profile: QueryProfile;
  readonly #signal: AbortSignal | undefined;
  readonly #parcels: Kept[] = [];
  #reserved = 0;
  #isOnDisk = false;
  rows = 0;
  bytes = 0;

  /** `id` is the operator that spilled bytes are put down to. */
  constructor(
    id: number | undefined,
    { budget, profile, signal }: { budget: Budget; profile: QueryProfile; signal?: AbortSignal },
  ) {
    this.id = id;
    this.#budget = budget;
    this.#profile = profile;
    this.#signal = signal;
  }

  async add(parcel: Parcel): Promise<void> {
    const budget = this.#budget;
    const { rows, bytes } = parcel;
    this.rows += rows.length;
    this.bytes += bytes;
    const isTrifle = this.bytes <= TRIFLING_SHARE * budget.limit;
    if (bytes === 0 || (!this.#isOnDisk && budget.reserve(bytes, isTrifle))) {
      this.#reserved += bytes;
      this.#parcels.push(parcel);
      return;
    }
    this.#parcels.push(await this.#spilled(parcel));
    if (!this.#isOnDisk && this.#reserved < WORTHWHILE_SHARE * this.bytes) await this.#spillAll();
  }

  async #spillAll(): Promise<void> {
    this.#isOnDisk = true;
    for (const [i, parcel] of this.#parcels.entries()) this.#parcels[i] = await this.#spilled(parcel);
    this.#giveBack();
  }

  async #spilled(parcel: Kept): Promise<Kept> {
    const { rows, bytes } = parcel;
    if ('path' in rows.place || bytes === 0) return parcel;
    recordSpill(this.#profile, this.id, bytes);
    const place = await this.#budget.file.append(new Uint8Array(rows.place.buffer));
    this.#budget.vault.release(rows.place);
    return { ...parcel, rows: { ...rows, place } };
  }

  #giveBack(): void {
    this.#budget.release(this.#reserved);
    this.#reserved = 0;
  }

  /** Those of the columns, once a parcel has come. */
  get types(): DataType[] {
    return this.#parcels.at(0)?.rows.columns.map(({ type }) => type) ?? [];
  }

  get partitions(): number {
    return this.#parcels.at(0)?.ends.length ?? 0;
  }

  /** Each parcel as a whole. */
  get pieces(): Piece[] {
    return this.#parcels.map(({ rows, bytes }) => ({ rows, bytes }));
  }

  /** Every row, on this thread. What was spilled is read again for each loop, a parcel at a time. */
  *[Symbol.iterator](): Iterator<Batch> {
    for (const parcel of this.#parcels) {
      throwIfCancelled(this.#signal);
      if (parcel.rows.length > 0) yield loadPiece(parcel);
    }
  }

  /** How much the partitions `from` up to `to` hold. */
  measure(from: number, to: number): { rows: number; bytes: number } {
    let [rows, bytes] = [0, 0];
    for (const { ends, byteEnds } of this.#parcels) {
      rows += before(ends, to) - before(ends, from);
      bytes += before(byteEnds, to) - before(byteEnds, from);
    }
    return { rows, bytes };
  }

  /** The rows of the partitions `from` up to `to`. */
  share(from: number, to: number): Piece[] {
    return this.#parcels.flatMap((parcel) => {
      const { ends, byteEnds } = parcel;
      const [start, end] = [before(ends, from), before(ends, to)];
      return start < end ? [slicePiece(parcel, start, end, before(byteEnds, to) - before(byteEnds, from))] : [];
    });
  }

  /** Gives its memory back. The pieces of tasks that have been drawn stay valid until those have run. */
  release(): void {
    this.#giveBack();
    for (const block of blocksOf(this.#parcels.splice(0))) this.#budget.vault.release(block);
  }
}

function before(ends: Int32Array | Float64Array, partition: number): number {
  return partition === 0 ? 0 : ends[partition - 1];
}
