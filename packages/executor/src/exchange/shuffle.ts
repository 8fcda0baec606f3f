import { type Batch, byteSizeOf, type DataType, throwIfCancelled } from '@coppice/core';
import type { QueryProfile } from '@coppice/planner';
import type { Budget } from '../memory/budget.ts';
import { recordSpill } from '../pipeline/profile.ts';
import { byteEndsOf, type Parcel } from './parcel.ts';
import { loadPiece, type Piece, slicePiece } from './piece.ts';
import { storeRows } from './stored-rows.ts';

/** V8 collects garbage by the memory that it knows of, and it does not count shared memory. */
const UNNOTICED_BYTES = 64 << 10;
/** So that a small query never goes to disk because a large one has taken the pool. */
const TRIFLING_SHARE = 1 / 256;
/** Holding less of the rows than this saves little reading, and the memory is of more use to others. */
const WORTHWHILE_SHARE = 1 / 2;

interface Kept extends Piece {
  readonly ends: Int32Array;
  readonly byteEnds: Float64Array;
}

/**
 * The parcels of all threads, in the order of their tasks. This is the one place where rows spill:
 * a parcel that the budget has no room for goes to the query's temporary file.
 */
export class Shuffle {
  readonly id: number | undefined;
  readonly #budget: Budget;
  readonly #profile: QueryProfile;
  readonly #signal: AbortSignal | undefined;
  #parcels: Kept[] = [];
  /** Never touched, so it takes no real memory. It makes V8 count the parcels, and so free them in time. */
  #ballast: Buffer[] = [];
  #reserved = 0;
  #isOnDisk = false;
  /** Those of the columns, once a parcel has come. */
  types: readonly DataType[] = [];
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
    const bytes = byteSizeOf(parcel.rows);
    const ballast = bytes > UNNOTICED_BYTES ? [Buffer.allocUnsafeSlow(bytes)] : [];
    if (this.#parcels.length === 0) this.types = parcel.rows.columns.map(({ type }) => type);
    this.rows += parcel.rows.length;
    this.bytes += bytes;
    // A view of the ends would keep all of the parcel's memory.
    const index = { bytes, ends: parcel.ends.slice(), byteEnds: byteEndsOf(parcel) };
    const isTrifle = this.bytes <= TRIFLING_SHARE * budget.limit;
    if (bytes === 0 || (!this.#isOnDisk && budget.reserve(bytes, isTrifle))) {
      this.#reserved += bytes;
      this.#ballast.push(...ballast);
      this.#parcels.push({ rows: parcel.rows, ...index });
      return;
    }
    this.#parcels.push(await this.#spilled({ rows: parcel.rows, ...index }));
    if (!this.#isOnDisk && this.#reserved < WORTHWHILE_SHARE * this.bytes) await this.#spillAll();
  }

  async #spillAll(): Promise<void> {
    this.#isOnDisk = true;
    for (const [i, parcel] of this.#parcels.entries()) this.#parcels[i] = await this.#spilled(parcel);
    this.#giveBack();
  }

  async #spilled(parcel: Kept): Promise<Kept> {
    const { rows, bytes } = parcel;
    if ('stored' in rows || bytes === 0) return parcel;
    recordSpill(this.#profile, this.id, bytes);
    return { ...parcel, rows: await storeRows(rows, this.#budget.file) };
  }

  #giveBack(): void {
    this.#budget.release(this.#reserved);
    this.#reserved = 0;
    this.#ballast = [];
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

  /** Gives its memory back. Pieces that were handed out stay valid. */
  release(): void {
    this.#giveBack();
    this.#parcels = [];
  }
}

function before(ends: Int32Array | Float64Array, partition: number): number {
  return partition === 0 ? 0 : ends[partition - 1];
}
