import {
  aggregateFunction,
  allOf,
  compare,
  conjunctsOf,
  type Expr,
  literal,
  resolveCoalesce,
  substitute,
  TRUE,
} from '@coppice/core';
import { extend, filterBy } from '../../logical/build.ts';
import {
  type Aggregate,
  type Join,
  type NamedAggregate,
  type NamedExpr,
  outputOf,
  type Plan,
  passThrough,
  type Union,
} from '../../logical/plan.ts';
import { splitBy } from '../../logical/predicates.ts';
import { substituteInPlan } from '../../logical/references.ts';
import { exprsOf, mapExprs } from '../../logical/tree.ts';
import type { ExpressionContext } from '../context.ts';
import { Correlation, type Lifted, type Localized, type OuterRows } from './correlation.ts';
import { limitByRowNumber } from './numbered-limit.ts';

/** Whether the plan has exactly one row, whatever its tables hold. */
export function isOneRow(plan: Plan): boolean {
  switch (plan.kind) {
    case 'local':
      return plan.rows.length === 1;
    case 'aggregate':
      return plan.keys.length === 0;
    case 'project':
    case 'sort':
      return isOneRow(plan.input);
    case 'limit':
      return plan.count !== 0 && plan.offset === 0 && isOneRow(plan.input);
    default:
      return false;
  }
}

/** Whether the plan only expands one row, so that it can be applied to each outer row in turn. */
export function growsFromOneRow(plan: Plan): boolean {
  const isRowByRow = plan.kind === 'project' || plan.kind === 'generate' || plan.kind === 'filter';
  return isOneRow(plan) || (isRowByRow && growsFromOneRow(plan.input));
}

/**
 * Rewrites a subquery so that it runs once for all outer rows. Each predicate on an outer column moves up until it
 * is the condition of a join with the outer query. An operator that a predicate cannot cross, or that reads an outer
 * column itself, gets the distinct outer values joined in below it, and what moves on is an equality with those.
 */
export class Decorrelator {
  readonly #correlation: Correlation;
  readonly #context: ExpressionContext;

  constructor(outer: OuterRows, context: ExpressionContext) {
    this.#correlation = new Correlation(outer, context.ids);
    this.#context = context;
  }

