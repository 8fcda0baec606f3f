import type { ByteRange, ReadableFile } from '@coppice/storage';
import { check, Malformed } from '../errors.ts';
import type { Chunk } from '../metadata/chunk.ts';
import type { PageLocation } from '../metadata/page-index.ts';
import { ThriftReader } from '../metadata/thrift.ts';
import { Blocks } from './blocks.ts';
import { checkAgainstChunk, type PageHeader, pageHeaderOf, type StoredPage } from './page.ts';

/** Fills a heap block from the file. */
export type Fetch = (position: number, into: Uint8Array) => Promise<void>;

/** Neighbouring pages that are still to be fetched. */
interface Span {
  offset: number;
  end: number;
  firstRow: number | undefined;
}

/** A chunk is fetched this much at a time, so that a huge row group needs no more memory than a modest one. */
const WINDOW_BYTES = 8 << 20;

/** The pages of one column chunk, fetched ahead of a reader that cannot wait. */
export class PageQueue {
  readonly #chunk: Chunk;
  readonly #fetch: Fetch;
  readonly #expect: ReadableFile['expect'];
  readonly #blocks = new Blocks();
  readonly #pages: StoredPage[] = [];
  /** Fetched blocks, oldest first. */
  readonly #windows: Uint8Array[] = [];
  #spans: Span[];
  #next = 0;
  /** The row after the fetched pages, for a column that has one value in each row. */
  #fetchedRows = 0;
  dictionary: StoredPage | undefined;

  constructor(chunk: Chunk, fetch: Fetch, expect?: ReadableFile['expect']) {
    this.#chunk = chunk;
    this.#fetch = fetch;
    this.#expect = expect;
    this.#spans = [{ offset: chunk.offset, end: chunk.offset + chunk.compressedBytes, firstRow: undefined }];
  }

  /** Fetches what lies before the first data page, which is the dictionary if there is one. */
  async fetchDictionary(dataOffset = this.#chunk.dataOffset): Promise<void> {
    const { offset } = this.#chunk;
    if (this.#spans[0]?.offset === offset && dataOffset > offset) await this.#fetchWindow(dataOffset - offset);
  }

  /** From now on, only these data pages are fetched. */
  restrictTo(pages: readonly PageLocation[]): void {
    this.#pages.length = 0;
    this.#spans = [];
    for (const { offset, length, firstRow } of pages) {
      const last = this.#spans.at(-1);
      if (last?.end === offset) last.end += length;
      else this.#spans.push({ offset, end: offset + length, firstRow });
    }
  }

  /** Undefined when the pages before `row` are at hand already. `makeRoom` is called before each window. */
  fetchUpTo(row: number, makeRoom?: () => void): Promise<void> | undefined {
    if (this.#fetchedRows >= row || this.#spans.length === 0) return undefined;
    makeRoom?.();
    return this.#fetchWindow(WINDOW_BYTES).then(() => {
      this.#expect?.(this.upcoming());
      return this.fetchUpTo(row, makeRoom);
    });
  }

  /** What is to be fetched next, up to a window's worth. */
  upcoming(): ByteRange[] {
    const ranges: ByteRange[] = [];
    for (let i = 0, room = WINDOW_BYTES; i < this.#spans.length && room > 0; room -= ranges[i++].length) {
      const { offset, end } = this.#spans[i];
      ranges.push({ offset, length: Math.min(WINDOW_BYTES, end - offset) });
    }
    return ranges;
  }

  peek(): StoredPage | undefined {
    return this.#pages[this.#next];
  }

  shift(): StoredPage {
    const page = this.#pages[this.#next++];
    check(page, 'it has fewer values than its row group has rows');
    return page;
  }

  /** Frees the windows before that of a page, except the dictionary's. */
  releaseBefore({ window }: StoredPage): void {
    for (const earlier of this.#windows.splice(0, this.#windows.indexOf(window))) {
      if (earlier !== this.dictionary?.window) this.#blocks.free(earlier);
    }
  }

  close(): void {
    this.#blocks.freeAll();
  }

  /** Fetches at least one whole page. One that the window's end cuts is fetched again with the next. */
  async #fetchWindow(size: number): Promise<void> {
    const [span] = this.#spans;
    const window = this.#blocks.allocate(Math.min(size, span.end - span.offset));
    await this.#fetch(span.offset, window);
    const isLast = span.offset + window.length === span.end;
    const reader = new ThriftReader(window);
    let used = 0;
    let wanted = 2 * window.length;
    while (used < window.length) {
      const header = readHeader(reader, isLast);
      if (!header) break;
      wanted = reader.position + header.storedBytes;
      if (wanted > window.length) break;
      this.#add({ header, bytes: window.subarray(reader.position, wanted), window, firstRow: span.firstRow }, span);
      reader.position = used = wanted;
    }
    check(!isLast || used === window.length, 'a page runs past the end of its column');
    span.offset += used;
    if (isLast) this.#spans.shift();
    if (used > 0 || isLast) {
      this.#windows.push(window);
      return;
    }
    this.#blocks.free(window);
    await this.#fetchWindow(wanted);
  }

  #add(page: StoredPage, span: Span): void {
    const { type, values } = page.header;
    checkAgainstChunk(page.header, this.#chunk);
    if (type === 'DICTIONARY_PAGE') this.dictionary ??= page;
    if (type !== 'DATA_PAGE' && type !== 'DATA_PAGE_V2') return;
    this.#pages.push(page);
    this.#fetchedRows = (page.firstRow ?? this.#fetchedRows) + values;
    span.firstRow = undefined;
  }
}

/** Undefined for a header that the end of the window may have cut. */
function readHeader(reader: ThriftReader, isLast: boolean): PageHeader | undefined {
  try {
    return pageHeaderOf(reader.struct());
  } catch (error) {
    if (isLast || !(error instanceof Malformed)) throw error;
    return undefined;
  }
}
