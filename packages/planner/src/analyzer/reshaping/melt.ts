import { CoppiceError, mapEachInSteps, type Span, type Steps } from '@coppice/core';
import type { Expression, Located, Melt } from '@coppice/sql';
import { at, type QueryContext } from '../context.ts';
import { type Environment, refuseAggregates, rowEnvironment } from '../expressions/environment.ts';
import { expandStar, type NamedValue, valueOfBinding } from '../expressions/stars.ts';
import { bindValue } from '../queries/select-list.ts';
import type { Scope, Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { stackGroups } from './unpivot.ts';

const AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  'unpivot',
  'Aggregate first, then unpivot.',
);

/** A DataFrame's UNPIVOT. Unlike SQL's, it lists the columns to keep, takes expressions, and always keeps NULLs. */
export function* analyzeMelt({ plan, scope }: Source, melt: Melt & Located, context: QueryContext): Steps<Source> {
  const { nameColumn, valueColumn, span } = melt;
  const subqueries = new Subqueries(context);
  const environment = rowEnvironment(context, scope, AGGREGATES, subqueries);
  function* valuesOf(syntax: Expression): Steps<NamedValue[]> {
    if (syntax.kind === 'star') return at(syntax.span, () => expandStar(syntax, scope, context));
    return [yield* bindValue(syntax, environment)];
  }
  const ids = (yield* mapEachInSteps(melt.ids, valuesOf)).flat();
  const values = melt.values ? (yield* mapEachInSteps(melt.values, valuesOf)).flat() : columnsBesides(ids, scope, span);
  if (values.length === 0) {
    const message = 'There is no column to unpivot.';
    const hint = 'List at least one among the values, or leave one out of the ids.';
    throw new CoppiceError({ code: 'UNPIVOT_REQUIRES_VALUE_COLUMNS', message, span, hint });
  }
  const exprs = [...ids, ...values].map(({ expr }) => expr);
  const groups = values.map((value) => ({ label: value.name, values: [value] }));
  const output = { nameColumn, valueColumns: [valueColumn], includeNulls: true, span };
  return yield* stackGroups(subqueries.attach(exprs, plan), ids, groups, output, context);
}

function columnsBesides(ids: readonly NamedValue[], scope: Scope, span: Span): NamedValue[] {
  const computed = ids.find(({ binding }) => !binding);
  if (computed) {
    throw new CoppiceError({
      code: 'UNPIVOT_REQUIRES_ATTRIBUTES',
      message: `The id "${computed.name}" is not a column of the input, so the values must be listed.`,
      span,
      hint: 'List the values, or select this as a column first.',
    });
  }
  const kept = new Set(ids.map(({ binding }) => binding?.column.id));
  return scope.bindings.filter(({ column }) => !kept.has(column.id)).map(valueOfBinding);
}
