import {
  atOnce,
  type Comparison,
  compare,
  conjunctsOf,
  disjunctsOf,
  type EvalContext,
  type Expr,
  forEachInSteps,
  type InList,
  isNested,
  mapEachInSteps,
  type Steps,
  type Value,
} from '@coppice/core';
import { booleanOutcomes, comparisonOutcomes, prefixOutcomes, ValueSet } from './bounds.ts';
import { compileDescriber } from './derived-facts.ts';
import { Enumeration } from './enumeration.ts';
import type { Facts, Verdict } from './facts.ts';
import {
  ANY_OUTCOME,
  conjunction,
  disjunction,
  isSettled,
  MAY_BE_FALSE,
  MAY_BE_TRUE,
  negation,
  type Outcomes,
  outcomesOf,
  verdictOf,
} from './outcomes.ts';

export type Pruner = (facts: Facts) => Verdict;

/**
 * Decides a predicate for a container of rows (a directory, file, row group or page) without reading them.
 *
 * The contract: `none` proves that the predicate is true on no row, so the container can be skipped.
 * `all` proves that it is true on every row, so it need not be checked. `some` proves nothing, and is
 * the answer to every doubt: a missing fact, an unknown function, an evaluation that fails.
 *
 * It works out the set of results that the predicate may have on a row, out of true, false and NULL.
 * One boolean for "may match" would not survive a NOT, and would confuse "unknown to us" with NULL:
 *
 * | Facts about x     | x > 5             | NOT (x > 5)       | Verdicts   |
 * | ----------------- | ----------------- | ----------------- | ---------- |
 * | 1 to 3            | false             | true              | none, all  |
 * | 1 to 3, or NULL   | false, NULL       | true, NULL        | none, some |
 * | 1 to 3, or NaN    | true, false       | true, false       | some, some |
 * | always NULL       | NULL              | NULL              | none, none |
 * | none              | true, false, NULL | true, false, NULL | some, some |
 *
 * The set comes first from bounds, in Spark's order: NaN is the greatest number and both zeros are equal.
 * Where the facts list the possible values, as for a partition column or a dictionary, the evaluator is
 * then run on them, which decides any deterministic expression.
 *
 * A new kind of skipping supplies new facts. It never walks predicates itself.
 */
export function compilePruner(predicate: Expr, context: EvalContext): Pruner {
  return atOnce(compilePrunerInSteps(predicate, context));
}

export function* compilePrunerInSteps(predicate: Expr, context: EvalContext): Steps<Pruner> {
  const judge = yield* compileJudge(predicate, context, false);
  return (facts) => verdictOf(judge(facts));
}

type Judge = (facts: Facts) => Outcomes;

/**
 * The largest expression over one column is enumerated as a whole: on the values 0 and 9,
 * `x > 1 AND x < 5` never holds though each side may. Its parts are then `covered`.
 */
function* compileJudge(expr: Expr, context: EvalContext, covered: boolean): Steps<Judge> {
  const enumeration = covered ? undefined : Enumeration.of(expr, context);
  const isConnective = expr.kind === 'and' || expr.kind === 'or' || expr.kind === 'not';
  if (enumeration === undefined || (isConnective && enumeration.inputCount > 1)) {
    return yield* compileFromBounds(expr, context, covered);
  }
  const fromBounds = yield* compileFromBounds(expr, context, true);
  return (facts) => {
    const outcomes = fromBounds(facts);
    return isSettled(outcomes) ? outcomes : enumeration.narrow(outcomes, facts);
  };
}

function* compileFromBounds(expr: Expr, context: EvalContext, covered: boolean): Steps<Judge> {
  const part = (child: Expr): Steps<Judge> => compileJudge(child, context, covered);
  switch (expr.kind) {
    case 'and':
      return combine(yield* mapEachInSteps(conjunctsOf(expr), part), conjunction, MAY_BE_FALSE);
    case 'or':
      return combine(yield* mapEachInSteps(disjunctsOf(expr), part), disjunction, MAY_BE_TRUE);
    case 'not': {
      const input = yield* part(expr.input);
      return (facts) => negation(input(facts));
    }
    case 'isNull':
    case 'isNotNull': {
      const describe = compileDescriber(expr.input, context);
      return (facts) => {
        const { mayBeNull, mayHaveValue } = describe(facts);
        const outcomes = outcomesOf(mayBeNull, mayHaveValue, false);
        return expr.kind === 'isNull' ? outcomes : negation(outcomes);
      };
    }
    case 'compare':
      return compileComparison(expr, context);
    case 'in':
      return yield* compileMembership(expr, context);
    default:
      return compilePrefixTest(expr, context) ?? compileBoolean(expr, context);
  }
}

function compileComparison({ op, left, right }: Comparison, context: EvalContext): Judge {
  if (isNested(left.type)) return doubt;
  const [describeLeft, describeRight] = [compileDescriber(left, context), compileDescriber(right, context)];
  return (facts) => comparisonOutcomes(op, describeLeft(facts), describeRight(facts));
}

function doubt(): Outcomes {
  return ANY_OUTCOME;
}

/** Stops at a `decisive` result, which no later term can change. */
function combine(terms: readonly Judge[], join: (a: Outcomes, b: Outcomes) => Outcomes, decisive: Outcomes): Judge {
  return (facts) => {
    let outcomes = negation(decisive);
    for (let i = 0; i < terms.length && outcomes !== decisive; i++) outcomes = join(outcomes, terms[i](facts));
    return outcomes;
  };
}

/** IN is an OR of equalities, of which those with a literal are decided together. */
function* compileMembership({ input, list }: InList, context: EvalContext): Steps<Judge> {
  if (isNested(input.type)) return doubt;
  const values: Value[] = [];
  const terms: Judge[] = [];
  yield* forEachInSteps(list, (item) =>
    item.kind === 'literal'
      ? values.push(item.value)
      : terms.push(compileComparison(compare('=', input, item), context)),
  );
  if (values.length > 0) {
    const set = yield* ValueSet.of(values);
    const describe = compileDescriber(input, context);
    terms.push((facts) => set.outcomes(describe(facts)));
  }
  return combine(terms, disjunction, MAY_BE_TRUE);
}

function compilePrefixTest(expr: Expr, context: EvalContext): Judge | undefined {
  if (expr.kind !== 'call' || expr.name !== 'startswith') return undefined;
  const [text, prefix] = expr.args.map((arg) => compileDescriber(arg, context));
  return (facts) => {
    const { constant } = prefix(facts);
    return typeof constant === 'string' ? prefixOutcomes(text(facts), constant) : ANY_OUTCOME;
  };
}

function compileBoolean(expr: Expr, context: EvalContext): Judge {
  const describe = compileDescriber(expr, context);
  return (facts) => booleanOutcomes(describe(facts));
}
