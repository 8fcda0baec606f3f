import {
  and,
  BOOLEAN,
  conjunctsOf,
  disjunctsOf,
  type Expr,
  FALSE,
  forEachInSteps,
  isNull,
  isNullable,
  type Junction,
  not,
  or,
  type Steps,
  splitInSteps,
  TRUE,
} from '@coppice/core';
import { distinctInSteps, Meanings, sameMeaning } from '../../logical/equivalence.ts';
import { isConstant, negated, UNKNOWN } from '../../logical/predicates.ts';
import { exprRule, type Rule } from '../rule.ts';

/**
 * Applies the laws of three-valued logic: moves NOT inwards, drops what is constant or repeated,
 * and takes a common factor out of `(year = 2024 AND a) OR (year = 2024 AND b)`, where it can prune.
 * Those of two-valued logic do not all hold: `a OR NOT a` is NULL where `a` is.
 */
export const booleanSimplification: Rule = exprRule('BooleanSimplification', ['not', 'and', 'or'], (expr) => {
  if (expr.kind === 'not') {
    if (expr.input.kind === 'and' || expr.input.kind === 'or') return distributedNot(expr.input);
    const inward = negated(expr.input);
    return inward.kind === 'not' && inward.input === expr.input ? expr : inward;
  }
  const laws = expr.kind === 'and' ? AND : OR;
  return withoutConstant(expr, laws) ?? withoutComplement(expr, laws) ?? withEachTermOnce(expr, laws);
});

/** De Morgan's laws. As in Spark, other rules see the operands before the next pass moves NOT into them. */
function distributedNot(expr: Expr): Expr {
  if (expr.kind !== 'and' && expr.kind !== 'or') return not(expr);
  return (expr.kind === 'and' ? or : and)(distributedNot(expr.left), distributedNot(expr.right));
}

/** Each law is written once, for an operator and its dual. */
interface Laws {
  /** The operand that decides the result alone. */
  readonly absorbing: boolean;
  readonly join: (left: Expr, right: Expr) => Expr;
  readonly split: (expr: Expr) => Expr[];
  readonly dual: 'and' | 'or';
}

const AND: Laws = { absorbing: false, join: and, split: conjunctsOf, dual: 'or' };
const OR: Laws = { absorbing: true, join: or, split: disjunctsOf, dual: 'and' };

function withoutConstant({ left, right }: Junction, { absorbing }: Laws): Expr | undefined {
  if (isConstant(left, !absorbing) || isConstant(right, absorbing)) return right;
  if (isConstant(right, !absorbing) || isConstant(left, absorbing)) return left;
  return undefined;
}

function withoutComplement({ left, right }: Junction, { absorbing, join, dual }: Laws): Expr | undefined {
  if (areComplements(left, right)) {
    const branches = [{ when: isNull(left.kind === 'not' ? right : left), result: UNKNOWN }];
    return { kind: 'case', type: BOOLEAN, spelling: 'if', branches, otherwise: absorbing ? TRUE : FALSE };
  }
  // `a AND (NOT a OR b)` is `a AND b` if `a` is never NULL.
  const rest = (known: Expr, other: Expr): Expr | undefined => {
    if (other.kind !== dual) return undefined;
    if (areComplements(known, other.left)) return isNullable(known) ? undefined : other.right;
    return areComplements(known, other.right) && !isNullable(known) ? other.left : undefined;
  };
  const restOfRight = rest(left, right);
  if (restOfRight) return join(left, restOfRight);
  const restOfLeft = rest(right, left);
  return restOfLeft && join(restOfLeft, right);
}

function areComplements(a: Expr, b: Expr): boolean {
  if (a.kind === 'not') return sameMeaning(a.input, b);
  if (b.kind === 'not') return sameMeaning(a, b.input);
  return a.kind === 'compare' && b.kind === 'compare' && sameMeaning(negated(a), b);
}

function* withEachTermOnce(expr: Junction, laws: Laws): Steps<Expr> {
  return (yield* withFactorsOutside(expr, laws)) ?? (yield* withoutRepeats(expr, laws));
}

function* withFactorsOutside({ left, right }: Junction, { join, dual }: Laws): Steps<Expr | undefined> {
  if (left.kind !== dual && right.kind !== dual) return undefined;
  const inner = dual === 'and' ? AND : OR;
  const rightTerms = inner.split(right);
  const onTheRight = new Meanings();
  yield* forEachInSteps(rightTerms, (term) => onTheRight.add(term));
  const [common, leftOnly] = yield* splitInSteps(inner.split(left), (term) => onTheRight.has(term));
  if (common.length === 0) return undefined;
  const rightOnly = yield* distinctInSteps(rightTerms, common);
  if (leftOnly.length === 0 && rightOnly.length === 0) return left;
  if (leftOnly.length === 0 || rightOnly.length === 0) return chained(common, inner);
  return chained([...common, join(chained(leftOnly, inner), chained(rightOnly, inner))], inner);
}

function* withoutRepeats(expr: Junction, laws: Laws): Steps<Expr> {
  const terms = laws.split(expr);
  const distinct = yield* distinctInSteps(terms);
  return distinct.length < terms.length ? paired(distinct, laws) : expr;
}

// Plans show the brackets of a junction, so these two set them where Spark does.

const LONGEST_CHAIN = 64;

function chained(terms: readonly Expr[], laws: Laws): Expr {
  return terms.length > LONGEST_CHAIN ? paired(terms, laws) : terms.reduce((left, right) => laws.join(left, right));
}

function paired(terms: readonly Expr[], laws: Laws): Expr {
  if (terms.length === 1) return terms[0];
  const pairs: Expr[] = [];
  for (let i = 0; i < terms.length; i += 2)
    pairs.push(i + 1 < terms.length ? laws.join(terms[i], terms[i + 1]) : terms[i]);
  return paired(pairs, laws);
}
