import { BIGINT, type ColumnRef, cast, compare, type Expr, INT, literal, type WindowCall } from '@coppice/core';
import { filterBy, project } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { type Limit, outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { ROWS_SO_FAR } from '../windows/frames.ts';

const ROW_NUMBER: WindowCall = {
  name: 'row_number',
  type: INT,
  args: [],
  ignoreNulls: false,
  frame: ROWS_SO_FAR,
};

/** A LIMIT as a filter on `row_number`, which can be counted for each outer row apart. */
export function limitByRowNumber({ count, offset, input }: Limit, ids: ColumnIds): Plan {
  const column = ids.newColumn('row_number', INT, false);
  const bound = (op: '>' | '<=', rows: number): Expr =>
    compare(op, cast(column, BIGINT), literal(BigInt(rows), BIGINT));
  const bounds = [
    ...(offset > 0 ? [bound('>', offset)] : []),
    ...(count === undefined ? [] : [bound('<=', offset + count)]),
  ];
  return project(outputOf(input).map(passThrough), filterBy(bounds, numbered(input, column)));
}

/** Numbers the rows in the order that the plan gives them. */
function numbered(plan: Plan, column: ColumnRef): Plan {
  if (plan.kind === 'project') return project([...plan.items, passThrough(column)], numbered(plan.input, column));
  const [order, input] = plan.kind === 'sort' ? [plan.keys, plan.input] : [[], plan];
  return { kind: 'window', partition: [], order, calls: [{ column, call: ROW_NUMBER }], input };
}
