import { internalError } from '../errors/common.ts';
import { BLOCK_PADDING, threadHeap } from './heap.ts';

/**
 * Memory for the life of one batch.
 *
 * Inside `withScratch`, the `new*` functions below hand out views of wasm memory that is reused as
 * soon as the scope ends. That keeps a pipeline in the CPU's cache, out of the garbage collector,
 * and within reach of the kernels. Outside any scope they give ordinary arrays.
 *
 * Two rules follow. Contents start unspecified, so write before you read. And whoever keeps a vector
 * beyond the call that delivered it must copy it with `own`.
 */

const SLAB_BYTES = 4 << 20;
/** Larger arrays are left to the garbage collector, because wasm memory never shrinks. */
const LARGEST_SCRATCH_ARRAY = 2 << 20;

/** Every slab of the open scopes, oldest first. */
let slabs: number[] = [];
let next = 0;
let limit = 0;
let active = false;
let largest = LARGEST_SCRATCH_ARRAY;

/** Runs synchronous work, then takes back all the scratch memory it used. Scopes nest. */
export function withScratch<T>(work: () => T): T {
  // It runs many times for each batch, so it allocates nothing.
  const slabsBefore = slabs.length;
  const nextBefore = next;
  const limitBefore = limit;
  const wasActive = active;
  active = true;
  try {
    return work();
  } finally {
    if (slabs.length > slabsBefore) freeSlabs(slabs.splice(slabsBefore));
    next = nextBefore;
    limit = limitBefore;
    active = wasActive;
  }
}

function freeSlabs(addresses: readonly number[]): void {
  for (const address of addresses) threadHeap().free(address);
}

/** Runs work whose arrays must outlive the current scope, such as filling a cache. */
export function withoutScratch<T>(work: () => T): T {
  const wasActive = active;
  active = false;
  try {
    return work();
  } finally {
    active = wasActive;
  }
}

/** Scratch memory that lasts until it is released, for what is needed across several batches. */
export class Arena {
  readonly #slabs: number[] = [];
  #next = 0;
  #limit = 0;
  readonly #largest: number;

  /** Work whose size is bounded can raise `largestArray`, and then leaves no garbage. */
  constructor(largestArray: number = LARGEST_SCRATCH_ARRAY) {
    this.#largest = largestArray;
  }

  /** Runs synchronous work whose arrays come from this arena. */
  fill<T>(work: () => T): T {
    const outer = { slabs, next, limit, active, largest };
    slabs = this.#slabs;
    next = this.#next;
    limit = this.#limit;
    active = true;
    largest = this.#largest;
    try {
      return work();
    } finally {
      this.#next = next;
      this.#limit = limit;
      ({ slabs, next, limit, active, largest } = outer);
    }
  }

  /** It may be filled again afterwards. */
  release(): void {
    freeSlabs(this.#slabs.splice(0));
    this.#next = 0;
    this.#limit = 0;
  }
}

/** The wasm address of `bytes` of scratch memory, with `BLOCK_PADDING` to spare after it. */
export function scratchAddress(bytes: number): number {
  if (!active) throw internalError('Scratch memory was requested outside withScratch.');
  const size = Math.ceil(bytes / 16) * 16 + BLOCK_PADDING;
  if (next + size > limit) {
    const slabSize = Math.max(SLAB_BYTES, size);
    next = threadHeap().allocate(slabSize);
    limit = next + slabSize;
    slabs.push(next);
  }
  next += size;
  return next - size;
}

export interface ArrayClass<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
}

function residentAllocator<T>(Class: ArrayClass<T>): (length: number) => T {
  return (length) => {
    const address = scratchAddress(length * Class.BYTES_PER_ELEMENT);
    return new Class(threadHeap().buffer, address, length);
  };
}

function allocator<T>(Class: ArrayClass<T>): (length: number) => T {
  const resident = residentAllocator(Class);
  return (length) => (active && length * Class.BYTES_PER_ELEMENT <= largest ? resident(length) : new Class(length));
}

export const newBytes: (length: number) => Uint8Array = allocator<Uint8Array>(Uint8Array);
export const newInt32s: (length: number) => Int32Array = allocator<Int32Array>(Int32Array);
export const newFloat64s: (length: number) => Float64Array = allocator<Float64Array>(Float64Array);
export const newInt64s: (length: number) => BigInt64Array = allocator<BigInt64Array>(BigInt64Array);

// These are in wasm memory whatever their size, so that a kernel can fill them. They need an open scope.
export const kernelBytes: (length: number) => Uint8Array = residentAllocator<Uint8Array>(Uint8Array);
export const kernelInt32s: (length: number) => Int32Array = residentAllocator<Int32Array>(Int32Array);
export const kernelFloat64s: (length: number) => Float64Array = residentAllocator<Float64Array>(Float64Array);
