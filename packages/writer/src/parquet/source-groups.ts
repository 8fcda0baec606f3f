import { CHUNK, COLUMN, FILE, GROUP, OFFSET_INDEX, PAGE, STATISTICS } from './field-ids.ts';
import type { EncodedRowGroups, NanCounts } from './row-group.ts';
import { encoded, I64, type Sink, Source, STRUCT } from './thrift.ts';

// Takes row groups out of the file that they were encoded in.

export const TRAILER_BYTES = 8;

export interface GroupSizes {
  readonly rows: number;
  readonly offset: number;
  readonly plainBytes: number;
  readonly storedBytes: number;
}

export interface SourceRowGroup {
  readonly file: Uint8Array;
  /** The file's footer, less its row groups and properties. */
  readonly template: Uint8Array;
  /** Absent for a file of no rows, which gives only the schema. */
  readonly found: (GroupSizes & { readonly chunksAt: number }) | undefined;
  readonly nanCounts: NanCounts;
}

/** The metadata of a row group's chunks. For each, `ends` says where its own, its column index and its offset index end. */
export interface MovedChunks {
  readonly bytes: Uint8Array;
  readonly ends: readonly number[];
}

export function rowGroupsIn({ file, nanCounts }: EncodedRowGroups): SourceRowGroup[] {
  const end = file.length - TRAILER_BYTES;
  const footer = new Source(file, end - new DataView(file.buffer, file.byteOffset).getUint32(end, true));
  const groups: SourceRowGroup['found'][] = [];
  const template = encoded((sink) =>
    sink.struct(footer, (id) => {
      if (id === FILE.keyValues) footer.skipField();
      if (id === FILE.rowGroups) for (let left = footer.listSize(); left > 0; left--) groups.push(readGroup(footer));
      return id === FILE.keyValues || id === FILE.rowGroups;
    }),
  );
  return nanCounts.map((counts, i) => ({ file, template, found: groups.at(i), nanCounts: counts }));
}

function readGroup(source: Source): SourceRowGroup['found'] {
  const group = { rows: 0, offset: 0, plainBytes: 0, storedBytes: 0, chunksAt: 0 };
  for (let id = source.field(0); id !== 0; id = source.field(id)) {
    if (id === GROUP.columns) group.chunksAt = source.at;
    if (id === GROUP.rows) group.rows = source.int();
    else if (id === GROUP.offset) group.offset = source.int();
    else if (id === GROUP.plainBytes) group.plainBytes = source.int();
    else if (id === GROUP.storedBytes) group.storedBytes = source.int();
    else source.skipField();
  }
  return group;
}

/** For pages that will lie `shift` bytes further on. */
export function movedChunks({ file, nanCounts }: SourceRowGroup, chunksAt: number, shift: number): MovedChunks {
  const source = new Source(file, chunksAt);
  const ends: number[] = [];
  const bytes = encoded((sink) => {
    for (let leaf = 0, leaves = source.listSize(); leaf < leaves; leaf++) {
      const nanCount = nanCounts[leaf];
      const ints = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let id = source.field(0); id !== 0; id = source.field(id)) {
        if (id === CHUNK.metadata) moveMetadata(source, sink, shift, nanCount);
        else if (id >= CHUNK.offsetIndex && id <= CHUNK.columnIndex + 1) ints[id] = source.int();
        else source.skipField();
      }
      ends.push(sink.length);
      if (!nanCount) sink.copy(file, ints[CHUNK.columnIndex], ints[CHUNK.columnIndex] + ints[CHUNK.columnIndex + 1]);
      ends.push(sink.length);
      if (ints[CHUNK.offsetIndex] > 0) moveOffsetIndex(new Source(file, ints[CHUNK.offsetIndex]), sink, shift);
      ends.push(sink.length);
    }
  });
  return { bytes, ends };
}

function moveMetadata(source: Source, sink: Sink, shift: number, nanCount: number | undefined): void {
  sink.struct(source, (id) => {
    if (id === COLUMN.dataPage || id === COLUMN.dictionaryPage) sink.int(id, I64, source.int() + shift);
    else if (id === COLUMN.statistics && nanCount !== undefined) countNaNs(source, sink, nanCount);
    else return false;
    return true;
  });
}

/** The encoder leaves NaN out of the bounds. A reader that ignores the count would skip those rows, so they go too. */
function countNaNs(source: Source, sink: Sink, value: number): void {
  const dropsBound = (id: number): boolean => {
    const drops = value > 0 && id !== STATISTICS.nullCount;
    if (drops) source.skipField();
    return drops;
  };
  sink.field(COLUMN.statistics, STRUCT);
  sink.struct(source, dropsBound, { id: STATISTICS.nanCount, type: I64, value });
}

function moveOffsetIndex(source: Source, sink: Sink, shift: number): void {
  const movePage = (id: number): boolean => {
    if (id === PAGE.offset) sink.int(id, I64, source.int() + shift);
    return id === PAGE.offset;
  };
  sink.struct(source, (id) => {
    if (id === OFFSET_INDEX.pages) sink.structs(id, source, () => sink.struct(source, movePage));
    return id === OFFSET_INDEX.pages;
  });
}
