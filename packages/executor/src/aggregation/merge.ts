import { allRows, type Batch, groupIdsOf, takeBatch, unpackRows, withScratch } from '@coppice/core';
import { loadPiece, type Piece } from '../exchange/piece.ts';
import { checkFits } from '../memory/budget.ts';
import type { Task } from '../pipeline/pipeline.ts';
import type { HashAggregation } from './hash-aggregation.ts';

/** Merges a task's groups, a piece at each step, so that only the merged groups are in memory. */
export function* mergeSteps(
  aggregation: HashAggregation,
  { pieces, distinct, allowance }: Extract<Task, { kind: 'groups' }>,
): Generator<void> {
  function* feed(source: readonly Piece[], take: (rows: Batch) => void): Generator<void> {
    for (const piece of source) {
      withScratch(() => take(loadPiece(piece)));
      checkFits('What an aggregate keeps for one group', aggregation.byteSize, allowance, 'group more finely');
      yield;
    }
  }
  for (const [call, values] of distinct.entries()) if (values) aggregation.expectDistinct(call);
  yield* feed(pieces, (rows) => aggregation.merge(rows));
  for (const [call, values] of distinct.entries())
    yield* feed(values ?? [], (rows) => aggregation.addDistinct(call, rows));
}

/** The rows that the state in one column holds, each after the keys of its group. */
export function stateRows({ length, columns }: Batch, keyCount: number, position: number): Batch {
  const rows = unpackRows({ length, columns: [columns[position]], groups: allRows(length) });
  const keys = takeBatch({ length, columns: columns.slice(0, keyCount) }, groupIdsOf(rows));
  return { length: rows.length, columns: [...keys.columns, ...rows.columns] };
}
