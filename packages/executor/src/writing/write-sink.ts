import {
  type Batch,
  BOOLEAN,
  bucketOf,
  concatBatches,
  INT,
  internalError,
  isFloating,
  newInt32s,
  regroup,
  type Settings,
  takeBatch,
  type Vector,
  valueReader,
  vectorOf,
  vectorValues,
  withoutScratch,
} from '@coppice/core';
import {
  type Encoding,
  loadEncoder,
  Partitions,
  type Place,
  type RowGroupEncoder,
  type WriteLayout,
} from '@coppice/writer';
import { KeyTable } from '../hashing/key-table.ts';
import type { Output, SinkState } from '../pipeline/pipeline.ts';
import type { Sink } from '../pipeline/sinks.ts';
import { type RowBuffer, RowBuffers } from './row-buffers.ts';
import { Bundles, type Run } from './runs.ts';
import { zOrderedRows } from './z-order.ts';

export interface WriteSpec {
  readonly kind: 'write';
  readonly layout: WriteLayout;
  readonly encoding: Encoding;
  /** How much one thread may hold back to make row groups large. */
  readonly bufferBytes: number;
}

type Destination = Pick<Place, 'partition' | 'directory' | 'bucket'>;

const WHOLE_TABLE: Destination = { partition: [], bucket: undefined };
/** Keeps wide rows from making a row group that strains the encoder or a reader. */
const MOST_ROW_GROUP_BYTES = 64 << 20;

/** Deals rows out to their partitions and buckets, and sends them on as encoded row groups. It does no I/O. */
export class WriteSink implements Sink {
  readonly ready: Promise<void>;
  readonly #spec: WriteSpec;
  readonly #send: (output: Output) => void;
  readonly #keyTable: KeyTable;
  /** By id. */
  readonly #destinations: Destination[] = [];
  readonly #idsByFile = new Map<string, number>();
  /** NULL and `''` share a directory, and so must share a buffer for their rows to stay in order. */
  readonly #aliases = new Map<number, number>();
  readonly #partitions: Partitions;
  readonly #buffers: RowBuffers;
  #encoder: RowGroupEncoder | undefined;

