import { forEachInSteps, internalError, type Span, type Steps } from '@coppice/core';
import { parseStatementInSteps, type Query } from '@coppice/sql';

/** Parses a query that is not in the statement's text, such as a view's. Its errors will point at `span`. */
export function* embeddedQuery(sql: string, span: Span): Steps<Query> {
  const statement = yield* parseStatementInSteps(sql);
  if (statement.kind !== 'query') throw internalError(`This is not a query: ${sql}`);
  const waiting: object[] = [statement.query];
  const add = (part: unknown): unknown => typeof part === 'object' && part !== null && waiting.push(part);
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    // It is shared, and was met before.
    if ('span' in node && node.span === span) continue;
    if (Array.isArray(node)) yield* forEachInSteps(node, add);
    else Object.values(node).forEach(add);
    if ('span' in node) node.span = span;
    yield;
  }
  return statement.query;
}
