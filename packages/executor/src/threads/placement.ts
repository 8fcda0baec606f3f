import { Arena, copyInto, scratchAddress, threadHeap } from '@coppice/core';
import type { Shared } from '../memory/vault.ts';

// Copies of plain data whose typed arrays lie where they are needed.

export function shared<Data>(data: Data): Shared<Data> {
  let size = 0;
  withArrays(data, (array) => {
    size += aligned(array.byteLength);
    return array;
  });
  const buffer = new SharedArrayBuffer(size);
  const contents = withArrays(data, (array) => {
    size -= aligned(array.byteLength);
    return copyAt(array, buffer, size);
  });
  return { bytes: buffer.byteLength, contents };
}

export function aligned(bytes: number): number {
  return 8 * Math.ceil(bytes / 8);
}

/** A larger array would not stay in the CPU's cache, so a copy on each thread would gain nothing. */
const LARGEST_PINNED = 4 << 20;

/** What a lane keeps in its thread's heap, where the kernels can reach it, until the lane is closed. */
export class Pins {
  readonly #arenas: Arena[] = [];
  readonly #pinned = this.newArena();

  /** Moves the small arrays in. */
  pin<Data>(data: Data): Data {
    return withArrays(data, (array) => {
      if (array.byteLength > LARGEST_PINNED) return array;
      const address = this.#pinned.fill(() => scratchAddress(array.byteLength));
      return copyAt(array, threadHeap().buffer, address);
    });
  }

  newArena(largestArray?: number): Arena {
    const arena = new Arena(largestArray);
    this.#arenas.push(arena);
    return arena;
  }

  close(): void {
    for (const arena of this.#arenas) arena.release();
  }
}

type TypedArray = Uint8Array | Int32Array | Float64Array | BigInt64Array;

function copyAt(array: TypedArray, buffer: ArrayBufferLike, offset: number): TypedArray {
  copyInto(new Uint8Array(buffer), array, offset);
  return Reflect.construct(array.constructor, [buffer, offset, array.length]);
}

/** The casts hold because only arrays are replaced, each by one of its own class. */
function withArrays<Data>(data: Data, replace: (array: TypedArray) => TypedArray): Data {
  const visit = (value: unknown): unknown => {
    if (ArrayBuffer.isView(value)) return replace(value as TypedArray);
    if (Array.isArray(value)) return value.map(visit);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, visit(each)]));
  };
  return visit(data) as Data;
}
