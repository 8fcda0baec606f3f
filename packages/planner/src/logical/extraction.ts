import { type Expr, exprKey, formatExpr, isDeterministic } from '@coppice/core';
import { extend } from './build.ts';
import type { PlanningContext } from './context.ts';
import type { NamedExpr, Plan } from './plan.ts';

/** Takes expressions out of an operator, to compute them as columns of its input. */
export class Extraction {
  readonly #context: PlanningContext;
  readonly #moves: (expr: Expr) => boolean;
  readonly #items = new Map<string | symbol, NamedExpr>();

  constructor(context: PlanningContext, moves: (expr: Expr) => boolean) {
    this.#context = context;
    this.#moves = moves;
  }

  /** Those that were taken out. */
  get items(): NamedExpr[] {
    return [...this.#items.values()];
  }

  columnFor(expr: Expr): Expr {
    if (!this.#moves(expr)) return expr;
    const { ids, settings } = this.#context;
    const key = isDeterministic(expr) ? exprKey(expr) : Symbol();
    const item = this.#items.get(key) ?? { column: ids.newColumn(formatExpr(expr, settings), expr.type), expr };
    this.#items.set(key, item);
    return item.column;
  }

  over(input: Plan): Plan {
    return extend(input, this.items);
  }
}

/** For an operator that may compute an operand more than once for a row, and would get another value each time. */
export function randomOperands(context: PlanningContext): Extraction {
  return new Extraction(context, (expr) => !isDeterministic(expr));
}
