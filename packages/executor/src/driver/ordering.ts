import { type Batch, compareValues, type SortKey, sliceBatch, type Value } from '@coppice/core';
import type { LimitExec, TopKExec } from '@coppice/planner';
import { detach, type SinkState } from '../pipeline/pipeline.ts';
import type { ExecutionContext } from './context.ts';
import { batchesIn, collect, drain, type Flow, flowOfBatches } from './flow.ts';
import { sortFlow } from './sort.ts';

/** The best of so few rows are picked more quickly than a sort is set up. */
const MOST_ROWS_IN_ONE_STEP = 512;

export function limitFlow({ id, output, offset, count }: LimitExec, input: Flow, context: ExecutionContext): Flow {
  const end = count === undefined ? undefined : offset + count;
  return flowOfBatches(rowsBetween(collect(input, context, end), offset, end ?? Infinity), output, id);
}

/** Each thread keeps its best rows, and the best of those are the answer. The input may watch the threshold. */
export async function topKFlow(
  topK: TopKExec,
  inputFlow: (threshold: () => Value | undefined) => Promise<Flow>,
  context: ExecutionContext,
): Promise<Flow> {
  const { id, output, offset, count, keys } = topK;
  let best: Value | undefined;
  const onState = ({ threshold }: SinkState): void => {
    if (threshold !== undefined && (best === undefined || sortsBefore(threshold, best, keys[0]))) best = threshold;
  };
  const input = await inputFlow(() => best);
  const lazy = input.source.kind === 'fileScan' && input.source.spec.topK !== undefined;
  const sink = { ...detach(topK), ...context.budget.allowance() };
  const candidates = flowOfBatches(batchesIn(drain(input, sink, { lazy, onState }, context)), output);
  const sorted =
    offset + count <= MOST_ROWS_IN_ONE_STEP
      ? batchesIn(drain(candidates, { ...sink, taskBytes: Infinity }, { serial: true }, context))
      : collect(sortFlow(topK, candidates, context, false), context);
  return flowOfBatches(rowsBetween(sorted, offset, offset + count), output, id);
}

function sortsBefore(a: Value, b: Value, { descending, nullsFirst }: SortKey): boolean {
  if (a === null || b === null) return a !== b && (a === null) === nullsFirst;
  return compareValues(a, b) === (descending ? 1 : -1);
}

/** Stops its input as soon as row `end` is reached. */
async function* rowsBetween(batches: AsyncIterable<Batch>, start: number, end: number): AsyncGenerator<Batch> {
  if (end <= start) return;
  let seen = 0;
  for await (const batch of batches) {
    const [from, to] = [Math.max(start - seen, 0), Math.min(end - seen, batch.length)];
    if (from < to) yield sliceBatch(batch, from, to);
    seen += batch.length;
    if (seen >= end) return;
  }
}
