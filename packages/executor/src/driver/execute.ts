import type { Batch } from '@coppice/core';
import type { PhysicalPlan, UnionExec } from '@coppice/planner';
import { rangeTasks } from '../generators/range.ts';
import { detach } from '../pipeline/pipeline.ts';
import { aggregateFlow } from './aggregate.ts';
import { type ExecutionContext, type QueryContext, runQuery } from './context.ts';
import { collect, type Flow, flowOfBatches, withStep } from './flow.ts';
import { joinFlow } from './join.ts';
import { limitFlow, topKFlow } from './ordering.ts';
import { fileScanFlow, localScanFlow, memoryScanFlow, type ScanHints } from './scans.ts';
import { sharedScanFlow } from './shared-scan.ts';
import { sortFlow } from './sort.ts';
import { windowFlow } from './window.ts';

/** Runs a plan as far as its batches are read. Leaving the loop early stops it and frees what it holds. */
export function execute(plan: PhysicalPlan, query: QueryContext): AsyncGenerator<Batch> {
  return runQuery(query, async function* (context) {
    yield* collect(await flowOf(plan, { filters: [] }, context), context);
  });
}

/** Cuts a plan into pipelines. Only joins run anything yet, since what follows them depends on what they find. */
export async function flowOf(plan: PhysicalPlan, hints: ScanHints, context: ExecutionContext): Promise<Flow> {
  const { filters } = hints;
  switch (plan.kind) {
    case 'fileScan':
      return fileScanFlow(plan, hints, context);
    case 'memoryScan':
      return memoryScanFlow(plan, hints, context);
    case 'sharedScan':
      return sharedScanFlow(plan, () => flowOf(plan.query, { filters: [] }, context), context);
    case 'localScan':
      return localScanFlow(plan, context);
    case 'filter':
      return withStep(await flowOf(plan.input, hints, context), detach(plan), [plan.condition]);
    case 'project':
      return withStep(
        await flowOf(plan.input, hints, context),
        detach(plan),
        plan.items.map((item) => item.expr),
      );
    case 'hashAggregate':
      return aggregateFlow(plan, await flowOf(plan.input, { filters }, context), context);
    case 'sort':
      return sortFlow(plan, await flowOf(plan.input, { filters }, context), context);
    case 'topK':
      return topKFlow(plan, (threshold) => flowOf(plan.input, { filters, threshold }, context), context);
    case 'limit':
      return limitFlow(plan, await flowOf(plan.input, { filters }, context), context);
    case 'join':
      return joinFlow(
        plan,
        (side, more) => flowOf(side, { ...more, filters: [...filters, ...more.filters] }, context),
        context,
      );
    case 'window':
      return windowFlow(plan, await flowOf(plan.input, { filters }, context), context);
    case 'generate':
      return withStep(await flowOf(plan.input, { filters }, context), detach(plan), [plan.array]);
    case 'range':
      return { source: plan, steps: [], tasks: rangeTasks(plan) };
    case 'union':
      return flowOfBatches(inTurn(plan, { filters }, context), plan.output, plan.id);
  }
}

async function* inTurn({ inputs }: UnionExec, hints: ScanHints, context: ExecutionContext): AsyncGenerator<Batch> {
  for (const input of inputs) yield* collect(await flowOf(input, hints, context), context);
}