  constructor(spec: WriteSpec, settings: Settings, send: (output: Output) => void) {
    const { partitionColumns, buckets, dataColumns } = spec.layout;
    this.#spec = spec;
    this.#send = send;
    const types = [...partitionColumns.map(({ type }) => type), ...(buckets ? [INT] : [])];
    this.#keyTable = new KeyTable([...types, ...types.filter(isFloating).map(() => BOOLEAN)]);
    this.#partitions = new Partitions(spec.layout, settings);
    this.#buffers = new RowBuffers(
      dataColumns.map(({ type }) => type),
      spec.bufferBytes / 4,
    );
    this.ready = loadEncoder(spec.encoding).then((encoder) => {
      this.#encoder = encoder;
    });
  }

  add(batch: Batch): void {
    const { layout, bufferBytes } = this.#spec;
    const columns = layout.dataColumns.map(({ position }) => batch.columns[position]);
    const grown = this.#buffers.add({ length: batch.length, columns }, this.#idsOf(batch));
    // Rows to be Z-ordered wait for as long as memory allows. Sorted ones come in their order.
    if (layout.order?.kind !== 'zorder') for (const buffer of grown) this.#sendFullGroups(buffer);
    if (this.#buffers.byteSize <= bufferBytes) return;
    for (const output of this.#drainTo(bufferBytes / 2)) this.#send(output);
  }

  finish(_partitions: number, isLast: boolean): Iterable<Output> {
    return this.#drainTo(0, isLast);
  }

  state(): SinkState {
    return { rows: 0, bytes: this.#buffers.byteSize };
  }

  #idsOf(batch: Batch): Int32Array | number {
    const { partitionColumns, buckets } = this.#spec.layout;
    const keys = partitionColumns.map(({ position }) => batch.columns[position]);
    if (buckets) keys.push(bucketsOf(batch, buckets));
    if (keys.length === 0) return 0;
    const { ids, added } = this.#keyTable.insert([...keys, ...negativeZerosIn(keys)], batch.length);
    const readers = added.length > 0 ? keys.map(valueReader) : [];
    for (const row of added) {
      const partition = readers.map((read) => read(row));
      const bucket = buckets && Number(partition.pop());
      // Here, so that a bad value or one partition too many stops the write at once.
      const directory = this.#spec.layout.recordsPartitions ? undefined : this.#partitions.add(partition);
      const id = this.#destinations.push({ partition, directory, bucket }) - 1;
      if (directory === undefined) continue;
      const file = `${directory}/${bucket}`;
      const first = this.#idsByFile.get(file) ?? id;
      this.#idsByFile.set(file, first);
      if (first !== id) this.#aliases.set(id, first);
    }
    if (this.#aliases.size === 0) return ids;
    const resolved = (id: number): number => this.#aliases.get(id) ?? id;
    return typeof ids === 'number' ? resolved(ids) : ids.map(resolved);
  }

  #groupRows({ rows, bytes }: RowBuffer): number {
    return Math.min(this.#spec.layout.rowGroupRows, Math.ceil((MOST_ROW_GROUP_BYTES * rows) / bytes));
  }

  #sendFullGroups(buffer: RowBuffer): void {
    const groupRows = this.#groupRows(buffer);
    if (buffer.rows === 0 || buffer.rows < groupRows) return;
    const fullGroups = Math.floor(buffer.rows / groupRows);
    const runs = regroup(this.#buffers.take(buffer), groupRows);
    for (const batches of runs.slice(0, fullGroups))
      this.#send(this.#encode([{ id: buffer.id, batches, startsFile: false }]));
    for (const rest of runs.at(fullGroups) ?? []) this.#buffers.add(rest, buffer.id);
  }

  *#drainTo(bytes: number, isLast = false): Iterable<Output> {
    const bundles = new Bundles();
    for (const buffer of this.#buffers.all(bytes === 0)) {
      if (this.#buffers.byteSize < bytes) break;
      const { rows, bytes: size } = buffer;
      // Only a destination's one and only run may wait, or its rows could change order.
      const mayWait = rows <= this.#groupRows(buffer);
      for (const run of this.#runsOf(buffer)) {
        const ready = mayWait
          ? bundles.add({ id: run.id, batches: run.batches, startsFile: run.startsFile, endsFile: isLast }, rows, size)
          : [run];
        if (ready) yield this.#encode(ready);
      }
    }
    for (const runs of bundles.rest()) yield this.#encode(runs);
  }

  *#runsOf(buffer: RowBuffer): Iterable<Run> {
    const { id } = buffer;
    const { order, dataColumns } = this.#spec.layout;
    const groupRows = this.#groupRows(buffer);
    if (order?.kind !== 'zorder') {
      for (const batches of regroup(this.#buffers.take(buffer), groupRows)) yield { id, batches, startsFile: false };
      return;
    }
    const rows = withoutScratch(() =>
      concatBatches(
        dataColumns.map(({ type }) => type),
        this.#buffers.take(buffer),
      ),
    );
    const keys = order.columns.map((column) => rows.columns[column]);
    const ordered = withoutScratch(() => zOrderedRows(keys, rows.length, groupRows));
    for (let at = 0; at < rows.length; at += groupRows) {
      const group = withoutScratch(() => takeBatch(rows, ordered.subarray(at, at + groupRows)));
      yield { id, batches: [group], startsFile: at === 0 };
    }
  }

  #encode(runs: readonly Run[]): Output {
    if (this.#encoder === undefined) throw internalError('A write was fed before it was ready.');
    const encoded = this.#encoder(
      runs.flatMap((run) => run.batches),
      runs.length,
    );
    return {
      kind: 'encoded',
      groups: { ...encoded, places: runs.map((run) => this.#placeOf(run)), warnings: [...this.#partitions.warnings] },
    };
  }

  #placeOf({ id, startsFile, endsFile }: Run): Place {
    const { partition, directory, bucket } = this.#destinations.at(id) ?? WHOLE_TABLE;
    return { partition, directory, bucket, startsFile, endsFile };
  }
}

function bucketsOf(batch: Batch, { columns, count }: NonNullable<WriteLayout['buckets']>): Vector {
  const readers = columns.map(({ position }) => valueReader(batch.columns[position]));
  const types = columns.map(({ type }) => type);
  const values = newInt32s(batch.length);
  for (let row = 0; row < values.length; row++)
    values[row] = bucketOf(
      readers.map((read) => read(row)),
      types,
      count,
    );
  return { kind: 'int32', type: INT, length: batch.length, valid: null, values };
}

/** The two zeros are one key in a table, and two partitions. */
function negativeZerosIn(keys: readonly Vector[]): Vector[] {
  const flagsOf = (key: Vector): boolean[] => vectorValues(key).map((value) => Object.is(value, -0));
  return keys.filter(({ type }) => isFloating(type)).map((key) => vectorOf(BOOLEAN, flagsOf(key)));
}
