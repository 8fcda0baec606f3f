import { implicitCast } from '../coercion/implicit.ts';
import { sqlTypeName, typeMismatch, unexpectedInput } from '../coercion/mismatch.ts';
import { evaluateConstant } from '../evaluator/compile.ts';
import { literal } from '../expressions/build.ts';
import type { Expr } from '../expressions/expr.ts';
import { isFoldable } from '../expressions/properties.ts';
import type { BindContext } from '../functions/definition.ts';
import { fail } from '../functions/failure.ts';
import { ANY, bindArguments, defaulted, optional, rest, type Signature } from '../functions/signature.ts';
import { BOOLEAN, type DataType, DOUBLE, INT, nameKey } from '../types/data-type.ts';
import type { WindowCall } from './call.ts';

export type WindowFunctionName =
  'row_number' | 'rank' | 'dense_rank' | 'percent_rank' | 'cume_dist' | 'ntile' | 'lag' | 'lead' | 'nth_value';

/** A function that exists only over an ordered window. */
export interface WindowFunction extends Signature {
  readonly name: WindowFunctionName;
  /** One sentence, for the reference. */
  readonly summary: string;
  /** Absent for one that picks a value of its first argument. Only those take IGNORE NULLS, and can give NULL. */
  readonly returns?: DataType;
  /** Otherwise it sees the whole partition. */
  readonly readsFrame?: boolean;
  /** The parameter whose argument must read no column. It is folded to a literal. */
  readonly constant?: { readonly param: string; readonly isPositive: boolean };
}

/** As in Spark, a rank accepts arguments, and goes by the window's order all the same. */
const RANKING: Pick<Signature, 'params' | 'unify'> = { params: { ignored: rest(ANY) }, unify: () => [] };

const SHIFTING: Pick<WindowFunction, 'params' | 'unify' | 'constant'> = {
  params: { value: ANY, offset: defaulted(INT, 1), default: optional(ANY), ignoreNulls: optional(BOOLEAN) },
  constant: { param: 'offset', isPositive: false },
  unify([value, offset, otherwise = literal(null, value.type), ...flag], name) {
    const fallback = implicitCast(otherwise, value.type);
    if (fallback === undefined) throw unexpectedInput(name, 2, sqlTypeName(value.type), otherwise);
    return [value, offset, fallback, ...flag];
  },
};

const ALL: readonly WindowFunction[] = [
  { name: 'row_number', summary: 'The place of the row in its partition, from 1.', params: {}, returns: INT },
  { name: 'rank', summary: 'The place of the first row that ties with this one.', ...RANKING, returns: INT },
  { name: 'dense_rank', summary: 'The rank, with no gap after a tie.', ...RANKING, returns: INT },
  { name: 'percent_rank', summary: 'The share of the other rows that rank higher.', ...RANKING, returns: DOUBLE },
  { name: 'cume_dist', summary: 'The share of the rows that rank at least as high.', params: {}, returns: DOUBLE },
  {
    name: 'ntile',
    summary: 'The bucket of the row, from 1, when its partition is cut into buckets as equal as can be.',
    params: { buckets: defaulted(INT, 1) },
    constant: { param: 'buckets', isPositive: true },
    returns: INT,
  },
  { name: 'lag', summary: 'The value so many rows earlier, or the default if there is no such row.', ...SHIFTING },
  { name: 'lead', summary: 'The value so many rows later, or the default if there is no such row.', ...SHIFTING },
  {
    name: 'nth_value',
    summary: 'The value in that row of the frame, from 1.',
    params: { value: ANY, offset: INT, ignoreNulls: optional(BOOLEAN) },
    constant: { param: 'offset', isPositive: true },
    readsFrame: true,
  },
];

export function windowFunctions(): readonly WindowFunction[] {
  return ALL;
}

export function windowFunction(name: string): WindowFunction | undefined {
  const key = nameKey(name);
  return ALL.find((entry) => entry.name === key);
}

/** Type-checks a call of a window function. */
export function resolveWindowFunction(
  name: string,
  written: readonly Expr[],
  context: BindContext,
): Pick<WindowCall, 'name' | 'type' | 'args' | 'ignoreNulls'> {
  const hint = 'The function reference lists those that coppice has.';
  const entry =
    windowFunction(name) ?? fail('UNRESOLVED_ROUTINE', `There is no window function named "${name}".`, hint);
  const labels = Object.keys(entry.params);
  const args = bindArguments(entry, written).map((arg, position) => {
    const label = labels[position];
    return label === entry.constant?.param || label === 'ignoreNulls' ? folded(entry, label, arg, context) : arg;
  });
  const flag = labels[args.length - 1] === 'ignoreNulls' ? args.pop() : undefined;
  const ignoreNulls = flag?.kind === 'literal' && flag.value === true;
  return { name: entry.name, type: entry.returns ?? args[0].type, args, ignoreNulls };
}

function folded({ name, constant }: WindowFunction, param: string, arg: Expr, context: BindContext): Expr {
  const subject = `The ${param} of ${name}`;
  if (!isFoldable(arg)) {
    throw typeMismatch('NON_FOLDABLE_INPUT', `${subject} cannot depend on the row.`, 'Pass a constant.');
  }
  const value = evaluateConstant(arg, context);
  if (value === null) throw typeMismatch('UNEXPECTED_NULL', `${subject} cannot be NULL.`, 'Pass a value.');
  if (param === constant?.param && constant.isPositive && Number(value) <= 0) {
    throw typeMismatch('VALUE_OUT_OF_RANGE', `${subject} must be positive, but is ${value}.`, 'Pass 1 or more.');
  }
  return literal(value, arg.type);
}
