import {
  aggregateFunction,
  CoppiceError,
  columnsOf,
  type Expr,
  type Frame,
  isOrderable,
  mapEachInSteps,
  nameKey,
  resolveWindowFunction,
  type Steps,
  sqlTypeName,
  type WindowCall,
  type WindowFunction,
  windowFunction,
} from '@coppice/core';
import type { CallSyntax, Expression, WindowSpec, WindowSyntax } from '@coppice/sql';
import { atInSteps } from '../context.ts';
import { bindSortItem, refuseAggregateSyntax, resolveAggregateSyntax } from '../expressions/aggregates.ts';
import type { Bind, Environment } from '../expressions/environment.ts';
import { ALL_ROWS, bindFrame, PEERS_SO_FAR, ROWS_SO_FAR } from './frames.ts';
import { windowCallName } from './window-names.ts';

/** Spark computes these only over a whole partition. */
const UNFRAMED_AGGREGATES: ReadonlySet<string> = new Set(['median', 'percentile_cont', 'percentile_disc']);

/** Binds a call with OVER, and gives the column that will hold its result. */
export function* bindWindowCall(syntax: CallSyntax, over: WindowSyntax, outer: Environment, bind: Bind): Steps<Expr> {
  const { windows, context } = outer;
  if (!windows) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_EXPR_FOR_OPERATOR',
      message: 'A window function can stand only in the select list or ORDER BY, and not inside an aggregate.',
      hint: 'Select it with an alias in a subquery, and use the alias.',
    });
  }
  const spec = windows.resolve(over);
  const child = (part: Expression): Steps<Expr> => bindWindowed(part, outer, bind);
  const key = (part: Expression): Steps<Expr> => bindKey(part, outer, bind);
  const offset = (part: Expression): Steps<Expr> => bindOffset(part, outer, bind);
  const partition = yield* mapEachInSteps(spec.partitionBy, key);
  const keys = yield* mapEachInSteps(spec.orderBy, (item) => bindSortItem(item, key));
  const { frame: frameSyntax } = spec;
  // The bounds of a RANGE repeat its key, and each input repeats the FILTER that guards it.
  const steady = (operand: Expr): Expr => windows.steady(operand, context);
  const order = frameSyntax?.unit === 'range' ? keys.map((each) => ({ ...each, expr: steady(each.expr) })) : keys;
  const written = frameSyntax && (yield* atInSteps(spec.span, bindFrame(frameSyntax, order, offset, context)));
  const entry = windowFunction(syntax.name.text);
  const applied = entry
    ? yield* windowedFunction(entry, syntax, spec, outer, child)
    : yield* windowedAggregate(syntax, spec, outer, child, steady);
  const frame = entry ? frameOf(entry, written) : (written ?? (order.length > 0 ? PEERS_SO_FAR : ALL_ROWS));
  // The spread comes last, or each call would have a hidden class of its own.
  const call: WindowCall = { frame, ...applied };
  const isNeverNull = entry ? entry.returns !== undefined : aggregateFunction(call.name)?.neverNull;
  yield;
  const column = context.ids.newColumn(yield* windowCallName(syntax, spec, call, outer), call.type, !isNeverNull);
  yield;
  context.bound.set(syntax, column);
  return windows.add({ partition, order, column, call });
}

