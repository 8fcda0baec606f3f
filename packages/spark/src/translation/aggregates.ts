import { type AggregateCall, type Bound, sqlLiteral, type WindowCall, windowFunction } from '@coppice/core';
import type { Window } from '@coppice/planner';
import type { ExpressionWriter } from './expressions.ts';
import { cannotRunRemotely } from './refusal.ts';

export function aggregateText(call: AggregateCall, writer: ExpressionWriter): string {
  const { name, args, distinct, order, filter, span } = call;
  if (name === 'single_value') throw cannotRunRemotely('The aggregate single_value', 'Use a scalar subquery.', span);
  const operands = name === 'count' && args.length === 0 ? '*' : writer.list(args);
  return [
    `${name}(${distinct ? 'DISTINCT ' : ''}${operands})`,
    order ? ` WITHIN GROUP (ORDER BY ${writer.order(order)})` : '',
    filter ? ` FILTER (WHERE ${writer.text(filter)})` : '',
  ].join('');
}

export function windowText(call: WindowCall, { partition, order }: Window, writer: ExpressionWriter): string {
  const { name, frame, ignoreNulls } = call;
  if (call.filter)
    throw cannotRunRemotely(`${name} with both FILTER and OVER`, 'Put the condition in a CASE in its argument.');
  const own = windowFunction(name);
  // Spark refuses any frame for some functions, even one that changes nothing.
  const isWhole = order.length === 0 && frame.start.kind === 'unbounded' && frame.end.kind === 'unbounded';
  const bounds = `BETWEEN ${boundText(frame.start, 'PRECEDING')} AND ${boundText(frame.end, 'FOLLOWING')}`;
  const clauses = [
    partition.length > 0 && `PARTITION BY ${writer.list(partition)}`,
    order.length > 0 && `ORDER BY ${writer.order(order)}`,
    (!own || own.readsFrame) && !isWhole && `${frame.unit.toUpperCase()} ${bounds}`,
  ];
  const head = aggregateText({ ...call, distinct: false }, writer);
  return `${head}${own && ignoreNulls ? ' IGNORE NULLS' : ''} OVER (${clauses.filter(Boolean).join(' ')})`;
}

/** A bound cannot be a parameter. It is a number or an interval, so it holds no text. */
function boundText(bound: Bound, unboundedSide: string): string {
  switch (bound.kind) {
    case 'unbounded':
      return `UNBOUNDED ${unboundedSide}`;
    case 'current':
      return 'CURRENT ROW';
    case 'rows':
      return `${Math.abs(bound.offset)} ${bound.offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
    case 'value':
      return `${sqlLiteral(bound.offset.value, bound.offset.type, { timeZone: 'UTC' })} ${bound.side.toUpperCase()}`;
  }
}
