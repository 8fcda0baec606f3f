import { implicitCast } from '../coercion/implicit.ts';
import { sqlTypeName, unexpectedInput } from '../coercion/mismatch.ts';
import { CoppiceError } from '../errors/coppice-error.ts';
import { cast, literal } from '../expressions/build.ts';
import type { Expr, Literal } from '../expressions/expr.ts';
import {
  arrayType,
  type DataType,
  DOUBLE,
  INT,
  isIntegral,
  isNumeric,
  isOrderable,
  isTimestamp,
  layoutOf,
  mapType,
  STRING,
  TIMESTAMP,
  VOID,
} from '../types/data-type.ts';
import type { Value } from '../types/value.ts';

/** A function gets a row's values as JavaScript arguments, which must fit on the stack. */
const MOST_ARGUMENTS = 100_000;

/** A family of types that a parameter takes. */
export interface TypeRule {
  readonly description: string;
  /** The argument, cast if it needs to be, or undefined if it does not belong. */
  coerce(arg: Expr): Expr | undefined;
  /** For a lambda: the types of its parameters, from the arguments before it. */
  readonly lambdaTypes?: (earlier: readonly Expr[]) => readonly DataType[];
}

type Accepted = DataType | TypeRule;

interface Modified {
  readonly accepts: Accepted;
  readonly arity: 'optional' | 'rest';
  readonly fallback?: Literal;
}

export type Param = Accepted | Modified;

/** What scalar and aggregate functions share: a name, and parameters by name in order. */
export interface Signature {
  readonly name: string;
  readonly params: Readonly<Record<string, Param>>;
  /** Casts the checked arguments further, where their types depend on each other. */
  readonly unify?: (args: readonly Expr[], name: string) => readonly Expr[];
}

/** A parameter that may be left out. */
export function optional(accepts: Accepted): Param {
  return { accepts, arity: 'optional' };
}

/** A parameter that has a value when it is left out. */
export function defaulted(type: DataType, value: Value): Param {
  return { accepts: type, arity: 'optional', fallback: literal(value, type) };
}

/** Any number of further arguments. */
export function rest(accepts: Accepted): Param {
  return { accepts, arity: 'rest' };
}

/** Takes the types that pass `test` as they are, and others if they cast implicitly to `fallback`. */
export function typeRule(description: string, test: (type: DataType) => boolean, fallback?: DataType): TypeRule {
  return { description, coerce: (arg) => (test(arg.type) ? arg : fallback && implicitCast(arg, fallback)) };
}

export function lambda(lambdaTypes: (earlier: readonly Expr[]) => readonly DataType[]): TypeRule {
  return { description: 'a lambda', coerce: (arg) => (arg.kind === 'lambda' ? arg : undefined), lambdaTypes };
}

export const ANY: TypeRule = typeRule('any value', () => true);
export const ORDERABLE: TypeRule = typeRule('a type that can be ordered', isOrderable);
export const NUMERIC: TypeRule = typeRule('a number', isNumeric, DOUBLE);
export const INTEGRAL: TypeRule = {
  description: 'an integer',
  coerce: (arg) => (isIntegral(arg.type) ? arg : arg.type.kind === 'void' ? cast(arg, INT) : undefined),
};
export const NUMERIC_OR_INTERVAL: TypeRule = typeRule(
  'a number or an interval',
  (type) => isNumeric(type) || type.kind === 'yearMonthInterval' || type.kind === 'dayTimeInterval',
  DOUBLE,
);
export const TEXT_OR_BINARY: TypeRule = typeRule('STRING or BINARY', (type) => layoutOf(type) === 'bytes', STRING);
export const ANY_TIMESTAMP: TypeRule = typeRule('a timestamp', isTimestamp, TIMESTAMP);
export const ARRAY: TypeRule = typeRule('an array', (type) => type.kind === 'array', arrayType(VOID));
export const MAP: TypeRule = typeRule('a map', (type) => type.kind === 'map', mapType(VOID, VOID));

function modified(param: Param): Partial<Modified> & { readonly accepts: Accepted } {
  return 'arity' in param ? param : { accepts: param };
}

/** How a function is called: `round(number[, digits])`. */
export function usageOf({ name, params }: Signature): string {
  const parts = Object.entries(params).map(([label, param], i) => {
    const { arity } = modified(param);
    const text = `${i > 0 ? ', ' : ''}${label}${arity === 'rest' ? ', ...' : ''}`;
    return arity ? `[${text}]` : text;
  });
  return `${name}(${parts.join('')})`;
}

export interface ParameterDescription {
  readonly name: string;
  readonly arity?: 'optional' | 'rest';
  readonly isLambda: boolean;
}

export function describeParameters({ params }: Signature): ParameterDescription[] {
  return Object.entries(params).map(([name, param]) => {
    const { accepts, arity } = modified(param);
    return { name, arity, isLambda: 'lambdaTypes' in accepts };
  });
}

/** Tells what the parameter that takes the argument at a position accepts. */
export function acceptedBy({ params }: Signature): (position: number) => Accepted | undefined {
  const all = Object.values(params).map(modified);
  const further = all.find(({ arity }) => arity === 'rest');
  return (position) => (position < all.length ? all[position] : further)?.accepts;
}

/** The values of the parameters that `count` arguments leave out. */
export function defaultsAfter({ params }: Signature, count: number): Literal[] {
  return Object.values(params)
    .slice(count)
    .flatMap((param) => modified(param).fallback ?? []);
}

export function checkArity(signature: Signature, count: number): void {
  if (count > MOST_ARGUMENTS) {
    throw new CoppiceError({
      code: 'FAILED_TO_PARSE_TOO_COMPLEX',
      message: `${signature.name} has ${count} arguments, and the limit is ${MOST_ARGUMENTS}.`,
      hint: 'Pass the values as one array parameter, or use IN.',
    });
  }
  const arities = Object.values(signature.params).map((param) => modified(param).arity);
  const least = arities.filter((arity) => arity === undefined).length;
  if (count >= least && (count <= arities.length || arities.includes('rest'))) return;
  throw wrongArgumentCount(signature, count);
}

export function wrongArgumentCount(signature: Signature, count: number): CoppiceError {
  return new CoppiceError({
    code: 'WRONG_NUM_ARGS.WITHOUT_SUGGESTION',
    message: `${signature.name} cannot take ${count} ${count === 1 ? 'argument' : 'arguments'}.`,
    hint: `Call it as ${usageOf(signature)}.`,
  });
}

/** Checks a call's arguments, casts them as Spark would, and adds the defaults. */
export function bindArguments(signature: Signature, args: readonly Expr[]): readonly Expr[] {
  checkArity(signature, args.length);
  const acceptedAt = acceptedBy(signature);
  const bound = args.map((arg, position) => {
    const accepts = acceptedAt(position) ?? ANY;
    const isLambdaWanted = 'coerce' in accepts && accepts.lambdaTypes !== undefined;
    const coerced = 'coerce' in accepts ? accepts.coerce(arg) : implicitCast(arg, accepts);
    if (coerced && isLambdaWanted === (arg.kind === 'lambda')) return coerced;
    throw unexpectedInput(
      signature.name,
      position,
      'coerce' in accepts ? accepts.description : sqlTypeName(accepts),
      arg,
    );
  });
  const complete = [...bound, ...defaultsAfter(signature, args.length)];
  return signature.unify?.(complete, signature.name) ?? complete;
}
