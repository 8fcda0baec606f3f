import type { Expr } from '../expressions/expr.ts';
import type { BindContext, ScalarFunction } from './definition.ts';
import { bindArguments } from './signature.ts';

/** Type-checks one use of a function. */
export function callOf(definition: ScalarFunction, given: readonly Expr[], context: BindContext, alias?: string): Expr {
  if ('expand' in definition) return definition.expand(bindArguments(definition, given), context);
  const rewritten = definition.rewrite?.(given, context);
  if (rewritten) return rewritten;
  const args = bindArguments(definition, given);
  const { name, returns } = definition;
  const type = typeof returns === 'function' ? returns(args, context) : returns;
  return { kind: 'call', type, name, alias, args, ...(definition.registered && { definition }) };
}
