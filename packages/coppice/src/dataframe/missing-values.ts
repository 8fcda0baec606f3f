import type { FillNulls, NameSyntax } from '@coppice/sql';
import { checkNames, checkOptions, invalidArgument } from '../api/arguments.ts';
import { isRecord } from '../values/infer.ts';
import type { DataFrame } from './dataframe.ts';
import type { Step } from './plans/lineage.ts';
import { nameSyntax, valueSyntax } from './plans/syntax.ts';
import { entriesOf, pairsOf, replacementSyntax } from './replacements.ts';
import type { NameIn, Nullable } from './row-types.ts';

type Filler = boolean | number | bigint | string;

type Subset<R> = NameIn<R> | readonly NameIn<R>[];

type Replaced<R, To> = DataFrame<null extends To ? Nullable<R> : R>;

interface DropOptions<R> {
  /** Drops a row if `any` of its values is missing, which is the default, or only if `all` are. */
  readonly how?: 'any' | 'all';
  /** In place of `how`: keeps the rows that have at least this many values. */
  readonly thresh?: number;
  readonly subset?: Subset<R>;
}

/** What `na` gives. A value is missing if it is NULL or NaN. */
export class DataFrameNaFunctions<R> {
  readonly #then: <T>(step: Step) => DataFrame<T>;

  /** @internal */
  constructor(then: <T>(step: Step) => DataFrame<T>) {
    this.#then = then;
  }

  drop(choice: 'any' | 'all' | DropOptions<R> = {}, ...others: readonly never[]): DataFrame<R> {
    // Spark's order of arguments must not be ignored, as rows would then go for columns outside the subset.
    const other: unknown = others.findLast((each) => each !== undefined && each !== null);
    if (other !== undefined)
      throw invalidArgument('A further argument of na.drop', 'in one object: { how, thresh, subset }', other);
    const options = typeof choice === 'string' ? { how: choice } : choice;
    checkOptions('na.drop', options, ['how', 'thresh', 'subset']);
    const { how = 'any', thresh, subset } = options;
    if (how !== 'any' && how !== 'all') throw invalidArgument('how', "'any' or 'all'", how);
    if (thresh !== undefined && thresh !== (thresh | 0)) throw invalidArgument('thresh', 'an INT', thresh);
    return this.#then({ kind: 'dropNulls', columns: namesOf(subset), keep: thresh ?? (how === 'all' ? 1 : undefined) });
  }

  /** A number fills the numeric columns, a string the strings, and a boolean the booleans. */
  fill(value: Filler, subset?: Subset<R>): DataFrame<R>;
  /** Each value is cast to the type of the column that it is given for. */
  fill(values: Readonly<Partial<Record<NameIn<R>, Filler>>>): DataFrame<R>;
  fill(given: unknown, subset?: string | readonly string[]): DataFrame<R> {
    if (!isRecord(given)) return this.#then({ kind: 'fillNulls', fills: [fillOf(given, subset, false)] });
    if (subset !== undefined) throw invalidArgument('subset', 'left out, as the values name their columns', subset);
    const fills = Object.entries(given).map(([name, value]) => fillOf(value, [name], true));
    return this.#then({ kind: 'fillNulls', fills });
  }

  /** Replaces values in the columns that `fill` would choose for them. Each new value is cast to its column's type. */
  replace<To extends Filler | null>(
    from: Filler | readonly Filler[],
    to: To | readonly To[],
    subset?: Subset<R>,
  ): Replaced<R, To>;
  /** The keys of an object are strings, so numbers and booleans need a Map. */
  replace<To extends Filler | null>(
    pairs: ReadonlyMap<Filler, To> | Readonly<Record<string, To>>,
    subset?: Subset<R>,
  ): Replaced<R, To>;
  replace<T>(first: unknown, second?: unknown, third?: unknown): DataFrame<T> {
    const entries = entriesOf(first);
    if (entries && third !== undefined)
      throw invalidArgument('The third argument', 'left out, as the subset follows a Map or an object', third);
    const [pairs, subset] = entries ? [entries, second] : [pairsOf(first, second), third];
    return this.#then({ kind: 'replaceValues', columns: namesOf(subset), pairs: replacementSyntax(pairs) });
  }
}

function fillOf(
  value: unknown,
  subset: string | readonly string[] | undefined,
  converts: boolean,
): FillNulls['fills'][number] {
  if (!['boolean', 'number', 'bigint', 'string'].includes(typeof value))
    throw invalidArgument('The value to fill with', 'a number, a string or a boolean', value);
  return { columns: namesOf(subset), value: valueSyntax(value), converts };
}

function namesOf(subset: unknown): NameSyntax[] | undefined {
  if (typeof subset === 'string') return [nameSyntax(subset)];
  checkNames('subset', subset);
  return Array.isArray(subset) ? subset.map((name) => nameSyntax(name)) : undefined;
}
