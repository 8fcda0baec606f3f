import { CoppiceError } from '@coppice/core';
import { type Expression, parseNamedExpression, type SetOperator } from '@coppice/sql';
import { checkNames, checkOptions, invalidArgument } from '../api/arguments.ts';
import type { Row } from '../api/result.ts';
import type { Sql } from '../api/sql-tag.ts';
import { isRecord } from '../values/infer.ts';
import { Actions } from './actions.ts';
import { Col, type Condition, conditionSyntax, namedColumn, type SortOrder, sortItem } from './columns/col.ts';
import { type FunctionNames, GroupedData, type Grouping } from './grouped.ts';
import { hintSyntax, joinSyntax } from './joins.ts';
import { DataFrameNaFunctions } from './missing-values.ts';
import type { Lineage, Operation, Step } from './plans/lineage.ts';
import { BUILT, columnSyntax, identifier, nameSyntax, parseFragment, selection } from './plans/syntax.ts';
import type {
  ColumnNamed,
  Flat,
  Item,
  Joined,
  JoinType,
  NameIn,
  Nullable,
  PropertyOf,
  Renamed,
  Resolved,
  Selected,
  United,
  Unpivoted,
  With,
  Without,
} from './row-types.ts';
import { newSeed } from './seeds.ts';
import { DataFrameStatFunctions } from './stat.ts';
import {
  cutStep,
  dropStep,
  partitioningStep,
  renameStep,
  sampleStep,
  splitSteps,
  unpivotStep,
  withColumnsStep,
} from './steps.ts';
import { describeSteps, type StatisticName, type SummaryRow, summaryStep } from './summary.ts';

type Keys<R> = readonly (NameIn<R> | Col)[];

/** A query under construction, whose rows have the type `R`. No method changes it, and only an action reads data. */
export class DataFrame<R = Row> extends Actions<R> {
  get [Symbol.toStringTag](): string {
    return 'DataFrame';
  }

  /** A column of this very DataFrame, which stays apart from its namesakes after a join. */
  col<Name extends NameIn<R> | '*'>(name: Name): ColumnNamed<Name, PropertyOf<R, Name> | null> {
    return new Col(columnSyntax(name, this.lineage.label));
  }

  /** States the type of the rows. Nothing is checked or converted. */
  as<T>(): DataFrame<T> {
    return new DataFrame(this.runner, this.lineage);
  }

  select<const Items extends readonly Item<R>[]>(...columns: Items): DataFrame<Selected<R, Items[number]>> {
    return this.#select(columns.map(namedColumn));
  }

  selectExpr<T = Row>(...items: readonly (string | Sql)[]): DataFrame<NoInfer<T>> {
    return this.#select(items.map((item) => parseFragment(parseNamedExpression, item)));
  }

  where(condition: Condition): DataFrame<R> {
    return this.#then({ kind: 'where', condition: conditionSyntax(condition) });
  }

  filter(condition: Condition): DataFrame<R> {
    return this.where(condition);
  }

  /** Adds a column, or replaces the one with its name. */
  withColumn<Name extends string, T>(name: Name, value: Col<T>): DataFrame<With<R, Name, Resolved<R, T>>> {
    return this.#withColumns([[name, value]]);
  }

  /** Adds or replaces several columns, each computed from the columns as they were. */
  withColumns<Values extends Readonly<Record<string, Col>>>(
    values: Values,
  ): DataFrame<
    Flat<
      Without<R, keyof Values> & { [Name in keyof Values]: Values[Name] extends Col<infer T> ? Resolved<R, T> : never }
    >
  > {
    if (!isRecord(values)) throw invalidArgument('The columns', 'an object of names and columns', values);
    return this.#withColumns(Object.entries(values));
  }

  /** As in Spark, it does nothing if no column has the name. */
  withColumnRenamed<From extends keyof R & string, To extends string>(
    from: From,
    to: To,
  ): DataFrame<With<string extends From ? R : Without<R, From>, To, R[From]>> {
    return this.#then(renameStep(from, to));
  }

  /** One after another, as in Spark, so a swap takes a third name: `{ a: 'spare', b: 'a', spare: 'b' }`. */
  withColumnsRenamed<const Names extends Readonly<Partial<Record<keyof R, string>>>>(
    names: Names & Record<Exclude<keyof Names, keyof R | Names[keyof Names]>, never>,
  ): DataFrame<Renamed<R, Names>> {
    if (!isRecord(names)) throw invalidArgument('The names', 'an object of old and new names', names);
    return this.#then(...Object.entries<unknown>(names).map(([from, to]) => renameStep(from, to)));
  }

