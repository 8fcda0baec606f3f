import { kernelInt32s, kernels, unsupported } from '@coppice/core';
import type { Stored } from '../columns/stored-vector.ts';
import { check } from '../errors.ts';
import { MAX_PAGE_BYTES } from '../limits.ts';
import type { Encoding } from '../metadata/format.ts';
import type { FileLeaf } from '../schema/file-schema.ts';
import type { Blocks } from './blocks.ts';
import { HybridDecoder, lengthPrefixed } from './hybrid.ts';

/** Gives the next `count` values of a page. */
export type StoredReader = (count: number) => Stored;

const ENDS_EARLY = 'a page has fewer values than it says';

/** `total` gives the number of values in the page, which the encodings that decode it whole need. */
export function storedReader(
  encoding: Encoding | undefined,
  bytes: Uint8Array,
  { physical, width }: FileLeaf,
  total: () => number,
  blocks: Blocks,
): StoredReader {
  const isVariable = physical === 'BYTE_ARRAY';
  if (physical === 'BOOLEAN' && (encoding === 'PLAIN' || encoding === 'RLE')) {
    return booleans(
      new HybridDecoder(encoding === 'RLE' ? lengthPrefixed(bytes)[0] : bytes, 1, 1, blocks, encoding === 'PLAIN'),
    );
  }
  if (encoding === 'PLAIN') return isVariable ? lengthPrefixedValues(bytes) : fixedWidth(bytes, width);
  if (encoding === 'BYTE_STREAM_SPLIT' && width > 0) return fixedWidth(joinStreams(bytes, width, blocks), width);
  if (encoding === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64')) {
    return fixedWidth(deltas(bytes, total(), width, blocks)[0], width);
  }
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && isVariable) return atOffsets(...deltaLengths(bytes, total(), blocks));
  if (encoding === 'DELTA_BYTE_ARRAY' && (isVariable || physical === 'FIXED_LEN_BYTE_ARRAY')) {
    const [joined, offsets] = sharedPrefixes(bytes, total(), blocks);
    return isVariable ? atOffsets(joined, offsets) : fixedWidth(joined, width);
  }
  throw unsupported(
    `the Parquet encoding ${encoding ?? 'that this file uses'} for ${physical}`,
    undefined,
    'Rewrite the file.',
  );
}

function booleans(decoder: HybridDecoder): StoredReader {
  return (length) => ({ bytes: decoder.readBytes(length), length });
}

function fixedWidth(bytes: Uint8Array, width: number): StoredReader {
  let position = 0;
  return (length) => {
    const start = position;
    position += length * width;
    check(position <= bytes.length, ENDS_EARLY);
    return { bytes: bytes.subarray(start, position), length };
  };
}

function lengthPrefixedValues(bytes: Uint8Array): StoredReader {
  let position = 0;
  return (length) => {
    check(4 * length <= bytes.length - position, ENDS_EARLY);
    const ranges = { starts: kernelInt32s(length), ends: kernelInt32s(length) };
    position = kernels().splitByteArrays(
      bytes.byteOffset,
      bytes.length,
      position,
      length,
      ranges.starts.byteOffset,
      ranges.ends.byteOffset,
    );
    check(position >= 0, ENDS_EARLY);
    return { bytes, length, ranges };
  };
}

function atOffsets(bytes: Uint8Array, offsets: Int32Array): StoredReader {
  let next = 0;
  return (length) => {
    const start = next;
    next += length;
    check(next < offsets.length, ENDS_EARLY);
    return {
      bytes,
      length,
      ranges: { starts: offsets.subarray(start, next), ends: offsets.subarray(start + 1, next + 1) },
    };
  };
}

function joinStreams(streams: Uint8Array, width: number, blocks: Blocks): Uint8Array {
  check(streams.length % width === 0, 'byte streams differ in length');
  const count = streams.length / width;
  const joined = blocks.allocate(streams.length);
  for (let byte = 0; byte < width; byte++) {
    for (let from = byte * count, to = byte; to < joined.length; from++, to += width) joined[to] = streams[from];
  }
  return joined;
}

/** The integers, and the bytes after their encoding. */
function deltas(bytes: Uint8Array, count: number, width: number, blocks: Blocks): [Uint8Array, Uint8Array] {
  const values = blocks.allocate(count * width);
  const used = kernels().decodeDeltas(bytes.byteOffset, bytes.length, values.byteOffset, count, width);
  check(used >= 0, 'delta-encoded values are malformed');
  return [values, bytes.subarray(used)];
}

function deltaSizes(bytes: Uint8Array, count: number, blocks: Blocks): [Int32Array, Uint8Array] {
  const [values, after] = deltas(bytes, count, 4, blocks);
  return [new Int32Array(values.buffer, values.byteOffset, count), after];
}

function offsetsOf(count: number, sizeAt: (row: number) => number, most: number, blocks: Blocks): Int32Array {
  const offsets = blocks.int32s(count + 1);
  offsets[0] = 0;
  for (let row = 0; row < count; row++) {
    const size = sizeAt(row);
    check(size >= 0 && size <= most - offsets[row], 'a length is out of range');
    offsets[row + 1] = offsets[row] + size;
  }
  return offsets;
}

function deltaLengths(bytes: Uint8Array, count: number, blocks: Blocks): [Uint8Array, Int32Array] {
  const [lengths, data] = deltaSizes(bytes, count, blocks);
  return [data, offsetsOf(count, (row) => lengths[row], data.length, blocks)];
}

/** Each value is the start of the one before it, then a suffix of its own. */
function sharedPrefixes(bytes: Uint8Array, count: number, blocks: Blocks): [Uint8Array, Int32Array] {
  const [prefixes, after] = deltaSizes(bytes, count, blocks);
  const [suffixes, suffixOffsets] = deltaLengths(after, count, blocks);
  const suffixSize = (row: number): number => suffixOffsets[row + 1] - suffixOffsets[row];
  const offsets = offsetsOf(count, (row) => prefixes[row] + suffixSize(row), MAX_PAGE_BYTES, blocks);
  const joined = blocks.allocate(offsets[count]);
  const { copyBytes } = kernels();
  for (let row = 0; row < count; row++) {
    const previous = offsets[Math.max(0, row - 1)];
    check(
      prefixes[row] >= 0 && prefixes[row] <= offsets[row] - previous,
      'a prefix is longer than the value before it',
    );
    const target = joined.byteOffset + offsets[row];
    copyBytes(target, joined.byteOffset + previous, prefixes[row]);
    copyBytes(target + prefixes[row], suffixes.byteOffset + suffixOffsets[row], suffixSize(row));
  }
  return [joined, offsets];
}
