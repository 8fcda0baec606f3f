import { internalError } from '@coppice/core';
import type { EncodedRowGroups, NanCounts } from './row-group.ts';
import {
  BINARY,
  decodeStruct,
  encodeStruct,
  I32,
  I64,
  LIST,
  type List,
  STRUCT,
  Struct,
  type Wanted,
} from './thrift.ts';

// Field ids, from parquet.thrift. An index's length is the field after its offset.
const FILE = { rows: 3, rowGroups: 4, keyValues: 5 };
const GROUP = { columns: 1, rows: 3, offset: 5, ordinal: 7 };
const CHUNK = { fileOffset: 2, metadata: 3, offsetIndex: 4, columnIndex: 6 };
const COLUMN = { compressedBytes: 7, dataPage: 9, dictionaryPage: 11, statistics: 12 };
const STATISTICS = { bounds: [1, 2, 5, 6, 7, 8], nanCount: 9 };
const OFFSET_INDEX = { pages: 1 };
const PAGE = { offset: 1 };
const CHUNKS: Wanted = { [FILE.rowGroups]: { [GROUP.columns]: { [CHUNK.metadata]: {} } } };
const PAGES: Wanted = { [OFFSET_INDEX.pages]: {} };

const MAGIC = Buffer.from('PAR1');
const TRAILER_BYTES = 8;
/** What the objects of a chunk cost besides its bytes. */
const CHUNK_OVERHEAD = 512;

/** A column chunk's metadata, kept encoded because thousands of files may be unfinished at once. */
interface HeldChunk {
  readonly metadata: Uint8Array | Struct;
  readonly columnIndex: Uint8Array | undefined;
  readonly offsetIndex: Uint8Array | undefined;
}

/** One that still points into the file that it was encoded in. */
type MovedChunk = HeldChunk & { readonly metadata: Struct };

/** A row group where it was encoded. A file of no rows has one without `metadata`, which gives only the schema. */
export interface SourceRowGroup {
  readonly file: Uint8Array;
  /** The file's footer, less what is particular to it. */
  readonly template: Uint8Array;
  readonly metadata: Struct | undefined;
  readonly nanCounts: NanCounts;
}

export function rowGroupsIn({ file, nanCounts }: EncodedRowGroups): SourceRowGroup[] {
  const end = file.length - TRAILER_BYTES;
  const footer = decodeStruct(file, end - new DataView(file.buffer, file.byteOffset).getUint32(end, true), CHUNKS);
  const groups = footer.structs(FILE.rowGroups);
  const template = encodeStruct(footer.delete(FILE.rowGroups, FILE.keyValues));
  return nanCounts.map((counts, i) => ({ file, template, metadata: groups.at(i), nanCounts: counts }));
}

/**
 * Joins row groups that were encoded apart into one Parquet file. Their pages are passed on untouched, and only
 * offsets change. So any thread can encode for any file, and an unfinished file needs no encoder and no descriptor.
 */
export class FileAssembler {
  readonly #properties: readonly (readonly [string, string])[];
  readonly #amend: ((footer: Struct) => void) | undefined;
  readonly #groups: { readonly group: Uint8Array | Struct; readonly chunks: readonly HeldChunk[] }[] = [];
  #footer: Uint8Array | undefined;
  #rows = 0;
  /** The bytes given out so far. */
  size = 0;
  /** The memory that it holds until `finish`. */
  heldBytes = 0;

  /** `amend` has the last word on the footer. */
  constructor(properties: readonly (readonly [string, string])[], amend?: (footer: Struct) => void) {
    this.#amend = amend;
    this.#properties = properties;
  }

  /** The bytes to append for a row group. The last need not be copied out of its source, since `finish` comes next. */
  add({ file, template, metadata: group, nanCounts }: SourceRowGroup, isLast: boolean): Uint8Array[] {
    const parts: Uint8Array[] = this.size === 0 ? [MAGIC] : [];
    this.size ||= MAGIC.length;
    this.#footer ??= template;
    if (group === undefined) return parts;

    const start = group.int(GROUP.offset) ?? 0;
    const shift = this.size - start;
    const chunks = group.structs(GROUP.columns).map((chunk, leaf) => {
      this.size += chunk.struct(CHUNK.metadata)?.int(COLUMN.compressedBytes) ?? 0;
      const moved = relocate(chunk, file, shift, nanCounts[leaf]);
      return isLast ? moved : this.#detached(moved);
    });
    shiftOffsets(group, shift, GROUP.offset);
    group.delete(GROUP.columns, GROUP.ordinal);
    this.#groups.push({ group: isLast ? group : encodeStruct(group), chunks });
    this.#rows += group.int(GROUP.rows) ?? 0;
    return [...parts, file.subarray(start, this.size - shift)];
  }

