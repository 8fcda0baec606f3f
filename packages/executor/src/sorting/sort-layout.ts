import {
  type Batch,
  type ColumnRef,
  columnRef,
  compileExprs,
  concatBatches,
  type DataType,
  type EvalContext,
  type Expr,
  ownBatch,
  type Selection,
  type SortKey,
  takeBatch,
  type Vector,
  withoutScratch,
  withScratch,
} from '@coppice/core';
import { sortedRows } from './row-order.ts';

interface KeyColumns {
  /** The input's columns, then one for each of `computed`. */
  readonly layout: readonly ColumnRef[];
  /** The keys, as columns of `layout`. */
  readonly keys: readonly SortKey[];
  readonly computed: readonly Expr[];
}

export function withKeyColumns(keys: readonly SortKey[], input: readonly ColumnRef[]): KeyColumns {
  const byId = new Map(input.map((column) => [column.id, column]));
  const layout = [...input];
  const computed: Expr[] = [];
  const columnFor = (expr: Expr): ColumnRef => {
    const column = columnRef(-computed.push(expr), 'key', expr.type);
    layout.push(column);
    return column;
  };
  const asColumn = (expr: Expr): ColumnRef =>
    (expr.kind === 'column' ? byId.get(expr.id) : undefined) ?? columnFor(expr);
  return { keys: keys.map((key) => ({ ...key, expr: asColumn(key.expr) })), layout, computed };
}

/** The columns that a sort keeps: those of its input, then the keys that have to be computed. */
export class SortLayout {
  readonly keys: readonly SortKey[];
  readonly types: readonly DataType[];
  readonly #inputWidth: number;
  readonly #keyPositions: readonly number[];
  readonly #compute: (batch: Batch) => Vector[];

  constructor(keys: readonly SortKey[], input: readonly ColumnRef[], context: EvalContext) {
    const columns = withKeyColumns(keys, input);
    const positions = new Map<Expr, number>(columns.layout.map((column, i) => [column, i]));
    this.keys = keys;
    this.#keyPositions = columns.keys.flatMap(({ expr }) => positions.get(expr) ?? []);
    this.types = columns.layout.map(({ type }) => type);
    this.#inputWidth = input.length;
    this.#compute = compileExprs(columns.computed, input, context);
  }

  withKeys(input: Batch): Batch {
    return { length: input.length, columns: [...input.columns, ...this.#compute(input)] };
  }

  keysOf(rows: Batch): Vector[] {
    return this.#keyPositions.map((position) => rows.columns[position]);
  }

  /** The batches as one, and the order of its rows, both in ordinary memory. */
  sort(batches: readonly Batch[]): { rows: Batch; order: Selection } {
    return withoutScratch(() => {
      const rows = concatBatches(this.types, batches);
      return { rows, order: sortedRows(this.keysOf(rows), this.keys, rows.length) };
    });
  }

  /** The input's columns of the given rows, as owned batches. */
  *output(rows: Batch, order: Selection, batchRows: number): Iterable<Batch> {
    const input = { length: rows.length, columns: rows.columns.slice(0, this.#inputWidth) };
    for (let start = 0; start < order.length; start += batchRows) {
      yield withScratch(() => ownBatch(takeBatch(input, order.subarray(start, start + batchRows))));
    }
  }
}