  lift(plan: Plan): Lifted {
    const correlation = this.#correlation;
    const columns = correlation.outerColumnsOf(plan);
    if (columns.length === 0) return { plan, conditions: [] };
    if (isOneRow(plan)) {
      // An outer value that matches nothing still has its row, so the values come first.
      const domain = correlation.domain(columns);
      const rows = new Decorrelator({ rows: domain.plan }, this.#context).appendRow(
        substituteInPlan(plan, domain.standIns),
      );
      return { plan: rows, conditions: domain.conditions };
    }
    switch (plan.kind) {
      case 'scan':
      case 'local':
      case 'range':
        return { plan, conditions: [] };
      case 'filter': {
        const input = this.lift(plan.input);
        const [lifted, kept] = this.#split(plan.condition);
        return { plan: filterBy(kept, input.plan), conditions: [...input.conditions, ...lifted] };
      }
      case 'project': {
        const input = correlation.localize(this.lift(plan.input), exprsOf(plan));
        const items = plan.items.map(({ column, expr }) => ({ column, expr: substitute(expr, input.standIns) }));
        return correlation.project(items, input);
      }
      case 'generate':
      case 'sort': {
        const input = correlation.localize(this.lift(plan.input), exprsOf(plan));
        return { plan: localized({ ...plan, input: input.plan }, input), conditions: input.conditions };
      }
      case 'window': {
        const input = correlation.keyed(this.lift(plan.input), exprsOf(plan));
        const partition = [...plan.partition, ...input.keys.map(({ column }) => column)];
        const rows = localized({ ...plan, partition, input: extend(input.plan, input.keys) }, input);
        return { plan: rows, conditions: input.conditions };
      }
      case 'aggregate':
        return this.#liftGroups(plan);
      case 'limit':
        return this.lift(limitByRowNumber(plan, this.#context.ids));
      case 'join':
        return this.#liftJoin(plan);
      case 'union':
        return this.#liftUnion(plan);
    }
  }

  /** The outer rows, each with the columns of a subquery that `growsFromOneRow`. */
  appendRow(plan: Plan): Plan {
    const { outer } = this.#correlation;
    if (plan.kind === 'project') return extend(this.appendRow(plan.input), plan.items);
    if (plan.kind === 'generate' || plan.kind === 'filter') return { ...plan, input: this.appendRow(plan.input) };
    if (plan.kind === 'sort' || plan.kind === 'limit') return this.appendRow(plan.input);
    if (plan.kind === 'local') {
      const items = plan.columns.map((column, i) => ({ column, expr: literal(plan.rows[0][i], column.type) }));
      return extend(outer, items);
    }
    if (plan.kind === 'aggregate' && this.#correlation.outerColumnsOf(plan).length > 0) return this.#appendTotals(plan);
    return { kind: 'join', type: 'inner', condition: TRUE, left: outer, right: plan };
  }

  /** An outer row with no group is padded with NULLs, where `count` must give 0 and `collect_list` an empty array. */
  #appendTotals(plan: Aggregate): Plan {
    const defaulted: NamedExpr[] = [];
    const aggregates = plan.aggregates.map(({ column, call }): NamedAggregate => {
      if (!aggregateFunction(call.name)?.neverNull) return { column, call };
      const found = this.#context.ids.newColumn(column.name, column.type);
      const empty = literal(column.type.kind === 'array' ? [] : 0n, column.type);
      defaulted.push({ column, expr: resolveCoalesce([found, empty]) });
      return { column: found, call };
    });
    const groups = this.#liftGroups({ ...plan, aggregates });
    const condition = allOf(groups.conditions);
    return extend(
      { kind: 'join', type: 'left', condition, left: this.#correlation.outer, right: groups.plan },
      defaulted,
    );
  }

  #liftGroups(plan: Aggregate): Lifted {
    const input = this.#correlation.keyed(this.lift(plan.input), exprsOf(plan));
    const grouped = localized({ ...plan, keys: [...plan.keys, ...input.keys], input: input.plan }, input);
    return { plan: grouped, conditions: input.conditions };
  }

  #liftJoin(join: Join): Lifted {
    const [left, right] = [this.lift(join.left), this.lift(join.right)];
    if (join.type === 'inner') {
      const [lifted, kept] = this.#split(join.condition);
      return {
        plan: { ...join, condition: allOf(kept), left: left.plan, right: right.plan },
        conditions: [...left.conditions, ...right.conditions, ...lifted],
      };
    }
    if (join.type === 'full') return this.#liftFullJoin(join, left, right);
    // The conditions of the side that is kept move on. Those of the other side only decide what matches.
    const [kept, other] = join.type === 'right' ? [right, left] : [left, right];
    const condition = allOf([...conjunctsOf(join.condition), ...other.conditions]);
    const local = this.#correlation.localize(kept, exprsOf({ ...join, condition }));
    const sides =
      join.type === 'right' ? { left: other.plan, right: local.plan } : { left: local.plan, right: other.plan };
    return { plan: localized({ ...join, condition, ...sides }, local), conditions: local.conditions };
  }

  #liftFullJoin(join: Join, ...sides: readonly Lifted[]): Lifted {
    const columns = this.#correlation.outerColumnsOf(join);
    const [left, right] = sides.map((side) => this.#correlation.overDomain(side, columns));
    const pairs = columns.map((column) => [left, right].map(({ standIns }) => substitute(column, standIns)));
    const condition = allOf([
      substitute(join.condition, left.standIns),
      ...pairs.map(([a, b]) => compare('<=>', a, b)),
    ]);
    const items = columns.map(({ name, type }, i) => ({
      column: this.#context.ids.newColumn(name, type),
      expr: resolveCoalesce(pairs[i].map((side) => (side.kind === 'column' ? { ...side, nullable: true } : side))),
    }));
    return {
      plan: extend({ ...join, condition, left: left.plan, right: right.plan }, items),
      conditions: items.map(({ column }, i) => compare('<=>', column, columns[i])),
    };
  }

  #liftUnion(union: Union): Lifted {
    const columns = this.#correlation.outerColumnsOf(union);
    const inputs = union.inputs.map((input): Plan => {
      const { plan, standIns } = this.#correlation.overDomain(this.lift(input), columns);
      return { kind: 'project', items: [...outputOf(input), ...standIns.values()].map(passThrough), input: plan };
    });
    const added = columns.map(({ name, type }) => this.#context.ids.newColumn(name, type));
    return {
      plan: { kind: 'union', columns: [...union.columns, ...added], inputs },
      conditions: added.map((column, i) => compare('<=>', column, columns[i])),
    };
  }

  /** The conjuncts that read an outer column, and the others. */
  #split(condition: Expr): [Expr[], Expr[]] {
    return splitBy(conjunctsOf(condition), (conjunct) => this.#correlation.readsOuter(conjunct));
  }
}

function localized(operator: Plan, { standIns }: Localized): Plan {
  return mapExprs(operator, (expr) => substitute(expr, standIns));
}
