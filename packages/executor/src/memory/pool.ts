import { totalmem } from 'node:os';

/** Half of what the machine, or the container if that is less, has. */
export function defaultMemoryLimit(): number {
  return Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2);
}

/**
 * A connection's memory limit, shared by its queries. Half is for rows that wait between pipelines and for broadcast
 * tables, first come first served. The other half is for the threads to work in, and is split evenly.
 * Nobody ever waits for memory: whoever is refused goes to disk.
 */
export class MemoryPool {
  readonly limit: number;
  /** The bytes reserved. */
  held = 0;
  /** The queries that are sorting, grouping, joining or writing. */
  readonly users = new Set<object>();

  constructor(limit: number = defaultMemoryLimit()) {
    this.limit = limit;
  }

  hasRoomFor(bytes: number): boolean {
    return this.held + bytes <= this.limit / 2;
  }

  get workBytesPerUser(): number {
    return this.limit / 2 / Math.max(1, this.users.size);
  }
}
