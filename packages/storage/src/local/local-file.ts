import { constants, type Stats } from 'node:fs';
import { internalError } from '@coppice/core';
import { checkLiesOn } from '../paths.ts';
import type { ReadableFile } from '../storage.ts';
import type { Disk, DiskFile } from './disk.ts';
import { diskError, endedEarly, notAFile } from './errors.ts';
import { explainedError } from './missing-path.ts';

/** Without O_NONBLOCK, opening a named pipe would wait for a writer. It has no effect on a regular file. */
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
/** Node takes the length of one read as a 32-bit integer. */
const LARGEST_READ = 1 << 30;

export class LocalFile implements ReadableFile {
  readonly path: string;
  readonly size: number;
  readonly version: string;
  #file: DiskFile | undefined;

  static async open(disk: Disk, path: string): Promise<LocalFile> {
    checkLiesOn('a disk', path);
    let file: DiskFile | undefined;
    try {
      file = await disk.open(path, OPEN_FLAGS);
      const stats = await file.stat();
      if (!stats.isFile()) throw notAFile(path);
      return new LocalFile(path, file, stats);
    } catch (error) {
      release(file);
      throw await explainedError(disk, error, 'open', path);
    }
  }

  private constructor(path: string, file: DiskFile, stats: Stats) {
    this.path = path;
    this.size = stats.size;
    this.version = versionOf(stats);
    this.#file = file;
  }

  async read(position: number, into: Uint8Array): Promise<void> {
    try {
      for (let filled = 0; filled < into.length; ) {
        const length = Math.min(into.length - filled, LARGEST_READ);
        const { bytesRead } = await this.#open.read(into, filled, length, position + filled);
        if (bytesRead === 0) throw endedEarly(this.path, position + into.length);
        filled += bytesRead;
      }
    } catch (error) {
      throw diskError(error, 'read', this.path);
    }
  }

  async hasChanged(): Promise<boolean> {
    return this.#file !== undefined && versionOf(await this.#file.stat()) !== this.version;
  }

  close(): void {
    release(this.#file);
    this.#file = undefined;
  }

  get #open(): DiskFile {
    if (this.#file === undefined) throw internalError(`${this.path} was read after it was closed.`);
    return this.#file;
  }
}

/** Nothing is lost if a file that was only read fails to close, so nobody waits for it. */
function release(file: DiskFile | undefined): void {
  file?.close()?.catch(() => undefined);
}

function versionOf({ size, mtimeMs, ino }: Stats): string {
  return `${size}-${mtimeMs}-${ino}`;
}
