import { internalError } from '@coppice/core';
import { CHUNK, FILE, GROUP, KEY_VALUE } from './field-ids.ts';
import { type GroupSizes, type MovedChunks, movedChunks, type SourceRowGroup, TRAILER_BYTES } from './source-groups.ts';
import { BINARY, encoded, I32, I64, type Sink, Source, STRUCT } from './thrift.ts';

const MAGIC = Buffer.from('PAR1');
/** What the objects of a row group cost besides its bytes. */
const GROUP_OVERHEAD = 512;
/** The places of a chunk's parts among its `ends`. */
const [METADATA, COLUMN_INDEX, OFFSET_INDEX, PARTS] = [0, 1, 2, 3];

/** A row group's metadata stays encoded, because thousands of files may be unfinished at once. */
interface HeldGroup {
  readonly sizes: GroupSizes;
  readonly offset: number;
  readonly chunks: MovedChunks;
}

/**
 * Joins row groups that were encoded apart into one Parquet file. Their pages are passed on untouched, and only
 * offsets change. So any thread can encode for any file, and an unfinished file needs no encoder and no descriptor.
 */
export class FileAssembler {
  readonly #properties: readonly (readonly [string, string])[];
  readonly #amend: ((footer: Uint8Array) => Uint8Array) | undefined;
  readonly #groups: HeldGroup[] = [];
  #template: Uint8Array | undefined;
  #rows = 0;
  /** The bytes given out so far. */
  size = 0;
  /** The memory that it holds until `finish`. */
  heldBytes = 0;

  /** `amend` has the last word on the footer. */
  constructor(properties: readonly (readonly [string, string])[], amend?: (footer: Uint8Array) => Uint8Array) {
    this.#amend = amend;
    this.#properties = properties;
  }

  /** The bytes to append for a row group. */
  add(group: SourceRowGroup): Uint8Array[] {
    const { file, template, found } = group;
    const parts: Uint8Array[] = this.size === 0 ? [MAGIC] : [];
    this.size ||= MAGIC.length;
    this.#template ??= template;
    if (found === undefined) return parts;

    const chunks = movedChunks(group, found.chunksAt, this.size - found.offset);
    this.#groups.push({ sizes: found, offset: this.size, chunks });
    this.heldBytes += GROUP_OVERHEAD + chunks.bytes.length + 8 * chunks.ends.length;
    this.#rows += found.rows;
    this.size += found.storedBytes;
    parts.push(file.subarray(found.offset, found.offset + found.storedBytes));
    return parts;
  }

  /** The rest of the file: the page indexes and the footer. */
  finish(): Uint8Array[] {
    if (this.#template === undefined) throw internalError('A file was finished without a schema.');
    const template = new Source(this.#template);
    const next = { columnIndex: this.size, offsetIndex: this.size };
    const indexes = encoded((sink) => {
      this.#writeIndexes(sink, COLUMN_INDEX);
      next.offsetIndex += sink.length;
      this.#writeIndexes(sink, OFFSET_INDEX);
    });
    const plain = encoded((sink) =>
      sink.struct(template, (id) => {
        if (id !== FILE.rows) return false;
        template.skipField();
        sink.int(FILE.rows, I64, this.#rows);
        sink.list(FILE.rowGroups, STRUCT, this.#groups.length);
        for (const group of this.#groups) writeGroup(sink, group, next);
        if (this.#properties.length > 0) writeProperties(sink, this.#properties);
        return true;
      }),
    );
    const footer = this.#amend?.(plain) ?? plain;
    const trailer = Buffer.allocUnsafe(TRAILER_BYTES);
    trailer.set(MAGIC, trailer.writeUInt32LE(footer.length));
    this.size += indexes.length + footer.length + TRAILER_BYTES;
    return [indexes, footer, trailer];
  }

  #writeIndexes(sink: Sink, part: number): void {
    for (const { chunks } of this.#groups) {
      const { bytes, ends } = chunks;
      for (let at = part; at < ends.length; at += PARTS) sink.copy(bytes, ends[at - 1], ends[at]);
    }
  }
}

/** `next` says where the next index of each kind lies, and is moved on. */
function writeGroup(
  sink: Sink,
  { sizes, offset, chunks }: HeldGroup,
  next: Record<'columnIndex' | 'offsetIndex', number>,
): void {
  const { bytes, ends } = chunks;
  sink.begin();
  sink.list(GROUP.columns, STRUCT, ends.length / PARTS);
  for (let at = 0; at < ends.length; at += PARTS) {
    const columnIndexBytes = ends[at + COLUMN_INDEX] - ends[at + METADATA];
    const offsetIndexBytes = ends[at + OFFSET_INDEX] - ends[at + COLUMN_INDEX];
    sink.begin();
    sink.int(CHUNK.fileOffset, I64, 0);
    sink.field(CHUNK.metadata, STRUCT);
    sink.copy(bytes, at === 0 ? 0 : ends[at - 1], ends[at + METADATA]);
    writeExtent(sink, CHUNK.offsetIndex, next.offsetIndex, offsetIndexBytes);
    writeExtent(sink, CHUNK.columnIndex, next.columnIndex, columnIndexBytes);
    sink.end();
    next.offsetIndex += offsetIndexBytes;
    next.columnIndex += columnIndexBytes;
  }
  sink.int(GROUP.plainBytes, I64, sizes.plainBytes);
  sink.int(GROUP.rows, I64, sizes.rows);
  sink.int(GROUP.offset, I64, offset);
  sink.int(GROUP.storedBytes, I64, sizes.storedBytes);
  sink.end();
}

function writeExtent(sink: Sink, id: number, offset: number, length: number): void {
  if (length === 0) return;
  sink.int(id, I64, offset);
  sink.int(id + 1, I32, length);
}

function writeProperties(sink: Sink, properties: readonly (readonly [string, string])[]): void {
  sink.list(FILE.keyValues, STRUCT, properties.length);
  for (const [key, value] of properties) {
    sink.begin();
    sink.field(KEY_VALUE.key, BINARY);
    sink.text(key);
    sink.field(KEY_VALUE.value, BINARY);
    sink.text(value);
    sink.end();
  }
}
