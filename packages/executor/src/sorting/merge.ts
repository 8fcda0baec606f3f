import { allRows, type Batch, concatBatches, countWhile, type Selection, sliceBatch, type Vector } from '@coppice/core';
import { loadPiece } from '../exchange/piece.ts';
import type { KeyRange } from './key-ranges.ts';
import { rowOrdering, sortedRows } from './row-order.ts';
import type { SortLayout } from './sort-layout.ts';

/**
 * The rows of a range and their order. They are sorted afresh, since a radix sort of a range
 * is quicker than comparing rows through a heap of its runs.
 */
export function mergeRange(
  layout: SortLayout,
  { pieces, runs, from, to }: KeyRange,
): { rows: Batch; order: Selection } {
  const [fromKeys, toKeys] = [from, to].map((cut) => (cut ? loadPiece(cut.keys).columns : []));
  const parts = pieces.map((piece, i) => {
    const rows = loadPiece(piece);
    // The piece of a cut's own run starts or ends exactly there, so its ties all belong.
    const start = from ? rowsBefore(fromKeys, runs[i] < from.run, rows, layout) : 0;
    const end = to ? rowsBefore(toKeys, runs[i] <= to.run, rows, layout) : rows.length;
    return sliceBatch(rows, start, end);
  });
  if (parts.length === 1) return { rows: parts[0], order: allRows(parts[0].length) };
  const rows = concatBatches(layout.types, parts);
  return { rows, order: sortedRows(layout.keysOf(rows), layout.keys, rows.length) };
}

function rowsBefore(cut: readonly Vector[], includesTies: boolean, rows: Batch, layout: SortLayout): number {
  const compare = rowOrdering(layout.keysOf(rows), cut, layout.keys);
  return countWhile(rows.length, (row) => {
    const order = compare(row, 0);
    return order < 0 || (order === 0 && includesTies);
  });
}
