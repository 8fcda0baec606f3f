import { CoppiceError, columnsOf, type Expr, type Span, type Steps, substitute } from '@coppice/core';
import type { Expression, GroupBy } from '@coppice/sql';
import { definitionsOf } from '../../logical/build.ts';
import { at, isOuter } from '../context.ts';
import { bind } from '../expressions/bind.ts';
import type { Environment } from '../expressions/environment.ts';
import { expressionText } from '../expressions/names.ts';
import { itemAtPosition, meansAll, type SelectList } from '../queries/select-list.ts';
import { Scope } from '../scope.ts';
import type { Aggregation } from './aggregation.ts';
import { hasGroupingSets, keysOf, setsOf } from './sets.ts';

/** Adds the keys of GROUP BY, in which a column of the input outranks an alias of the select list. */
export function* bindGroupBy(
  groupBy: GroupBy,
  { items, generated }: SelectList,
  aggregation: Aggregation,
  outer: Environment,
): Steps<void> {
  const { input, subqueries } = outer;
  const keys = keysOf(groupBy);
  const aliases = new Scope(items.map((item) => item.binding).filter(({ column }) => !generated.holds(column)));
  const environment = { ...outer, scopes: [input, aliases, ...outer.scopes.slice(1)] };
  const definitions = definitionsOf(items);

  const aggregated = new Set<number>();
  const readsAggregate = (expr: Expr): boolean =>
    subqueries.columnsBehind([expr]).some((column) => aggregation.isResult(column) || aggregated.has(column.id));
  for (const { column, expr } of items) if (readsAggregate(expr)) aggregated.add(column.id);

  const addKey = (expr: Expr, name: string, span: Span): void => {
    const read = subqueries.columnsBehind([expr]);
    const lateral = read.find((column) => definitions.has(column.id));
    if (lateral) throw lateralKey(lateral.name, span);
    const late = read.find((column) => !input.holds(column) && !isOuter(column, outer.context));
    if (late) throw lateKey(span);
    aggregation.addKey(expr, name);
  };

  if (!hasGroupingSets(groupBy) && meansAll(keys, environment.scopes)) {
    for (const { column, expr, binding, span } of items)
      if (!aggregated.has(column.id)) addKey(expr, binding.name, span);
    const needsKeys = subqueries.columnsBehind(items.map((item) => item.expr)).some((column) => input.holds(column));
    if (needsKeys && !aggregation.hasKeys) throw noKeysForAll(keys[0].span);
    return;
  }
  const bound = new Map<Expression, Expr>();
  for (const key of keys) {
    if (key.kind === 'alias') throw aliasedKey(key.names[0].span);
    const item = itemAtPosition(key, items, 'GROUP');
    const expr = item?.expr ?? substitute(yield* bind(key, environment), definitions);
    if (readsAggregate(expr)) throw aggregateKey(item ? 'GROUP_BY_POS_AGGREGATE' : 'GROUP_BY_AGGREGATE', key.span);
    yield;
    const name = item?.binding.name ?? (yield* expressionText(key, environment));
    yield;
    addKey(expr, name, key.span);
    bound.set(key, expr);
    yield;
  }
  if (!hasGroupingSets(groupBy)) return;
  const sets = at(groupBy[0].span, () => setsOf(groupBy));
  aggregation.useSets(sets.map((set) => set.flatMap((key) => bound.get(key) ?? [])));
}

function lateKey(span: Span): CoppiceError {
  return new CoppiceError({
    code: 'UNSUPPORTED_EXPR_FOR_OPERATOR',
    message: 'A window function or a generator is computed after grouping, so it cannot be a key.',
    span,
    hint: 'Compute it in a subquery, and group the result.',
  });
}

function aggregateKey(code: string, span: Span): CoppiceError {
  const hint = 'Group by the other columns. To group by its result, compute it in a subquery.';
  return new CoppiceError({ code, message: 'An aggregate cannot be a key of GROUP BY.', span, hint });
}

function aliasedKey(span: Span): CoppiceError {
  const hint = 'Add a comma before it, or move the alias to the select list.';
  return new CoppiceError({
    code: 'PARSE_SYNTAX_ERROR',
    message: 'A key of GROUP BY cannot have an alias.',
    span,
    hint,
  });
}

function lateralKey(alias: string, span: Span): CoppiceError {
  return new CoppiceError({
    code: 'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY',
    message: `This key is an item that uses the alias "${alias}".`,
    span,
    hint: 'Write out the expression that the alias stands for.',
  });
}

function noKeysForAll(span: Span): CoppiceError {
  const message = 'GROUP BY ALL finds no keys, as each item that reads a column also has an aggregate.';
  return new CoppiceError({ code: 'UNRESOLVED_ALL_IN_GROUP_BY', message, span, hint: 'List the keys.' });
}

/** Rewrites an expression to be computed once for each group, which fails if it reads a column that is no key. */
export function perGroup(expr: Expr, aggregation: Aggregation, input: Scope, code: string, span: Span): Expr {
  const rewritten = aggregation.overKeys(expr);
  const loose = columnsOf([rewritten]).find((column) => input.holds(column) && !aggregation.isKey(column));
  if (!loose) return rewritten;
  throw new CoppiceError({
    code,
    message: `"${loose.name}" is neither a key of GROUP BY nor inside an aggregate, so a group has no one value for it.`,
    span: loose.span ?? span,
    hint: `Add it to GROUP BY, or write any_value(${loose.name}) if any of its values will do.`,
  });
}
