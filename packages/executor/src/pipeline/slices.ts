import { type Batch, type Expr, regroup, yieldIfDue } from '@coppice/core';
import { affordableRows } from './batching.ts';

const MOST_ROWS = 131_072;

/** Rows that were gathered, in slices on which the calling thread can compute `exprs` between two pauses. */
export async function* inSlices(
  batches: Iterable<Batch>,
  exprs: readonly Expr[],
  mostRows = MOST_ROWS,
): AsyncGenerator<Batch> {
  const rows = affordableRows(exprs, mostRows);
  for (const batch of batches) {
    for (const [slice] of regroup([batch], rows)) {
      yield slice;
      await yieldIfDue();
    }
  }
}
