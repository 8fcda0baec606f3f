import { CoppiceError } from '../errors/coppice-error.ts';
import { countWhile } from '../types/search.ts';

const PAGE_BYTES = 65_536;
/** Two GiB, so that an address is always a positive 32-bit integer. */
const MAX_PAGES = 32_768;
/** The kernels' own tables and stack lie below this address. */
const HEAP_START = 4 * PAGE_BYTES;
const ALIGNMENT = 64;
/** Room after each block, so that a kernel may load and store whole SIMD words past its last byte. */
export const BLOCK_PADDING = 64;

interface Extent {
  start: number;
  size: number;
}

/**
 * A thread's wasm memory, handed out in blocks.
 * The memory is declared shared although no other thread sees it: growing a shared memory leaves
 * existing views intact, where growing a private one would empty every vector that points into it.
 */
export class Heap {
  readonly memory = new WebAssembly.Memory({ initial: HEAP_START / PAGE_BYTES, maximum: MAX_PAGES, shared: true });
  /** Covers every block handed out so far. */
  buffer: ArrayBufferLike = this.memory.buffer;
  readonly #buffers = new WeakSet<ArrayBufferLike>([this.buffer]);
  /** In address order. An old Map would leave a dead table at each deletion, which only a full collection frees. */
  readonly #blocks: Extent[] = [];
  /** In address order, and never adjacent to each other or to `#top`. */
  readonly #gaps: Extent[] = [];
  #top = HEAP_START;

  /** The address of an uninitialised block, which stays until it is freed. */
  allocate(bytes: number): number {
    const size = Math.ceil((bytes + BLOCK_PADDING) / ALIGNMENT) * ALIGNMENT;
    const address = this.#takeGap(size) ?? this.#extend(size);
    this.#blocks.splice(placeIn(this.#blocks, address), 0, { start: address, size });
    return address;
  }

  free(address: number): void {
    const place = placeIn(this.#blocks, address);
    if (this.#blocks.at(place)?.start !== address) return;
    const [gap] = this.#blocks.splice(place, 1);
    const gaps = this.#gaps;
    let at = placeIn(gaps, address);
    if (at < gaps.length && gaps[at].start === address + gap.size) gap.size += gaps.splice(at, 1)[0].size;
    if (at > 0 && gaps[at - 1].start + gaps[at - 1].size === address) {
      const [before] = gaps.splice(--at, 1);
      gap.start = before.start;
      gap.size += before.size;
    }
    if (gap.start + gap.size === this.#top) this.#top = gap.start;
    else gaps.splice(at, 0, gap);
  }

  bytesAt(address: number, length: number): Uint8Array {
    return new Uint8Array(this.buffer, address, length);
  }

  /** Whether a kernel can reach the view, at its `byteOffset`. */
  holds({ buffer }: ArrayBufferView): boolean {
    return buffer === this.buffer || this.#buffers.has(buffer);
  }

  get blocksInUse(): number {
    return this.#blocks.length;
  }

  #takeGap(size: number): number | undefined {
    const at = this.#gaps.findIndex((gap) => gap.size >= size);
    if (at < 0) return undefined;
    const gap = this.#gaps[at];
    gap.start += size;
    gap.size -= size;
    if (gap.size === 0) this.#gaps.splice(at, 1);
    return gap.start - size;
  }

  #extend(size: number): number {
    const pagesNeeded = Math.ceil((this.#top + size) / PAGE_BYTES);
    if (!(pagesNeeded <= MAX_PAGES)) throw heapExhausted(size);
    const pages = this.buffer.byteLength / PAGE_BYTES;
    if (pagesNeeded > pages) {
      this.memory.grow(Math.min(MAX_PAGES, Math.max(pagesNeeded, 2 * pages)) - pages);
      this.buffer = this.memory.buffer;
      this.#buffers.add(this.buffer);
    }
    this.#top += size;
    return this.#top - size;
  }
}

function placeIn(extents: readonly Extent[], address: number): number {
  return countWhile(extents.length, (i) => extents[i].start < address);
}

function heapExhausted(size: number): CoppiceError {
  return new CoppiceError({
    code: 'UNABLE_TO_ACQUIRE_MEMORY',
    message: `A block of ${size} bytes does not fit in the 2 GiB that a thread has for decoding.`,
    hint: 'Read fewer columns at once, or rewrite the data with smaller pages.',
  });
}

let heap: Heap | undefined;

/** This thread's heap, created on first use so that planning alone reserves nothing. */
export function threadHeap(): Heap {
  heap ??= new Heap();
  return heap;
}
