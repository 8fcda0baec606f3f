import {
  type FlatVector,
  internalError,
  kernelBytes,
  kernels,
  type Selection,
  type Value,
  type Vector,
  valueAt,
  withScratch,
} from '@coppice/core';
import type { ScanCounters } from '@coppice/planner';
import type { ByteRange, ReadableFile } from '@coppice/storage';
import { assemble } from './columns/assemble.ts';
import { LeafReader } from './columns/leaf-reader.ts';
import type { Entries } from './columns/page-cursor.ts';
import { storedBytes } from './columns/stored-value.ts';
import { check, inFile, Malformed } from './errors.ts';
import { MAX_PAGE_BYTES } from './limits.ts';
import type { Chunk, Extent } from './metadata/chunk.ts';
import { type ColumnIndex, columnIndexOf, type PageLocation, pageLocationsOf } from './metadata/page-index.ts';
import { ThriftReader } from './metadata/thrift.ts';
import { Blocks } from './pages/blocks.ts';
import { decompressorFor } from './pages/codecs.ts';
import { PageQueue } from './pages/page-queue.ts';
import { type BoundColumn, type BoundLeaf, leavesOf } from './schema/bind.ts';

/** Rows `start` up to `end` of a row group. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
}

/** Reads a column forward. Rows that are never asked for are never decoded. */
export interface ColumnReader {
  /** Must settle before rows `start` up to `end` are read. Undefined when they are at hand. Earlier rows are given up. */
  fetch(start: number, end: number): Promise<unknown> | undefined;
  /** How many rows from `row` on lie in one page, if that is known without work. */
  rowsInPage(row: number): number | undefined;
  /** All, or the selected ones, of `rows` rows from `start`. It needs a scratch scope, and is valid until the next read. */
  read(start: number, rows: number, selection?: Selection): Vector;
}

const BLOOM_HEADER_BYTES = 64;
const BLOOM_BLOCK_BYTES = 32;
/** About a window's worth, at the page sizes that writers choose. */
const FIRST_PAGES = 64;

/** All I/O of one row group, counted in `counters`. It must be closed. */
export class RowGroupReader {
  readonly #file: ReadableFile;
  readonly #rows: number;
  readonly #chunks: ReadonlyMap<number, Chunk>;
  readonly #counters: ScanCounters;
  readonly #blocks = new Blocks();
  readonly #leaves = new Map<number, LeafReader>();
  readonly #locations = new Map<number, readonly PageLocation[] | undefined>();

  /** `chunks` are by leaf index. */
  constructor(file: ReadableFile, rows: number, chunks: ReadonlyMap<number, Chunk>, counters: ScanCounters) {
    this.#file = file;
    this.#rows = rows;
    this.#chunks = chunks;
    this.#counters = counters;
  }

