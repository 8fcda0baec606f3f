import {
  distinctNames,
  ITEMS_PER_STEP,
  isDeterministic,
  joinInSteps,
  nameKey,
  type Steps,
  valueKey,
} from '@coppice/core';
import { commonTable } from '../logical/common-table.ts';
import type { ColumnIds } from '../logical/context.ts';
import { outputOf, type Plan, type TableInfo } from '../logical/plan.ts';
import { rewriteDown, rewriteInputs } from '../logical/plan-walk.ts';
import { copyPlan, operatorsOf } from '../logical/references.ts';
import { exprsOf } from '../logical/tree.ts';
import { comparedAggregates } from './facts/compared-results.ts';

/**
 * Has the copies of an aggregate scan one table of its rows, where their results are compared. Threads add up doubles in
 * no fixed order, so otherwise `WITH s AS (SELECT k, avg(x) a ...) ... WHERE a = (SELECT max(a) FROM s)` may find no
 * row. Copies come from CTEs, views, DataFrames, and the outer values that a correlated subquery is joined with.
 * Other copies stay apart, so that each prunes by its own filters and joins.
 */
export function* shareComparedAggregates(root: Plan, ids: ColumnIds): Steps<Plan> {
  const copiesOf = yield* copiesAmong(yield* comparedAggregates(root));
  const tables = new Map<readonly Plan[], TableInfo>();

  function* scanning(aggregate: Plan, copies: readonly Plan[]): Steps<Plan> {
    const table = tables.get(copies) ?? tableOf(yield* rewriteInputs(aggregate, share), ids);
    tables.set(copies, table);
    const output = outputOf(aggregate);
    const columns = table.columns.map(({ name, type }, i) => ids.newColumn(name, type, output[i].nullable));
    const items = output.map((column, i) => ({ column, expr: columns[i] }));
    return { kind: 'project', items, input: { kind: 'scan', table, columns } };
  }

  function share(plan: Plan): Steps<Plan> {
    return rewriteDown(plan, (node) => {
      const copies = copiesOf.get(node);
      return copies ? scanning(node, copies) : node;
    });
  }

  return copiesOf.size === 0 ? root : yield* share(root);
}

function tableOf(aggregate: Plan, ids: ColumnIds): TableInfo {
  const input = copyPlan(aggregate, ids);
  const output = outputOf(input);
  const items = distinctNames(output, nameKey).map((name, i) => ({
    column: ids.newColumn(name, output[i].type, output[i].nullable),
    expr: output[i],
  }));
  const keys = items.slice(0, input.kind === 'aggregate' ? input.keys.length : 0).map(({ column }) => column.name);
  return commonTable('aggregate', { number: ids.newTable(), query: { kind: 'project', items, input }, keys });
}

/** For each that has copies, all of them. Random ones are no copies of one another. */
function* copiesAmong(aggregates: Iterable<Plan>): Steps<Map<Plan, readonly Plan[]>> {
  const byShape = new Map<string, Plan[]>();
  for (const aggregate of aggregates) {
    if (!operatorsOf(aggregate).flatMap(exprsOf).every(isDeterministic)) continue;
    const shape = yield* shapeOf(aggregate);
    const copies = byShape.get(shape) ?? [];
    if (copies.push(aggregate) === 1) byShape.set(shape, copies);
    yield;
  }
  const repeated = [...byShape.values()].filter((copies) => copies.length > 1);
  return new Map(repeated.flatMap((copies) => copies.map((copy) => [copy, copies])));
}

/** A text that two plans share if they differ only in their columns' ids, and in where they were written. */
function* shapeOf(plan: Plan): Steps<string> {
  const numbers = new Map<unknown, number>();
  const lists: unknown[][] = [[plan]];
  function spelled(this: { readonly table?: TableInfo }, key: string, value: unknown): unknown {
    if (key === 'span' || key === 'definition') return undefined;
    if (key === 'table') return this.table?.key;
    if (key === 'id') return numbers.get(value) ?? numbers.set(value, numbers.size).size - 1;
    if (value instanceof Uint8Array) return valueKey(value);
    // JSON has no bigint, NaN or -0.
    if (typeof value === 'bigint' || typeof value === 'number') return Object.is(value, -0) ? '-0' : String(value);
    // JSON.stringify cannot pause, so a long list leaves its length here and is spelled afterwards.
    if (!Array.isArray(value) || value.length <= ITEMS_PER_STEP) return value;
    lists.push(value);
    return value.length;
  }
  let shape = '';
  for (const list of lists) shape += `${yield* joinInSteps(list, ',', (item) => JSON.stringify(item, spelled))};`;
  return shape;
}