  #detached({ metadata, columnIndex, offsetIndex }: MovedChunk): HeldChunk {
    const encoded = encodeStruct(metadata);
    this.heldBytes += CHUNK_OVERHEAD + encoded.length + (columnIndex?.length ?? 0);
    return { metadata: encoded, columnIndex: columnIndex && Buffer.from(columnIndex), offsetIndex };
  }

  /** The rest of the file: the page indexes and the footer. */
  finish(): Uint8Array[] {
    if (this.#footer === undefined) throw internalError('A file was finished without a schema.');
    const parts: Uint8Array[] = [];
    const emit = (bytes: Uint8Array): void => {
      parts.push(bytes);
      this.size += bytes.length;
    };
    const placed = this.#groups.map(({ group, chunks }) => {
      const structs = chunks.map(({ metadata }) =>
        new Struct()
          .set(CHUNK.fileOffset, I64, 0)
          .set(CHUNK.metadata, STRUCT, this.#amend ? structOf(metadata) : metadata),
      );
      return {
        group: structOf(group).set(GROUP.columns, LIST, listOf(structs)),
        chunks,
        structs,
      };
    });
    for (const index of ['columnIndex', 'offsetIndex'] as const) {
      for (const { chunks, structs } of placed) {
        for (const [leaf, { [index]: bytes }] of chunks.entries()) {
          if (bytes === undefined) continue;
          structs[leaf].set(CHUNK[index], I64, this.size).set(CHUNK[index] + 1, I32, bytes.length);
          emit(bytes);
        }
      }
    }

    const footer = decodeStruct(this.#footer, 0)
      .set(FILE.rows, I64, this.#rows)
      .set(FILE.rowGroups, LIST, listOf(placed.map(({ group }) => group)));
    if (this.#properties.length > 0) footer.set(FILE.keyValues, LIST, listOf(this.#properties.map(keyValue)));
    this.#amend?.(footer);
    const encoded = encodeStruct(footer);
    const length = Buffer.allocUnsafe(4);
    length.writeUInt32LE(encoded.length);
    for (const bytes of [encoded, length, MAGIC]) emit(bytes);
    return parts;
  }
}

function structOf(held: Uint8Array | Struct): Struct {
  return held instanceof Struct ? held : decodeStruct(held, 0);
}

function relocate(chunk: Struct, file: Uint8Array, shift: number, nanCount: number | undefined): MovedChunk {
  const metadata = chunk.struct(CHUNK.metadata);
  if (metadata === undefined) throw internalError('A column was encoded without metadata.');
  shiftOffsets(metadata, shift, COLUMN.dataPage, COLUMN.dictionaryPage);
  const statistics = metadata.struct(COLUMN.statistics);
  if (nanCount !== undefined) statistics?.set(STATISTICS.nanCount, I64, nanCount);
  // The encoder leaves NaN out of the bounds. A reader that ignores the count would skip those rows.
  if (nanCount) statistics?.delete(...STATISTICS.bounds);

  const indexAt = chunk.int(CHUNK.offsetIndex);
  const offsetIndex = indexAt === undefined ? undefined : decodeStruct(file, indexAt, PAGES);
  for (const page of offsetIndex?.structs(OFFSET_INDEX.pages) ?? []) shiftOffsets(page, shift, PAGE.offset);
  return {
    metadata,
    columnIndex: nanCount ? undefined : extentOf(file, chunk, CHUNK.columnIndex),
    offsetIndex: offsetIndex && encodeStruct(offsetIndex),
  };
}

function shiftOffsets(struct: Struct, shift: number, ...ids: number[]): void {
  for (const id of ids) {
    const offset = struct.int(id);
    if (offset !== undefined) struct.set(id, I64, offset + shift);
  }
}

function extentOf(file: Uint8Array, chunk: Struct, id: number): Uint8Array | undefined {
  const [offset, length] = [chunk.int(id), chunk.int(id + 1)];
  return offset === undefined || length === undefined ? undefined : file.subarray(offset, offset + length);
}

function keyValue([key, value]: readonly [string, string]): Struct {
  return new Struct().set(1, BINARY, Buffer.from(key)).set(2, BINARY, Buffer.from(value));
}

function listOf(items: readonly Struct[]): List {
  return { type: STRUCT, items };
}
