import {
  Arena,
  type Batch,
  constantVector,
  FILTERS_PER_SCOPE,
  gatherInt32s,
  internalError,
  type Selection,
  sliceBatch,
  take,
  type Vector,
  withScratch,
  yieldIfDue,
} from '@coppice/core';
import type { ScanCounters } from '@coppice/planner';
import type { ColumnReader, RowGroupReader, RowRange } from '../parquet/index.ts';
import { affordableRows, copyableRows } from './batch-size.ts';
import { fixedValue } from './binding.ts';
import { liveRows } from './deleted-rows.ts';
import { intersectRanges } from './row-ranges.ts';
import type { ScanShape } from './shape.ts';
import type { Stage } from './stages.ts';
import type { BatchConsumer, ReadTask } from './task.ts';

/** The rows to decode, and the filters that they go through. */
export interface Route {
  readonly ranges: readonly RowRange[];
  readonly stages: readonly Stage[];
}

type Fetching = Promise<unknown> | undefined;

/** A stretch of rows on its way through the stages. */
interface Work {
  readonly start: number;
  readonly length: number;
  /** The next stage to run. */
  stage: number;
  /** The rows that have passed so far, counted from `start`, unless all have. */
  survivors: Selection | undefined;
  /** The columns decoded so far and still needed, with one value for each survivor. */
  readonly vectors: Map<number, Vector>;
  /** How many output columns earlier turns have decoded. To look at them all again in each would be quadratic. */
  decoded: number;
}

/** Fewer are read within one turn, and are spared a look at the clock for each. */
const MANY_COLUMNS = 32;
/** A smaller batch costs more than joining pages does. */
const LEAST_BATCH_SHARE = 1 / 8;

/**
 * Decodes a row group as late as possible. Each stage decodes its columns only for the rows that passed those
 * before it, and a column is fetched only when the first row reaches it. The output is the last stage.
 */
export class Materializer {
  readonly #shape: ScanShape;
  readonly #task: ReadTask;
  readonly #rowGroup: RowGroupReader;
  readonly #ranges: readonly RowRange[];
  readonly #stages: readonly Stage[];
  /** For each column, the last stage that reads it. */
  readonly #lastUse = new Map<number, number>();
  readonly #readers = new Map<number, ColumnReader>();

  constructor(shape: ScanShape, task: ReadTask, rowGroup: RowGroupReader, { ranges, stages }: Route) {
    this.#shape = shape;
    this.#task = task;
    this.#rowGroup = rowGroup;
    this.#ranges = ranges;
    this.#stages = [...stages, { columns: shape.output, filters: [] }];
    for (const [stage, { columns }] of this.#stages.entries()) {
      for (const column of columns) this.#lastUse.set(column, stage);
    }
  }

