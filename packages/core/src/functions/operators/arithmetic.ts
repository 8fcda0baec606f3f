import { commonType, isInterval } from '../../coercion/common-type.ts';
import { listTypes, sqlTypeName, typeMismatch } from '../../coercion/mismatch.ts';
import { absolute } from '../../decimal/decimal.ts';
import { operandDecimalType, scaleOf } from '../../decimal/types.ts';
import type { Compute } from '../../evaluator/compute.ts';
import { cast } from '../../expressions/build.ts';
import type { Call, Expr } from '../../expressions/expr.ts';
import { resolveCast } from '../../expressions/resolve.ts';
import { BIGINT, type DataType, DOUBLE, isFloating, isNumeric } from '../../types/data-type.ts';
import { integerFitter } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { type Direction, firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail, orNull } from '../failure.ts';
import { ANY, NUMERIC_OR_INTERVAL } from '../signature.ts';
import { inKernel } from './arithmetic-kernel.ts';
import {
  ADD,
  type Arithmetic,
  DIVIDE,
  DIVIDE_WHOLE,
  failOnZero,
  fitDecimalOrFail,
  MULTIPLY,
  POSITIVE_REMAINDER,
  REMAINDER,
  SUBTRACT,
} from './arithmetic-rules.ts';
import { infix } from './spelling.ts';
import { tolerant } from './temporal.ts';
import {
  rewriteDifference,
  rewriteProduct,
  rewriteQuotient,
  rewriteSum,
  rewriteWholeQuotient,
} from './temporal-rewrites.ts';

/** Decimals keep their own scales. Any other pair meets in its common type, or in `widen` of that. */
export function unifyOperands(
  args: readonly Expr[],
  name: string,
  widen = (type: DataType): DataType | undefined => type,
): Expr[] {
  const decimals = args.flatMap((arg) => operandDecimalType(arg) ?? []);
  if (decimals.length === args.length && args.some((arg) => arg.type.kind === 'decimal')) {
    return args.map((arg, i) => cast(arg, decimals[i]));
  }
  const common = commonType(args.map((arg) => arg.type));
  if (!common)
    throw typeMismatch('BINARY_OP_DIFF_TYPES', `The operands of ${name} do not go together: ${listTypes(args)}.`);
  const type = common.kind === 'void' ? (widen(DOUBLE) ?? BIGINT) : isNumeric(common) ? widen(common) : undefined;
  if (!type) throw typeMismatch('BINARY_OP_WRONG_TYPE', `${name} cannot be applied to ${sqlTypeName(common)}.`);
  return args.map((arg) => cast(arg, type));
}

function failOnOverflow(type: DataType, code = 'ARITHMETIC_OVERFLOW'): never {
  return fail(
    code,
    `The result does not fit ${sqlTypeName(type)}.`,
    'Cast an operand to a wider type, or use try_add and its kin to get NULL.',
  );
}

function computeOf(rule: Arithmetic, { type, args }: Call): Required<Pick<Compute, 'row'>> & Compute {
  const { byZero } = rule;
  const [left, right, result] = [args[0].type, args[1].type, type].map(scaleOf);
  const terms = rule.terms?.(left, right, result);
  const vector = terms && inKernel(terms, type);
  if (isFloating(type)) {
    const [floating, round] =
      type.kind === 'float' ? [rule.single ?? rule.floating, Math.fround] : [rule.floating, Number];
    return {
      row: (a: number, b: number) => (byZero && b === 0 ? failOnZero(byZero) : round(floating(a, b))),
      narrow: floating,
      vector,
    };
  }
  const fit = integerFitter(type);
  const overflow = type.kind === 'tinyint' || type.kind === 'smallint' ? 'BINARY_ARITHMETIC_OVERFLOW' : undefined;
  const row = (a: number | bigint, b: number | bigint): Value => {
    if (byZero && Number(b) === 0) failOnZero(byZero);
    const value = rule.exact({ unscaled: BigInt(a), scale: left }, { unscaled: BigInt(b), scale: right }, result);
    return type.kind === 'decimal'
      ? fitDecimalOrFail(value, type)
      : (fit(value.unscaled) ?? failOnOverflow(type, overflow));
  };
  return { row, narrow: rule.narrow(left, right, result), vector };
}

type Particulars = Pick<Primitive, 'name' | 'summary'> & Partial<Primitive>;

function binary(rule: Arithmetic, particulars: Particulars): Primitive {
  return scalar({
    params: { left: ANY, right: ANY },
    unify: unifyOperands,
    returns: ([a, b]) =>
      a.type.kind === 'decimal' && b.type.kind === 'decimal' ? rule.decimalType(a.type, b.type) : a.type,
    prepare: (call) => computeOf(rule, call),
    nulls: rule.byZero ? undefined : 'exactly',
    ...particulars,
  });
}

