import {
  BIGINT,
  CoppiceError,
  checkArity,
  closestName,
  evaluateConstant,
  implicitCast,
  isFoldable,
  mapEachInSteps,
  nameKey,
  optional,
  type Signature,
  type Steps,
  scalarFunction,
  usageOf,
} from '@coppice/core';
import type { CallSyntax, Expression, LateralView } from '@coppice/sql';
import { extend } from '../../logical/build.ts';
import { atInSteps, type QueryContext } from '../context.ts';
import { bind } from '../expressions/bind.ts';
import { type Environment, refuseAggregates, rowEnvironment } from '../expressions/environment.ts';
import { missingFunction } from '../expressions/missing-functions.ts';
import { itemFor } from '../queries/projection.ts';
import { oneRow, Scope, type Source, unqualified } from '../scope.ts';
import { Subqueries } from '../subqueries/subqueries.ts';
import { bindGenerator, withAliases } from './generation.ts';
import { type Generator, generatorNamed, generators } from './registry.ts';

const RANGE: Signature & Pick<Generator, 'summary'> = {
  name: 'range',
  summary: 'The BIGINTs from `start` up to, but without, `end`, as `id`. One argument is the end, and the start is 0.',
  params: { start: BIGINT, end: optional(BIGINT), step: optional(BIGINT), partitions: optional(BIGINT) },
};

const FROM_AGGREGATES: Environment['aggregate'] = refuseAggregates(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  'FROM',
  'Compute it in a subquery.',
);

/** The functions that can stand in FROM. */
export function tableFunctions(): readonly (typeof RANGE)[] {
  return [RANGE, ...generators()];
}

export function* analyzeTableFunction(call: CallSyntax, context: QueryContext): Steps<Source> {
  const { name, span } = call;
  if (nameKey(name.text) === RANGE.name) return yield* atInSteps(span, analyzeRange(call, context));
  if (generatorNamed(name.text)) {
    return yield* lateralView(oneRow(), { kind: 'lateralView', outer: false, call, columns: [], span }, context);
  }
  const refusal = missingFunction(nameKey(name.text), name.span);
  if (refusal) throw refusal;
  const names = tableFunctions().map((entry) => entry.name);
  const nearest = closestName(name.text, names);
  throw new CoppiceError({
    code: 'UNRESOLVABLE_TABLE_VALUED_FUNCTION',
    message: `There is no table function named "${name.text}".`,
    span: name.span,
    hint: nearest ? `Did you mean "${nearest}"?` : `The table functions are ${names.join(', ')}.`,
  });
}

export function* lateralView(source: Source, view: LateralView, context: QueryContext): Steps<Source> {
  const generator = generatorNamed(view.call.name.text);
  if (!generator) throw notGenerator(view.call);
  const subqueries = new Subqueries(context);
  const environment = rowEnvironment(context, source.scope, FROM_AGGREGATES, subqueries);
  const { step, values } = yield* bindGenerator(generator, view.call, environment);
  const items = withAliases(values, view.columns, view.span).map((value) => itemFor(value, context.ids));
  const input = subqueries.attach([step.array, ...items.map((item) => item.expr)], source.plan);
  const qualifier = view.name ? [view.name.text] : [];
  return {
    plan: extend({ ...step, outer: step.outer || view.outer, input }, items),
    scope: Scope.beside(source.scope, new Scope(items.map(({ binding }) => ({ ...binding, qualifier })))),
  };
}

function notGenerator({ name }: CallSyntax): CoppiceError {
  const names = generators().map((generator) => generator.name);
  return new CoppiceError({
    code: scalarFunction(name.text) ? 'UNSUPPORTED_GENERATOR.NOT_GENERATOR' : 'UNRESOLVED_ROUTINE',
    message: `There is no generator named "${name.text}".`,
    span: name.span,
    hint: `LATERAL VIEW takes one of ${names.join(', ')}.`,
  });
}

function* analyzeRange({ args }: CallSyntax, context: QueryContext): Steps<Source> {
  checkArity(RANGE, args.length);
  const numbers = yield* mapEachInSteps(args, (arg) => atInSteps(arg.span, rangeArgument(arg, context)));
  const [start, end, step = 1n] = numbers.length === 1 ? [0n, ...numbers] : numbers;
  if (step === 0n) throw invalidRange('FAILED_FUNCTION_CALL', 'The step of range cannot be 0.');
  const column = context.ids.newColumn('id', BIGINT, false);
  return { plan: { kind: 'range', column, start, end, step }, scope: new Scope([unqualified(column)]) };
}

function* rangeArgument(syntax: Expression, context: QueryContext): Steps<bigint> {
  const environment = rowEnvironment(context, new Scope(), FROM_AGGREGATES, new Subqueries(context));
  const expr = implicitCast(yield* bind(syntax, environment), BIGINT);
  if (expr && !isFoldable(expr))
    throw invalidRange('NON_FOLDABLE_ARGUMENT', 'The arguments of range must be constants.');
  const value = expr && evaluateConstant(expr, context);
  if (typeof value === 'bigint') return value;
  throw invalidRange('UNEXPECTED_INPUT_TYPE', 'The arguments of range must be integers, and not NULL.');
}

function invalidRange(code: string, message: string): CoppiceError {
  return new CoppiceError({ code, message, hint: `Call it as ${usageOf(RANGE)}.` });
}
