import { CoppiceError, nameKey } from '@coppice/core';
import type { Expression, GroupBy } from '@coppice/sql';
import { invalidArgument } from '../api/arguments.ts';
import type { Row } from '../api/result.ts';
import { isRecord } from '../values/infer.ts';
import { Col, namedColumn, type Operand, operand, sortItem, unaliased } from './columns/col.ts';
import type { DataFrame } from './dataframe.ts';
import type { Lineage, Operation } from './plans/lineage.ts';
import { MAX_PIVOT_VALUES } from './plans/runner.ts';
import { BUILT, callSyntax, nameSyntax, STAR, selection } from './plans/syntax.ts';
import type { Flat, NameIn, Selected } from './row-types.ts';
import { withSeeds } from './seeds.ts';
import { cutStep } from './steps.ts';

/** @internal */
export interface Grouping {
  readonly keys: readonly Expression[];
  readonly form?: 'ROLLUP' | 'CUBE';
  readonly pivot?: { readonly name: string; readonly values?: readonly Expression[] };
}

/** For each column, the name of the function that aggregates it. */
export type FunctionNames<R> = Readonly<Partial<Record<NameIn<R> | '*', string>>>;

/** Spark reads these as other functions here, and names the column after those. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['average', 'avg'],
  ['mean', 'avg'],
  ['std', 'stddev'],
  ['size', 'count'],
]);

type Derive = <T>(operation: Operation) => DataFrame<T>;

/** A pivot's columns are named by the data. */
type Aggregated<Keys, Values, Pivoted> = DataFrame<Flat<Keys & (Pivoted extends true ? Row : Values)>>;

/** Rows of the type `R` in groups, waiting for their aggregates. The result has the keys first. */
export class GroupedData<R = Row, Keys = Row, Pivoted extends boolean = false> {
  readonly #input: Lineage;
  readonly #grouping: Grouping;
  readonly #derive: Derive;

  /** @internal */
  constructor(input: Lineage, grouping: Grouping, derive: Derive) {
    this.#input = input;
    this.#grouping = grouping;
    this.#derive = derive;
  }

  agg<const Items extends readonly Col[]>(...aggregates: Items): Aggregated<Keys, Selected<R, Items[number]>, Pivoted>;
  /** `{ amount: 'sum' }` makes the column `sum(amount)`. */
  agg(functions: FunctionNames<R>): Aggregated<Keys, Row, Pivoted>;
  agg<T>(...aggregates: readonly unknown[]): DataFrame<T> {
    const [first] = aggregates;
    const isNamed = aggregates.length === 1 && isRecord(first);
    return this.#aggregate(isNamed ? Object.entries(first).map(namedCall) : aggregates.map(namedColumn));
  }

  count(): Aggregated<Keys, { count: bigint }, Pivoted> {
    return this.#aggregate([new Col(callSyntax('count', [STAR])).as('count').syntax]);
  }

  /** Like `avg`, `min` and `max`, it takes every numeric column if it is given none, even a key. */
  sum(...columns: readonly NameIn<R>[]): Aggregated<Keys, Row, Pivoted> {
    return this.#each('sum', columns);
  }

  avg(...columns: readonly NameIn<R>[]): Aggregated<Keys, Row, Pivoted> {
    return this.#each('avg', columns);
  }

  mean(...columns: readonly NameIn<R>[]): Aggregated<Keys, Row, Pivoted> {
    return this.avg(...columns);
  }

  min(...columns: readonly NameIn<R>[]): Aggregated<Keys, Row, Pivoted> {
    return this.#each('min', columns);
  }

  max(...columns: readonly NameIn<R>[]): Aggregated<Keys, Row, Pivoted> {
    return this.#each('max', columns);
  }

  /** Makes a column of each value. Without a list, every action first runs a query for them. */
  pivot(column: NameIn<R>, values?: readonly Operand[]): GroupedData<R, Keys, true> {
    if (this.#grouping.form || this.#grouping.pivot) {
      const message = 'A pivot can only follow groupBy, and only once.';
      throw new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, hint: 'Aggregate first, then group again.' });
    }
    if (values !== undefined && !Array.isArray(values))
      throw invalidArgument('The values of a pivot', 'an array', values);
    const pivot = { name: column, values: values?.map(operand) };
    return new GroupedData(this.#input, { ...this.#grouping, pivot }, this.#derive);
  }

  #each<T>(name: string, columns: readonly string[]): DataFrame<T> {
    if (columns.length === 0) return this.#aggregate([callSyntax(name, [{ ...STAR, eachNumber: true }])]);
    return this.#aggregate(columns.map((column) => callSyntax(name, [namedColumn(column)])));
  }

  #aggregate<T>(aggregates: readonly Expression[]): DataFrame<T> {
    if (aggregates.length === 0) throw invalidArgument('What to aggregate', 'at least one column', aggregates);
    const { form, pivot } = this.#grouping;
    if (pivot) return this.#derive(this.#pivot(pivot, aggregates));
    // Before each is written twice.
    const keys = withSeeds(this.#grouping.keys);
    const elements = keys.map(unaliased);
    const groupBy: GroupBy =
      form && keys.length > 0 ? [{ kind: 'groupingSets', form, elements, span: BUILT }] : elements;
    return this.#derive({
      kind: 'step',
      input: this.#input,
      step: { ...selection([...keys, ...aggregates]), groupBy },
    });
  }

  #pivot({ name, values }: NonNullable<Grouping['pivot']>, aggregates: readonly Expression[]): Operation {
    const input = this.#input;
    const column = nameSyntax(name);
    const pivot = { kind: 'pivot', keys: this.#grouping.keys, columns: [column], aggregates, span: BUILT } as const;
    if (values) return { kind: 'step', input, step: { kind: 'extension', extension: { ...pivot, values } } };
    const distinct = input
      .followedBy(selection([new Col(column).as(name).syntax], true))
      .followedBy({
        kind: 'arrange',
        arrangement: { orderBy: [sortItem(new Col({ kind: 'number', text: '1', span: BUILT }))] },
      })
      .followedBy(cutStep('limit', MAX_PIVOT_VALUES + 1));
    return { kind: 'pivot', input, values: distinct, pivot };
  }
}

function namedCall([column, name]: readonly [string, unknown]): Expression {
  if (typeof name !== 'string') throw invalidArgument(`The aggregate of "${column}"`, "a name, such as 'sum'", name);
  return callSyntax(SYNONYMS.get(nameKey(name)) ?? name, [namedColumn(column)]);
}
