import { type ColumnRef, columnRef, type DataType, type Expr, type Settings, type Vector } from '@coppice/core';

/** Hands out the column ids of one statement, from 0, so that the same query always prints the same plan. */
export class ColumnIds {
  #next = 0;
  #nextTable = 0;

  newColumn(name: string, type: DataType, nullable = true): ColumnRef {
    return columnRef(this.#next++, name, type, nullable);
  }

  newTable(): number {
    return this.#nextTable++;
  }
}

/** Computes constants that may take long, without holding the event loop. */
export interface SlowConstants {
  compute(expr: Expr): Promise<void>;
  /** What `compute` found, as one row, if it was asked. It throws if that failed. */
  get(expr: Expr): Vector | undefined;
}

/** What every stage of planning a statement shares. */
export interface PlanningContext {
  readonly settings: Settings;
  readonly ids: ColumnIds;
  /** Without it, they are computed on the spot. */
  readonly slowConstants?: SlowConstants;
}
