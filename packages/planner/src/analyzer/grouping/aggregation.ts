import {
  type AggregateCall,
  aggregateFunction,
  BIGINT,
  type ColumnRef,
  childrenOf,
  type Expr,
  isDeterministic,
  isNullable,
  mapChildren,
  remembering,
  sameExpr,
  substitute,
  TINYINT,
} from '@coppice/core';
import { definitionsOf, extend } from '../../logical/build.ts';
import type { ColumnIds, PlanningContext } from '../../logical/context.ts';
import { type Meaning, Meanings, sameMeaning } from '../../logical/equivalence.ts';
import { type Extraction, randomOperands } from '../../logical/extraction.ts';
import { type NamedAggregate, type NamedExpr, type Plan, passThrough } from '../../logical/plan.ts';
import { exprsOf } from '../../logical/tree.ts';
import { at } from '../context.ts';
import type { GroupingCall } from '../expressions/environment.ts';
import type { Scope } from '../scope.ts';
import type { Subqueries } from '../subqueries/subqueries.ts';
import { Expansion } from './expansion.ts';

/** Gathers the keys and aggregates that the clauses of one SELECT use, each once. */
export class Aggregation {
  readonly #input: Scope;
  readonly #ids: ColumnIds;
  /** A key that is `rand()` matches the item that it was written for, although the two have no meaning in common. */
  readonly #meanings = new Meanings([], (a, b) => sameExpr(a, b) || sameMeaning(a, b));
  readonly #keys = new Map<Meaning, NamedExpr>();
  readonly #keyKinds = new Set<Expr['kind']>();
  readonly #aggregates = new Map<string, NamedAggregate>();
  readonly #results = new Set<number>();
  readonly #groupings: { readonly column: ColumnRef; readonly call: GroupingCall }[] = [];
  /** A row has one value of a random key, in all of its grouping sets. */
  readonly #drawn: Extraction;
  #expansion?: Expansion;

  constructor(input: Scope, context: PlanningContext) {
    this.#input = input;
    this.#ids = context.ids;
    this.#drawn = randomOperands(context);
  }

  get hasKeys(): boolean {
    return this.#keys.size > 0;
  }

  get hasAggregates(): boolean {
    return this.#aggregates.size > 0;
  }

  addKey(expr: Expr, name: string): void {
    const key = this.#meaningOf(expr);
    if (this.#keys.has(key)) return;
    this.#keyKinds.add(expr.kind);
    const column =
      expr.kind === 'column' && this.#input.holds(expr) ? expr : this.#ids.newColumn(name, expr.type, isNullable(expr));
    this.#keys.set(key, { column, expr });
  }

  addAggregate(call: AggregateCall, name: string): ColumnRef {
    const key = JSON.stringify([
      call.name,
      call.distinct,
      call.args.map((expr) => this.#meaningOf(expr)),
      call.filter && this.#meaningOf(call.filter),
      call.order?.map(({ expr, descending, nullsFirst }) => [this.#meaningOf(expr), descending, nullsFirst]),
    ]);
    const column =
      this.#aggregates.get(key)?.column ??
      this.#ids.newColumn(name, call.type, !aggregateFunction(call.name)?.neverNull);
    if (!this.#results.has(column.id)) this.#aggregates.set(key, { column, call });
    this.#results.add(column.id);
    return column;
  }

  addGrouping(call: GroupingCall): ColumnRef {
    const column = this.#ids.newColumn(call.name, call.name === 'grouping' ? TINYINT : BIGINT, false);
    this.#groupings.push({ column, call });
    this.#results.add(column.id);
    return column;
  }

  /** Groups by each of these sets of the keys that were added. */
  useSets(sets: readonly (readonly Expr[])[]): void {
    const expansion = new Expansion(
      sets.map((set) => new Set(set.map((expr) => this.#meaningOf(expr)))),
      this.#ids,
    );
    for (const [key, { column, expr }] of this.#keys) {
      const masked = expansion.masked(key, this.#drawn.columnFor(expr));
      if (masked !== expr) this.#keys.set(key, { column: this.#ids.newColumn(column.name, expr.type), expr: masked });
    }
    this.#expansion = expansion;
  }

  isKey(expr: Expr): boolean {
    return this.#keyLike(expr) !== undefined;
  }

  isResult(column: ColumnRef): boolean {
    return this.#results.has(column.id);
  }

  /** Rewrites an expression to read the keys. Any other column of the input that it read is still there. */
  overKeys(expr: Expr): Expr {
    // A constant that is a key is NULL in the sets that lack it.
    if (!this.hasKeys || (expr.kind === 'literal' && !this.#expansion)) return expr;
    const overChild = (child: Expr): Expr => (child.kind === 'literal' ? child : this.overKeys(child));
    return this.#keyLike(expr)?.column ?? mapChildren(expr, overChild);
  }

  /** `items` are those of the select list, by whose aliases `grouping` can name a key. */
  plan(input: Plan, subqueries: Subqueries, items: readonly NamedExpr[] = []): Plan {
    const expansion = this.#expansion;
    const plan: Plan = {
      kind: 'aggregate',
      keys: [...this.#keys.values(), ...(expansion ? [passThrough(expansion.setNumber)] : [])],
      aggregates: [...this.#aggregates.values()],
      input,
    };
    const rows = subqueries.attach([...exprsOf(plan), ...this.#drawn.items.map(({ expr }) => expr)], input);
    if (!expansion) return { ...plan, input: rows };
    const keys = [...this.#keys.keys()];
    const aliases = definitionsOf(items);
    const groupings = this.#groupings.map(({ column, call: { name, args, span } }) => {
      const asked = args.map((arg) => this.#meaningOf(substitute(arg, aliases)));
      return {
        column,
        expr: at(span, () =>
          name === 'grouping' ? expansion.grouping(asked[0], keys) : expansion.groupingId(asked, keys),
        ),
      };
    });
    return extend({ ...plan, input: expansion.repeat(this.#drawn.over(rows)) }, groupings);
  }

  #meaningOf(expr: Expr): Meaning {
    return this.#meanings.of(comparable(expr));
  }

  #keyLike(expr: Expr): NamedExpr | undefined {
    const meaning = this.#keyKinds.has(expr.kind) ? this.#meanings.find(comparable(expr)) : undefined;
    return meaning === undefined ? undefined : this.#keys.get(meaning);
  }
}

const withPlainLambdas = remembering<Expr>((expr, plain) => withPlainParameters(mapChildren(expr, plain)));

function comparable(expr: Expr): Expr {
  const plain = withPlainLambdas(expr);
  return plain === expr || isDeterministic(expr) ? plain : expr;
}

/** Two copies of a lambda differ in the ids of their parameters. These become negative, below those of inner lambdas. */
function withPlainParameters(expr: Expr): Expr {
  if (expr.kind !== 'lambda') return expr;
  const lowest = lowestParameterId(expr.body);
  const params = expr.params.map((param, i) => ({ ...param, id: lowest - 1 - i }));
  return { ...expr, params, body: substitute(expr.body, new Map(expr.params.map(({ id }, i) => [id, params[i]]))) };
}

function lowestParameterId(expr: Expr): number {
  const own = expr.kind === 'lambda' ? expr.params.map(({ id }) => id) : [];
  return [...own, ...childrenOf(expr).map(lowestParameterId)].reduce((a, b) => Math.min(a, b), 0);
}
