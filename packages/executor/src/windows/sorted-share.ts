import {
  ASCENDING,
  type Batch,
  constantVector,
  newInt32s,
  type Ranges,
  type Selection,
  type SortDirection,
  take,
  type Vector,
  withoutScratch,
} from '@coppice/core';
import { sortedRows } from '../sorting/row-order.ts';
import { columnsAt, type Operand, type WindowOperands } from './operands.ts';
import type { Stretch } from './stretch.ts';

/** Some whole partitions of a window, in its order. Rows are numbered by their place in that order. */
export class SortedShare {
  readonly length: number;
  /** For each row, the rows of its partition. */
  readonly partitions: Ranges;
  /** The same, but reaching past the ends of a stretch. */
  readonly extents: Ranges;
  readonly stretch: Stretch | undefined;
  readonly directions: readonly SortDirection[];
  readonly #rows: Batch;
  readonly #order: Selection;
  readonly #keyCount: number;
  /** On how many leading keys each row agrees with the one before it. */
  readonly #sharedKeys: Int32Array;
  #peers: Ranges | undefined;

  constructor(
    rows: Batch,
    { partition, order }: WindowOperands,
    directions: readonly SortDirection[],
    stretch?: Stretch,
  ) {
    this.length = rows.length;
    this.directions = directions;
    this.#rows = rows;
    this.#keyCount = partition.length + order.length;
    this.#sharedKeys = newInt32s(rows.length).fill(0);
    const keys = columnsAt(rows, [...partition, ...order]);
    this.#order = sortedRows(keys, [...partition.map(() => ASCENDING), ...directions], rows.length, this.#sharedKeys);
    this.partitions = this.#agreeingOn(partition.length);
    this.stretch = stretch;
    this.extents = stretch
      ? {
          starts: newInt32s(rows.length).fill(-stretch.rowsBefore),
          ends: newInt32s(rows.length).fill(rows.length + stretch.rowsAfter),
        }
      : this.partitions;
  }

  /** For each row, the rows that tie with it. */
  get peers(): Ranges {
    this.#peers ??= withoutScratch(() => this.#agreeingOn(this.#keyCount));
    return this.#peers;
  }

  column(operand: Operand): Vector {
    return typeof operand === 'number'
      ? take(this.#rows.columns[operand], this.#order)
      : constantVector(operand.type, operand.value, this.length);
  }

  #agreeingOn(keyCount: number): Ranges {
    const shared = this.#sharedKeys;
    const { length } = shared;
    const [starts, ends] = [newInt32s(length), newInt32s(length)];
    for (let row = 0, start = 0; row < length; row++) {
      if (shared[row] < keyCount) start = row;
      starts[row] = start;
    }
    for (let row = length - 1, end = length; row >= 0; row--) {
      ends[row] = end;
      if (shared[row] < keyCount) end = row;
    }
    return { starts, ends };
  }
}