function* windowedAggregate(
  syntax: CallSyntax,
  spec: WindowSpec,
  environment: Environment,
  child: (part: Expression) => Steps<Expr>,
  steady: (operand: Expr) => Expr,
): Steps<Omit<WindowCall, 'frame'>> {
  const name = nameKey(syntax.name.text);
  if (!aggregateFunction(name)) {
    const hint = 'Only aggregates and window functions take OVER. Put it right after one of those.';
    throw invalid('UNSUPPORTED_EXPR_FOR_WINDOW', `${name} cannot be computed over a window.`, hint);
  }
  const { distinct, filter, ...call } = yield* resolveAggregateSyntax(syntax, environment, child);
  if (distinct) {
    const hint = 'For a count, write size(collect_set(x) OVER (...)).';
    throw invalid('DISTINCT_WINDOW_FUNCTION_UNSUPPORTED', 'An aggregate over a window cannot take DISTINCT.', hint);
  }
  if ((call.order || UNFRAMED_AGGREGATES.has(name)) && (spec.orderBy.length > 0 || spec.frame)) {
    const message = `The window of ${name} can have no ORDER BY and no frame.`;
    throw invalid('INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC', message, 'Keep only PARTITION BY.');
  }
  return { ignoreNulls: false, filter: filter && steady(filter), ...call };
}

function* windowedFunction(
  { name, returns }: WindowFunction,
  syntax: CallSyntax,
  spec: WindowSpec,
  { context }: Environment,
  child: (part: Expression) => Steps<Expr>,
): Steps<Omit<WindowCall, 'frame'>> {
  refuseAggregateSyntax(returns ? syntax : { ...syntax, ignoreNulls: undefined });
  if (spec.orderBy.length === 0)
    throw invalid('WINDOW_FUNCTION_FRAME_NOT_ORDERED', `${name} needs an ordered window.`, 'Add ORDER BY inside OVER.');
  const call = resolveWindowFunction(name, yield* mapEachInSteps(syntax.args, child), context);
  return syntax.ignoreNulls ? { ...call, ignoreNulls: true } : call;
}

/** A function that does not read its frame accepts only the one that Spark gives it. */
function frameOf({ name, readsFrame, returns }: WindowFunction, written: Frame | undefined): Frame {
  if (readsFrame) return written ?? PEERS_SO_FAR;
  const own = name === 'cume_dist' ? PEERS_SO_FAR : ROWS_SO_FAR;
  const isOwn = written?.unit === own.unit && written.start.kind === 'unbounded' && written.end.kind === 'current';
  if (!written || (returns && isOwn)) return own;
  throw invalid('WINDOW_FUNCTION_AND_FRAME_MISMATCH', `${name} cannot take this frame.`, 'Leave out ROWS or RANGE.');
}

function* bindWindowed(syntax: Expression, environment: Environment, bind: Bind): Steps<Expr> {
  const { scopes } = environment;
  const expr = yield* bind(syntax, environment);
  const aliases = scopes.find((scope) => scope.kind === 'lateral');
  const parameters = scopes.filter((scope) => scope.kind === 'lambda');
  for (const column of columnsOf([expr])) {
    if (aliases?.holds(column)) {
      const message = `A window cannot read the alias "${column.name}" from the same select list.`;
      const hint = 'Write out the expression that the alias stands for.';
      throw invalid('UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW', message, hint);
    }
    if (parameters.some((scope) => scope.holds(column))) {
      const message = `A window cannot read the lambda's parameter "${column.name}".`;
      throw invalid('UNSUPPORTED_EXPR_FOR_WINDOW', message, 'Explode the array first.');
    }
  }
  return expr;
}

function* bindOffset(syntax: Expression, environment: Environment, bind: Bind): Steps<Expr> {
  const expr = yield* bindWindowed(syntax, environment, bind);
  environment.context.bound.set(syntax, expr);
  return expr;
}

function* bindKey(syntax: Expression, environment: Environment, bind: Bind): Steps<Expr> {
  const expr = yield* bindWindowed(syntax, environment, bind);
  if (isOrderable(expr.type)) return expr;
  throw new CoppiceError({
    code: 'EXPRESSION_TYPE_IS_NOT_ORDERABLE',
    message: `A window cannot be partitioned or ordered by ${sqlTypeName(expr.type)}.`,
    span: syntax.span,
    hint: 'Use a value inside the map, or map_entries of it.',
  });
}

function invalid(code: string, message: string, hint: string): CoppiceError {
  return new CoppiceError({ code, message, hint });
}
