import {
  and,
  anyOf,
  atOnce,
  type Call,
  type Case,
  type Coalesce,
  castValue,
  compare,
  compareValues,
  type EvalContext,
  type Expr,
  evaluateConstant,
  FALSE,
  filterInSteps,
  forEachInSteps,
  type InList,
  inList,
  isIntegral,
  isNested,
  isNull,
  literal,
  or,
  STRING,
  type Steps,
  type Value,
  valueToString,
} from '@coppice/core';
import { fixedPrefix, likePattern, multiLike } from '../logical/like-pattern.ts';
import {
  compareWith,
  isConstant,
  isLiteral,
  type LiteralComparison,
  literalComparison,
  negated,
  predicateCall,
  readsOnly,
} from '../logical/predicates.ts';
import { isExactWidening } from '../logical/widening.ts';
import { invert } from './invert.ts';
import { isPushable } from './source-filter.ts';
import { exactly, type Implied, loosely, weaken, weakenInSteps } from './weaken.ts';

/** Each inversion is a search, so one conjunct gets only so many. */
const MOST_INVERSIONS = 64;
/** A longer IN list is inverted as the one range that holds it. */
const MOST_LISTED_RANGES = 16;
/** A longer array also gives only that range, since a filter is derived in one step. */
const MOST_LISTED_ELEMENTS = 4096;

/** Finds the strongest pushable filter on some columns that a conjunct implies. */
export class Derivation {
  readonly #columns: ReadonlySet<number>;
  readonly #context: EvalContext;
  #inversions = 0;

  constructor(columns: ReadonlySet<number>, context: EvalContext) {
    this.#columns = columns;
    this.#context = context;
  }

  from(predicate: Expr): Implied | undefined {
    return weaken(predicate, (leaf) => this.#fromLeaf(leaf));
  }

  fromInSteps(predicate: Expr): Steps<Implied | undefined> {
    return weakenInSteps(
      predicate,
      (leaf) => this.#fromLeaf(leaf),
      (leaf) => this.#fromLongLeaf(leaf),
    );
  }

  *#fromLongLeaf(leaf: Expr): Steps<Implied | undefined> {
    yield;
    if (leaf.kind === 'case') return loosely(yield* this.fromInSteps(anyBranch(leaf)));
    return isArraySearch(leaf) ? yield* this.#fromArray(leaf) : this.#fromLeaf(leaf);
  }

