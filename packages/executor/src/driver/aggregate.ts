import { aggregateFunction, isDeterministic } from '@coppice/core';
import type { HashAggregateExec } from '@coppice/planner';
import type { GroupParcel } from '../aggregation/hash-aggregation.ts';
import { pieceOf } from '../exchange/parcel.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import { detach, type Task } from '../pipeline/pipeline.ts';
import type { ExecutionContext } from './context.ts';
import { drain, type Flow } from './flow.ts';

/** Each thread groups the rows it sees, then each hash partition of those groups is merged as one task. */
export function aggregateFlow(aggregate: HashAggregateExec, input: Flow, context: ExecutionContext): Flow {
  const operator = detach(aggregate);
  async function* tasks(): AsyncGenerator<Task> {
    const shuffle = new Shuffle<GroupParcel>();
    for await (const output of drain(input, operator, { serial: dependsOnOrder(aggregate) }, context)) {
      if (output.kind === 'groups') shuffle.add(output.parcel);
    }
    const { parcels } = shuffle;
    for (let partition = 0; partition < parcels[0].ends.length; partition++) {
      const partials = parcels.map((parcel) => ({ ...pieceOf(parcel, partition), stateWidths: parcel.stateWidths }));
      yield { kind: 'groups', partials };
    }
  }
  return { source: { ...operator, layout: aggregate.input.output }, steps: [], tasks: tasks() };
}

/** `first` and `collect_list` over a sorted subquery must see its order. */
function dependsOnOrder({ keys, aggregates }: HashAggregateExec): boolean {
  const calls = aggregates.map(({ call }) => call);
  const exprs = [...keys.map((key) => key.expr), ...calls.flatMap((call) => call.args)];
  return calls.some((call) => aggregateFunction(call.name)?.orderSensitive) || !exprs.every(isDeterministic);
}