  /** Says false only for a value that is in no row. It probes at the file's own width, and doubts what does not convert. */
  bloomFilter(leaf: BoundLeaf): Promise<((value: Value) => boolean) | undefined> {
    return this.#optional(this.#chunkOf(leaf).bloomFilter, BLOOM_HEADER_BYTES, async (bytes, offset) => {
      const reader = new ThriftReader(bytes);
      const header = reader.struct();
      const size = header.size(1);
      // The algorithm, the hash and the compression each have one member so far.
      check(
        [2, 3, 4].every((id) => header.struct(id)?.member === 1),
        'an unknown kind of filter',
      );
      check(size > 0 && size % BLOOM_BLOCK_BYTES === 0, 'a filter of an impossible size');
      const isWhole = reader.position + size <= bytes.length;
      const bitset = isWhole ? bytes.subarray(reader.position) : await this.#load(offset + reader.position, size);
      return (value: Value) => bloomMayContain(bitset, size / BLOOM_BLOCK_BYTES, storedBytes(leaf, value));
    });
  }

  columnIndex(leaf: BoundLeaf): Promise<ColumnIndex | undefined> {
    return this.#optional(this.#chunkOf(leaf).columnIndex, 0, (bytes) =>
      columnIndexOf(new ThriftReader(bytes).struct()),
    );
  }

  /** The first row of each page. */
  async pageStarts(leaf: BoundLeaf): Promise<readonly number[] | undefined> {
    return (await this.#locationsOf(leaf))?.map((page) => page.firstRow);
  }

  async dictionary(leaf: BoundLeaf): Promise<FlatVector | undefined> {
    try {
      const reader = await this.#readerOf(leaf);
      await reader.pages.fetchDictionary();
      return reader.dictionary();
    } catch (error) {
      throw this.#inColumn(error, leaf);
    }
  }

  /** Lets a remote file fetch at once, in merged requests, what opening these columns and reading on will need. */
  async expect(columns: readonly BoundColumn[], ranges: readonly RowRange[]): Promise<void> {
    const file = this.#file;
    if (file.expect === undefined) return;
    const leaves = columns.flatMap(leavesOf);
    const indexes = this.#wantsAll(ranges) ? [] : leaves.flatMap((leaf) => this.#chunkOf(leaf).offsetIndex ?? []);
    file.expect(indexes.map(({ offset, length = 0 }) => ({ offset, length })));
    const wanted: ByteRange[] = [];
    for (const leaf of leaves) {
      const blame = (error: unknown): never => {
        throw this.#inColumn(error, leaf);
      };
      const upcoming = (await this.#readerOf(leaf).catch(blame)).pages.upcoming();
      const pages = this.#wantsAll(ranges) ? undefined : await this.#locationsOf(leaf);
      if (pages === undefined) wanted.push(...upcoming);
      else {
        const dictionary = upcoming.map(({ offset }) => ({ offset, length: Math.max(0, pages[0].offset - offset) }));
        wanted.push(...dictionary, ...pagesWithin(pages, ranges).slice(0, FIRST_PAGES));
      }
    }
    file.expect(wanted);
  }

  /** A reader that may be asked only for rows within `ranges`. With a page index, it fetches only their pages. */
  async column(column: BoundColumn, ranges: readonly RowRange[]): Promise<ColumnReader> {
    const leaves = leavesOf(column);
    const readers: LeafReader[] = [];
    const blame = (error: unknown): never => {
      throw this.#inColumn(error, leaves[0]);
    };
    for (const leaf of leaves) readers.push(await this.#openWithin(leaf, ranges).catch(blame));
    // One after another, so that a failure leaves no read writing into memory that has been freed.
    const fetch = (start: number, end: number): Promise<unknown> | undefined => {
      for (const reader of readers) {
        const fetching = reader.fetch(start, end);
        if (fetching) return fetching.then(() => fetch(start, end), blame);
      }
      return undefined;
    };
    const read = (start: number, rows: number, selection?: Selection): Vector => {
      try {
        const entries = new Map<number, Entries>(
          readers.map((reader) => [reader.leaf.index, reader.read(start, rows)]),
        );
        return assemble(column, rows, ({ index }) => entries.get(index) ?? missingLeaf(), selection);
      } catch (error) {
        return blame(error);
      }
    };
    return { fetch, read, rowsInPage: (row) => readers.at(0)?.rowsInPage(row) };
  }

  /** Whether a leaf has a value that passes, at any depth, in `rows` rows from `start`. It reads forward. */
  async someValue(leaf: BoundLeaf, start: number, rows: number, passes: (value: Value) => boolean): Promise<boolean> {
    try {
      const reader = await this.#readerOf(leaf);
      await reader.fetch(start, start + rows);
      return withScratch(() => {
        const { values } = reader.read(start, rows);
        for (let i = 0; values && i < values.length; i++) if (passes(valueAt(values, i))) return true;
        return false;
      });
    } catch (error) {
      throw this.#inColumn(error, leaf);
    }
  }

  /** Frees every heap block. It leaves the file open. */
  close(): void {
    for (const reader of this.#leaves.values()) reader.close();
    this.#blocks.freeAll();
  }

  #wantsAll(ranges: readonly RowRange[]): boolean {
    return ranges.length === 1 && ranges[0].end - ranges[0].start === this.#rows;
  }

  async #openWithin(leaf: BoundLeaf, ranges: readonly RowRange[]): Promise<LeafReader> {
    const reader = await this.#readerOf(leaf);
    const pages = this.#wantsAll(ranges) ? undefined : await this.#locationsOf(leaf);
    const wanted = pages && pagesWithin(pages, ranges);
    if (pages && wanted && wanted.length < pages.length) {
      await reader.pages.fetchDictionary(pages[0].offset);
      reader.pages.restrictTo(wanted);
      this.#counters.pagesSkipped += pages.length - wanted.length;
    }
    return reader;
  }

  async #readerOf(leaf: BoundLeaf): Promise<LeafReader> {
    const known = this.#leaves.get(leaf.index);
    if (known) return known;
    const chunk = this.#chunkOf(leaf);
    check(chunk.offset + chunk.compressedBytes <= this.#file.size, 'it runs past the end of the file');
    const pages = new PageQueue(
      chunk,
      (position, into) => this.#fetch(position, into),
      this.#file.expect?.bind(this.#file),
    );
    const reader = new LeafReader(leaf, pages, await decompressorFor(chunk.codec), this.#blocks, this.#counters);
    this.#leaves.set(leaf.index, reader);
    return reader;
  }

  async #locationsOf(leaf: BoundLeaf): Promise<readonly PageLocation[] | undefined> {
    if (!this.#locations.has(leaf.index)) {
      const chunk = this.#chunkOf(leaf);
      const parse = (bytes: Uint8Array): PageLocation[] | undefined =>
        pageLocationsOf(new ThriftReader(bytes).struct(), chunk, this.#rows);
      this.#locations.set(leaf.index, await this.#optional(chunk.offsetIndex, 0, parse));
    }
    return this.#locations.get(leaf.index);
  }

  /** Indexes and filters only save work, so a damaged one is as good as none. */
  async #optional<T>(
    extent: Extent | undefined,
    assumedLength: number,
    parse: (bytes: Uint8Array, offset: number) => T | Promise<T>,
  ): Promise<T | undefined> {
    try {
      return extent && (await parse(await this.#load(extent.offset, extent.length ?? assumedLength), extent.offset));
    } catch (error) {
      if (error instanceof Malformed) return undefined;
      throw error;
    }
  }

  async #load(position: number, length: number): Promise<Uint8Array> {
    check(length >= 0 && length <= MAX_PAGE_BYTES && position + length <= this.#file.size, 'it lies outside the file');
    const bytes = this.#blocks.allocate(length);
    await this.#fetch(position, bytes);
    return bytes;
  }

  #fetch(position: number, into: Uint8Array): Promise<void> {
    this.#counters.bytesRead += into.length;
    return this.#file.read(position, into);
  }

  #chunkOf({ index }: BoundLeaf): Chunk {
    return this.#chunks.get(index) ?? missingLeaf();
  }

  #inColumn(error: unknown, { name }: BoundLeaf): Error {
    return inFile(error, this.#file.path, `its column "${name}"`);
  }
}

function missingLeaf(): never {
  throw internalError('A column was read that its task did not ask for.');
}

function pagesWithin(pages: readonly PageLocation[], ranges: readonly RowRange[]): PageLocation[] {
  let next = 0;
  return pages.filter(({ firstRow }, i) => {
    while (next < ranges.length && ranges[next].end <= firstRow) next++;
    return next < ranges.length && ranges[next].start < (pages[i + 1]?.firstRow ?? Infinity);
  });
}

function bloomMayContain(bitset: Uint8Array, blocks: number, key: Uint8Array | undefined): boolean {
  if (!key) return true;
  return withScratch(() => {
    const resident = kernelBytes(key.length);
    resident.set(key);
    return kernels().bloomMayContain(bitset.byteOffset, blocks, resident.byteOffset, key.length) === 1;
  });
}
