import { type Batch, compileExpr, type EvalContext, flatten, ownBatch, sliceBatch, withScratch } from '@coppice/core';
import { parcelOf } from '../exchange/parcel.ts';
import type { Piece } from '../exchange/piece.ts';
import { inSlices } from '../pipeline/slices.ts';
import type { SideSpec } from './spec.ts';

/**
 * Besides its equals, `x IN (subquery)` depends on whether the subquery has a NULL, and on whether it has any row.
 * One row tells both: a NULL if there is one, or else any. With that row added, each partition can be joined alone.
 */
export async function witnessOf(
  { keys, layout }: SideSpec,
  batches: Iterable<Batch>,
  context: EvalContext,
): Promise<Piece[]> {
  const keyOf = compileExpr(keys[0], layout, context);
  const pieceAt = (batch: Batch, row: number): Piece[] => [parcelOf(ownBatch(sliceBatch(batch, row, row + 1)))];
  let witness: Piece[] | undefined;
  for await (const batch of inSlices(batches, keys)) {
    const row = withScratch(() => flatten(keyOf(batch)).valid?.indexOf(0) ?? -1);
    if (row >= 0) return pieceAt(batch, row);
    witness ??= pieceAt(batch, 0);
  }
  return witness ?? [];
}
