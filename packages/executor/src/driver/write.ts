import { ASCENDING, type Expr, inList, literal, resolveCase, STRING, yieldIfDue } from '@coppice/core';
import type { PhysicalPlan } from '@coppice/planner';
import { NULL_PARTITION } from '@coppice/scanner';
import {
  encodingOf,
  layoutOfWrite,
  type PlacedRowGroups,
  type WriteLayout,
  type WriteRequest,
  type WriteSummary,
  writeRowGroups,
} from '@coppice/writer';
import { type ExecutionContext, type QueryContext, runQuery } from './context.ts';
import { flowOf } from './execute.ts';
import { drain } from './flow.ts';
import { type Sort, sortFlow } from './sort.ts';

/** More makes row groups no better, except across thousands of partitions. */
const MOST_BUFFER_BYTES = 96 << 20;
/** Rows to be Z-ordered are held as long as possible, but one column of them must stay under 2 GiB. */
const MOST_ORDERED_BYTES = 1 << 30;
/** Dealing and encoding copy only some of the rows at a time, so a buffer may hold this many tasks' worth. */
const TASKS_PER_BUFFER = 2;

/**
 * Runs a plan and commits its rows to a table. Any thread encodes row groups, and only the calling one touches files,
 * so nothing is still being written once a write has failed.
 */
export async function writeTable(
  input: PhysicalPlan,
  request: WriteRequest,
  query: QueryContext,
): Promise<WriteSummary> {
  await yieldIfDue();
  const layout = layoutOfWrite(request, query.settings);
  await yieldIfDue();
  return writeRowGroups(
    runQuery(query, (context) => rowGroupsOf(input, layout, context)),
    request,
    layout,
    query,
  );
}

async function* rowGroupsOf(
  input: PhysicalPlan,
  layout: WriteLayout,
  context: ExecutionContext,
): AsyncGenerator<PlacedRowGroups> {
  const rows = await flowOf(input, { filters: [] }, context);
  const { order } = layout;
  const flow = order?.kind === 'sort' ? sortFlow(sortFor(input, layout, order.columns), rows, context, false) : rows;
  const serial = order !== undefined || isOrdered(input);
  const share = TASKS_PER_BUFFER * context.budget.allowance().taskBytes * (serial ? context.threads : 1);
  const bufferBytes = Math.min(order?.kind === 'zorder' ? MOST_ORDERED_BYTES : MOST_BUFFER_BYTES, share);
  const encoding = await encodingOf(layout.dataColumns, layout.codec);
  for await (const output of drain(flow, { kind: 'write', layout, encoding, bufferBytes }, { serial }, context)) {
    if (output.kind === 'encoded') yield output.groups;
  }
}

/** By partition first, so that only one partition at a time waits to fill a row group. */
function sortFor({ output }: PhysicalPlan, layout: WriteLayout, columns: readonly number[]): Sort {
  const partitions = layout.partitionColumns.map(({ position }) => asStored(output[position]));
  const keys = [...partitions, ...columns.map((column) => output[layout.dataColumns[column].position])];
  return { output, keys: keys.map((expr) => ({ expr, ...ASCENDING })) };
}

/** A partition value as it will read back, since two strings share the directory of NULL. */
function asStored(value: Expr): Expr {
  if (value.type.kind !== 'string') return value;
  const when = inList(value, [literal('', STRING), literal(NULL_PARTITION, STRING)]);
  return resolveCase([{ when, result: literal(null, STRING) }], value, 'case');
}

/** Whether the query has an ORDER BY, which its files should keep. */
function isOrdered(plan: PhysicalPlan): boolean {
  if (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') return isOrdered(plan.input);
  return plan.kind === 'sort' || plan.kind === 'topK';
}