  /** Renames every column, in order. */
  toDF<Name extends string>(...names: readonly Name[]): DataFrame<Record<Name, Row[string]>> {
    return this.#then({
      kind: 'as',
      alias: { name: identifier('DataFrame'), columns: names.map(identifier), span: BUILT },
    });
  }

  /** A string drops every column with just that name. As in Spark, one that matches nothing is passed over. */
  drop<const Columns extends readonly ((keyof R & string) | Col)[]>(
    ...columns: Columns
  ): DataFrame<string extends Columns[number] ? Row : Without<R, Columns[number]>> {
    return this.#then(dropStep(columns));
  }

  /** Lets `col('name.column')` and SQL text tell its columns from others. */
  alias(name: string): DataFrame<R> {
    return this.#then({ kind: 'as', alias: { name: identifier(name), span: BUILT } });
  }

  /** A name, or an array of them, joins on those columns and keeps one copy of each. Several conditions must all hold. */
  join<Other, How extends JoinType = 'inner'>(
    other: DataFrame<Other>,
    on: (keyof R & keyof Other & string) | readonly (keyof R & keyof Other & string)[] | Col | readonly Col[] | Sql,
    how?: How,
  ): DataFrame<Joined<R, Other, How>> {
    return this.#derive({ kind: 'join', ...this.#sides(other), join: joinSyntax(on, how ?? 'inner') });
  }

  crossJoin<Other>(other: DataFrame<Other>): DataFrame<Joined<R, Other, 'cross'>> {
    return this.#derive({ kind: 'join', ...this.#sides(other), join: joinSyntax(undefined, 'cross') });
  }

  /** Asks for a strategy in the next join that has this as a side. */
  hint(name: string, ..._parameters: readonly unknown[]): DataFrame<R> {
    return this.#then({ kind: 'hint', hint: hintSyntax(name) });
  }

  groupBy<const Columns extends Keys<R>>(...keys: Columns): GroupedData<R, Selected<R, Columns[number]>> {
    return this.#grouped({ keys: keys.map(namedColumn) });
  }

  rollup<const Columns extends Keys<R>>(...keys: Columns): GroupedData<R, Nullable<Selected<R, Columns[number]>>> {
    return this.#grouped({ keys: keys.map(namedColumn), form: 'ROLLUP' });
  }

  cube<const Columns extends Keys<R>>(...keys: Columns): GroupedData<R, Nullable<Selected<R, Columns[number]>>> {
    return this.#grouped({ keys: keys.map(namedColumn), form: 'CUBE' });
  }

  /** Aggregates all rows as one group. */
  agg<const Items extends readonly Col[]>(...aggregates: Items): DataFrame<Selected<R, Items[number]>>;
  agg(functions: FunctionNames<R>): DataFrame;
  agg<T>(...aggregates: readonly unknown[]): DataFrame<T> {
    // GroupedData tells the two forms apart, and checks them.
    return this.groupBy()
      .agg(...(aggregates as Col[]))
      .as();
  }

  /** Makes a row for each of `values`, with the `ids`, its name and its value. `null` stands for all other columns. */
  unpivot<Name extends string, Value extends string, const Id extends Item<R> = never>(
    ids: Id | readonly Id[],
    values: Item<R> | readonly Item<R>[] | null | undefined,
    variableColumnName: Name,
    valueColumnName: Value,
  ): DataFrame<Unpivoted<R, Id, Name, Value>> {
    return this.#then(unpivotStep(ids, values, variableColumnName, valueColumnName));
  }

  get melt(): DataFrame<R>['unpivot'] {
    return this.unpivot.bind(this);
  }

  /** The count, mean, stddev, min and max of these columns, or of all. */
  describe(...columns: readonly (NameIn<R> | '*')[]): DataFrame<SummaryRow> {
    return this.#then(...describeSteps(columns));
  }

  /** These statistics of all columns. The default is those of `describe`, and the quartiles. */
  summary(...statistics: readonly StatisticName[]): DataFrame<SummaryRow> {
    return this.#then(summaryStep(statistics));
  }

  get stat(): DataFrameStatFunctions<R> {
    return new DataFrameStatFunctions(this);
  }

  orderBy(...keys: readonly (NameIn<R> | Col | SortOrder)[]): DataFrame<R> {
    if (keys.length === 0) throw invalidArgument('The keys to order by', 'at least one column', keys);
    return this.#then({ kind: 'arrange', arrangement: { orderBy: keys.map(sortItem) } });
  }

  sort(...keys: readonly (NameIn<R> | Col | SortOrder)[]): DataFrame<R> {
    return this.orderBy(...keys);
  }

  limit(count: number): DataFrame<R> {
    return this.#then(cutStep('limit', count));
  }

  offset(count: number): DataFrame<R> {
    return this.#then(cutStep('offset', count));
  }

  distinct(): DataFrame<R> {
    return this.#then({ kind: 'deduplicate' });
  }

  /** Keeps one row for each value of these columns, or of all. */
  dropDuplicates(first?: NameIn<R> | readonly NameIn<R>[], ...others: readonly NameIn<R>[]): DataFrame<R> {
    const columns = typeof first === 'string' || others.length > 0 ? [first ?? [], ...others].flat() : first;
    checkNames('The columns of dropDuplicates', columns);
    if (columns === undefined) return this.distinct();
    // As in Spark: on no columns, all rows agree.
    if (columns.length === 0) return this.limit(1);
    return this.#then({ kind: 'deduplicate', keys: columns.map((name) => nameSyntax(name)) });
  }

  /** Drops or fills missing values, or replaces others. */
  get na(): DataFrameNaFunctions<R> {
    return new DataFrameNaFunctions((step) => this.#then(step));
  }

  dropna(...args: Parameters<DataFrameNaFunctions<R>['drop']>): DataFrame<R> {
    return this.na.drop(...args);
  }

  /** `na.fill`, in both of its forms. */
  get fillna(): DataFrameNaFunctions<R>['fill'] {
    const { na } = this;
    return na.fill.bind(na);
  }

  /** `na.replace`, in both of its forms. */
  get replace(): DataFrameNaFunctions<R>['replace'] {
    const { na } = this;
    return na.replace.bind(na);
  }

  /** Keeps each row with this chance. Rows that come in one order give one sample, though not the one that Spark would. */
  sample(fraction: number, seed: number = newSeed()): DataFrame<R> {
    return this.#then(sampleStep(fraction, seed));
  }

  /** A DataFrame for each weight, with about that share of the rows. Every row is in one of them. */
  randomSplit(weights: readonly number[], seed: number = newSeed()): DataFrame<R>[] {
    return splitSteps(weights, seed, `_split_${this.lineage.label}`).map((steps) => this.#then(...steps));
  }

  /** Lets a function of DataFrames stand in a chain. */
  transform<Result, Args extends readonly unknown[]>(
    step: (frame: this, ...args: Args) => Result,
    ...args: Args
  ): Result {
    if (typeof step !== 'function') throw invalidArgument('The step', 'a function of a DataFrame', step);
    return step(this, ...args);
  }

  /** A result here is one partition, so this only checks its arguments. */
  repartition(countOrKey: number | NameIn<R> | Col, ...keys: Keys<R>): DataFrame<R> {
    return this.#then(partitioningStep(countOrKey, keys));
  }

  /** Like `repartition`, it changes nothing. */
  coalesce(count: number): DataFrame<R> {
    return this.repartition(count);
  }

  /** Matches columns by position, and keeps duplicates. */
  union<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.#combine(other, 'UNION', true);
  }

  unionAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.union(other);
  }

  unionByName<Other>(
    other: DataFrame<Other>,
    options: { readonly allowMissingColumns?: boolean } = {},
  ): DataFrame<United<R, Other>> {
    checkOptions('unionByName', options, ['allowMissingColumns']);
    const allowMissing = options.allowMissingColumns === true;
    return this.#derive({
      kind: 'combine',
      ...this.#sides(other),
      step: (body) => ({ kind: 'unionByName', other: body, allowMissing }),
    });
  }

  intersect<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.#combine(other, 'INTERSECT', false);
  }

  intersectAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.#combine(other, 'INTERSECT', true);
  }

  except<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.#combine(other, 'EXCEPT', false);
  }

  subtract<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.except(other);
  }

  exceptAll<Other>(other: DataFrame<Other>): DataFrame<R> {
    return this.#combine(other, 'EXCEPT', true);
  }

  /** The next action holds its rows in memory, for it and for every DataFrame made from it. */
  cache(): this {
    this.lineage.cache ??= {};
    return this;
  }

  persist(): this {
    return this.cache();
  }

  unpersist(): this {
    this.lineage.cache = undefined;
    return this;
  }

  #select<T>(items: readonly Expression[]): DataFrame<T> {
    if (items.length === 0) throw invalidArgument('What to select', 'at least one column', items);
    return this.#then(selection(items));
  }

  #withColumns<T>(entries: readonly (readonly [string, Col])[]): DataFrame<T> {
    return entries.length === 0 ? this.as() : this.#then(withColumnsStep(entries));
  }

  #grouped<K>(grouping: Grouping): GroupedData<R, K> {
    return new GroupedData(this.lineage, grouping, (operation) => this.#derive(operation));
  }

  #combine<Other>(other: DataFrame<Other>, name: SetOperator['name'], all: boolean): DataFrame<R> {
    const operator = { name, all, span: BUILT };
    return this.#derive({
      kind: 'combine',
      ...this.#sides(other),
      step: (body) => ({ kind: 'combine', operator, other: body }),
    });
  }

  #sides<Other>(other: DataFrame<Other>): { readonly input: Lineage; readonly other: Lineage } {
    if (!(other instanceof DataFrame)) throw invalidArgument('The other side', 'a DataFrame', other);
    if (other.runner === this.runner) return { input: this.lineage, other: other.lineage };
    const message = 'The two DataFrames belong to different connections.';
    throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Make both from one connection.' });
  }

  #then<T>(...steps: readonly Step[]): DataFrame<T> {
    return new DataFrame(
      this.runner,
      steps.reduce((input, step) => this.runner.lineageOf({ kind: 'step', input, step }), this.lineage),
    );
  }

  #derive<T>(operation: Operation): DataFrame<T> {
    return new DataFrame(this.runner, this.runner.lineageOf(operation));
  }
}

/** Asks that the next join build its table from this side. */
export function broadcast<R>(frame: DataFrame<R>): DataFrame<R> {
  if (!(frame instanceof DataFrame)) throw invalidArgument('What to broadcast', 'a DataFrame', frame);
  return frame.hint('broadcast');
}
