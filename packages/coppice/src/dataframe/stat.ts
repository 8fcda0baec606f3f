import { CoppiceError, isNumeric, sqlTypeName, type Value } from '@coppice/core';
import { invalidArgument } from '../api/arguments.ts';
import { type ActionOptions, checkRunOptions, emitWarnings } from '../api/running.ts';
import type { Outcome } from '../session/outcome.ts';
import { Col, type Operand, operand } from './columns/col.ts';
import type { DataFrame } from './dataframe.ts';
import type { Lineage } from './plans/lineage.ts';
import { ACTION_OPTIONS, valueRows } from './plans/runner.ts';
import { callSyntax, nameSyntax } from './plans/syntax.ts';
import type { NameIn } from './row-types.ts';

/** The accuracy of `percentile_approx` is an INT. */
const MOST_ACCURATE = 2 ** 31 - 1;

/** What `stat` gives: actions on numeric columns. */
export class DataFrameStatFunctions<R> {
  readonly #frame: DataFrame<R>;

  /** @internal */
  constructor(frame: DataFrame<R>) {
    this.#frame = frame;
  }

  /** Pearson's coefficient, or NaN with fewer than two rows. As in Spark, and unlike in SQL, NULL counts as 0. */
  async corr(first: NameIn<R>, second: NameIn<R>, options: ActionOptions = {}): Promise<number> {
    const columns = await this.#doubles('corr', [first, second], options);
    const [value] = await this.#aggregate([call('corr', ...columns.map(orZero))], options);
    return Number(value ?? NaN);
  }

  /** The covariance of a sample, or 0 with fewer than two rows. NULL counts as 0 here too. */
  async cov(first: NameIn<R>, second: NameIn<R>, options: ActionOptions = {}): Promise<number> {
    const columns = await this.#doubles('cov', [first, second], options);
    const [value] = await this.#aggregate([call('covar_samp', ...columns.map(orZero))], options);
    return Number(value ?? 0);
  }

  /** For each probability, a value whose rank is within `relativeError` of it. NULL and NaN are left out. */
  approxQuantile(
    column: NameIn<R>,
    probabilities: readonly number[],
    relativeError: number,
    options?: ActionOptions,
  ): Promise<number[]>;
  /** The quantiles of each column, in one pass. */
  approxQuantile(
    columns: readonly NameIn<R>[],
    probabilities: readonly number[],
    relativeError: number,
    options?: ActionOptions,
  ): Promise<number[][]>;
  async approxQuantile(
    names: string | readonly string[],
    probabilities: readonly number[],
    relativeError: number,
    options: ActionOptions = {},
  ): Promise<number[] | number[][]> {
    const quantilesOf = quantileCall(probabilities, relativeError);
    const columns = await this.#doubles('approxQuantile', [names].flat(), options);
    const row = await this.#aggregate(columns.map(quantilesOf), options);
    const lists = row.map((list) => (Array.isArray(list) ? list.map(Number) : []));
    return typeof names === 'string' ? lists[0] : lists;
  }

  /** The types are checked first, because the cast would also take strings and booleans. */
  async #doubles(method: string, names: readonly string[], options: ActionOptions): Promise<Col[]> {
    checkRunOptions(method, options, ACTION_OPTIONS);
    const columns = names.map((name) => new Col(nameSyntax(name)));
    const { fields } = await this.#read(this.#frame.select(...columns).limit(0).lineage, options);
    const other = fields.find(({ type }) => !isNumeric(type));
    if (!other) return columns.map((column) => column.cast('DOUBLE'));
    const message = `${method} needs numbers, and "${other.name}" is ${sqlTypeName(other.type)}.`;
    throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Cast it to a numeric type first.' });
  }

  async #aggregate(calls: readonly Col[], options: ActionOptions): Promise<Value[]> {
    const { rows, warnings } = await this.#read(this.#frame.select(...calls).lineage, options);
    emitWarnings(warnings());
    return rows[0];
  }

  async #read(lineage: Lineage, options: ActionOptions): Promise<Outcome & { readonly rows: Value[][] }> {
    const outcome = await this.#frame.runner.run(lineage, options);
    return { ...outcome, rows: await valueRows(outcome) };
  }
}

function quantileCall(probabilities: readonly number[], relativeError: number): (column: Col) => Col {
  const isFraction = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= 1;
  if (!Array.isArray(probabilities) || !probabilities.every(isFraction))
    throw invalidArgument('The probabilities', 'an array of numbers from 0 to 1', probabilities);
  if (typeof relativeError !== 'number' || !(relativeError >= 0))
    throw invalidArgument('The relative error', 'a number from 0 up, where 0 is exact', relativeError);
  const fractions = new Col(operand(probabilities));
  const accuracy = Math.max(1, Math.ceil(1 / Math.abs(relativeError)));
  return (column) => {
    const present = call('nanvl', column, null);
    return accuracy > MOST_ACCURATE
      ? call('percentile_disc', fractions).withinGroup(present)
      : call('percentile_approx', present, fractions, accuracy);
  };
}

function orZero(column: Col): Col {
  return call('coalesce', column, 0);
}

function call(name: string, ...args: readonly Operand[]): Col {
  return new Col(callSyntax(name, args.map(operand)));
}
