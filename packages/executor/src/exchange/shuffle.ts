import { type Batch, byteSizeOf } from '@coppice/core';
import { type Parcel, pieceOf } from './parcel.ts';

/** V8 collects garbage by the memory that it knows of, and it does not count shared memory. */
const UNNOTICED_BYTES = 64 << 10;

/** The parcels of all threads, in the order of their tasks. */
export class Shuffle<Held extends Parcel = Parcel> {
  readonly parcels: Held[] = [];
  /** Never touched, so it takes no real memory. It makes V8 count the parcels, and so free them in time. */
  readonly #ballast: Buffer[] = [];
  rows = 0;
  bytes = 0;

  add(parcel: Held): void {
    const bytes = byteSizeOf(parcel.rows);
    this.parcels.push(parcel);
    if (bytes > UNNOTICED_BYTES) this.#ballast.push(Buffer.allocUnsafeSlow(bytes));
    this.rows += parcel.rows.length;
    this.bytes += bytes;
  }

  /** Every row, in no useful order. */
  get batches(): Batch[] {
    return this.parcels.map(({ rows }) => rows);
  }

  share(partition: number): Batch[] {
    return this.parcels.map((parcel) => pieceOf(parcel, partition)).filter(({ length }) => length > 0);
  }
}
