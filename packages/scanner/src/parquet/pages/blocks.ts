import { Arena, threadHeap } from '@coppice/core';

/** Heap blocks with one owner, so that all can be freed at once whatever went wrong. */
export class Blocks {
  readonly #addresses = new Set<number>();
  #arena: Arena | undefined;

  allocate(length: number): Uint8Array {
    const heap = threadHeap();
    const address = heap.allocate(length);
    this.#addresses.add(address);
    return heap.bytesAt(address, length);
  }

  int32s(length: number): Int32Array {
    const { buffer, byteOffset } = this.allocate(4 * length);
    return new Int32Array(buffer, byteOffset, length);
  }

  /** Runs work whose scratch arrays last as long as the blocks do. */
  fill<T>(work: () => T): T {
    this.#arena ??= new Arena();
    return this.#arena.fill(work);
  }

  free(block: Uint8Array): void {
    if (this.#addresses.delete(block.byteOffset)) threadHeap().free(block.byteOffset);
  }

  freeAll(): void {
    for (const address of this.#addresses) threadHeap().free(address);
    this.#addresses.clear();
    this.#arena?.release();
  }
}
