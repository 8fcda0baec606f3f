import {
  aggregateNamed,
  constantAt,
  gatherInt32s,
  isPresent,
  rowsWhere,
  type Selection,
  take,
  takeBatch,
  type Vector,
  type WindowCall,
  type WindowFunctionName,
  windowFunction,
} from '@coppice/core';
import { aggregateFrames } from './frame-aggregation.ts';
import { framesOf, type Subset, subsetOf } from './frames.ts';
import type { CallOperands } from './operands.ts';
import { picked, shifted } from './picking.ts';
import { cumulativeShares, denseRanks, percentRanks, ranks, rowNumbers, tiles } from './ranking.ts';
import type { SortedShare } from './sorted-share.ts';
import type { Outside } from './stretch.ts';

type Computation = (share: SortedShare, call: WindowCall, operands: CallOperands) => Vector;

const FUNCTIONS: ReadonlyMap<string, Computation> = new Map<WindowFunctionName, Computation>([
  ['row_number', rowNumbers],
  ['rank', ranks],
  ['dense_rank', denseRanks],
  ['percent_rank', percentRanks],
  ['cume_dist', cumulativeShares],
  ['ntile', (share, { args }) => tiles(share, Number(constantAt(args, 0)))],
  ['lag', shifting(-1)],
  ['lead', shifting(1)],
  ['nth_value', picking(({ args }) => Number(constantAt(args, 1)) - 1)],
]);

/** These aggregates need only find a row. */
const POSITIONAL: ReadonlyMap<string, Computation> = new Map([
  ['first', picking(() => 0)],
  ['any_value', picking(() => 0)],
  ['last', picking(() => -1)],
]);

/** The call's value for each row of the share. */
export function computeCall(share: SortedShare, call: WindowCall, operands: CallOperands, outside?: Outside): Vector {
  if (outside?.before || outside?.after) return aggregating(share, call, operands, outside);
  const compute = FUNCTIONS.get(call.name) ?? POSITIONAL.get(aggregateNamed(call.name).name) ?? aggregating;
  return compute(share, call, operands);
}

function shifting(direction: -1 | 1): Computation {
  return (share, call, operands) => {
    const [values, , otherwise] = operands.inputs.map((input) => share.column(input));
    const offset = direction * Number(constantAt(call.args, 1));
    return shifted(values, offset, otherwise, share.partitions, candidates(share, call, operands));
  };
}

function picking(positionOf: (call: WindowCall) => number): Computation {
  return (share, call, operands) => {
    const frames = framesOf(share, call.frame, operands);
    return picked(share.column(operands.inputs[0]), positionOf(call), frames, candidates(share, call, operands));
  };
}

/** The rows whose value may be picked. */
function candidates(share: SortedShare, call: WindowCall, { inputs, filter }: CallOperands): Subset {
  const skipsNulls = call.ignoreNulls || (!windowFunction(call.name) && constantAt(call.args, 1) === true);
  const passing = filter === undefined ? undefined : rowsWhere(share.column(filter));
  if (!skipsNulls) return subsetOf(share.length, passing);
  const values = share.column(inputs[0]);
  const present = (vector: Vector): Selection => rowsWhere(isPresent(vector));
  return subsetOf(share.length, passing ? gatherInt32s(passing, present(take(values, passing))) : present(values));
}

function aggregating(share: SortedShare, call: WindowCall, operands: CallOperands, outside?: Outside): Vector {
  const aggregate = { ...call, distinct: false };
  const inputs = { length: share.length, columns: operands.inputs.map((input) => share.column(input)) };
  const frames = framesOf(share, call.frame, operands);
  if (operands.filter === undefined) return aggregateFrames(aggregate, inputs, frames, outside);
  const { rows, before } = subsetOf(share.length, rowsWhere(share.column(operands.filter)));
  const among = { starts: gatherInt32s(before, frames.starts), ends: gatherInt32s(before, frames.ends) };
  return aggregateFrames(aggregate, takeBatch(inputs, rows), among, outside);
}
