import {
  allRows,
  type Batch,
  byteSizeOf,
  type ColumnRef,
  doublesOf,
  type EvalContext,
  isNullAt,
  newInt32s,
  ownBatch,
  type Selection,
  type SortKey,
  slice,
  take,
  takeBatch,
  type Value,
  type Vector,
  valueAt,
} from '@coppice/core';
import { rowOrdering } from './row-order.ts';
import { SortLayout } from './sort-layout.ts';

/** Up to this count, the best rows are sorted again whenever they change, so that the threshold is never behind. */
const EAGER_COUNT = 512;

/** ORDER BY with LIMIT: the first `count` rows that a sort would give, in memory for about twice as many. */
export class TopK {
  readonly #layout: SortLayout;
  readonly #count: number;
  /** Rows that may be among the best. Those that tie are in the order in which they came. */
  #candidates: Batch[] = [];
  #candidateCount = 0;
  /** The keys of a row that `count` rows are at least as good as. A later row has to beat it. */
  #bound: readonly Vector[] | undefined;
  byteSize = 0;

  constructor(keys: readonly SortKey[], count: number, layout: readonly ColumnRef[], context: EvalContext) {
    this.#layout = new SortLayout(keys, layout, context);
    this.#count = count;
  }

  add(batch: Batch): void {
    if (this.#count === 0 || batch.length === 0) return;
    const rows = this.#layout.withKeys(batch);
    const contenders = this.#contenders(this.#layout.keysOf(rows), rows.length);
    if (contenders.length === 0) return;
    const candidates = ownBatch(takeBatch(rows, contenders));
    this.#candidates.push(candidates);
    this.byteSize += byteSizeOf(candidates);
    this.#candidateCount += contenders.length;
    const slack = this.#bound && this.#count > EAGER_COUNT ? this.#count : 0;
    if (this.#candidateCount >= this.#count + slack) this.#keepBest();
  }

  /** The first key of the count-th best row, once there is one. Past a count of 512 it may be that of a worse row. */
  threshold(): Value | undefined {
    return this.#bound?.length ? valueAt(this.#bound[0], 0) : undefined;
  }

  /** Gives up the best rows so far, in order. More may be added, and still have to beat the bound. */
  finish(batchRows: number): Iterable<Batch> {
    const { rows, order } = this.#layout.sort(this.#candidates.splice(0));
    this.#candidateCount = 0;
    this.byteSize = 0;
    return this.#layout.output(rows, order.subarray(0, this.#count), batchRows);
  }

  #keepBest(): void {
    const count = this.#count;
    const { rows, order } = this.#layout.sort(this.#candidates);
    const best = ownBatch(takeBatch(rows, order.subarray(0, count)));
    this.#candidates = [best];
    this.#candidateCount = count;
    this.byteSize = byteSizeOf(best);
    this.#bound = this.#layout.keysOf(best).map((key) => slice(key, count - 1, count));
  }

  #contenders(keys: readonly Vector[], length: number): Selection {
    const count = this.#count;
    if (keys.every((key) => key.kind === 'constant')) return allRows(Math.min(length, count));
    const bound = this.#bound;
    let rows = bound ? this.#screen(keys[0], bound[0]) : allRows(length);
    const manyBeatBound =
      rows.length > 2 * count && (!bound || this.#before(keys, rows.subarray(-1), bound, -1).length > 0);
    if (manyBeatBound) {
      const pivot = this.#pivot(keys, rows);
      const pivotKeys = keys.map((key) => slice(key, pivot, pivot + 1));
      const screened = this.#screen(keys[0], pivotKeys[0]);
      rows = this.#before(keys, screened.length < rows.length ? screened : rows, pivotKeys, pivot);
    }
    return bound ? this.#before(keys, rows, bound, -1) : rows;
  }

  /**
   * A row that `count` of these rows are at least as good as: the worst of those at their better end.
   * On sorted input, where every row beats the bound, it is the one that rules out all the others.
   */
  #pivot(keys: readonly Vector[], rows: Selection): number {
    const count = this.#count;
    const ends = Int32Array.from({ length: 2 * count }, (_, i) => rows[i < count ? i : rows.length - 2 * count + i]);
    const endKeys = keys.map((key) => take(key, ends));
    const compare = rowOrdering(endKeys, endKeys, this.#layout.keys);
    const start = compare(2 * count - 1, 0) < 0 ? count : 0;
    let worst = start;
    for (let i = start + 1; i < start + count; i++) if (compare(i, worst) >= 0) worst = i;
    return ends[worst];
  }

  /** Drops, in one tight loop, the rows whose first key is a number that is plainly worse than the limit's. */
  #screen(key: Vector, limit: Vector): Selection {
    const [values, limits] = [doublesOf(key), doublesOf(limit)];
    if (!values || !limits || key.kind === 'constant' || isNullAt(limit, 0)) return allRows(key.length);
    const { descending, nullsFirst } = this.#layout.keys[0];
    const valid = nullsFirst ? key.valid : null;
    const sign = descending ? -1 : 1;
    const worst = sign * limits[0];
    const rows = newInt32s(values.length);
    let kept = 0;
    for (let row = 0; row < values.length; row++) {
      if (!(sign * values[row] > worst) || (valid !== null && valid[row] === 0)) rows[kept++] = row;
    }
    return rows.subarray(0, kept);
  }

  /** The rows that come before the limit. Those up to `lastTie` may also equal it. */
  #before(keys: readonly Vector[], rows: Selection, limit: readonly Vector[], lastTie: number): Selection {
    if (rows.length === 0) return rows;
    const picked = keys.map((key) => (rows.length === key.length ? key : take(key, rows)));
    const compare = rowOrdering(picked, limit, this.#layout.keys);
    const out = newInt32s(rows.length);
    let kept = 0;
    for (let i = 0; i < rows.length; i++) {
      const order = compare(i, 0);
      if (order < 0 || (order === 0 && rows[i] <= lastTie)) out[kept++] = rows[i];
    }
    return out.subarray(0, kept);
  }
}
