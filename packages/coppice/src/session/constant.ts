import { internalError, type Literal, literal } from '@coppice/core';
import { analyze, ColumnIds } from '@coppice/planner';
import type { Expression } from '@coppice/sql';
import type { StatementContext } from './context.ts';

/** Evaluates an expression as the one cell of a VALUES. */
export function constantOf(value: Expression, { settings, parameters, now, functions }: StatementContext): Literal {
  const { span } = value;
  const body = { kind: 'values', rows: [{ kind: 'row', items: [value], span }], span } as const;
  const table = (): never => {
    throw internalError('VALUES asked for a table.');
  };
  const query = { kind: 'query', ctes: [], recursive: false, body, tables: [], span } as const;
  const plan = analyze(query, { settings, parameters, now, functions, ids: new ColumnIds(), table });
  if (plan.kind !== 'local') throw internalError('VALUES did not give its rows.');
  return literal(plan.rows[0][0], plan.columns[0].type);
}
