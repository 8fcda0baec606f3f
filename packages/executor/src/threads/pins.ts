import { Arena, copyInto, scratchAddress, threadHeap } from '@coppice/core';
import { isTypedArray, replacingParts } from '../memory/plain-data.ts';

/** A larger array would not stay in the CPU's cache, so a copy on each thread would gain nothing. */
const LARGEST_PINNED = 4 << 20;

/** What a lane keeps in its thread's heap, where the kernels can reach it, until the lane is closed. */
export class Pins {
  readonly #arenas: Arena[] = [];
  readonly #pinned = this.newArena();

  /** Moves the small arrays in. The cast holds because each is replaced by one of its own class. */
  pin<Data>(data: Data): Data {
    return replacingParts(data, (array) => {
      if (!isTypedArray(array)) return undefined;
      if (array.byteLength > LARGEST_PINNED) return array;
      const address = this.#pinned.fill(() => scratchAddress(array.byteLength));
      const { buffer } = threadHeap();
      copyInto(new Uint8Array(buffer), array, address);
      return Reflect.construct(array.constructor, [buffer, address, array.length]);
    }) as Data;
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
