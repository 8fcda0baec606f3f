import { type Batch, isDeterministic, totalRows } from '@coppice/core';
import { type WindowExec, windowExprs } from '@coppice/planner';
import { Shuffle } from '../exchange/shuffle.ts';
import { detach, type Task } from '../pipeline/pipeline.ts';
import { checkMemory, type ExecutionContext } from './context.ts';
import { drain, type Flow } from './flow.ts';

/** Shares are joined until they have this many rows, since there may be far fewer than were expected. */
const LEAST_ROWS_PER_TASK = 16_384;

/** The rows are split by the hash of their partition keys, then each share is sorted and computed as one task. */
export function windowFlow(window: WindowExec, input: Flow, context: ExecutionContext): Flow {
  const operator = detach(window);
  async function* tasks(): AsyncGenerator<Task> {
    const shuffle = new Shuffle();
    const serial = !windowExprs(window).every(isDeterministic);
    for await (const output of drain(input, operator, { serial }, context)) {
      if (output.kind === 'parcel') shuffle.add(output.parcel);
      checkMemory(shuffle.bytes, context);
    }
    for (let next = 0; next < window.partitions; ) {
      let batches: Batch[] = [];
      while (next < window.partitions && totalRows(batches) < LEAST_ROWS_PER_TASK)
        batches = batches.concat(shuffle.share(next++));
      if (batches.length > 0) yield { kind: 'share', batches };
    }
  }
  return { source: operator, steps: [], tasks: tasks() };
}
