import type { SharedScanExec } from '@coppice/planner';
import { Shuffle } from '../exchange/shuffle.ts';
import type { ExecutionContext } from './context.ts';
import { type Flow, withStep } from './flow.ts';
import { fill, flowOfPieces } from './shares.ts';

/** Whichever scan of a CTE comes first runs its query. The rows are kept, or spilled, until the statement ends. */
export async function sharedScanFlow(
  { id, output, items, query }: SharedScanExec,
  start: () => Promise<Flow>,
  context: ExecutionContext,
): Promise<Flow> {
  const gather = async (): Promise<Shuffle> => {
    const shuffle = new Shuffle(id, context);
    await fill(shuffle, await start(), { kind: 'collect', inParcels: true }, context);
    return shuffle;
  };
  const rows = context.sharedRows.get(query.id) ?? gather();
  context.sharedRows.set(query.id, rows);
  return withStep(flowOfPieces((await rows).pieces, query.output, context), { kind: 'project', id, items, output }, []);
}
