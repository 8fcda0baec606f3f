import { columnRef } from '@coppice/core';
import type { WriteRequest } from '@coppice/executor';
import type { PhysicalPlan } from '@coppice/planner';

export interface PlanAndRequest {
  readonly plan: PhysicalPlan;
  readonly request: WriteRequest;
}

/** Where a format computes its partitions, they become further columns, which divide the rows and are not stored. */
export function withPartitionKeys(input: PhysicalPlan, request: WriteRequest): PlanAndRequest {
  const named = input.output.map((column, i) => ({ ...column, name: request.columns[i].name }));
  const keys = request.committer?.partitionKeys?.(named);
  if (keys === undefined) return { plan: input, request };
  const lastId = input.output.reduce((last, { id }) => Math.max(last, id), 0);
  const computed = keys.map(([name, expr], i) => ({ column: columnRef(lastId + 1 + i, name, expr.type), expr }));
  const items = [...input.output.map((column) => ({ column, expr: column })), ...computed];
  const added = computed.map(({ column: { name, type } }) => ({ name, type }));
  return {
    plan: { kind: 'project', id: 0, output: items.map(({ column }) => column), items, input },
    request: { ...request, columns: [...request.columns, ...added], partitionBy: added.map(({ name }) => name) },
  };
}
