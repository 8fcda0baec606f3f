import { CoppiceError, castValue, isIntegral, TIMESTAMP } from '@coppice/core';
import type { TimeTravel } from '@coppice/scanner';
import type { AsOf } from '@coppice/sql';
import { noHistory } from '../tables/open-format.ts';
import type { Relation } from '../tables/relation.ts';
import { constantOf } from './constant.ts';
import type { StatementContext } from './context.ts';

/** A table as it was, which is another relation than the table as it is. */
export function relationAsOf(relation: Relation, clause: AsOf, context: StatementContext): Relation {
  if (relation.kind === 'view' || relation.definition.kind !== 'lake') {
    throw noHistory(relation.name, 'Time travel').withContext({ span: clause.value.span });
  }
  const asOf = timeTravelOf(clause, context);
  const key = `${relation.key}@${asOf.kind}:${asOf.kind === 'version' ? asOf.version : asOf.micros}`;
  const definition = { ...relation.definition, source: { ...relation.definition.source, asOf } };
  return { ...relation, key, definition, stored: undefined, transient: true };
}

function timeTravelOf({ kind, value: syntax }: AsOf, context: StatementContext): TimeTravel {
  const { type, value } = constantOf(syntax, context);
  const isText = type.kind === 'string';
  if (kind === 'version' && value !== null && (isText || isIntegral(type))) return { kind, version: String(value) };
  if (kind === 'timestamp' && (isText || type.kind === 'date' || type.kind.startsWith('timestamp'))) {
    const micros = castValue(value, type, TIMESTAMP, context.settings, 'try');
    if (typeof micros === 'bigint') return { kind, micros };
  }
  throw new CoppiceError({
    code: kind === 'version' ? 'INVALID_TIME_TRAVEL_SPEC' : 'INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT',
    message: `This is not a ${kind} to travel to.`,
    span: syntax.span,
    hint: kind === 'version' ? 'Give a whole number, or a name in quotes.' : "Give one such as '2025-01-31 12:00:00'.",
  });
}
