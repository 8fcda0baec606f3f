import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { internalError } from '@coppice/core';
import type { ReadableFile } from '../storage.ts';
import { diskError, endedEarly, notAFile } from './errors.ts';

/** Without O_NONBLOCK, opening a named pipe would wait for a writer. It has no effect on a regular file. */
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
/** Node takes the length of one read as a 32-bit integer. */
const LARGEST_READ = 1 << 30;

export class LocalFile implements ReadableFile {
  readonly path: string;
  readonly size: number;
  readonly version: string;
  #descriptor: number | undefined;

  constructor(path: string) {
    this.path = path;
    try {
      this.#descriptor = openSync(path, OPEN_FLAGS);
      const stats = fstatSync(this.#descriptor);
      if (!stats.isFile()) throw notAFile(path);
      this.size = stats.size;
      this.version = versionOf(stats);
    } catch (error) {
      this.close();
      throw diskError(error, 'open', path);
    }
  }

  async read(position: number, into: Uint8Array): Promise<void> {
    if (this.#descriptor === undefined) throw internalError(`${this.path} was read after it was closed.`);
    try {
      for (let filled = 0; filled < into.length; ) {
        const length = Math.min(into.length - filled, LARGEST_READ);
        const count = readSync(this.#descriptor, into, filled, length, position + filled);
        if (count === 0) throw endedEarly(this.path, position + into.length);
        filled += count;
      }
    } catch (error) {
      throw diskError(error, 'read', this.path);
    }
  }

  hasChanged(): boolean {
    return this.#descriptor !== undefined && versionOf(fstatSync(this.#descriptor)) !== this.version;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

function versionOf({ size, mtimeMs, ino }: Stats): string {
  return `${size}-${mtimeMs}-${ino}`;
}
