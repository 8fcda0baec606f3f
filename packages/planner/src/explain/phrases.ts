import {
  type AggregateCall,
  type EvalContext,
  type Expr,
  formatExpr,
  formatExprInSteps,
  mapEachInSteps,
  type SortKey,
  type Steps,
} from '@coppice/core';
import type { TextStyle } from '../classify/filter-lists.ts';
import { isPassThrough } from '../logical/build.ts';
import type { NamedAggregate, NamedExpr } from '../logical/plan.ts';

/** Spells the parts of operators as Spark's plans do. */
export class Phrases {
  readonly style: TextStyle;
  readonly #context: EvalContext;
  readonly #spell: (expr: Expr) => string;

  constructor(context: EvalContext, style: TextStyle = { ids: true }, spell?: (expr: Expr) => string) {
    this.#context = context;
    this.style = style;
    this.#spell = spell ?? ((expr) => formatExpr(expr, context, style));
  }

  /**
   * `word` cannot pause, so it runs once to list the expressions that it spells and once more to be given their texts.
   * Which it spells must not depend on those texts.
   */
  *inSteps<T>(word: (phrases: Phrases) => T): Steps<T> {
    const exprs: Expr[] = [];
    word(new Phrases(this.#context, this.style, (expr) => String(exprs.push(expr))));
    const texts = yield* mapEachInSteps(exprs, (expr) => formatExprInSteps(expr, this.#context, this.style));
    let next = 0;
    return word(new Phrases(this.#context, this.style, () => texts[next++]));
  }

  expr(expr: Expr): string {
    return this.#spell(expr);
  }

  exprs(exprs: readonly Expr[]): string[] {
    return exprs.map((expr) => this.expr(expr));
  }

  items(items: readonly NamedExpr[]): string[] {
    return items.map((item) => (isPassThrough(item) ? '' : `${this.expr(item.expr)} AS `) + this.expr(item.column));
  }

  aggregates(aggregates: readonly NamedAggregate[]): string[] {
    return aggregates.map(({ call, column }) => `${this.call(call)} AS ${this.expr(column)}`);
  }

  call({ name, args, distinct, order, filter }: AggregateCall): string {
    const operands = args.length === 0 ? '1' : this.exprs(args).join(', ');
    return [
      `${name}(${distinct ? 'distinct ' : ''}${operands})`,
      ...(order?.length ? [`WITHIN GROUP (ORDER BY ${this.sortKeys(order).join(', ')})`] : []),
      ...(filter ? [`FILTER (WHERE ${this.expr(filter)})`] : []),
    ].join(' ');
  }

  sortKeys(keys: readonly SortKey[]): string[] {
    return keys.map(
      ({ expr, descending, nullsFirst }) =>
        `${this.expr(expr)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
    );
  }
}

export function bracketed(items: readonly string[], separator = ', '): string {
  return `[${items.join(separator)}]`;
}

export function limitText(count: number | undefined, offset: number): string {
  return [...(count === undefined ? [] : [`limit=${count}`]), ...(offset === 0 ? [] : [`offset=${offset}`])].join(', ');
}
