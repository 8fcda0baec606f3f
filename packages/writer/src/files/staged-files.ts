import { type Value, yieldIfDue } from '@coppice/core';
import { concurrencyOf, inParallel } from '@coppice/storage';
import type { Transaction } from '../commit/transaction.ts';
import type { WriteLayout } from '../layout.ts';
import { applyMapping } from '../parquet/field-names.ts';
import { FileAssembler, type SourceRowGroup } from '../parquet/file-assembler.ts';
import type { EncodedRowGroups } from '../parquet/row-group.ts';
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
  readonly bucket: number | undefined;
  /** It begins a run of ordered rows, which must not follow another run in one file. */
  readonly startsFile: boolean;
  /** No row follows it, so its file can be written while others are still being encoded. */
  readonly endsFile?: boolean;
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
  /** Both by directory and bucket. */
  readonly #open = new Map<string, OpenFile>();
  readonly #counts = new Map<string, number>();
  readonly #finished: StagedFile[] = [];
  #heldBytes = 0;

  constructor(transaction: Transaction, layout: WriteLayout) {
    this.#transaction = transaction;
    this.#layout = layout;
    this.#properties = footerProperties(layout.dataColumns);
  }

  async add(directory: string, { bucket, startsFile, endsFile }: Place, group: SourceRowGroup): Promise<void> {
    const key = `${directory}/${bucket}`;
    if (startsFile) await this.#finish(key);
    const file = this.#open.get(key) ?? this.#start(key, directory, bucket);
    const { smallestAppend } = this.#transaction.storage;
    // Remote files are better written many at a time, at the end.
    const isDone = endsFile === true && concurrencyOf(this.#transaction.storage) === 1;
    this.#heldBytes -= heldBy(file);
    for (const part of file.assembler.add(group, isDone)) {
      // A part that waits must not keep all that was encoded with it in memory.
      file.unwritten.push(part.length < smallestAppend && !isDone ? Buffer.from(part) : part);
      file.unwrittenBytes += part.length;
    }
    if (file.unwrittenBytes >= smallestAppend && !isDone) await this.#write(file, [], 'append');
    this.#heldBytes += heldBy(file);
    if (isDone || file.assembler.size >= this.#layout.targetFileBytes) await this.#finish(key);
    if (this.#heldBytes > MOST_HELD_BYTES) await this.finishAll();
  }

  async finishAll(): Promise<readonly StagedFile[]> {
    await inParallel([...this.#open.keys()], concurrencyOf(this.#transaction.storage), (key) => this.#finish(key));
    return this.#finished;
  }

  #start(key: string, directory: string, bucket: number | undefined): OpenFile {
    const sequence = this.#counts.get(key) ?? 0;
    const staged = `${this.#finished.length + this.#open.size}.staged`;
    const { dataColumns, mapping } = this.#layout;
    const assembler = new FileAssembler(
      this.#properties,
      mapping && ((footer) => applyMapping(footer, dataColumns, mapping)),
    );
    const file = { staged, directory, bucket, sequence, assembler, unwritten: [], unwrittenBytes: 0 };
    this.#counts.set(key, sequence + 1);
    this.#open.set(key, file);
    return file;
  }

  async #finish(key: string): Promise<void> {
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
