import { kernels, unsupported } from '@coppice/core';
import { Malformed } from '../errors.ts';
import type { Codec } from '../metadata/format.ts';

/** Fills `output` exactly, or gives false. Both are in the heap. */
export type Decompress = (input: Uint8Array, output: Uint8Array) => boolean;

/** Undefined when pages are stored as they are. Codecs outside our kernels load on first use. */
export async function decompressorFor(codec: Codec | undefined): Promise<Decompress | undefined> {
  switch (codec) {
    case 'UNCOMPRESSED':
      return undefined;
    case 'SNAPPY':
      return viaKernel('decompressSnappy');
    case 'ZSTD':
      return viaKernel('decompressZstd');
    case 'LZ4_RAW':
      return lz4Block;
    case 'LZ4':
      // Writers disagreed on whether this codec has Hadoop's framing.
      return (input, output) => lz4Frames(input, output) || lz4Block(input, output);
    case 'GZIP':
    case 'BROTLI': {
      const { gunzipSync, brotliDecompressSync } = await import('node:zlib');
      const inflate = codec === 'GZIP' ? gunzipSync : brotliDecompressSync;
      return viaLibrary((input, size) => inflate(input, { maxOutputLength: size, chunkSize: Math.max(size, 64) }));
    }
    default:
      throw unsupported(
        `the Parquet codec ${codec ?? 'that this file uses'}`,
        undefined,
        'Rewrite the file with Snappy or Zstandard.',
      );
  }
}

function viaKernel(name: 'decompressLz4' | 'decompressSnappy' | 'decompressZstd'): Decompress {
  return (input, output) => kernels()[name](input.byteOffset, input.length, output.byteOffset, output.length) === 1;
}

function viaLibrary(decompress: (input: Uint8Array, size: number) => Uint8Array): Decompress {
  return (input, output) => {
    try {
      const result = decompress(input, output.length);
      if (result.length === output.length) output.set(result);
      return result.length === output.length;
    } catch (cause) {
      throw new Malformed('a page does not decompress', { cause });
    }
  };
}

const lz4Block = viaKernel('decompressLz4');

/** Each frame is its two sizes, big-endian, and a block. */
function lz4Frames(input: Uint8Array, output: Uint8Array): boolean {
  const view = new DataView(input.buffer, input.byteOffset, input.length);
  let [from, to] = [0, 0];
  while (from + 8 <= input.length) {
    const [size, end] = [view.getUint32(from), from + 8 + view.getUint32(from + 4)];
    if (end > input.length || to + size > output.length) return false;
    if (!lz4Block(input.subarray(from + 8, end), output.subarray(to, to + size))) return false;
    [from, to] = [end, to + size];
  }
  return from === input.length && to === output.length;
}
