import { type Bound, isNumeric, mapEachInSteps, type Steps, sameType, type WindowCall } from '@coppice/core';
import type { CallSyntax, Expression, FrameBound, WindowSpec } from '@coppice/sql';
import type { Environment } from '../expressions/environment.ts';
import { directionText, expressionText } from '../expressions/names.ts';

type Text = (syntax: Expression) => Steps<string>;

/** Spark's name for an unaliased call, which spells out every default. */
export function* windowCallName(
  syntax: CallSyntax,
  spec: WindowSpec,
  call: WindowCall,
  environment: Environment,
): Steps<string> {
  const text: Text = (part) => expressionText(part, environment);
  const partition = yield* mapEachInSteps(spec.partitionBy, text);
  const keys = yield* mapEachInSteps(spec.orderBy, ({ expression }) => text(expression));
  const order = spec.orderBy.map((item, i) => `${keys[i]} ${directionText(item)}`);
  const clauses = [
    ...(partition.length > 0 ? [`PARTITION BY ${partition.join(', ')}`] : []),
    ...(order.length > 0 ? [`ORDER BY ${order.join(', ')}`] : []),
    yield* frameText(spec, call, environment),
  ];
  return `${yield* functionText(syntax, call, text)} OVER (${clauses.join(' ')})`;
}

function* functionText(syntax: CallSyntax, { name, ignoreNulls }: WindowCall, text: Text): Steps<string> {
  function* withDefaults(...defaults: string[]): Steps<string> {
    // An argument past these says whether to ignore NULLs.
    const args = yield* mapEachInSteps(syntax.args.slice(0, defaults.length), text);
    return `${name}(${[...args, ...defaults.slice(args.length)].join(', ')})`;
  }
  switch (name) {
    case 'rank':
    case 'dense_rank':
    case 'percent_rank':
      return `${name.toUpperCase()}()`;
    case 'ntile':
      return yield* withDefaults('1');
    case 'lag':
    case 'lead':
      return yield* withDefaults('', '1', 'NULL');
    case 'nth_value':
      return `${yield* withDefaults('', '')}${ignoreNulls ? ' ignore nulls' : ''}`;
    default:
      return yield* text({ ...syntax, over: undefined });
  }
}

function* frameText(spec: WindowSpec, { name, args, frame }: WindowCall, environment: Environment): Steps<string> {
  const between = (unit: string, start: string, end: string): string =>
    `${unit.toUpperCase()} BETWEEN ${start} AND ${end}`;
  const [, offset] = args;
  if ((name === 'lag' || name === 'lead') && offset.kind === 'literal') {
    const bound = `${Number(offset.value) * (name === 'lag' ? -1 : 1)} FOLLOWING`;
    return between('rows', bound, bound);
  }
  if (!spec.frame) {
    return between(
      frame.unit,
      'UNBOUNDED PRECEDING',
      frame.end.kind === 'current' ? 'CURRENT ROW' : 'UNBOUNDED FOLLOWING',
    );
  }
  const { unit, start, end } = spec.frame;
  return between(
    unit,
    yield* boundText(start, frame.start, environment),
    yield* boundText(end, frame.end, environment),
  );
}

function* boundText({ side, offset }: FrameBound, bound: Bound, environment: Environment): Steps<string> {
  if (side === 'current') return 'CURRENT ROW';
  if (!offset) return `UNBOUNDED ${side.toUpperCase()}`;
  const text = yield* expressionText(offset, environment);
  const type = environment.context.bound.get(offset)?.type;
  // Where Spark has to cast the offset to the key's type, it no longer sees that the bound precedes.
  const isCast = bound.kind === 'value' && type && isNumeric(bound.key.type) && !sameType(type, bound.key.type);
  return side === 'preceding' && isCast ? `(- ${text}) FOLLOWING` : `${text} ${side.toUpperCase()}`;
}
