import { valueToString } from '../casts/to-string.ts';
import { CoppiceError } from '../errors/coppice-error.ts';
import { closestName } from '../errors/suggest.ts';
import { evaluateConstant } from '../evaluator/compile.ts';
import { literal } from '../expressions/build.ts';
import type { Expr } from '../expressions/expr.ts';
import { isFoldable } from '../expressions/properties.ts';
import { resolveStructField } from '../expressions/resolve.ts';
import { type DataType, nameKey, STRING } from '../types/data-type.ts';
import { callOf } from './call.ts';
import type { BindContext, ScalarFunction } from './definition.ts';
import { arrayItem, itemType, mapItem } from './operators/subscripts.ts';
import { scalarFunction, scalarFunctions } from './registry.ts';
import { acceptedBy, bindArguments, defaultsAfter, usageOf } from './signature.ts';

/** Type-checks a call of a scalar function or an operator. */
export function resolveCall(name: string, args: readonly Expr[], context: BindContext): Expr {
  const definition = functionNamed(name, context);
  const given = args.map((arg, position) =>
    definition.constants?.(position) && isFoldable(arg) ? literal(evaluateConstant(arg, context), arg.type) : arg,
  );
  const alias = definition.aliases?.find((other) => other === nameKey(name) && /^\w/.test(other));
  return callOf(definition, given, context, alias);
}

function functionNamed(name: string, { functions }: BindContext): ScalarFunction {
  const definition = scalarFunction(name, functions);
  if (definition) return definition;
  const nearest = closestName(
    name,
    scalarFunctions().flatMap((entry) => [entry.name, ...(entry.aliases ?? [])]),
  );
  const hint = nearest ? `Did you mean "${nearest}"?` : 'The function reference lists those that coppice has.';
  throw new CoppiceError({ code: 'UNRESOLVED_ROUTINE', message: `There is no function named "${name}".`, hint });
}

/** `base[index]` on an array, a map or a struct. */
export function resolveSubscript(base: Expr, index: Expr): Expr {
  const { type } = base;
  const byName = index.kind === 'literal' && typeof index.value === 'string' ? index.value : undefined;
  const definition =
    type.kind === 'map' ? mapItem : type.kind === 'array' && byName === undefined ? arrayItem : undefined;
  if (!definition) return resolveStructField(base, byName ?? '[]');
  const args = bindArguments(definition, [base, index]);
  return { kind: 'call', type: itemType(args), name: definition.name, args };
}

/** `base.name` on a struct, an array of structs or a map. */
export function resolveField(base: Expr, name: string): Expr {
  return resolveSubscript(base, literal(name, STRING));
}

/** The types of the `count` parameters of the lambda that follows `earlier` among a function's arguments. */
export function lambdaParameterTypes(
  name: string,
  position: number,
  earlier: readonly Expr[],
  count: number,
  context: BindContext,
): DataType[] {
  const definition = functionNamed(name, context);
  const accepts = acceptedBy(definition)(position);
  const types = accepts && 'coerce' in accepts ? accepts.lambdaTypes?.(earlier) : undefined;
  if (types && count <= types.length) return types.slice(0, count);
  throw new CoppiceError({
    code: `INVALID_LAMBDA_FUNCTION_CALL.${types ? 'NUM_ARGS_MISMATCH' : 'NON_HIGHER_ORDER_FUNCTION'}`,
    message: types
      ? `The lambda of ${name} takes at most ${types.length} parameters.`
      : `Argument ${position + 1} of ${name} cannot be a lambda.`,
    hint: `Call it as ${usageOf(definition)}.`,
  });
}

/** Spark's name for a column that is this call, given those of its arguments. */
export function callColumnName(nameAsWritten: string, args: readonly string[]): string {
  const name = nameKey(nameAsWritten);
  const definition = scalarFunction(name);
  if (definition?.columnName) return definition.columnName(args, name);
  const defaults = (definition ? defaultsAfter(definition, args.length) : []).map((fallback) =>
    valueToString(fallback.value, fallback.type, { timeZone: 'UTC' }),
  );
  return `${name}(${[...args, ...defaults].join(', ')})`;
}
