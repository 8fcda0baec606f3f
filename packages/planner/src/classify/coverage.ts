import {
  childrenOf,
  compareValues,
  type Expr,
  holdsInOrder,
  integerRange,
  isShort,
  type Literal,
  sameExpr,
  type Value,
} from '@coppice/core';
import { distinctExprs } from '../logical/equivalence.ts';
import { isLiteral } from '../logical/predicates.ts';

/** A value, or what lies just below or above it. */
interface Place {
  readonly value: Value;
  readonly side: number;
}

/**
 * Whether the comparisons of one subject with constants make a filter true wherever that subject is not NULL, as in
 * `year < 2025 OR year > 2024`. Their truth changes only at those constants, so it is tried at each and beside it.
 */
export function coversEveryValue(filter: Expr): boolean {
  if (!isShort(filter)) return false;
  const tests = testsIn(filter).map(childrenOf);
  return distinctExprs(tests.flat().filter((operand) => !isLiteral(operand))).some((subject) => {
    const own = tests.filter((operands) => operands.some((operand) => sameExpr(operand, subject)));
    const places = own.flat().filter(isLiteral).flatMap(placesAround);
    return places.length > 0 && places.every((place) => truthAt(filter, subject, place));
  });
}

function testsIn(filter: Expr): Expr[] {
  if (filter.kind === 'compare' || filter.kind === 'in') return [filter];
  return ['and', 'or', 'not'].includes(filter.kind) ? childrenOf(filter).flatMap(testsIn) : [];
}

/** Nothing lies between two integers or two days, nor below the empty string. */
function placesAround({ value, type }: Literal): Place[] {
  if (value === null) return [];
  if (value === '') return [0, 1].map((side) => ({ value, side }));
  const isWhole = integerRange(type) !== undefined && (typeof value === 'number' || typeof value === 'bigint');
  return [-1, 0, 1].map((side) => (isWhole ? { value: BigInt(value) + BigInt(side), side: 0 } : { value, side }));
}

/** Undefined where it depends on more than the subject, or is NULL. */
function truthAt(filter: Expr, subject: Expr, place: Place): boolean | undefined {
  const orderTo = (other: Expr): number | undefined =>
    isLiteral(other) && other.value !== null ? compareValues(place.value, other.value) || place.side : undefined;
  const truthOf = (expr: Expr): boolean | undefined => {
    switch (expr.kind) {
      case 'and':
      case 'or':
        return joined(expr.kind === 'or', childrenOf(expr).map(truthOf));
      case 'not': {
        const truth = truthOf(expr.input);
        return truth === undefined ? undefined : !truth;
      }
      case 'in': {
        const orders = sameExpr(expr.input, subject) ? expr.list.map(orderTo) : [undefined];
        return joined(
          true,
          orders.map((order) => (order === undefined ? undefined : order === 0)),
        );
      }
      case 'compare': {
        const [other, sign] = sameExpr(expr.left, subject) ? [expr.right, 1] : [expr.left, -1];
        const order = sign > 0 || sameExpr(expr.right, subject) ? orderTo(other) : undefined;
        return order === undefined ? undefined : holdsInOrder(expr.op, sign * order);
      }
      default:
        return undefined;
    }
  };
  return truthOf(filter);
}

/** One true term decides an OR, and one false term an AND. */
function joined(deciding: boolean, truths: readonly (boolean | undefined)[]): boolean | undefined {
  if (truths.includes(deciding)) return deciding;
  return truths.includes(undefined) ? undefined : !deciding;
}
