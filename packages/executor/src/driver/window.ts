import { isDeterministic } from '@coppice/core';
import { type WindowExec, windowExprs } from '@coppice/planner';
import { footprintOf } from '../exchange/piece.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import { checkFits } from '../memory/budget.ts';
import { detach, type Task } from '../pipeline/pipeline.ts';
import { operandColumns, WindowOperands } from '../windows/operands.ts';
import { reachOf } from '../windows/stretch.ts';
import type { ExecutionContext } from './context.ts';
import type { Flow } from './flow.ts';
import { fill, sharesOf } from './shares.ts';
import { stretchTasks } from './window-stretches.ts';

/** The rows are split by the hash of their partition keys, then each share is sorted and computed as one task. */
export function windowFlow(window: WindowExec, input: Flow, context: ExecutionContext): Flow {
  const operator = detach(window);
  const shuffle = new Shuffle(window.id, context);
  async function* tasks(): AsyncGenerator<Task> {
    const allowance = context.budget.allowance();
    const serial = input.serial || !windowExprs(window).every(isDeterministic);
    await fill(shuffle, { ...input, serial }, { ...operator, ...allowance }, context);
    const layout = operandColumns(shuffle.types);
    const keys = WindowOperands.partitionOf(operator).map((position) => layout[position]);
    for await (const [pieces] of sharesOf([{ shuffle, layout, keys }], context)) {
      const reach = footprintOf(pieces) > context.budget.allowance().taskBytes ? reachOf(operator) : undefined;
      for await (const task of reach
        ? stretchTasks(operator, pieces, reach, context)
        : [{ kind: 'share', pieces } as const]) {
        const what = reach ? 'What a window needs around one row' : 'One partition of this window';
        checkFits(what, footprintOf(task.pieces), allowance, 'partition the window more finely');
        yield task;
      }
    }
  }
  return { source: operator, steps: [], tasks: tasks(), release: () => shuffle.release() };
}
