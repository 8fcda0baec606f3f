import { internalError } from '../errors/common.ts';
import type { Compute, Operation } from '../evaluator/compute.ts';
import type { Call, EvalContext } from '../expressions/expr.ts';
import { nameKey } from '../types/data-type.ts';
import type { Primitive, RegisteredFunctions, ScalarFunction } from './definition.ts';
import { LIBRARY } from './library.ts';
import { OPERATORS } from './operators/index.ts';
import { TABLE_FUNCTIONS } from './tables/calls.ts';

const ALL: readonly ScalarFunction[] = [...OPERATORS, ...LIBRARY];
const BY_NAME = new Map(ALL.flatMap((entry) => [entry.name, ...(entry.aliases ?? [])].map((name) => [name, entry])));

export function scalarFunctions(registered?: RegisteredFunctions): readonly ScalarFunction[] {
  return registered ? [...ALL, ...registered.values()] : ALL;
}

export function scalarFunction(name: string, registered?: RegisteredFunctions): ScalarFunction | undefined {
  return BY_NAME.get(nameKey(name)) ?? registered?.get(nameKey(name));
}

export function definitionOf({ name, definition }: Call): Primitive {
  const entry = definition ?? BY_NAME.get(name) ?? TABLE_FUNCTIONS.find((each) => each.name === name);
  if (entry === undefined || 'expand' in entry) throw internalError(`${name} is not a function that can be evaluated.`);
  return entry;
}

export function callOperation(call: Call, context: EvalContext): Operation {
  const definition = definitionOf(call);
  return {
    compute: computeOf(definition, call, context),
    propagatesNulls: definition.nulls !== 'handled',
    deterministic: definition.deterministic !== false,
  };
}

function computeOf(definition: Primitive, call: Call, context: EvalContext): Compute {
  const { callBack } = context;
  if (definition.registered && callBack) return { vector: (columns, length) => callBack(call, { length, columns }) };
  return definition.prepare?.(call, context) ?? definition;
}
