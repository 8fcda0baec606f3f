import {
  concat,
  copyInto,
  dictionaryVector,
  type FlatVector,
  flatten,
  kernelBytes,
  kernelInt32s,
  type Vector,
  withScratch,
} from '@coppice/core';
import type { ScanCounters } from '@coppice/planner';
import { check } from '../errors.ts';
import { Blocks } from '../pages/blocks.ts';
import type { Decompress } from '../pages/codecs.ts';
import { storedReader } from '../pages/encodings.ts';
import { pageBody, type StoredPage } from '../pages/page.ts';
import type { PageQueue } from '../pages/page-queue.ts';
import type { BoundLeaf } from '../schema/bind.ts';
import { type ChunkDecoding, type Entries, PageCursor } from './page-cursor.ts';
import { storedConverter } from './stored-vector.ts';

/** Rows are passed over this many at a time, which bounds the scratch memory that skipping needs. */
const SKIP_ROWS = 16_384;

/** Reads one column chunk forward, a number of rows at a time. What it returns is valid until it is next called. */
export class LeafReader implements ChunkDecoding {
  readonly leaf: BoundLeaf;
  readonly pages: PageQueue;
  readonly decompress: Decompress | undefined;
  readonly convert: ChunkDecoding['convert'];
  readonly #counters: ScanCounters;
  /** The memory of the pages opened since the last call, of which the last is the current page's. */
  readonly #memory: Blocks[] = [];
  /** The row group's memory, which holds the dictionary. */
  readonly #lasting: Blocks;
  #current: { readonly page: StoredPage; readonly cursor: PageCursor } | undefined;
  #dictionary: FlatVector | undefined;
  /** The next row to be decoded. */
  #row = 0;

  constructor(
    leaf: BoundLeaf,
    pages: PageQueue,
    decompress: Decompress | undefined,
    lasting: Blocks,
    counters: ScanCounters,
  ) {
    this.leaf = leaf;
    this.pages = pages;
    this.decompress = decompress;
    this.convert = storedConverter(leaf);
    this.#lasting = lasting;
    this.#counters = counters;
  }

  /** Only decoding tells how many rows a page of lists holds, so those are all fetched at once. */
  fetch(start: number, end: number): Promise<void> | undefined {
    if (this.leaf.maxRepetitionLevel > 0) return this.pages.fetchUpTo(Infinity);
    return this.pages.fetchUpTo(end, () => this.#passOverPages(start));
  }

  /** One object for the whole chunk, valid until it is closed. Undefined if there is none, or it is empty. */
  dictionary(): FlatVector | undefined {
    const page = this.pages.dictionary;
    if (this.#dictionary || !page || page.header.values === 0) return this.#dictionary;
    const { values } = page.header;
    const blocks = this.#lasting;
    const read = storedReader('PLAIN', pageBody(page, this.decompress, blocks), this.leaf, () => values, blocks);
    this.#dictionary = blocks.fill(() => flatten(this.convert(read(values))));
    return this.#dictionary;
  }

  rowsInPage(row: number): number | undefined {
    if (row !== this.#row || this.leaf.maxRepetitionLevel > 0) return undefined;
    return this.#current?.cursor.entriesLeft || this.pages.peek()?.header.values;
  }

  /** The entries of `rows` rows from `start`, which is not before the end of the last read. */
  read(start: number, rows: number): Entries {
    this.#skipTo(start);
    const parts = this.#advance(rows);
    return parts.length === 1 ? parts[0] : joinEntries(parts, this.leaf);
  }

  close(): void {
    for (const blocks of this.#memory.splice(0)) blocks.freeAll();
    this.pages.close();
  }

  #skipTo(row: number): void {
    for (this.#passOverPages(row); this.#row < row; this.#passOverPages(row)) {
      withScratch(() => this.#advance(Math.min(row - this.#row, SKIP_ROWS), true));
    }
    check(this.#row === row, 'its page index disagrees with its pages');
  }

  /** Moves towards `row` as far as it can without decoding, and frees what it leaves behind. */
  #passOverPages(row: number): void {
    const isFlat = this.leaf.maxRepetitionLevel === 0;
    const left = this.#current?.cursor.entriesLeft ?? 0;
    if (left > 0) {
      if (!isFlat || this.#row + left > row) return;
      this.#row += left;
      this.#current = undefined;
    }
    for (let next = this.pages.peek(); next && this.#row < row; next = this.pages.peek()) {
      if (next.firstRow !== undefined && next.firstRow > this.#row) this.#row = next.firstRow;
      else if (isFlat && this.#row + next.header.values <= row) {
        this.#row += next.header.values;
        this.pages.releaseBefore(this.pages.shift());
        this.#counters.pagesSkipped++;
      } else return;
    }
  }

  /** Decodes `rows` rows. When skipping it stops at the end of a page, since the next may be passed over whole. */
  #advance(rows: number, isSkipping = false): Entries[] {
    for (const blocks of this.#memory.splice(0, this.#memory.length - 1)) blocks.freeAll();
    if (this.#current) this.pages.releaseBefore(this.#current.page);
    const parts: Entries[] = [];
    const end = this.#row + rows;
    do {
      const cursor = this.#current?.cursor.isSpent === false ? this.#current.cursor : this.#openNextPage();
      const { count, begun } = cursor.measure(end - this.#row);
      if (count > 0) parts.push(cursor.read(count));
      this.#row += begun;
      if (!cursor.isSpent) break;
    } while ((this.#row < end && !isSkipping) || (this.#row === end && this.#rowMayGoOn()));
    return parts;
  }

  /** A version 1 page may end in the middle of a list. */
  #rowMayGoOn(): boolean {
    const next = this.pages.peek();
    return this.leaf.maxRepetitionLevel > 0 && next?.header.type === 'DATA_PAGE' && next.firstRow === undefined;
  }

  #openNextPage(): PageCursor {
    const page = this.pages.shift();
    check((page.firstRow ?? this.#row) === this.#row, 'its page index disagrees with its pages');
    const blocks = new Blocks();
    this.#memory.push(blocks);
    this.#counters.pagesRead++;
    this.#current = { page, cursor: new PageCursor(page, this, blocks) };
    return this.#current.cursor;
  }
}

function joinEntries(parts: readonly Entries[], { type, maxDefinitionLevel }: BoundLeaf): Entries {
  const levels = (of: (part: Entries) => Uint8Array | undefined, implied: number): Uint8Array | undefined =>
    parts.some(of)
      ? joined(
          parts.map((part) => of(part) ?? kernelBytes(part.count).fill(implied)),
          kernelBytes,
        )
      : undefined;
  const values = parts.flatMap((part) => part.values ?? []);
  return {
    count: parts.reduce((sum, part) => sum + part.count, 0),
    definitions: levels((part) => part.definitions, maxDefinitionLevel),
    repetitions: levels((part) => part.repetitions, 0),
    values: values.length <= 1 ? values[0] : (joinCodes(values) ?? concat(type, values)),
  };
}

function joinCodes(parts: readonly Vector[]): Vector | undefined {
  const encoded = parts.filter((part) => part.kind === 'dictionary');
  if (encoded.length < parts.length) return undefined;
  const codes = encoded.map((part) => part.codes);
  return dictionaryVector(encoded[0].dictionary, null, joined(codes, kernelInt32s));
}

function joined<T extends Uint8Array | Int32Array>(parts: readonly T[], allocate: (length: number) => T): T {
  const whole = allocate(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    copyInto(whole, part, at);
    at += part.byteLength;
  }
  return whole;
}
