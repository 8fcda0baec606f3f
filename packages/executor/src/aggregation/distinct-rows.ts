import {
  type Accumulator,
  Counts,
  type DataType,
  type GroupedRows,
  groupColumn,
  groupedByFirstColumn,
  INT,
  packRows,
  unpackRows,
  type Vector,
} from '@coppice/core';
import { KeyTable } from '../hashing/key-table.ts';
import { inChunks } from './chunks.ts';

/** Finishes an aggregate from all of its rows at once. */
export type Finish = (rows: GroupedRows, groupCount: number) => Vector;

/**
 * Keeps each group's distinct rows. They are its state, since only whoever has merged all of them knows which
 * repeat, and so the aggregate itself runs only at the end.
 */
export class DistinctRows implements Accumulator {
  readonly #table: KeyTable;
  readonly #finish: Finish;
  /** How often each distinct row came, if that is wanted as a last column. */
  readonly #counts: Counts | undefined;
  #groupCount = 0;

  constructor(types: readonly DataType[], counted: boolean, finish: Finish) {
    this.#table = new KeyTable([INT, ...types], { isSet: !counted });
    this.#counts = counted ? new Counts() : undefined;
    this.#finish = finish;
  }

  get byteSize(): number {
    return this.#table.byteSize + (this.#counts?.byteSize ?? 0);
  }

  resize(groupCount: number): void {
    this.#groupCount = groupCount;
  }

  add(rows: GroupedRows): void {
    const groups = this.#insert(rows, rows.columns);
    this.#counts?.add({ length: rows.length, columns: [], groups });
  }

  merge(states: GroupedRows): void {
    inChunks(unpackRows(states), (rows) => {
      const groups = this.#insert(rows, this.#counts ? rows.columns.slice(0, -1) : rows.columns);
      this.#counts?.merge({ length: rows.length, columns: rows.columns.slice(-1), groups });
    });
  }

  state(): Vector[] {
    return [packRows(this.#rows(), this.#groupCount)];
  }

  result(): Vector {
    return this.#finish(this.#rows(), this.#groupCount);
  }

  #insert(rows: GroupedRows, values: readonly Vector[]): GroupedRows['groups'] {
    const { ids } = this.#table.insert([groupColumn(rows), ...values], rows.length);
    this.#counts?.resize(this.#table.count);
    return ids;
  }

  #rows(): GroupedRows {
    const columns = [...this.#table.keys(), ...(this.#counts?.state() ?? [])];
    return groupedByFirstColumn({ length: this.#table.count, columns });
  }
}
