import { type Batch, type ColumnRef, columnRef, concat, type Expr, type Vector } from '@coppice/core';
import { type QueryContext, runQuery } from './context.ts';
import { collect, flowOfBatches, withStep } from './flow.ts';

/** Computes an expression as a pipeline of its own, which goes to a worker if it may take long. */
export async function compute(
  expr: Expr,
  layout: readonly ColumnRef[],
  rows: Batch,
  query: QueryContext,
): Promise<Vector> {
  const column = columnRef(-1, 'result', expr.type);
  const step = { kind: 'project', id: 0, items: [{ column, expr }], output: [column] } as const;
  const flow = withStep(flowOfBatches([rows], layout), step, [expr]);
  const vectors: Vector[] = [];
  for await (const { columns } of runQuery(query, (context) => collect(flow, context))) vectors.push(...columns);
  return vectors.length === 1 ? vectors[0] : concat(expr.type, vectors);
}
