import { type Arena, type ColumnRef, compileExprs, type Settings } from '@coppice/core';
import { Exchange } from '../exchange/exchange.ts';
import type { Parcel } from '../exchange/parcel.ts';
import type { Allowance } from '../memory/budget.ts';
import type { Sink } from '../pipeline/sinks.ts';
import { groupLimiterFor } from './group-limit.ts';
import { WindowOperands, type WindowSpec } from './operands.ts';

/** Computes a window's operands, drops the rows past its group limit, and splits the rest into shares. */
export function windowSink(
  spec: WindowSpec & Allowance,
  input: readonly ColumnRef[],
  settings: Settings,
  arena: Arena,
  send: (parcel: Parcel) => void,
): Sink {
  const operands = new WindowOperands(spec);
  const { layout } = operands;
  const evaluate = compileExprs(operands.exprs, input, settings);
  const limiter = groupLimiterFor(spec, operands);
  const keys = operands.partition.map((position) => layout[position]);
  const exchange = new Exchange(
    { keys, partitions: spec.partitions, taskBytes: spec.taskBytes },
    layout,
    settings,
    arena,
  );
  return {
    add(batch) {
      const rows = { length: batch.length, columns: evaluate(batch) };
      const kept = limiter?.contenders(rows) ?? rows;
      exchange.add(kept).forEach(send);
    },
    // No row waits for a later request, so each share gets its rows in the input's order, and ties fall the same way
    // on any number of threads.
    flush: () => exchange.drain().forEach(send),
    finish: () => [],
    state: () => ({ rows: 0, bytes: limiter?.byteSize ?? 0 }),
  };
}
