import {
  type AggregateCall,
  allOf,
  BIGINT,
  CoppiceError,
  canCast,
  cast,
  columnsOf,
  compare,
  type Expr,
  evaluateConstant,
  isFoldable,
  isNumeric,
  isOrderable,
  literal,
  mapEachInSteps,
  resolveAggregate,
  resolveCase,
  type Span,
  type Steps,
  sqlTypeName,
  TRUE,
  valueToString,
} from '@coppice/core';
import type { Expression, Pivot } from '@coppice/sql';
import { idsOf } from '../../logical/build.ts';
import { atInSteps, type QueryContext } from '../context.ts';
import { inputsOfAggregate } from '../expressions/aggregates.ts';
import { bind } from '../expressions/bind.ts';
import { type Environment, refuseAggregates, rowEnvironment } from '../expressions/environment.ts';
import { columnName } from '../expressions/names.ts';
import {
  fieldsOf,
  forEachNumber,
  makeStruct,
  type NamedValue,
  noNumbers,
  valueOfBinding,
} from '../expressions/stars.ts';
import { Aggregation } from '../grouping/aggregation.ts';
import { projectValues } from '../queries/projection.ts';
import { bindValue } from '../queries/select-list.ts';
import type { Source } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';

/** One value of the IN list. */
interface Heading {
  readonly name: string;
  /** Chooses its rows. */
  readonly filter: Expr;
}

const KEY_AGGREGATES: Environment['aggregate'] = refuseAggregates('GROUP_BY_AGGREGATE', 'a key', 'Group by a column.');

/** Groups by the columns that the clause does not mention, and computes each aggregate for each value with a FILTER. */
export function* analyzePivot(source: Source, pivot: Pivot, context: QueryContext): Steps<Source> {
  const aggregates = forEachNumber(pivot.aggregates, source.scope);
  if (aggregates.length === 0 && !pivot.keys?.length) throw noNumbers(pivot.span);
  const aggregation = new Aggregation(source.scope, context);
  const subqueries = new Subqueries(context);
  const mentioned: Expr[] = [];
  const environmentFor = (filter?: Expr, adjust = (call: AggregateCall): AggregateCall => call): Environment =>
    rowEnvironment(
      context,
      source.scope,
      (call, name) => {
        mentioned.push(...inputsOfAggregate(call));
        return aggregation.addAggregate(
          adjust({ ...call, filter: allOf([filter ?? [], call.filter ?? []].flat()) }),
          name,
        );
      },
      subqueries,
    );
  const plain = environmentFor();
  const columns = yield* mapEachInSteps(pivot.columns, (name) =>
    pivotColumn('kind' in name ? name : { kind: 'name', parts: [name], span: name.span }, plain),
  );

  // Where all cells are numbers or booleans, Spark leaves those with no rows NULL, even for a count.
  // Otherwise it has `first` and `last` pass over NULLs.
  const isSparse = yield* areNumbersOrBooleans(aggregates, source, context);

  function* cellsOf(value: Expression): Steps<NamedValue[]> {
    const { name, filter } = yield* atInSteps(value.span, bindHeading(value, columns, plain));
    const environment = environmentFor(filter);
    const forCells = isSparse ? environment : environmentFor(filter, passingOverNulls);
    const exprs = yield* mapEachInSteps(aggregates, (syntax) => bindCell(syntax, forCells));
    const suffixes =
      exprs.length === 1 ? [] : yield* mapEachInSteps(aggregates, (syntax) => columnName(syntax, environment));
    return exprs.map(
      (expr, i): NamedValue => ({
        name: exprs.length === 1 ? name : `${name}_${suffixes[i]}`,
        expr: isSparse ? nullWithoutRows(expr, environment, pivot.span) : expr,
      }),
    );
  }
  const cells = (yield* mapEachInSteps(pivot.values, cellsOf)).flat();

  const used = idsOf(subqueries.columnsBehind([...columns, ...mentioned]));
  const keyEnvironment = rowEnvironment(context, source.scope, KEY_AGGREGATES, subqueries);
  const keys = pivot.keys
    ? yield* mapEachInSteps(pivot.keys, (key) => bindValue(key, keyEnvironment))
    : source.scope.bindings.filter(({ column }) => !used.has(column.id)).map(valueOfBinding);
  for (const { expr, name } of keys) aggregation.addKey(expr, name);
  const rows = subqueries.attach(
    cells.map((cell) => cell.expr),
    aggregation.plan(source.plan, subqueries),
  );
  const grouped = keys.map((key) => ({ ...key, expr: aggregation.overKeys(key.expr) }));
  return projectValues([...grouped, ...cells], rows, context.ids);
}

