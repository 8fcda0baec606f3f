import { type AggregateCall, type EvalContext, type Expr, formatExpr, type SortKey } from '@coppice/core';
import type { TextStyle } from '../classify/filter-lists.ts';
import { isPassThrough } from '../logical/build.ts';
import type { NamedAggregate, NamedExpr } from '../logical/plan.ts';

/** Spells the parts of operators as Spark's plans do. */
export class Phrases {
  readonly style: TextStyle;
  readonly #context: EvalContext;

  constructor(context: EvalContext, style: TextStyle = { ids: true }) {
    this.#context = context;
    this.style = style;
  }

  expr(expr: Expr): string {
    return formatExpr(expr, this.#context, this.style);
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
