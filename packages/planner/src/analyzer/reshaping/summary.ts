import {
  arrayType,
  type ColumnRef,
  DOUBLE,
  type Expr,
  INT,
  isNumeric,
  literal,
  mapEachInSteps,
  mapInSteps,
  resolveAggregate,
  resolveCast,
  resolveSubscript,
  STRING,
  type Steps,
} from '@coppice/core';
import type { Located, Statistic, Summary } from '@coppice/sql';
import type { QueryContext } from '../context.ts';
import { Aggregation } from '../grouping/aggregation.ts';
import type { Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { stackGroups } from './unpivot.ts';

/** Computes every statistic of every number and string in one pass, and then makes a row of each, as text. */
export function* analyzeSummary(source: Source, summary: Summary & Located, context: QueryContext): Steps<Source> {
  const { statistics, span } = summary;
  const bindings = source.scope.bindings.filter(({ column: { type } }) => isNumeric(type) || type.kind === 'string');
  const aggregation = new Aggregation(source.scope, context);
  const aggregate = (name: string, args: readonly Expr[], distinct = false): Expr =>
    aggregation.addAggregate(resolveAggregate(name, args, { distinct }, context), name);
  // All percentiles of a column come from one call, and so from one sketch.
  const fractions = statistics.flatMap((statistic) => (statistic.measure === 'percentile' ? statistic.fraction : []));

  const measured = (statistic: Statistic, column: ColumnRef): Expr => {
    const number = isNumeric(column.type) ? column : resolveCast(column, DOUBLE, 'try');
    switch (statistic.measure) {
      case 'percentile': {
        const all = aggregate('percentile_approx', [number, literal(fractions, arrayType(DOUBLE))]);
        return resolveSubscript(all, literal(fractions.indexOf(statistic.fraction), INT));
      }
      case 'count_distinct':
        return aggregate('count', [column], true);
      case 'mean':
      case 'stddev':
        return aggregate(statistic.measure, [number]);
      default:
        return aggregate(statistic.measure, [column]);
    }
  };
  const groups = yield* mapEachInSteps(statistics, function* (statistic) {
    const values = yield* mapInSteps(bindings, ({ name, column }) => ({
      name,
      expr: resolveCast(measured(statistic, column), STRING),
    }));
    return { label: statistic.label, values };
  });
  const valueColumns = bindings.map(({ name }) => ({ text: name, span }));
  const output = { nameColumn: { text: 'summary', span }, valueColumns, includeNulls: true, span };
  return yield* stackGroups(aggregation.plan(source.plan, new Subqueries(context)), [], groups, output, context);
}
