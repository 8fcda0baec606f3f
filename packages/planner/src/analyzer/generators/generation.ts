import {
  bindArguments,
  CoppiceError,
  type Expr,
  entryType,
  INT,
  internalError,
  type Span,
  type Steps,
} from '@coppice/core';
import type { CallSyntax, Identifier } from '@coppice/sql';
import type { ColumnIds } from '../../logical/context.ts';
import { atInSteps } from '../context.ts';
import { refuseAggregateSyntax } from '../expressions/aggregates.ts';
import { bind } from '../expressions/bind.ts';
import { bindCallArguments } from '../expressions/calls.ts';
import type { Environment } from '../expressions/environment.ts';
import type { NamedValue } from '../expressions/stars.ts';
import type { Generation } from '../queries/row-steps.ts';
import type { Generator } from './registry.ts';

/** A call of a generator. Its values read the columns that the step adds. */
export interface Generated {
  readonly step: Generation;
  readonly values: readonly NamedValue[];
}

export function eachElement(array: Expr, ids: ColumnIds): Generation {
  const { type } = array;
  if (type.kind !== 'array' && type.kind !== 'map') throw internalError('Only a collection has elements.');
  const element = ids.newColumn('element', type.kind === 'map' ? entryType(type) : type.element);
  return { kind: 'generate', array, element, outer: false };
}

export function bindGenerator(generator: Generator, call: CallSyntax, environment: Environment): Steps<Generated> {
  return atInSteps(call.span, generated(generator, call, environment));
}

function* generated(generator: Generator, call: CallSyntax, environment: Environment): Steps<Generated> {
  const { context } = environment;
  refuseAggregateSyntax(call);
  const args = bindArguments(generator, yield* bindCallArguments(call, environment, bind));
  const step = {
    ...eachElement(generator.collection?.(args, context) ?? args[0], context.ids),
    outer: generator.outer === true,
  };
  const values = generator.columns(step.element, args);
  if (!generator.numbered) return { step, values };
  const position = context.ids.newColumn('position', INT);
  return { step: { ...step, position }, values: [{ name: 'pos', expr: position }, ...values] };
}

/** With no aliases, the values keep their names. */
export function withAliases(
  values: readonly NamedValue[],
  aliases: readonly Identifier[],
  span: Span,
): readonly NamedValue[] {
  if (aliases.length === 0) return values;
  if (aliases.length === values.length) return values.map(({ expr }, i) => ({ name: aliases[i].text, expr }));
  throw new CoppiceError({
    code: 'UDTF_ALIAS_NUMBER_MISMATCH',
    message: `The generator makes ${values.length} columns, but ${aliases.length} are named.`,
    span,
    hint: `Give a name for each of: ${values.map(({ name }) => name).join(', ')}.`,
  });
}
