import { bytesOf, copyInto } from '@coppice/core';

/** Memory that reaches any thread without a copy. */
export interface SharedBlock {
  readonly bytes: number;
  /** On the calling thread, a `Vault` makes this a getter. Read it afresh for each use, or it cannot be freed at once. */
  readonly buffer: SharedArrayBuffer;
}

const ALIGNMENT = 8;

/** Lays arrays out, and then copies them into one block. */
export class BlockBuilder {
  readonly #parts: { readonly array: ArrayBufferView; readonly position: number }[] = [];
  #size = 0;

  /** Gives the position of `gap` bytes of zeros, which the array follows. */
  put(array: ArrayBufferView, gap = 0): number {
    const position = ALIGNMENT * Math.ceil((this.#size + gap) / ALIGNMENT);
    this.#parts.push({ array, position });
    this.#size = position + array.byteLength;
    return position - gap;
  }

  build(): SharedBlock {
    const target = new Uint8Array(new SharedArrayBuffer(this.#size));
    for (const { array, position } of this.#parts) copyInto(target, bytesOf(array), position);
    return { bytes: this.#size, buffer: target.buffer };
  }
}
