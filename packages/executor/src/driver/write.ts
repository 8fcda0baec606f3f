import type { PhysicalPlan } from '@coppice/planner';
import {
  layoutOfWrite,
  type PlacedRowGroups,
  type WriteLayout,
  type WriteRequest,
  type WriteSummary,
  writeRowGroups,
} from '@coppice/writer';
import type { ExecutionContext } from './context.ts';
import { flowOf } from './execute.ts';
import { drain } from './flow.ts';

/** More makes row groups no better, except across thousands of partitions. */
const MOST_BUFFER_BYTES = 96 << 20;
/** Rows to be put in order are held as long as possible, but one column of them must stay under 2 GiB. */
const MOST_ORDERED_BYTES = 1 << 30;
/** Dealing, sorting and encoding each copy rows, and the query needs memory of its own. */
const BUFFER_SHARE = 1 / 4;

/**
 * Runs a plan and commits its rows to a table. Any thread encodes row groups, and only the calling one touches files,
 * so nothing is still being written once a write has failed.
 */
export async function writeTable(
  input: PhysicalPlan,
  request: WriteRequest,
  context: ExecutionContext,
): Promise<WriteSummary> {
  const layout = layoutOfWrite(request, context.settings);
  return writeRowGroups(rowGroupsOf(input, layout, context), request, layout, context);
}

async function* rowGroupsOf(
  input: PhysicalPlan,
  layout: WriteLayout,
  context: ExecutionContext,
): AsyncGenerator<PlacedRowGroups> {
  const share = BUFFER_SHARE * context.memoryLimit;
  const bufferBytes = layout.order
    ? Math.min(MOST_ORDERED_BYTES, share)
    : Math.min(MOST_BUFFER_BYTES, share / context.threads);
  const sink = { kind: 'write', layout, bufferBytes } as const;
  const serial = layout.order !== undefined || isOrdered(input);
  for await (const output of drain(await flowOf(input, { filters: [] }, context), sink, { serial }, context)) {
    if (output.kind === 'encoded') yield output.groups;
  }
}

/** Whether the query has an ORDER BY, which its files should keep. */
function isOrdered(plan: PhysicalPlan): boolean {
  if (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') return isOrdered(plan.input);
  return plan.kind === 'sort' || plan.kind === 'topK';
}
