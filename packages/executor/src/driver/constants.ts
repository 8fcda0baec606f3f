import { columnRef, type Expr, type Vector } from '@coppice/core';
import { type QueryContext, runQuery } from './context.ts';
import { collect, flowOfBatches, withStep } from './flow.ts';

/** Computes a constant as a pipeline of one row, which goes to a worker if it may take long. */
export async function computeConstant(expr: Expr, query: QueryContext): Promise<Vector> {
  const column = columnRef(-1, 'constant', expr.type);
  const step = { kind: 'project', id: 0, items: [{ column, expr }], output: [column] } as const;
  const flow = withStep(flowOfBatches([{ length: 1, columns: [] }], []), step, [expr]);
  const vectors: Vector[] = [];
  for await (const { columns } of runQuery(query, (context) => collect(flow, context))) vectors.push(...columns);
  return vectors[0];
}