/** Binds the aggregates apart from the query, only to learn their types. */
function* areNumbersOrBooleans(
  aggregates: readonly Expression[],
  { scope }: Source,
  context: QueryContext,
): Steps<boolean> {
  const apart = new Aggregation(scope, context);
  const environment = rowEnvironment(
    context,
    scope,
    (call, name) => apart.addAggregate(call, name),
    new Subqueries(context),
  );
  const cells = yield* mapEachInSteps(aggregates, (syntax) => bindCell(syntax, environment));
  return cells.every(({ type }) => isNumeric(type) || type.kind === 'boolean');
}

function* pivotColumn(name: Expression, environment: Environment): Steps<Expr> {
  const column = yield* bind(name, environment);
  if (isOrderable(column.type)) return column;
  throw new CoppiceError({
    code: 'INCOMPARABLE_PIVOT_COLUMN',
    message: `Values of ${sqlTypeName(column.type)} cannot be compared.`,
    span: name.span,
    hint: 'Pivot on a value inside the map.',
  });
}

function* bindHeading(syntax: Expression, columns: readonly Expr[], environment: Environment): Steps<Heading> {
  const { context } = environment;
  const value = yield* bind(syntax, environment);
  if (!isFoldable(value)) {
    const hint = 'List the values that should become columns.';
    throw new CoppiceError({ code: 'NON_LITERAL_PIVOT_VALUES', message: 'PIVOT takes only constants.', hint });
  }
  const fields = columns.map((expr, i) => ({ name: `col${i + 1}`, expr }));
  const { type } = columns.length === 1 ? columns[0] : makeStruct(fields, context);
  if (!canCast(value.type, type, 'ansi')) {
    throw new CoppiceError({
      code: 'PIVOT_VALUE_DATA_TYPE_MISMATCH',
      message: `This value is ${sqlTypeName(value.type)}, and PIVOT is for ${sqlTypeName(type)}.`,
      hint: 'Give one value for each column after FOR, of its type.',
    });
  }
  const parts = columns.length === 1 ? [cast(value, type)] : fieldsOf(cast(value, type)).map((field) => field.expr);
  const filter = allOf(
    parts.map((part, i) => compare('<=>', columns[i], literal(evaluateConstant(part, context), part.type))),
  );
  if (syntax.kind === 'alias') return { name: syntax.names[0].text, filter };
  const constant = evaluateConstant(value, context);
  return { name: constant === null ? 'null' : valueToString(constant, value.type, context), filter };
}

function* bindCell(syntax: Expression, environment: Environment): Steps<Expr> {
  const expr = yield* bind(syntax, environment);
  const loose = columnsOf([expr]).find((column) => environment.input.holds(column));
  if (!loose) return expr;
  throw new CoppiceError({
    code: 'MISSING_AGGREGATION',
    message: `PIVOT needs an aggregate, and "${loose.name}" is not inside one.`,
    span: syntax.span,
    hint: `Write first(${loose.name}) if each cell has one row.`,
  });
}

function nullWithoutRows(expr: Expr, { aggregate, context }: Environment, span: Span): Expr {
  if (expr.kind === 'column' && expr.nullable) return expr;
  const rows = aggregate(resolveAggregate('count', [], { distinct: false }, context), 'rows', span);
  return resolveCase([{ when: compare('>', rows, literal(0n, BIGINT)), result: expr }], undefined, 'case');
}

function passingOverNulls(call: AggregateCall): AggregateCall {
  return call.name === 'first' || call.name === 'last' ? { ...call, args: [call.args[0], TRUE] } : call;
}