/** The same operator, giving NULL where it would fail. */
function attempt(
  name: string,
  rule: Arithmetic,
  { summary, planText, unify = unifyOperands, rewrite }: Primitive,
): Primitive {
  const prepare = (call: Call): Compute => {
    const compute = computeOf(rule, call);
    return { ...compute, row: orNull(compute.row) };
  };
  return binary(rule, {
    name,
    summary: `${summary} NULL where that fails.`,
    planText,
    // Text that is no number gives NULL too.
    unify: (args) =>
      unify(args, name).map((arg, i) => (args[i].type.kind === 'string' ? cast(args[i], arg.type, 'try') : arg)),
    rewrite: (args, context) => tolerant(rewrite?.(args, context)),
    prepare,
    nulls: undefined,
    total: true,
  });
}

/** The sign of the literal beside the argument at `position`. It is 0 when infinities could make a NaN. */
function otherSign({ args }: Call, position: number): number {
  const other = args[1 - position];
  return other.kind === 'literal' && Number.isFinite(Number(other.value)) ? Math.sign(Number(other.value)) || 0.5 : 0;
}

/** NaN sorts last and stays NaN, so nothing reverses the order of floating-point numbers. */
function reversed({ type }: Call): Direction | undefined {
  return isFloating(type) ? undefined : 'non-increasing';
}

function scaling(call: Call, position: number): Direction | undefined {
  const sign = otherSign(call, position);
  return sign === 1 ? 'non-decreasing' : sign === -1 ? reversed(call) : undefined;
}

const add = binary(ADD, {
  ...infix('+'),
  summary: 'Adds numbers, or an interval or a number of days to a date or timestamp.',
  rewrite: rewriteSum,
  monotonic: (call, position) => (otherSign(call, position) === 0 ? undefined : 'non-decreasing'),
});

const subtract = binary(SUBTRACT, {
  ...infix('-'),
  summary: 'Subtracts numbers, dates, timestamps or intervals.',
  rewrite: rewriteDifference,
  monotonic: (call, position) =>
    otherSign(call, position) === 0 ? undefined : position === 0 ? 'non-decreasing' : reversed(call),
});

const multiply = binary(MULTIPLY, {
  ...infix('*'),
  summary: 'Multiplies numbers, or an interval by a number.',
  rewrite: rewriteProduct,
  monotonic: scaling,
});

const divide = binary(DIVIDE, {
  ...infix('/'),
  summary: 'Divides, giving a DECIMAL if an operand is one and a DOUBLE otherwise.',
  unify: (args, name) => unifyOperands(args, name, (type) => (type.kind === 'decimal' ? type : DOUBLE)),
  rewrite: rewriteQuotient,
  monotonic: (call, position) => (position === 0 ? scaling(call, position) : undefined),
});

const remainder = binary(REMAINDER, {
  ...infix('%'),
  aliases: ['mod'],
  summary: 'The remainder of a division, with the sign of the dividend.',
  columnName: ([a, b], name) => (name === '%' ? `(${a} % ${b})` : `mod(${a}, ${b})`),
});

function unary(
  exact: (value: bigint) => bigint,
  narrow: (value: number) => number,
  particulars: Particulars,
): Primitive {
  return scalar({
    params: { value: NUMERIC_OR_INTERVAL },
    returns: firstType,
    nulls: 'exactly',
    prepare({ type }) {
      const fit = integerFitter(type);
      const overflow = isInterval(type) ? 'INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION' : undefined;
      const row = (value: number | bigint): Value => fit(exact(BigInt(value))) ?? failOnOverflow(type, overflow);
      return { row: isFloating(type) ? narrow : row, narrow };
    },
    ...particulars,
  });
}

export const ARITHMETIC: readonly ScalarFunction[] = [
  add,
  subtract,
  multiply,
  divide,
  remainder,
  attempt('try_add', ADD, add),
  attempt('try_subtract', SUBTRACT, subtract),
  attempt('try_multiply', MULTIPLY, multiply),
  attempt('try_divide', DIVIDE, divide),
  attempt('try_mod', REMAINDER, remainder),
  binary(DIVIDE_WHOLE, {
    ...infix('div'),
    summary: 'Divides and drops the fraction.',
    unify: (args, name) =>
      unifyOperands(args, name, (type) => (isFloating(type) ? undefined : type.kind === 'decimal' ? type : BIGINT)),
    returns: BIGINT,
    rewrite: rewriteWholeQuotient,
    monotonic: divide.monotonic,
  }),
  binary(POSITIVE_REMAINDER, { name: 'pmod', summary: 'The remainder of a division, made positive.' }),
  unary(
    (value) => -value,
    (value) => -value,
    {
      name: 'negative',
      summary: 'The value with its sign reversed.',
      monotonic: reversed,
      planText: ([value]) => `-${value}`,
      sqlText: ([value]) => `(- ${value})`,
      columnName: ([value], name) => (name === 'negative' ? `negative(${value})` : `(- ${value})`),
    },
  ),
  {
    name: 'positive',
    summary: 'The value itself.',
    params: { value: NUMERIC_OR_INTERVAL },
    expand: ([value]) => resolveCast(value, value.type),
    columnName: ([value]) => `(+ ${value})`,
  },
  unary(absolute, (value) => Math.abs(value), { name: 'abs', summary: 'The value without its sign.' }),
];
