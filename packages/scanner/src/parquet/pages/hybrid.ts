import { HYBRID_STATE_BYTES, kernelBytes, kernelInt32s, kernels } from '@coppice/core';
import { check } from '../errors.ts';
import type { Blocks } from './blocks.ts';

export function bitsFor(most: number): number {
  return 32 - Math.clz32(most);
}

/** Reads small integers from repeated and bit-packed runs, and refuses any above `most`. */
export class HybridDecoder {
  readonly #state: number;
  readonly #most: number;

  /** With `isBare` the bytes are one bit-packed run, without its header. */
  constructor(bytes: Uint8Array, width: number, most: number, blocks: Blocks, isBare = false) {
    check(width <= 32, 'values are packed in over 32 bits');
    this.#state = blocks.allocate(HYBRID_STATE_BYTES).byteOffset;
    this.#most = most;
    (isBare ? kernels().startPacked : kernels().startHybrid)(this.#state, bytes.byteOffset, bytes.length, width);
  }

  readWords(count: number): Int32Array {
    return this.#read(kernelInt32s(count));
  }

  /** For a width of up to 8 bits. `into` must be a whole block, since the kernel writes into the padding after it. */
  readBytes(count: number, into: Uint8Array = kernelBytes(count)): Uint8Array {
    return this.#read(into);
  }

  #read<T extends Uint8Array | Int32Array>(into: T): T {
    const isWhole = kernels().readHybrid(this.#state, into.byteOffset, into.BYTES_PER_ELEMENT, into.length, this.#most);
    check(isWhole, 'levels or codes end early or are out of range');
    return into;
  }

  /** Passes over `count` values if one run shows them all to be the highest. */
  skipRunOfMost(count: number): boolean {
    return kernels().skipRunOf(this.#state, count, this.#most) === 1;
  }
}

/** Splits off bytes that begin with their own length. */
export function lengthPrefixed(bytes: Uint8Array): [Uint8Array, Uint8Array] {
  check(bytes.length >= 4, 'a page ends early');
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  check(end <= bytes.length, 'a page ends early');
  return [bytes.subarray(4, end), bytes.subarray(end)];
}
