import { type Batch, concatBatches, own, withScratch } from '@coppice/core';
import { loadPiece, type Piece } from '../exchange/piece.ts';
import { computeCall } from './calls.ts';
import { groupLimiterFor } from './group-limit.ts';
import { WindowOperands, type WindowSpec } from './operands.ts';
import { SortedShare } from './sorted-share.ts';

/** A window's output for one share, whose pieces hold the operands of whole partitions. */
export function computeWindow(spec: WindowSpec, pieces: readonly Piece[]): Batch {
  const operands = new WindowOperands(spec);
  const types = operands.exprs.map(({ type }) => type);
  return withScratch(() => {
    const gathered = concatBatches(types, pieces.map(loadPiece));
    // Each thread ruled out rows only by those that it had seen so far, if at all.
    const rows = groupLimiterFor(spec, operands)?.contenders(gathered) ?? gathered;
    const share = new SortedShare(rows, operands, spec.order);
    const columns = operands.output.map((source) =>
      withScratch(() =>
        own(
          'call' in source
            ? computeCall(share, spec.calls[source.call].call, operands.calls[source.call])
            : share.column(source.operand),
        ),
      ),
    );
    return { length: share.length, columns };
  });
}
