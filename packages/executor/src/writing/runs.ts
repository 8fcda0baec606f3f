import type { Batch } from '@coppice/core';

/** The rows of one row group. */
export interface Run {
  /** Of its destination. */
  readonly id: number;
  readonly batches: readonly Batch[];
  readonly startsFile: boolean;
  readonly endsFile?: boolean;
}

const BUNDLE_BYTES = 512 << 10;

/**
 * Gathers small runs to be encoded together, since a call to the encoder costs as much as a thousand values.
 * It cuts row groups at one length only, but among thousands of small partitions most lengths recur.
 */
export class Bundles {
  readonly #byRows = new Map<number, { readonly runs: Run[]; bytes: number }>();

  /** Gives the run's bundle if it is now full. */
  add(run: Run, rows: number, bytes: number): Run[] | undefined {
    const bundle = this.#byRows.get(rows) ?? { runs: [], bytes: 0 };
    bundle.runs.push(run);
    bundle.bytes += bytes;
    this.#byRows.set(rows, bundle);
    if (bundle.bytes < BUNDLE_BYTES) return undefined;
    this.#byRows.delete(rows);
    return bundle.runs;
  }

  rest(): Run[][] {
    return [...this.#byRows.values()].map(({ runs }) => runs);
  }
}
