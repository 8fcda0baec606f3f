import {
  CoppiceError,
  commonType,
  type DataType,
  type Expr,
  evaluateConstant,
  forEachInSteps,
  isFoldable,
  mapEachInSteps,
  mayTakeLong,
  resolveCast,
  type Span,
  type Steps,
  sqlTypeName,
  type Value,
  valueAt,
} from '@coppice/core';
import type { Expression, Values } from '@coppice/sql';
import { withQuickParts } from '../../logical/folding.ts';
import { at, type ExpressionContext } from '../context.ts';
import { bind } from '../expressions/bind.ts';
import { type Environment, refuseAggregates, refuseSubqueries, rowEnvironment } from '../expressions/environment.ts';
import { withSpecialTimes } from '../expressions/special-times.ts';
import { Scope, type Source, unqualified } from '../scope.ts';

const CONSTANTS_ONLY = 'VALUES takes constants. Use SELECT for anything else.';
const NOT_CONSTANT = 'CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE';

function invalid(condition: string, message: string, span: Span, hint: string): CoppiceError {
  return new CoppiceError({ code: `INVALID_INLINE_TABLE.${condition}`, message, span, hint });
}

export function* analyzeValues(values: Values, context: ExpressionContext): Steps<Source> {
  const noAggregates = refuseAggregates(`INVALID_INLINE_TABLE.${NOT_CONSTANT}`, 'VALUES', CONSTANTS_ONLY);
  const noSubqueries = refuseSubqueries(
    'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.SCALAR_SUBQUERY_IN_VALUES',
    'VALUES',
    CONSTANTS_ONLY,
  );
  const environment = rowEnvironment(context, new Scope(), noAggregates, noSubqueries);
  const cells = values.rows.map((row) => (row.kind === 'row' ? row.items : [row]));
  const exprs = yield* mapEachInSteps(cells, (row, i) => {
    if (row.length === cells[0].length) return mapEachInSteps(row, (cell) => bindCell(cell, environment));
    const message = `This row has ${row.length} values, and the first has ${cells[0].length}.`;
    throw invalid('NUM_COLUMNS_MISMATCH', message, values.rows[i].span, 'Give each row a value for each column.');
  });
  const types = yield* mapEachInSteps(cells[0], (_, j) => columnType(exprs, j, values.span));
  const rows = yield* mapEachInSteps(exprs, (row, i) => rowOf(row, cells[i], types, context));
  const columns = types.map((type, j) =>
    context.ids.newColumn(
      `col${j + 1}`,
      type,
      rows.some((row) => row[j] === null),
    ),
  );
  return { plan: { kind: 'local', columns, rows }, scope: new Scope(columns.map(unqualified)) };
}

function* bindCell(cell: Expression, environment: Environment): Steps<Expr> {
  const expr = withSpecialTimes(yield* bind(cell, environment), environment.context);
  if (!isFoldable(expr)) throw invalid(NOT_CONSTANT, 'This is not a constant.', cell.span, CONSTANTS_ONLY);
  return expr;
}

function* rowOf(
  exprs: readonly Expr[],
  cells: readonly Expression[],
  types: readonly DataType[],
  context: ExpressionContext,
): Steps<Value[]> {
  const { slowConstants } = context;
  const row: Value[] = [];
  for (const [i, { span }] of cells.entries()) {
    const expr = at(span, () => withQuickParts(resolveCast(exprs[i], types[i], 'ansi'), context));
    const isSlow = slowConstants && mayTakeLong(expr);
    if (isSlow) yield slowConstants.compute(expr);
    const computed = isSlow && at(span, () => slowConstants.get(expr));
    row.push(computed ? valueAt(computed, 0) : at(span, () => evaluateConstant(expr, context)));
  }
  return row;
}

/** Unlike CASE and UNION, VALUES and UNPIVOT do not read strings as another type. */
export function commonTypeWithoutText(types: readonly DataType[]): DataType | undefined {
  const common = commonType(types);
  return common?.kind === 'string' || types.every(({ kind }) => kind !== 'string') ? common : undefined;
}

function* columnType(rows: readonly (readonly Expr[])[], index: number, span: Span): Steps<DataType> {
  const types = new Map<string, DataType>();
  yield* forEachInSteps(rows, (row) => types.set(sqlTypeName(row[index].type), row[index].type));
  const common = commonTypeWithoutText([...types.values()]);
  if (common) return common;
  const message = `Column ${index + 1} mixes ${[...types.keys()].join(' and ')}.`;
  throw invalid('INCOMPATIBLE_TYPES_IN_INLINE_TABLE', message, span, 'Cast its values to one type.');
}
