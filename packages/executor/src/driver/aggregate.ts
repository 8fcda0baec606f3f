import {
  aggregateFunction,
  aggregateInputs,
  type ColumnRef,
  columnRef,
  type DataType,
  isDeterministic,
} from '@coppice/core';
import type { HashAggregateExec } from '@coppice/planner';
import { isDistinctOnly } from '../aggregation/accumulator-for.ts';
import { stateWidthsOf } from '../aggregation/hash-aggregation.ts';
import { footprintOf, type Piece } from '../exchange/piece.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import { detach, type Task } from '../pipeline/pipeline.ts';
import type { ExecutionContext } from './context.ts';
import type { Flow } from './flow.ts';
import { fill, flowOfPieces, sharesOf } from './shares.ts';

type Aggregate = Omit<HashAggregateExec, 'input'>;

/** Each thread groups the rows it sees, then each hash partition of those groups is merged as one task. */
export function aggregateFlow(aggregate: HashAggregateExec, input: Flow, context: ExecutionContext): Flow {
  return grouped(detach(aggregate), input, aggregate.input.output, context);
}

function grouped(
  aggregate: Aggregate,
  input: Flow,
  inputLayout: readonly ColumnRef[],
  context: ExecutionContext,
): Flow {
  const shuffle = new Shuffle(aggregate.id, context);
  async function* tasks(): AsyncGenerator<Task> {
    const allowance = context.budget.allowance();
    const serial = input.serial || dependsOnOrder(aggregate);
    await fill(shuffle, { ...input, serial }, { ...aggregate, ...allowance }, context);
    const layout = columnsOfTypes(shuffle.types);
    const keys = layout.slice(0, aggregate.keys.length);
    if (shuffle.rows === 0) yield { kind: 'groups', pieces: [], distinct: [], allowance };
    for await (const [pieces] of sharesOf([{ shuffle, layout, keys }], context)) {
      const isHuge = footprintOf(pieces) > allowance.taskBytes;
      const distinct = isHuge ? await distinctValues(aggregate, pieces, layout, context) : [];
      yield { kind: 'groups', pieces, distinct, allowance };
    }
  }
  return { source: { ...aggregate, layout: inputLayout }, steps: [], tasks: tasks(), release: () => shuffle.release() };
}

/**
 * One group can have more distinct values than fit in memory. They are then taken out of its states and made distinct
 * by an aggregation of their own, which can split them. This gives, by call, the keys and values that result.
 */
async function distinctValues(
  aggregate: Aggregate,
  pieces: readonly Piece[],
  layout: readonly ColumnRef[],
  context: ExecutionContext,
): Promise<(Piece[] | undefined)[]> {
  const values: (Piece[] | undefined)[] = [];
  const calls = aggregate.aggregates.map(({ call }) => call);
  const keyCount = aggregate.keys.length;
  for (const [i, call] of calls.entries()) {
    if (!isDistinctOnly(call)) continue;
    const position = stateWidthsOf(calls.slice(0, i)).reduce((sum, width) => sum + width, keyCount);
    const output = columnsOfTypes([...layout.slice(0, keyCount), ...aggregateInputs(call)].map(({ type }) => type));
    const states = flowOfPieces(pieces, layout, context);
    const rows: Flow = { ...states, source: { kind: 'stateRows', output, keyCount, position } };
    const keys = output.map((column) => ({ column, expr: column }));
    const unique = { ...aggregate, output, keys, aggregates: [] };
    // Without an id, since these are not the operator's rows.
    const source = { ...unique, id: undefined, layout: output };
    const shuffle = new Shuffle(aggregate.id, context);
    await fill(shuffle, { ...grouped(unique, rows, output, context), source }, { kind: 'collect' }, context);
    values[i] = shuffle.pieces;
    shuffle.release();
  }
  return values;
}

function columnsOfTypes(types: readonly DataType[]): ColumnRef[] {
  return types.map((type, i) => columnRef(i, `state${i}`, type));
}

/** `first` and `collect_list` over a sorted subquery must see its order. */
function dependsOnOrder({ keys, aggregates }: Aggregate): boolean {
  const calls = aggregates.map(({ call }) => call);
  const exprs = [...keys.map((key) => key.expr), ...calls.flatMap((call) => call.args)];
  return calls.some((call) => aggregateFunction(call.name)?.orderSensitive) || !exprs.every(isDeterministic);
}
