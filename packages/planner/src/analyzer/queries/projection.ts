import {
  type ColumnRef,
  CoppiceError,
  columnsOf,
  type Expr,
  forEachInSteps,
  forEachRunInSteps,
  isNullable,
  isOrderable,
  mapInSteps,
  type Span,
  type Steps,
  splitInSteps,
} from '@coppice/core';
import { extend, idsOf, project } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { type NamedExpr, outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { exprsOf } from '../../logical/tree.ts';
import type { NamedValue } from '../expressions/stars.ts';
import { checkPlanSize } from '../limits.ts';
import { type Binding, Scope, type Source, unqualified } from '../scope.ts';
import type { Subqueries } from '../subqueries/subqueries.ts';
import { afterStep, columnsAdded, mergeWindows, type RowStep } from './row-steps.ts';

/** One column of a select list. */
export interface Item extends NamedExpr {
  readonly binding: Binding;
}

/** A column of the input keeps its id and its qualifier. Anything else is a new column. */
export function itemFor({ name, expr, binding }: NamedValue, ids: ColumnIds): Item {
  if (binding) return { ...passThrough(binding.column), binding: { ...binding, name } };
  const column = ids.newColumn(name, expr.type, isNullable(expr));
  return { column, expr, binding: unqualified(column) };
}

/** A projection of values that read only the input. */
export function projectValues(values: readonly NamedValue[], input: Plan, ids: ColumnIds): Source {
  const items = values.map((value) => itemFor(value, ids));
  return { plan: project(items, input), scope: new Scope(items.map((item) => item.binding)) };
}

export function distinctRows(input: Plan): Plan {
  return { kind: 'aggregate', keys: outputOf(input).map(passThrough), aggregates: [], input };
}

export function checkComparable(columns: readonly ColumnRef[], operator: string, span: Span): void {
  const unordered = columns.find((column) => !isOrderable(column.type));
  if (!unordered) return;
  throw new CoppiceError({
    code: 'UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE',
    message: `${operator} cannot compare "${unordered.name}", which holds a map.`,
    span,
    hint: 'Leave the column out, or select map_entries of it.',
  });
}

/**
 * Computes select items on top of a plan, each once and as late as possible.
 * An item can read the aliases before it, and so can HAVING and ORDER BY, so one projection is not always enough.
 */
export class Projection {
  #plan: Plan;
  readonly #items: readonly NamedExpr[];
  readonly #pending = new Map<number, NamedExpr>();
  readonly #subqueries: Subqueries;
  readonly #span: Span;

  private constructor(items: readonly NamedExpr[], input: Plan, subqueries: Subqueries, span: Span) {
    this.#plan = input;
    this.#items = items;
    this.#subqueries = subqueries;
    this.#span = span;
  }

  static *of(items: readonly NamedExpr[], input: Plan, subqueries: Subqueries, span: Span): Steps<Projection> {
    const projection = new Projection(items, input, subqueries, span);
    const present = idsOf(outputOf(input));
    yield* forEachInSteps(
      items,
      (item) => present.has(item.column.id) || projection.#pending.set(item.column.id, item),
    );
    return projection;
  }

  /** Only what the condition reads comes before it, so that it can guard an item such as `1 / count(x)`. */
  *filter(condition: Expr): Steps<void> {
    yield* this.#provideFor([condition]);
    this.#plan = this.#subqueries.filter(condition, this.#plan);
  }

  /** The rows so far, with every column. */
  get rows(): Plan {
    return this.#plan;
  }

  /** Adds the steps in their order, except that one waits for those whose columns it reads, even through an alias. */
  *add(steps: readonly RowStep[]): Steps<void> {
    let waiting = steps;
    while (waiting.length > 0) {
      const late = columnsAdded(waiting);
      const [later, ready] = yield* splitInSteps(waiting, (step) =>
        this.readsAny(exprsOf({ ...step, input: this.#plan }), late),
      );
      for (const step of yield* mergeWindows(ready)) {
        yield;
        const exprs = exprsOf({ ...step, input: this.#plan });
        yield* this.#provideFor(exprs);
        this.#plan = afterStep(step, this.#subqueries.attach(exprs, this.#plan));
        checkPlanSize(this.#plan, this.#span);
      }
      waiting = later;
    }
  }

  /** Whether the expressions read one of the columns, themselves or through items that are yet to be computed. */
  readsAny(exprs: readonly Expr[], ids: ReadonlySet<number>): boolean {
    return [...this.#neededFor(exprs)].some((id) => ids.has(id));
  }

  /** A plan with just the items, and after them the other columns that `keys` read. */
  *finish(keys: readonly Expr[]): Steps<Plan> {
    const listed = idsOf(this.#items.map((item) => item.column));
    const extra = columnsOf(keys).filter(({ id }) => !listed.has(id));
    const exprs = (): Expr[] => [...[...this.#pending.values()].map((item) => item.expr), ...extra];
    yield;
    yield* this.#provideFor(exprs());
    yield;
    const plan = this.#subqueries.attach(exprs(), this.#plan);
    // A key may also read the query around this one, whose columns are not for this plan to hand on.
    const present = idsOf(outputOf(plan));
    const current = (column: ColumnRef): NamedExpr => this.#pending.get(column.id) ?? passThrough(column);
    const columns = [...this.#items.map((item) => item.column), ...extra.filter(({ id }) => present.has(id))];
    return project(yield* mapInSteps(columns, current), plan);
  }

  #neededFor(exprs: readonly Expr[]): Set<number> {
    const needed = idsOf(this.#subqueries.columnsBehind(exprs));
    // A set's iterator also visits what is added on the way.
    for (const id of needed) {
      const item = this.#pending.get(id);
      if (item) for (const read of this.#subqueries.columnsBehind([item.expr])) needed.add(read.id);
    }
    return needed;
  }

  /** Adds the items that these expressions read to the plan, which keeps all of its columns. */
  *#provideFor(exprs: readonly Expr[]): Steps<void> {
    const read = (expr: Expr): ColumnRef[] => this.#subqueries.columnsBehind([expr]);
    const needed = new Set<number>();
    yield* forEachRunInSteps(exprs, (run) => {
      for (const id of this.#neededFor(run)) if (this.#pending.has(id)) needed.add(id);
    });
    const pending = [...this.#pending.values()];
    const layers: NamedExpr[][] = [];
    const layerOf = new Map<number, number>();
    for (const { column, expr } of pending.filter((item) => needed.has(item.column.id))) {
      const layer = read(expr).reduce((lowest, { id }) => Math.max(lowest, (layerOf.get(id) ?? -1) + 1), 0);
      layerOf.set(column.id, layer);
      layers[layer] ??= [];
      layers[layer].push({ column, expr });
      this.#pending.delete(column.id);
    }
    for (const layer of layers) {
      const values = layer.map((item) => item.expr);
      this.#plan = extend(this.#subqueries.attach(values, this.#plan), layer);
      checkPlanSize(this.#plan, this.#span);
    }
  }
}
