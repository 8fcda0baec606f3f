import type { Stats } from 'node:fs';
import { yieldIfDue } from '@coppice/core';
import { globIn, type Searched } from '../glob.ts';
import { checkLiesOn } from '../paths.ts';
import type { Entry, ReadableFile, Stat, Storage } from '../storage.ts';
import { listDirectory } from './directory.ts';
import type { Disk } from './disk.ts';
import { diskError, isMissing } from './errors.ts';
import { LocalFile } from './local-file.ts';
import { explainedError } from './missing-path.ts';

/** Reading pauses after each so many bytes. */
const READ_BYTES = 2 << 20;

export class LocalStorage implements Storage {
  protected readonly disk: Disk;
  readonly #signal: AbortSignal | undefined;

  /** The signal ends a long listing. */
  constructor(disk: Disk, signal: AbortSignal | undefined) {
    this.disk = disk;
    this.#signal = signal;
  }

  async list(directory: string): Promise<Entry[]> {
    checkLiesOn('a disk', directory);
    try {
      return await listDirectory(this.disk, directory, this.#signal);
    } catch (error) {
      throw await explainedError(this.disk, error, 'list', directory);
    }
  }

  async stat(path: string): Promise<Stat | undefined> {
    const stats = await this.statsOf(path, 'stat');
    if (stats?.isDirectory()) return { kind: 'directory', size: 0 };
    return stats && { kind: 'file', size: stats.size, modified: stats.mtimeMs };
  }

  open(path: string): Promise<ReadableFile> {
    return LocalFile.open(this.disk, path);
  }

  async readAll(path: string): Promise<Uint8Array> {
    const file = await LocalFile.open(this.disk, path);
    try {
      const bytes = new Uint8Array(file.size);
      for (let at = 0; at < bytes.length; at += READ_BYTES) {
        if (at > 0) await yieldIfDue();
        await file.read(at, bytes.subarray(at, at + READ_BYTES));
      }
      return bytes;
    } finally {
      file.close();
    }
  }

  glob(pattern: string, check?: (path: string) => Promise<void>): Promise<string[]> {
    const searched: Searched = {
      list: (directory) => this.list(directory),
      // A broken link does, since it may stand for lost data.
      exists: async (path) => (await this.statsOf(path, 'lstat')) !== undefined,
    };
    return globIn(searched, pattern, check, this.#signal);
  }

  /** With `lstat`, of a link itself and not of what it leads to. */
  protected async statsOf(path: string, call: 'stat' | 'lstat'): Promise<Stats | undefined> {
    checkLiesOn('a disk', path);
    try {
      return await this.disk[call](path);
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw diskError(error, 'read', path);
    }
  }
}
