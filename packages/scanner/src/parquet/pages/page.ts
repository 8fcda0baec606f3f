import { crc32 } from 'node:zlib';
import { check, checkLimit } from '../errors.ts';
import { MAX_PAGE_BYTES, MAX_PAGE_VALUES } from '../limits.ts';
import type { Chunk } from '../metadata/chunk.ts';
import { ENCODINGS, type Encoding, nameOf, PAGE_TYPES } from '../metadata/format.ts';
import type { ThriftStruct } from '../metadata/thrift.ts';
import type { Blocks } from './blocks.ts';
import type { Decompress } from './codecs.ts';

export interface PageHeader {
  readonly type: (typeof PAGE_TYPES)[number] | undefined;
  readonly storedBytes: number;
  readonly plainBytes: number;
  readonly checksum: number | undefined;
  /** NULLs and empty lists included. */
  readonly values: number;
  readonly encoding: Encoding | undefined;
  /** Version 1 names how its levels are encoded. */
  readonly repetitionEncoding: Encoding | undefined;
  readonly definitionEncoding: Encoding | undefined;
  /** Version 2 gives their sizes, and leaves them uncompressed. */
  readonly repetitionBytes: number;
  readonly definitionBytes: number;
  readonly isCompressed: boolean;
}

export function pageHeaderOf(raw: ThriftStruct): PageHeader {
  const type = nameOf(PAGE_TYPES, raw.int(1));
  const v2 = type === 'DATA_PAGE_V2' ? raw.struct(8) : undefined;
  const v1 = type === 'DATA_PAGE' ? raw.struct(5) : undefined;
  const detail = v2 ?? v1 ?? raw.struct(7);
  const header = {
    type,
    plainBytes: raw.size(2),
    storedBytes: raw.size(3),
    checksum: raw.int(4),
    values: detail?.size(1) ?? 0,
    encoding: nameOf(ENCODINGS, detail?.int(v2 ? 4 : 2)),
    definitionEncoding: nameOf(ENCODINGS, v1?.int(3)),
    repetitionEncoding: nameOf(ENCODINGS, v1?.int(4)),
    definitionBytes: v2?.size(5) ?? 0,
    repetitionBytes: v2?.size(6) ?? 0,
    isCompressed: v2?.flag(7) ?? true,
  };
  checkLimit(Math.max(header.plainBytes, header.storedBytes), MAX_PAGE_BYTES, 'bytes in one page');
  checkLimit(header.values, MAX_PAGE_VALUES, 'values in one page');
  return header;
}

/** Beyond what any but the dullest data reaches. Writers miscount a chunk's size, so that alone refuses no page. */
const SUSPECT_EXPANSION = 1024;

/** One damaged byte in a header can ask for a gigabyte, so the footer must bear out what will be allocated. */
export function checkAgainstChunk({ type, values, plainBytes, storedBytes }: PageHeader, chunk: Chunk): void {
  check(type === 'DICTIONARY_PAGE' || values <= chunk.values, 'a page has more values than its column');
  check(plainBytes <= Math.max(chunk.plainBytes, SUSPECT_EXPANSION * storedBytes), 'a page is larger than its column');
}

/** A page as it lies in the file. */
export interface StoredPage {
  readonly header: PageHeader;
  readonly bytes: Uint8Array;
  /** The heap block that `bytes` is part of. */
  readonly window: Uint8Array;
  /** Set on the first page after some that were not fetched. */
  readonly firstRow: number | undefined;
}

/** The page's bytes after any version 2 levels, checked and decompressed. */
export function pageBody(
  { header, bytes }: StoredPage,
  decompress: Decompress | undefined,
  blocks: Blocks,
): Uint8Array {
  check(header.checksum === undefined || crc32(bytes) === header.checksum >>> 0, 'a page does not match its checksum');
  const levelBytes = header.repetitionBytes + header.definitionBytes;
  check(levelBytes <= Math.min(bytes.length, header.plainBytes), "a page's levels are longer than the page");
  const stored = bytes.subarray(levelBytes);
  if (!decompress || !header.isCompressed) return stored;
  const body = blocks.allocate(header.plainBytes - levelBytes);
  check(body.length === 0 || decompress(stored, body), 'a page does not decompress to its stated size');
  return body;
}