  #fromLeaf(leaf: Expr): Implied | undefined {
    if (isLiteral(leaf)) return leaf.value ? undefined : exactly(FALSE);
    if (isPushable(leaf)) return readsOnly(leaf, this.#columns) ? exactly(leaf) : undefined;
    switch (leaf.kind) {
      case 'compare': {
        const comparison = literalComparison(leaf);
        return comparison && this.#fromComparison(comparison);
      }
      case 'not': {
        const inner = literalComparison(leaf.input);
        if (inner?.op !== '=') return undefined;
        return this.from(or(compare('<', inner.subject, inner.constant), compare('>', inner.subject, inner.constant)));
      }
      case 'in':
        return this.#fromList(leaf);
      case 'case':
        return loosely(this.from(anyBranch(leaf)));
      case 'coalesce':
        return this.from(firstPresent(leaf, (arg) => arg));
      default:
        return isArraySearch(leaf) ? atOnce(this.#fromArray(leaf)) : this.#fromPattern(leaf);
    }
  }

  #fromComparison({ subject, op, constant }: LiteralComparison): Implied | undefined {
    const { value } = constant;
    if (value === null) return undefined;
    const ordering = op === '<=>' ? '=' : op;
    if (typeof value === 'boolean' && ordering === '=') return this.from(value ? subject : negated(subject));
    if (subject.kind === 'coalesce') {
      return this.from(firstPresent(subject, (arg) => this.#folded(compare(ordering, arg, constant), arg)));
    }
    if (!readsOnly(subject, this.#columns)) return undefined;
    const beforePrinting = ordering === '=' ? this.#beforePrinting(subject, value) : undefined;
    if (beforePrinting) return this.from(beforePrinting);
    return this.#inversions++ < MOST_INVERSIONS ? invert(subject, ordering, value, this.#context) : undefined;
  }

  #folded(comparison: Expr, operand: Expr): Expr {
    return isLiteral(operand) ? literal(evaluateConstant(comparison, this.#context), comparison.type) : comparison;
  }

  /** Text is not ordered as the numbers and dates that it spells, but each of those has one spelling. */
  #beforePrinting(subject: Expr, text: Value): Expr | undefined {
    if (subject.kind !== 'cast' || subject.type.kind !== 'string') return undefined;
    const { type } = subject.input;
    if (!isIntegral(type) && type.kind !== 'date' && type.kind !== 'decimal') return undefined;
    const value = castValue(text, STRING, type, this.#context, 'try');
    if (value === null) return undefined;
    return valueToString(value, type, this.#context) === text ? compareWith(subject.input, '=', value) : FALSE;
  }

  #fromList({ input, list }: InList): Implied | undefined {
    if (!list.every(isLiteral)) return undefined;
    const values = list.map(({ value }) => value).filter((value) => value !== null);
    if (values.length <= MOST_LISTED_RANGES)
      return this.from(anyOf(values.map((value) => compareWith(input, '=', value))));
    return atOnce(this.#fromRangeOf(input, values));
  }

  *#fromArray({ args: [array, sought] }: Call): Steps<Implied | undefined> {
    if (!isLiteral(array) || !Array.isArray(array.value) || isNested(sought.type)) return undefined;
    const values = yield* filterInSteps<Value>(array.value, (value) => value !== null);
    if (values.length > MOST_LISTED_ELEMENTS) return yield* this.#fromRangeOf(sought, values);
    const members = values.map((value) => literal(value, sought.type));
    return this.from(members.length === 0 ? FALSE : inList(sought, members));
  }

  *#fromRangeOf(input: Expr, values: readonly Value[]): Steps<Implied | undefined> {
    // No statistics bound a row or an array.
    if (isNested(input.type)) return undefined;
    let [least, greatest] = [values[0], values[0]];
    yield* forEachInSteps(values, (value) => {
      if (compareValues(value, least) < 0) least = value;
      else if (compareValues(value, greatest) > 0) greatest = value;
    });
    return loosely(this.from(and(compareWith(input, '>=', least), compareWith(input, '<=', greatest))));
  }

  #fromPattern(leaf: Expr): Implied | undefined {
    const multi = multiLike(leaf);
    if (multi) return loosely(this.from(multi.combine(multi.likes.map(multi.signed))));
    const like = likePattern(leaf);
    const prefix = like && fixedPrefix(like);
    return prefix ? loosely(this.from(predicateCall('startswith', [like.input, literal(prefix, STRING)]))) : undefined;
  }
}

function isArraySearch(expr: Expr): expr is Call & { readonly name: 'array_contains' } {
  return expr.kind === 'call' && expr.name === 'array_contains';
}

/** True wherever the CASE is: some branch's condition and result both hold, or the ELSE does. */
function anyBranch({ branches, otherwise = FALSE }: Case): Expr {
  return anyOf([...branches.map(({ when, result }) => and(when, result)), otherwise]);
}

/** True exactly where the test holds for the first argument that is not NULL. The test must reject NULL. */
function firstPresent({ args }: Coalesce, test: (arg: Expr) => Expr): Expr {
  return args.reduceRight<Expr>((later, arg) => {
    if (isLiteral(arg) || isConstant(later, false)) return isConstant(arg, null) ? later : test(arg);
    const missing = isNull(arg.kind === 'cast' && isExactWidening(arg.input.type, arg.type) ? arg.input : arg);
    return or(test(arg), isConstant(later, true) ? missing : and(missing, later));
  }, FALSE);
}
