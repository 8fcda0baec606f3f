import { allOf, type ColumnRef, columnsOf, compare, type Expr, isNullable, substitute } from '@coppice/core';
import { idsOf } from '../../logical/build.ts';
import type { ColumnIds } from '../../logical/context.ts';
import { type NamedExpr, outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { outerReferences } from '../../logical/references.ts';
import { domainOf, provides } from './domain.ts';

/** A subquery that reads no outer column. Its rows for one outer row are those of `plan` that meet the conditions. */
export interface Lifted {
  readonly plan: Plan;
  readonly conditions: readonly Expr[];
}

/** A lifted subquery that has outer values in columns of its own. The conditions only tie those to the outer row. */
export interface Localized extends Lifted {
  /** By the id of the outer column. */
  readonly standIns: ReadonlyMap<number, ColumnRef>;
}

/** A lifted subquery in which the rows of one outer row agree on `keys`, and no other rows have the same keys. */
export interface Keyed extends Localized {
  readonly keys: readonly NamedExpr[];
}

/** The rows that a subquery is computed for. */
export interface OuterRows {
  readonly rows: Plan;
  /** The rows before the other subqueries of the clause, whose joins would double the plan with each copy of it. */
  readonly origin?: Plan;
}

/** The tie between a subquery and the rows that it is computed for. */
export class Correlation {
  readonly outer: Plan;
  readonly ids: ColumnIds;
  readonly #origin: Plan;
  readonly #outerIds: ReadonlySet<number>;

  constructor({ rows: outer, origin = outer }: OuterRows, ids: ColumnIds) {
    this.#origin = origin;
    this.outer = outer;
    this.ids = ids;
    this.#outerIds = idsOf(outputOf(outer));
  }

  outerColumns(exprs: readonly Expr[]): ColumnRef[] {
    return columnsOf(exprs).filter(({ id }) => this.#outerIds.has(id));
  }

  outerColumnsOf(plan: Plan): ColumnRef[] {
    return this.outerColumns(outerReferences(plan));
  }

  readsOuter(expr: Expr): boolean {
    return this.outerColumns([expr]).length > 0;
  }

  /** The distinct values of these outer columns. */
  domain(columns: readonly ColumnRef[]): Localized {
    const plan = domainOf(provides(this.#origin, columns) ? this.#origin : this.outer, columns, this.ids);
    const own = outputOf(plan);
    return {
      plan,
      conditions: columns.map((column, i) => compare('<=>', own[i], column)),
      standIns: new Map(columns.map(({ id }, i) => [id, own[i]])),
    };
  }

  /** Joins in the values of the outer columns that the conditions and `exprs` read, and applies the conditions. */
  overDomain({ plan, conditions }: Lifted, exprs: readonly Expr[]): Localized {
    const domain = this.domain(this.outerColumns([...exprs, ...conditions]));
    const condition = substitute(allOf(conditions), domain.standIns);
    return { ...domain, plan: { kind: 'join', type: 'inner', condition, left: plan, right: domain.plan } };
  }

  /** Lets an operator on top compute `exprs`, once their outer columns are replaced by the stand-ins. */
  localize(lifted: Lifted, exprs: readonly Expr[]): Localized {
    return this.outerColumns(exprs).length > 0 ? this.overDomain(lifted, exprs) : { ...lifted, standIns: new Map() };
  }

  /** Prepares for an operator that treats the rows of each outer row as a group. The conditions read only the keys. */
  keyed(lifted: Lifted, exprs: readonly Expr[]): Keyed {
    const isSimple = lifted.conditions.every((condition) => this.#isOuterOnly(condition) || this.#equality(condition));
    const local = isSimple ? this.localize(lifted, exprs) : this.overDomain(lifted, exprs);
    const keys: NamedExpr[] = [];
    const conditions = local.conditions.map((condition) => {
      const equality = this.#equality(condition);
      if (!equality) return condition;
      const { op, inner, outer } = equality;
      const column = this.ids.newColumn(inner.kind === 'column' ? inner.name : 'key', inner.type, isNullable(inner));
      keys.push({ column, expr: inner });
      return compare(op, column, outer);
    });
    return { ...local, conditions, keys };
  }

  /** A projection that also hands on what the conditions read. */
  project(items: readonly NamedExpr[], { plan, conditions }: Lifted): Lifted {
    const [read, given] = [idsOf(columnsOf(conditions)), idsOf(items.map((item) => item.column))];
    const carried = outputOf(plan).filter(({ id }) => read.has(id) && !given.has(id));
    return { plan: { kind: 'project', items: [...items, ...carried.map(passThrough)], input: plan }, conditions };
  }

  #isOuterOnly(expr: Expr): boolean {
    return columnsOf([expr]).every(({ id }) => this.#outerIds.has(id));
  }

  #equality(condition: Expr): { op: '=' | '<=>'; inner: Expr; outer: Expr } | undefined {
    if (condition.kind !== 'compare' || (condition.op !== '=' && condition.op !== '<=>')) return undefined;
    const { op, left, right } = condition;
    const [inner, outer] = this.readsOuter(left) ? [right, left] : [left, right];
    return !this.readsOuter(inner) && this.#isOuterOnly(outer) ? { op, inner, outer } : undefined;
  }
}
