import {
  type Accumulator,
  type AggregateCall,
  type Batch,
  type ColumnRef,
  type DataType,
  type EvalContext,
  type GroupedRows,
  MOST_STAGED_ROWS,
  ownBatch,
  sliceBatch,
  type Vector,
  withoutScratch,
} from '@coppice/core';
import type { NamedAggregate, NamedExpr } from '@coppice/planner';
import { type Parcel, packParcel } from '../exchange/parcel.ts';
import { KeyTable } from '../hashing/key-table.ts';
import { accumulatorFor } from './accumulator-for.ts';
import { compileInputs, type EvaluatedInputs } from './aggregate-inputs.ts';
import { inChunks } from './chunks.ts';

export interface AggregationSpec {
  readonly keys: readonly NamedExpr[];
  readonly aggregates: readonly NamedAggregate[];
}

/** A smaller piece would cost more to take in than to merge. */
const LEAST_ROWS_PER_PIECE = 2048;

/** How many columns the state of each call has. */
export function stateWidthsOf(calls: readonly AggregateCall[]): number[] {
  return calls.map((call) => accumulatorFor(call).state().length);
}

/** GROUP BY. Threads each `add` batches and `drain` them, and one of them can `merge` and `finish` each partition. */
export class HashAggregation {
  readonly #keyTypes: readonly DataType[];
  readonly #calls: readonly AggregateCall[];
  readonly #evaluate: (batch: Batch) => EvaluatedInputs;
  readonly #distinctElsewhere = new Set<number>();
  #stateWidths: readonly number[] | undefined;
  #table: KeyTable;
  #accumulators: readonly Accumulator[];

  constructor({ keys, aggregates }: AggregationSpec, layout: readonly ColumnRef[], context: EvalContext) {
    const keyExprs = keys.map(({ expr }) => expr);
    this.#keyTypes = keyExprs.map(({ type }) => type);
    this.#calls = aggregates.map(({ call }) => call);
    this.#evaluate = compileInputs(keyExprs, this.#calls, layout, context);
    this.#table = this.#newTable();
    this.#accumulators = this.#calls.map(accumulatorFor);
  }

  get groupCount(): number {
    return this.#table.count;
  }

  get byteSize(): number {
    return this.#accumulators.reduce((sum, accumulator) => sum + accumulator.byteSize, this.#table.byteSize);
  }

  add(batch: Batch): void {
    if (batch.length === 0) return;
    const { keys, rowsFor } = this.#evaluate(batch);
    for (const [i, rows] of rowsFor(this.#groupsOf(keys, batch.length)).entries()) {
      if (rows.length > 0) this.#accumulators[i].add(rows);
    }
  }

  /** Empties the table into one parcel or more, whose columns are the keys and then the state of each aggregate. */
  *drain(partitions: number): Iterable<Parcel> {
    const [keys, states] = withoutScratch(
      () => [this.#table.keys(), this.#accumulators.map((accumulator) => accumulator.state())] as const,
    );
    const all = { length: this.groupCount, columns: [...keys, ...states.flat()] };
    this.#table = withoutScratch(() => this.#newTable());
    this.#accumulators = withoutScratch(() => this.#calls.map(accumulatorFor));
    const size = Math.max(MOST_STAGED_ROWS, LEAST_ROWS_PER_PIECE * partitions);
    for (let start = 0; start === 0 || start < all.length; start += size) {
      const rows = sliceBatch(all, start, Math.min(start + size, all.length));
      yield packParcel(rows, rows.columns.slice(0, keys.length), keys.length === 0 ? 1 : partitions);
    }
  }

  /** Takes rows of the parcels that `drain` gives. */
  merge(partial: Batch): void {
    this.#stateWidths ??= stateWidthsOf(this.#calls);
    const widths = this.#stateWidths;
    inChunks({ ...partial, groups: 0 }, ({ length, columns }) => {
      let next = this.#keyTypes.length;
      const groups = this.#groupsOf(columns.slice(0, next), length);
      for (const [i, width] of widths.entries()) {
        if (!this.#distinctElsewhere.has(i))
          this.#accumulators[i].merge({ length, columns: columns.slice(next, next + width), groups });
        next += width;
      }
    });
  }

  /** Before any merge: says that a call's states are to be passed over, and that `addDistinct` will feed it. */
  expectDistinct(call: number): void {
    this.#distinctElsewhere.add(call);
    this.#accumulators = this.#accumulators.with(call, accumulatorFor({ ...this.#calls[call], distinct: false }));
  }

  /** Takes keys, then values of the call that their group has not had yet. */
  addDistinct(call: number, rows: Batch): void {
    const keyCount = this.#keyTypes.length;
    inChunks({ ...rows, groups: 0 }, ({ length, columns }) => {
      const groups = this.#groupsOf(columns.slice(0, keyCount), length);
      this.#accumulators[call].add({ length, columns: columns.slice(keyCount), groups });
    });
  }

  /** The keys, then the aggregates. Without keys there is one row, even if no row was added. */
  *finish(batchRows: number): Iterable<Batch> {
    const all = withoutScratch(() => {
      if (this.#keyTypes.length === 0) this.#groupsOf([], 1);
      const results = this.#accumulators.map((accumulator) => accumulator.result());
      return { length: this.groupCount, columns: [...this.#table.keys(), ...results] };
    });
    for (let start = 0; start < all.length; start += batchRows) {
      yield ownBatch(sliceBatch(all, start, Math.min(start + batchRows, all.length)));
    }
  }

  #newTable(): KeyTable {
    return new KeyTable(this.#keyTypes, { isSet: this.#calls.length === 0 });
  }

  #groupsOf(keys: readonly Vector[], length: number): GroupedRows['groups'] {
    const { ids, added } = this.#table.insert(keys, length);
    if (added.length > 0) for (const accumulator of this.#accumulators) accumulator.resize(this.groupCount);
    return ids;
  }
}