  async run(consumer: BatchConsumer, counters: ScanCounters): Promise<void> {
    let batchRows = Math.min(this.#shape.settings.batchRows, affordableRows(this.#task));
    const deliver = (batch: Batch): void => {
      counters.rowsOut += batch.length;
      batchRows = Math.min(batchRows, copyableRows(batch));
      for (let at = 0; at < batch.length && !consumer.done; at += batchRows)
        consumer.push(sliceBatch(batch, at, Math.min(batch.length, at + batchRows)));
    };
    // Unlike a scope, it lasts while a batch waits for a column's bytes.
    const scratch = new Arena();
    for (const range of this.#ranges) {
      for (let start = range.start, length = 0; start < range.end; start += length) {
        length = consumer.mostRows(this.#lengthAt(start, Math.min(batchRows, range.end - start)));
        const survivors = this.#task.deleted && liveRows(this.#task.deleted, start, length);
        if (survivors?.length === 0) continue;
        const work: Work = { start, length, stage: 0, survivors, vectors: new Map(), decoded: 0 };
        counters.rowsRead += length;
        const advance = (): Fetching => scratch.fill(() => this.#advance(work, deliver));
        try {
          for (let fetching = advance(); fetching !== undefined; fetching = advance()) await fetching;
        } finally {
          scratch.release();
        }
        await consumer.pause();
        if (consumer.done) return;
      }
    }
  }

  /** Most writers end the pages of all columns at the same rows. A batch that ends there too has no parts to join. */
  #lengthAt(start: number, most: number): number {
    const [reader] = this.#readers.values();
    const inPage = reader?.rowsInPage(start) ?? most;
    return inPage < LEAST_BATCH_SHARE * most ? most : Math.min(inPage, most);
  }

  /** Runs stages until the work is done, or one of them has to wait for its bytes or its turn. */
  #advance(work: Work, deliver: (batch: Batch) => void): Fetching {
    for (; work.stage < this.#stages.length; work.stage++) {
      const { columns, filters } = this.#stages[work.stage];
      const fetching = work.decoded > 0 ? undefined : this.#fetch(columns, work);
      if (fetching !== undefined) return fetching;
      let passed: Selection | undefined;
      for (const filter of filters) {
        const batch = this.#batchOf(filter.columns, work);
        passed =
          filters.length > FILTERS_PER_SCOPE
            ? withScratch(() => filter.select(batch, passed).slice())
            : filter.select(batch, passed);
        if (passed.length === 0) return undefined;
      }
      if (work.stage < this.#stages.length - 1) {
        this.#keep(work, passed?.length === countOf(work) ? undefined : passed);
        continue;
      }
      const turn = this.#decodeForATurn(columns, work);
      if (turn !== undefined) return turn;
      deliver(this.#batchOf(columns, work));
    }
    return undefined;
  }

  /** However short a batch is, each of hundreds of columns may have a whole page to decompress for it. */
  #decodeForATurn(columns: readonly number[], work: Work): Fetching {
    if (columns.length < MANY_COLUMNS) return undefined;
    while (work.decoded < columns.length) {
      const column = columns[work.decoded++];
      const known = work.vectors.size;
      this.#vector(column, work);
      const turn = work.vectors.size > known ? yieldIfDue() : undefined;
      if (turn !== undefined) return turn;
    }
    return undefined;
  }

  #keep(work: Work, passed: Selection | undefined): void {
    for (const [column, vector] of work.vectors) {
      if (this.#lastUse.get(column) === work.stage) work.vectors.delete(column);
      else if (passed !== undefined) work.vectors.set(column, take(vector, passed));
    }
    if (passed !== undefined) work.survivors = work.survivors ? gatherInt32s(work.survivors, passed) : passed;
  }

  /** Gives nothing when the columns have the bytes for this work at hand. Fetches run one at a time. */
  #fetch(columns: readonly number[], { start, length }: Work): Fetching {
    const loadAll = (): Promise<void> => this.#load(columns, start, start + length);
    for (const column of columns) {
      if (this.#task.file.binding.columns[column].kind !== 'stored') continue;
      const reader = this.#readers.get(column);
      const fetching = reader === undefined ? loadAll() : reader.fetch(start, start + length)?.then(loadAll);
      if (fetching !== undefined) return fetching;
    }
    return undefined;
  }

  async #load(columns: readonly number[], start: number, end: number): Promise<void> {
    const ranges = intersectRanges(this.#ranges, [{ start, end: this.#task.rows }]);
    if (this.#task.fetched) {
      const unopened = columns.filter((column) => !this.#readers.has(column));
      const sources = unopened.map((column) => this.#task.file.binding.columns[column]);
      await this.#rowGroup.expect(
        sources.flatMap((source) => (source.kind === 'stored' ? source.column : [])),
        ranges,
      );
    }
    for (const column of columns) {
      const source = this.#task.file.binding.columns[column];
      if (source.kind !== 'stored') continue;
      const reader = this.#readers.get(column) ?? (await this.#rowGroup.column(source.column, ranges));
      this.#readers.set(column, reader);
      await reader.fetch(start, end);
      if (columns.length >= MANY_COLUMNS) await yieldIfDue();
    }
  }

  #batchOf(columns: readonly number[], work: Work): Batch {
    return { length: countOf(work), columns: columns.map((column) => this.#vector(column, work)) };
  }

  #vector(column: number, work: Work): Vector {
    const { binding, partitionValues } = this.#task.file;
    const source = binding.columns[column];
    if (source.kind !== 'stored') {
      return constantVector(this.#shape.columns[column].type, fixedValue(source, partitionValues), countOf(work));
    }
    const vector = work.vectors.get(column) ?? this.#readers.get(column)?.read(work.start, work.length, work.survivors);
    if (vector === undefined) throw internalError('A column was decoded before it was fetched.');
    work.vectors.set(column, vector);
    return vector;
  }
}

function countOf({ survivors, length }: Work): number {
  return survivors?.length ?? length;
}
