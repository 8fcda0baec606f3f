import { allOf, type Batch, compilePredicate, type Expr, type Selection, someNode } from '@coppice/core';
import { leavesUnder } from './binding.ts';
import type { Condition } from './condition.ts';
import type { ScanShape } from './shape.ts';
import type { ReadTask } from './task.ts';

/** Filters whose columns are decoded together. */
export interface Stage {
  /** Positions in the scan's columns. */
  readonly columns: readonly number[];
  readonly filters: readonly RowFilter[];
}

/** Each stage copies the survivors of every column decoded so far, so thousands of them would take quadratic time. */
const MOST_STAGES = 8;
/** A guess at a filter's selectivity counts for this many rows. */
const GUESS_ROWS = 100;
/** The work of a function call and of a comparison on one row, in bytes of decoding. */
const CALL_COST = 4;
const COMPARISON_COST = 0.5;

/** Conditions on the same columns that rows are checked against. It learns how selective they are. */
export class RowFilter {
  readonly conditions: readonly Condition[];
  readonly columns: readonly number[];
  readonly cost: number;
  readonly #select: (batch: Batch, within?: Selection) => Selection;
  #seen = GUESS_ROWS;
  #passed: number;

  /** `passRate` is a first guess. */
  constructor(conditions: readonly Condition[], shape: ScanShape, passRate?: number) {
    const exprs = conditions.map(({ expr }) => expr);
    this.conditions = conditions;
    this.columns = columnsOfCondition(conditions[0]);
    this.cost = exprs.reduce((sum, expr) => sum + (someNode(expr, isCall) ? CALL_COST : COMPARISON_COST), 0);
    const layout = this.columns.map((position) => shape.columns[position]);
    this.#select = compilePredicate(allOf(exprs), layout, shape.settings);
    this.#passed = GUESS_ROWS * (passRate ?? exprs.reduce((rate, expr) => rate * guessedPassRate(expr), 1));
  }

  get passRate(): number {
    return this.#passed / this.#seen;
  }

  select(batch: Batch, within: Selection | undefined): Selection {
    const rows = this.#select(batch, within);
    this.#seen += (within ?? batch).length;
    this.#passed += rows.length;
    return rows;
  }
}

function isCall({ kind }: Expr): boolean {
  return kind === 'call';
}

function guessedPassRate(expr: Expr): number {
  const isEquality = expr.kind === 'in' || (expr.kind === 'compare' && expr.op === '=');
  return isEquality ? 0.1 : expr.kind === 'isNotNull' ? 0.9 : 0.5;
}

function columnsOfCondition({ columns }: Condition): number[] {
  return columns.toSorted((a, b) => a - b);
}

/** Arranges the conditions that are open in each row group of a scan, and keeps their compiled filters. */
export class StagePlanner {
  readonly #shape: ScanShape;
  /** By their last condition. */
  readonly #filters = new WeakMap<Condition, RowFilter>();

  constructor(shape: ScanShape) {
    this.#shape = shape;
  }

  /**
   * Puts first the filters that remove the most rows for the least work.
   * None crosses a condition that can fail, which must see exactly the rows that it would see in the order given.
   */
  stagesFor(conditions: readonly Condition[], task: ReadTask): Stage[] {
    const stages: Stage[] = [];
    const movable = new Map<string, Condition[]>();
    const settle = (): void => {
      const filters = [...movable.values()].map((group) => this.#filterOf(group));
      const ranked = filters.map((filter) => ({ filter, rank: rankOf(filter, task) }));
      for (const { filter } of ranked.sort((a, b) => a.rank - b.rank)) stages.push(stageOf([filter]));
      movable.clear();
    };
    for (const condition of conditions) {
      if (condition.canFail) {
        settle();
        stages.push(stageOf([this.#filterOf([condition])]));
      } else {
        const key = columnsOfCondition(condition).join();
        if (movable.get(key)?.push(condition) === undefined) movable.set(key, [condition]);
      }
    }
    settle();
    if (stages.length <= MOST_STAGES) return stages;
    const rest = stages.splice(MOST_STAGES - 1);
    return [...stages, stageOf(rest.flatMap((stage) => stage.filters))];
  }

  #filterOf(conditions: readonly Condition[]): RowFilter {
    const last = conditions[conditions.length - 1];
    const known = this.#filters.get(last);
    if (known?.conditions.length === conditions.length && known.conditions.every((each, i) => each === conditions[i]))
      return known;
    const filter = new RowFilter(conditions, this.#shape, known?.passRate);
    this.#filters.set(last, filter);
    return filter;
  }
}

function stageOf(filters: readonly RowFilter[]): Stage {
  return { columns: [...new Set(filters.flatMap((filter) => filter.columns))], filters };
}

/** The work for each row removed. */
function rankOf({ columns, cost, passRate }: RowFilter, { file, chunks, rows }: ReadTask): number {
  const bytes = leavesUnder(file.binding, columns).reduce(
    (sum, leaf) => sum + (chunks.get(leaf)?.compressedBytes ?? 0),
    0,
  );
  return (cost + bytes / rows) / (1 - passRate);
}
