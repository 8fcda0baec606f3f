import {
  type Accumulator,
  type AggregateCall,
  aggregateInputs,
  aggregateNamed,
  CollectedRows,
  type GroupedRows,
  takeGrouped,
} from '@coppice/core';
import { sortedRows } from '../sorting/row-order.ts';
import { inChunks } from './chunks.ts';
import { DistinctRows, type Finish } from './distinct-rows.ts';

/** The accumulator of a call, behind whatever DISTINCT and WITHIN GROUP need. FILTER is left to the caller. */
export function accumulatorFor(call: AggregateCall): Accumulator {
  const entry = aggregateNamed(call.name);
  const types = aggregateInputs(call).map(({ type }) => type);
  const { order } = call;
  let create = (): Accumulator => entry.accumulator(call);
  if (order && entry.withinGroup?.role !== 'value') {
    const finish = finishWith(create);
    const sorted = (rows: GroupedRows): GroupedRows =>
      takeGrouped(rows, sortedRows(rows.columns.slice(call.args.length), order, rows.length));
    create = () => new CollectedRows(types, (rows, groupCount) => finish(sorted(rows), groupCount));
  }
  if (entry.repeats === 'counted') {
    const finish = finishWith(create);
    create = () => new DistinctRows(types, true, finish);
  }
  const isDistinct = entry.repeats === 'removed' || (call.distinct && entry.repeats !== 'harmless');
  return isDistinct ? new DistinctRows(types, false, finishWith(create)) : create();
}

/** Whether the call's state is a set of values that the aggregate itself need not hold, nor see in order. */
export function isDistinctOnly(call: AggregateCall): boolean {
  const { repeats, orderSensitive } = aggregateNamed(call.name);
  return call.distinct && repeats === undefined && !orderSensitive && !call.order;
}

function finishWith(create: () => Accumulator): Finish {
  return (rows, groupCount) => {
    const accumulator = create();
    accumulator.resize(groupCount);
    inChunks(rows, (chunk) => accumulator.add(chunk));
    return accumulator.result();
  };
}
