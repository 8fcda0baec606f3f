import {
  and,
  type Cast,
  type Comparison,
  type ComparisonOperator,
  castValue,
  compare,
  compareValues,
  type DataType,
  type EvalContext,
  type Expr,
  FALSE,
  type InList,
  inList,
  integerRange,
  isDeterministic,
  isFixedOffset,
  isFloating,
  isFoldable,
  isIntegral,
  isNotNull,
  isNull,
  isNumeric,
  isTimestamp,
  literal,
  MIRRORED,
  not,
  or,
  type Value,
  valueCaster,
} from '@coppice/core';
import { compareWith, isLiteral, literalComparison, UNKNOWN } from '../../logical/predicates.ts';
import { isExactWidening } from '../../logical/widening.ts';
import { exprRule, type Rule } from '../rule.ts';

/**
 * Moves a cast from a column to the literal that it is compared with, so that the comparison can skip data.
 * Only a cast that keeps values apart: `CAST(total AS INT) = 100` also holds for 100.5.
 */
export const unwrapCast: Rule = {
  ...exprRule('UnwrapCastInBinaryComparison', ['compare', 'in'], unwrap),
  needs: ['cast'],
};

function unwrap(expr: Comparison | InList, context: EvalContext): Expr {
  if (expr.kind === 'in') return unwrapList(expr, context) ?? expr;
  const comparison = literalComparison(expr);
  if (comparison?.subject.kind !== 'cast') return expr;
  const { subject, op, constant } = comparison;
  if (constant.value === null || isFoldable(subject) || !isDeterministic(subject)) return expr;
  const unwrapped = unwrapComparison(subject, op, constant.value, context);
  if (unwrapped?.kind !== 'compare' || subject === expr.left) return unwrapped ?? expr;
  return compare(MIRRORED[unwrapped.op], unwrapped.right, unwrapped.left);
}

function unwrapComparison(cast: Cast, op: ComparisonOperator, value: Value, context: EvalContext): Expr | undefined {
  const from = cast.input.type;
  if (widensNumber(cast)) return atExtreme(cast, op, value, context) ?? withNearest(cast, op, value, context);
  if (isTimestamp(from) && cast.type.kind === 'date') return withinDay(cast, op, value, context);
  if (!isTimestamp(cast.type)) return undefined;
  // Where clocks go back, two instants share a local time.
  const keepsApart = from.kind === 'date' || (isTimestamp(from) && isFixedOffset(context.timeZone));
  return keepsApart ? withNearest(cast, op, value, context) : undefined;
}

function widensNumber({ input, type }: Cast): boolean {
  return input.type.kind === 'boolean' ? isNumeric(type) : isExactWidening(input.type, type);
}

interface Nearest {
  readonly value: Value;
  readonly side: number;
}

/** Finds the value of the cast's input type that is nearest to one, and whether that one is below, at or above it. */
function nearestFinder({ input, type }: Cast, context: EvalContext): (value: Value) => Nearest | undefined {
  const narrow = valueCaster(type, input.type, 'try', context);
  const widen = valueCaster(input.type, type, 'try', context);
  return (value) => {
    const narrowed = narrow(value);
    const back = widen(narrowed);
    return back === null ? undefined : { value: narrowed, side: compareValues(value, back) };
  };
}

function withNearest(cast: Cast, op: ComparisonOperator, value: Value, context: EvalContext): Expr | undefined {
  const near = nearestFinder(cast, context)(value);
  if (near === undefined) return undefined;
  if (near.side === 0) return compareWith(cast.input, op, near.value);
  if (op === '=' || op === '<=>') return decided(cast.input, op, false);
  if (op === '>' || op === '>=') return compareWith(cast.input, near.side < 0 ? '>=' : '>', near.value);
  return compareWith(cast.input, near.side < 0 ? '<' : '<=', near.value);
}

/** For a literal at or beyond the least or the greatest value that the input can have. */
function atExtreme(
  { input, type }: Cast,
  op: ComparisonOperator,
  value: Value,
  context: EvalContext,
): Expr | undefined {
  for (const [end, extreme] of extremesOf(input.type).entries()) {
    const outward = end === 0 ? -1 : 1;
    const widened = castValue(extreme, input.type, type, context, 'try');
    const beyond = widened === null ? -1 : compareValues(value, widened) * outward;
    if (beyond < 0) continue;
    // Read as for the greatest value; the least is its mirror image.
    const facing = outward > 0 ? op : MIRRORED[op];
    if (beyond > 0) return decided(input, op, facing === '<' || facing === '<=');
    if (facing === '>' || facing === '<=') return decided(input, op, facing === '<=');
    const isExtreme = compareWith(input, op === '<=>' ? op : '=', extreme);
    return facing === '<' ? not(isExtreme) : isExtreme;
  }
  return undefined;
}

function extremesOf(type: DataType): Value[] {
  if (type.kind === 'boolean') return [false, true];
  if (isFloating(type)) return [Number.NEGATIVE_INFINITY, Number.NaN];
  const range = isIntegral(type) ? integerRange(type) : undefined;
  if (range === undefined) return [];
  return type.kind === 'bigint' ? [range.min, range.max] : [Number(range.min), Number(range.max)];
}

/** A comparison with the same outcome for every value. It is still NULL for a NULL, which a NOT above it would show. */
function decided(input: Expr, op: ComparisonOperator, outcome: boolean): Expr {
  if (op === '<=>') return FALSE;
  return outcome ? or(isNotNull(input), UNKNOWN) : and(isNull(input), UNKNOWN);
}

function withinDay({ input, type }: Cast, op: ComparisonOperator, day: Value, context: EvalContext): Expr | undefined {
  if (typeof day !== 'number' || op === '<=>') return undefined;
  const [start, end] = [day, day + 1].map((days) => castValue(days, type, input.type, context, 'try'));
  if (start === null || end === null) return undefined;
  if (op === '=') return and(compareWith(input, '>=', start), compareWith(input, '<', end));
  if (op === '>=' || op === '<') return compareWith(input, op, start);
  return compareWith(input, op === '>' ? '>=' : '<', end);
}

function unwrapList({ input: cast, list }: InList, context: EvalContext): Expr | undefined {
  if (cast.kind !== 'cast' || !widensNumber(cast) || isFoldable(cast) || !list.every(isLiteral)) return undefined;
  const nearest = nearestFinder(cast, context);
  const members = list.filter(({ value }) => value === null).map(() => literal(null, cast.input.type));
  for (const { value } of list) {
    const near = nearest(value);
    if (near?.side === 0) members.push(literal(near.value, cast.input.type));
  }
  return members.length === 0 ? decided(cast.input, '=', false) : inList(cast.input, members);
}
