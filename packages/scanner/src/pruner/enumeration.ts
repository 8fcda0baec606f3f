import {
  type Batch,
  type ColumnRef,
  compileExpr,
  constantVector,
  type DataType,
  type EvalContext,
  type Expr,
  isDeterministic,
  isFloating,
  type Value,
  type Vector,
  valueAt,
  valueReader,
  vectorOf,
  withoutScratch,
  withScratch,
} from '@coppice/core';
import { soleBound } from './bounds.ts';
import type { ColumnFacts, Facts } from './facts.ts';
import { type IsolatedInput, inputsOf, isolated } from './inputs.ts';
import { ANY_OUTCOME, MAY_BE_FALSE, MAY_BE_NULL, MAY_BE_TRUE, type Outcomes } from './outcomes.ts';

/** Runs the evaluator on every row that a container could hold, where the facts list them. */
export class Enumeration {
  readonly #inputs: readonly IsolatedInput[];
  readonly #evaluate: TrialEvaluator;

  /** Gives nothing for an expression whose result does not follow from its inputs. */
  static of(expr: Expr, context: EvalContext): Enumeration | undefined {
    return isDeterministic(expr) ? new Enumeration(expr, context) : undefined;
  }

  private constructor(expr: Expr, context: EvalContext) {
    const inputs = inputsOf(expr);
    this.#inputs = [...inputs.values()];
    const layout = this.#inputs.map((input) => input.standIn);
    // Most are never run, since bounds decide first or the values are not known.
    let evaluate: TrialEvaluator | undefined;
    this.#evaluate = (batch, read) => {
      evaluate ??= trialEvaluator(isolated(expr, inputs), layout, context);
      return evaluate(batch, read);
    };
  }

  get inputCount(): number {
    return this.#inputs.length;
  }

  /** The expression's one value, when each of its inputs has one. */
  constant(facts: Facts): Value | undefined {
    const columns: Vector[] = [];
    for (const { column, path, standIn } of this.#inputs) {
      const value = soleValue(facts(column, path), standIn.type);
      if (value === undefined) return undefined;
      columns.push(constantVector(standIn.type, value, 1));
    }
    return this.#evaluate({ length: 1, columns }, (result) => valueAt(result, 0));
  }

  /** Those of the `possible` outcomes that really occur. At most one input may vary. */
  narrow(possible: Outcomes, facts: Facts): Outcomes {
    const known = this.#inputs.map(({ column, path }) => facts(column, path));
    const values = this.#inputs.map(({ standIn }, i) => soleValue(known[i], standIn.type));
    const varying = values.indexOf(undefined);
    if (varying !== values.lastIndexOf(undefined)) return possible;
    const domain = varying < 0 ? [undefined] : domainOf(known[varying], this.#inputs[varying].standIn.type);
    if (domain === undefined) return possible;

    let seen: Outcomes = 0;
    for (const candidates of domain) {
      const length = candidates?.length ?? 1;
      const columns = this.#inputs.map(({ standIn }, i) =>
        candidates && i === varying ? candidates : constantVector(standIn.type, values[i] ?? null, length),
      );
      if (length > 0 && (possible & ~seen) !== 0)
        seen |= this.#evaluate({ length, columns }, outcomesIn) ?? ANY_OUTCOME;
    }
    return possible & seen;
  }
}

/** Evaluates on a batch and reads the result, or gives `undefined` where the expression fails. */
export type TrialEvaluator = <T>(batch: Batch, read: (result: Vector) => T) => T | undefined;

/** Bounds and dictionaries hold values that no row need have, so a failure on one is only doubt. */
export function trialEvaluator(expr: Expr, layout: readonly ColumnRef[], context: EvalContext): TrialEvaluator {
  let evaluate: ((batch: Batch) => Vector) | undefined;
  return (batch, read) => {
    try {
      evaluate ??= withoutScratch(() => compileExpr(expr, layout, context));
      const compiled = evaluate;
      return withScratch(() => read(compiled(batch)));
    } catch {
      return undefined;
    }
  };
}

function soleValue(facts: ColumnFacts | undefined, type: DataType): Value | undefined {
  if (facts === undefined || facts.constant !== undefined) return facts?.constant;
  if (!facts.mayHaveValue) return null;
  const values = facts.mayBeNull ? undefined : valuesWithinBounds(facts, type);
  return values?.length === 1 ? values[0] : undefined;
}

/** Vectors that between them hold every value that the column may have. */
function domainOf(facts: ColumnFacts | undefined, type: DataType): Vector[] | undefined {
  if (facts === undefined) return undefined;
  const bounded = valuesWithinBounds(facts, type);
  const values = bounded ? vectorOf(type, bounded) : facts.values;
  return values && (facts.mayBeNull ? [values, constantVector(type, null, 1)] : [values]);
}

/** Bounds that meet leave few values, but zero stands for both of its signs, and NaN lies outside any bounds. */
function valuesWithinBounds(facts: ColumnFacts, type: DataType): Value[] | undefined {
  const value = soleBound(facts);
  if (value === undefined) return undefined;
  if (!isFloating(type)) return [value];
  return [...(value === 0 ? [0, -0] : [value]), ...(facts.mayBeNaN ? [Number.NaN] : [])];
}

function outcomesIn(result: Vector): Outcomes {
  const read = valueReader(result);
  let outcomes: Outcomes = 0;
  for (let row = 0; row < result.length; row++) {
    const value = read(row);
    outcomes |= value === null ? MAY_BE_NULL : value ? MAY_BE_TRUE : MAY_BE_FALSE;
  }
  return outcomes;
}
