import { unsupported } from '@coppice/core';
import { check } from '../errors.ts';
import { CODECS, type Codec, ENCODINGS, nameOf, PAGE_TYPES, usesDictionary } from './format.ts';
import { isInt, isStruct, type ThriftStruct } from './thrift.ts';

export interface Extent {
  readonly offset: number;
  readonly length?: number;
}

/** As the writer gave them. `min` and `max` are the deprecated pair. */
export interface RawStatistics {
  readonly min?: Uint8Array;
  readonly max?: Uint8Array;
  readonly minValue?: Uint8Array;
  readonly maxValue?: Uint8Array;
  readonly isMinExact?: boolean;
  readonly isMaxExact?: boolean;
  readonly nullCount?: number;
  readonly nanCount?: number;
}

/** One leaf column of one row group, as plain data. */
export interface Chunk {
  readonly codec: Codec | undefined;
  /** Of the first page, which is the dictionary if there is one. */
  readonly offset: number;
  readonly dataOffset: number;
  readonly compressedBytes: number;
  readonly plainBytes: number;
  /** NULLs and empty lists included. */
  readonly values: number;
  readonly statistics: RawStatistics | undefined;
  /** Whether the metadata proves that every data page uses the dictionary. */
  readonly onlyDictionaryPages: boolean;
  readonly bloomFilter: Extent | undefined;
  readonly columnIndex: Extent | undefined;
  readonly offsetIndex: Extent | undefined;
}

export function chunkOf(columnChunk: ThriftStruct): Chunk {
  if (columnChunk.struct(8))
    throw unsupported('encrypted Parquet columns', undefined, 'Select only the plain columns.');
  if (columnChunk.text(1)) throw unsupported('Parquet summary files, whose columns lie in other files');
  const metadata = columnChunk.struct(3);
  check(metadata, 'a column has no metadata');
  const dataOffset = metadata.size(9);
  // Some writers say 0 for "no dictionary", or for "no data page".
  const offsets = [dataOffset, metadata.int(11) ?? 0].filter((offset) => offset > 0);
  const statistics = metadata.struct(12);
  return {
    codec: nameOf(CODECS, metadata.int(4)),
    offset: offsets.length > 0 ? Math.min(...offsets) : 0,
    dataOffset,
    compressedBytes: metadata.size(7),
    plainBytes: metadata.int(6) ?? 0,
    values: metadata.size(5),
    statistics: statistics && statisticsOf(statistics),
    onlyDictionaryPages: hasOnlyDictionaryPages(metadata),
    bloomFilter: extentOf(metadata, 14),
    offsetIndex: extentOf(columnChunk, 4),
    columnIndex: extentOf(columnChunk, 6),
  };
}

function statisticsOf(statistics: ThriftStruct): RawStatistics {
  return {
    max: statistics.bytes(1),
    min: statistics.bytes(2),
    nullCount: statistics.int(3),
    maxValue: statistics.bytes(5),
    minValue: statistics.bytes(6),
    isMaxExact: statistics.flag(7),
    isMinExact: statistics.flag(8),
    nanCount: statistics.int(9),
  };
}

/** An offset's length is always the next field. */
function extentOf(struct: ThriftStruct, offsetId: number): Extent | undefined {
  const offset = struct.int(offsetId) ?? 0;
  return offset > 0 ? { offset, length: struct.int(offsetId + 1) } : undefined;
}

function hasOnlyDictionaryPages(metadata: ThriftStruct): boolean {
  const dataPages = metadata
    .list(13, isStruct)
    ?.filter((pages) => nameOf(PAGE_TYPES, pages.int(1)) !== 'DICTIONARY_PAGE');
  if (dataPages?.length) return dataPages.every((pages) => usesDictionary(nameOf(ENCODINGS, pages.int(2))));
  // Without page counts, PLAIN may be the dictionary's own encoding or a fallback, so it proves nothing.
  const encodings = (metadata.list(2, isInt) ?? []).map((encoding) => nameOf(ENCODINGS, encoding));
  return (
    encodings.some(usesDictionary) &&
    encodings.every((each) => usesDictionary(each) || each === 'RLE' || each === 'BIT_PACKED')
  );
}
