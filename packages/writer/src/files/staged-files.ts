import { type Value, yieldIfDue } from '@coppice/core';
import { concurrencyOf, inParallel } from '@coppice/storage';
import type { Transaction } from '../commit/transaction.ts';
import type { WriteLayout } from '../layout.ts';
import { relabeler } from '../parquet/field-names.ts';
import { FileAssembler } from '../parquet/file-assembler.ts';
import type { EncodedRowGroups } from '../parquet/row-group.ts';
import type { SourceRowGroup } from '../parquet/source-groups.ts';
import { footerProperties } from '../parquet/stored-types.ts';
import type { FileSlot } from './names.ts';

export interface PlacedRowGroups extends EncodedRowGroups {
  /** One for each row group. */
  readonly places: readonly Place[];
  /** About partition values that share a place, which names only one of them. */
  readonly warnings?: readonly string[];
}

/** Where in the table a row group belongs. */
export interface Place {
  readonly partition: readonly Value[];
  /** The partition's directory, if whoever encoded the rows has named it. */
  readonly directory?: string;
  readonly bucket: number | undefined;
  /** It begins a run of ordered rows, which must not follow another run in one file. */
  readonly startsFile: boolean;
  /** No row follows it, so its file can be written while others are still being encoded. */
  readonly endsFile?: boolean;
}

/** A whole file that another engine has written for this write. */
export interface ForeignFile extends Pick<Place, 'partition' | 'bucket'> {
  readonly path: string;
  readonly bytes: number;
  readonly rows: number;
}

export interface StagedFile extends FileSlot {
  /** Its name in the staging folder. */
  readonly staged: string;
  /** Relative to the table. */
  readonly directory: string;
  readonly bytes: number;
}

interface OpenFile extends Omit<StagedFile, 'bytes'> {
  readonly assembler: FileAssembler;
  /** Small row groups wait, so that a small file takes one write. */
  unwritten: Uint8Array[];
  unwrittenBytes: number;
}

/** What all unfinished files may hold in memory. Past it they are finished, and later rows go to new ones. */
const MOST_HELD_BYTES = 128 << 20;

/** Gathers row groups into files in a transaction's staging folder. No file is open between two calls. */
export class StagedFiles {
  readonly #transaction: Transaction;
  readonly #layout: WriteLayout;
  readonly #properties: readonly (readonly [string, string])[];
  readonly #relabel: ((footer: Uint8Array) => Uint8Array) | undefined;
  /** Both by directory and bucket. */
  readonly #open = new Map<string, OpenFile>();
  readonly #counts = new Map<string, number>();
  readonly #finished: StagedFile[] = [];
  /** Those among the finished that are still to be moved, by their staged names. */
  readonly #adopted = new Map<string, string>();
  #heldBytes = 0;

  constructor(transaction: Transaction, layout: WriteLayout) {
    this.#transaction = transaction;
    this.#layout = layout;
    this.#properties = footerProperties(layout.dataColumns);
    this.#relabel = layout.mapping && relabeler(layout.dataColumns, layout.mapping);
  }

  async add(directory: string, { bucket, startsFile, endsFile }: Place, group: SourceRowGroup): Promise<void> {
    const key = `${directory}/${bucket}`;
    if (startsFile) await this.#finish(key);
    // For thousands of columns, finding a row group, moving it and writing the footer are each a step of their own.
    await yieldIfDue();
    const file = this.#open.get(key) ?? this.#start(key, directory, bucket);
    const { smallestAppend } = this.#transaction.storage;
    // Remote files are better written many at a time, at the end.
    const isDone = endsFile === true && concurrencyOf(this.#transaction.storage) === 1;
    this.#heldBytes -= heldBy(file);
    for (const part of file.assembler.add(group)) {
      // A part that waits must not keep all that was encoded with it in memory.
      file.unwritten.push(part.length < smallestAppend && !isDone ? Buffer.from(part) : part);
      file.unwrittenBytes += part.length;
    }
    if (file.unwrittenBytes >= smallestAppend && !isDone) await this.#write(file, [], 'append');
    this.#heldBytes += heldBy(file);
    if (isDone || file.assembler.size >= this.#layout.targetFileBytes) await this.#finish(key);
    if (this.#heldBytes > MOST_HELD_BYTES) await this.finishAll();
  }

  adopt(directory: string, { path, bucket, bytes }: ForeignFile): void {
    const slot = this.#nextSlot(directory, bucket);
    this.#finished.push({ ...slot, bytes });
    this.#adopted.set(slot.staged, path);
  }

  async finishAll(): Promise<readonly StagedFile[]> {
    const width = concurrencyOf(this.#transaction.storage);
    await inParallel([...this.#open.keys()], width, (key) => this.#finish(key));
    await inParallel([...this.#adopted], width, ([staged, path]) => this.#transaction.adopt(path, staged));
    this.#adopted.clear();
    return this.#finished;
  }

  #nextSlot(directory: string, bucket: number | undefined): Omit<StagedFile, 'bytes'> {
    const key = `${directory}/${bucket}`;
    const sequence = this.#counts.get(key) ?? 0;
    this.#counts.set(key, sequence + 1);
    return { staged: `${this.#finished.length + this.#open.size}.staged`, directory, bucket, sequence };
  }

  #start(key: string, directory: string, bucket: number | undefined): OpenFile {
    const { staged, sequence } = this.#nextSlot(directory, bucket);
    const assembler = new FileAssembler(this.#properties, this.#relabel);
    const file = { staged, directory, bucket, sequence, assembler, unwritten: [], unwrittenBytes: 0 };
    this.#open.set(key, file);
    return file;
  }

  async #finish(key: string): Promise<void> {
    await yieldIfDue();
    const file = this.#open.get(key);
    if (file === undefined) return;
    const { staged, directory, bucket, sequence, assembler } = file;
    this.#heldBytes -= heldBy(file);
    const footer = assembler.finish();
    this.#open.delete(key);
    this.#finished.push({ staged, directory, bucket, sequence, bytes: assembler.size });
    await this.#write(file, footer, 'finish');
  }

  async #write(file: OpenFile, more: readonly Uint8Array[], step: 'append' | 'finish'): Promise<void> {
    await yieldIfDue();
    await this.#transaction.stage(file.staged, file.unwritten.concat(more), step);
    file.unwritten = [];
    file.unwrittenBytes = 0;
  }
}

function heldBy({ assembler, unwrittenBytes }: OpenFile): number {
  return assembler.heldBytes + unwrittenBytes;
}
