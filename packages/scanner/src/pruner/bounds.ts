import {
  type ComparisonOperator,
  compareValues,
  countWhile,
  filterInSteps,
  type Steps,
  sortInSteps,
  type Value,
} from '@coppice/core';
import type { ColumnFacts } from './facts.ts';
import { type Outcomes, outcomesOf } from './outcomes.ts';

// What each kind of test can give, from the facts about its operands.

export function comparisonOutcomes(op: ComparisonOperator, left: ColumnFacts, right: ColumnFacts): Outcomes {
  const [less, greater] = [mayBeLess(left, right), mayBeLess(right, left)];
  const eitherNull = left.mayBeNull || right.mayBeNull;
  const equal = mayBeEqual(left, right, op === '=' || op === '<=>');
  switch (op) {
    case '=':
      return outcomesOf(equal, less || greater, eitherNull);
    case '<':
      return outcomesOf(less, equal || greater, eitherNull);
    case '<=':
      return outcomesOf(less || equal, greater, eitherNull);
    case '>':
      return outcomesOf(greater, less || equal, eitherNull);
    case '>=':
      return outcomesOf(greater || equal, less, eitherNull);
    case '<=>': {
      const oneNull = (left.mayBeNull && right.mayHaveValue) || (right.mayBeNull && left.mayHaveValue);
      return outcomesOf(equal || (left.mayBeNull && right.mayBeNull), less || greater || oneNull, false);
    }
  }
}

/** NaN is greater than every number. */
function mayBeLess(a: ColumnFacts, b: ColumnFacts): boolean {
  if (!mayBeInBounds(a)) return false;
  return b.mayBeNaN || (mayBeInBounds(b) && (a.min === undefined || b.max === undefined || precedes(a.min, b.max)));
}

/** NaN equals itself. */
function mayBeEqual(a: ColumnFacts, b: ColumnFacts, probe: boolean): boolean {
  if (a.mayBeNaN && b.mayBeNaN) return true;
  if (!mayBeInBounds(a) || !mayBeInBounds(b) || precedes(a.max, b.min) || precedes(b.max, a.min)) return false;
  return !probe || (passesBloom(a, soleBound(b)) && passesBloom(b, soleBound(a)));
}

/** The literals of an IN list, ready for binary search. */
export class ValueSet {
  readonly #sorted: readonly Value[];
  readonly #hasNull: boolean;
  readonly #hasNaN: boolean;

  static *of(values: readonly Value[]): Steps<ValueSet> {
    const ordinary = yield* filterInSteps(values, (value) => value !== null && !Number.isNaN(value));
    return new ValueSet(values, yield* sortInSteps(ordinary, compareValues));
  }

  private constructor(values: readonly Value[], sorted: readonly Value[]) {
    this.#sorted = sorted;
    this.#hasNull = values.includes(null);
    this.#hasNaN = values.includes(Number.NaN);
  }

  outcomes(facts: ColumnFacts): Outcomes {
    const { min, max, mayBeNaN, mayBeNull } = facts;
    const from = min === undefined ? 0 : this.#countWhile((value) => precedes(value, min));
    const to = max === undefined ? this.#sorted.length : this.#countWhile((value) => !precedes(max, value));
    const mayHit = (mayBeNaN && this.#hasNaN) || (mayBeInBounds(facts) && this.#somePassesBloom(facts, from, to));
    const boundsAreListed = from < to && soleBound(facts) !== undefined;
    const mayMiss = (mayBeNaN && !this.#hasNaN) || (mayBeInBounds(facts) && !boundsAreListed);
    return outcomesOf(mayHit, mayMiss && !this.#hasNull, mayBeNull || (mayMiss && this.#hasNull));
  }

  #somePassesBloom(facts: ColumnFacts, from: number, to: number): boolean {
    for (let i = from; i < to; i++) if (passesBloom(facts, this.#sorted[i])) return true;
    return false;
  }

  #countWhile(holds: (value: Value) => boolean): number {
    return countWhile(this.#sorted.length, (i) => holds(this.#sorted[i]));
  }
}

/** The strings that start with a prefix are one unbroken stretch of the order, which begins at the prefix itself. */
export function prefixOutcomes({ min, max, mayHaveValue, mayBeNull }: ColumnFacts, prefix: string): Outcomes {
  const [minStarts, maxStarts] = [min, max].map((bound) => typeof bound === 'string' && bound.startsWith(prefix));
  const outside = precedes(max, prefix) || (precedes(prefix, min) && !minStarts);
  return outcomesOf(mayHaveValue && !outside, mayHaveValue && !(minStarts && maxStarts), mayBeNull);
}

export function booleanOutcomes({ min, max, mayHaveValue, mayBeNull }: ColumnFacts): Outcomes {
  return outcomesOf(mayHaveValue && max !== false, mayHaveValue && min !== true, mayBeNull);
}

/** Whether any row may hold what the bounds are about: a value other than NULL and NaN. */
export function mayBeInBounds(facts: ColumnFacts): boolean {
  return facts.mayHaveValue && !Number.isNaN(facts.constant);
}

/** The value that both bounds have, if they meet. */
export function soleBound({ min, max }: ColumnFacts): Value | undefined {
  return min !== undefined && max !== undefined && compareValues(min, max) === 0 ? min : undefined;
}

/** Whether `a` is known to come before `b`. */
function precedes(a: Value | undefined, b: Value | undefined): boolean {
  return a !== undefined && b !== undefined && compareValues(a, b) < 0;
}

/** The two zeros are equal, but hash differently. */
function passesBloom(facts: ColumnFacts, value: Value | undefined): boolean {
  if (value === undefined || facts.mayContain === undefined) return true;
  return value === 0 ? facts.mayContain(0) || facts.mayContain(-0) : facts.mayContain(value);
}
