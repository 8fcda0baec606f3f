import { type Dirent, promises } from 'node:fs';
import { CoppiceError, yieldIfDue } from '@coppice/core';
import { checkLiesOn, childPath, parentPath, resolveLocation } from '../paths.ts';
import type { WritableStorage } from '../storage.ts';
import { mayBeLarge, readDirectory } from './directory.ts';
import { type DiskFile, pooledDisk } from './disk.ts';
import { diskError, isMissing, systemCode } from './errors.ts';
import { LocalStorage } from './local-storage.ts';
import { explainedError } from './missing-path.ts';

/** Another writer may prune an empty parent between two steps of `mkdir -p`. */
const MKDIR_ATTEMPTS = 4;
/** A small append is one write, and a large one pauses after each so many bytes. */
const WRITE_BYTES = 2 << 20;
/** Freeing the blocks of a larger file takes milliseconds, so that is done off this thread. */
const MOST_BYTES_FREED_AT_ONCE = 8 << 20;

export class WritableLocalStorage extends LocalStorage implements WritableStorage {
  readonly smallestAppend: number = 8 << 10;

  async isLink(path: string): Promise<boolean> {
    return (await this.statsOf(path, 'lstat'))?.isSymbolicLink() ?? false;
  }

  async makeDirectory(path: string): Promise<string | undefined> {
    checkLiesOn('a disk', path);
    for (let attempt = 1; ; attempt++) {
      try {
        const outermost = await this.disk.mkdir(path, { recursive: true });
        // On Windows it is spelled in the system's way.
        return outermost && resolveLocation(outermost.replace(/^\\\\\?\\/, ''));
      } catch (error) {
        if (systemCode(error) !== 'ENOENT' || attempt === MKDIR_ATTEMPTS)
          throw await explainedError(this.disk, error, 'create', path);
      }
    }
  }

  async append(path: string, parts: readonly Uint8Array[]): Promise<void> {
    try {
      const file = await this.disk.open(path, 'a');
      try {
        const size = parts.reduce((sum, part) => sum + part.length, 0);
        if (size > WRITE_BYTES) await writeInTurns(file, parts);
        else await file.writeFile(parts.length === 1 ? parts[0] : Buffer.concat(parts));
      } finally {
        await file.close();
      }
    } catch (error) {
      throw await explainedError(this.disk, error, 'write', path);
    }
  }

  finish(path: string, parts: readonly Uint8Array[]): Promise<void> {
    return this.append(path, parts);
  }

  /** It waits on any disk, so it always runs off this thread, and several can share a flush. */
  async sync(path: string): Promise<void> {
    const isWindows = process.platform === 'win32';
    try {
      const handle = await promises.open(path, isWindows ? 'r+' : 'r');
      await handle.sync().finally(() => handle.close());
    } catch (error) {
      // Windows and some network file systems cannot flush a directory.
      const cannotFlush = isWindows ? ['EISDIR', 'EPERM'] : ['EINVAL', 'ENOTSUP'];
      if (!isMissing(error) && !cannotFlush.includes(systemCode(error))) throw diskError(error, 'flush', path);
    }
  }

  async createIfAbsent(path: string, bytes: Uint8Array, copy?: string): Promise<boolean> {
    if (copy !== undefined) return this.#linkIfAbsent(path, copy);
    const draft = draftBeside(path);
    try {
      await this.append(draft, [bytes]);
      await this.sync(draft);
      return await this.#linkIfAbsent(path, draft);
    } finally {
      // A draft that stays is in nobody's way.
      await this.delete(draft).catch(() => undefined);
    }
  }

  async clear(path: string): Promise<void> {
    const blank = draftBeside(path);
    await this.append(blank, []);
    await this.move(blank, path);
  }

  async move(from: string, to: string): Promise<boolean> {
    try {
      await this.disk.rename(from, to);
      return true;
    } catch (error) {
      if (isMissing(error)) return false;
      throw diskError(error, `move ${from} to`, to);
    }
  }

  async delete(path: string): Promise<void> {
    try {
      const stats = await this.disk.lstat(path);
      if (stats) await (stats.size > MOST_BYTES_FREED_AT_ONCE ? pooledDisk : this.disk).unlink(path);
    } catch (error) {
      if (!isMissing(error)) throw diskError(error, 'delete', path);
    }
  }

  async deleteIfEmpty(directory: string): Promise<void> {
    try {
      await this.#removeDirectory(directory);
    } catch {
      // Whatever keeps it there, an empty directory does no harm.
    }
  }

  /** One entry at a time, since either form of `rm` holds the event loop on a tree of thousands. */
  async deleteTree(directory: string): Promise<void> {
    try {
      const entries: Dirent[] = [];
      const isDirectory = (await this.statsOf(directory, 'lstat'))?.isDirectory();
      if (isDirectory) await readDirectory(this.disk, directory, (entry) => entries.push(entry));
      for (const entry of entries) {
        const path = childPath(directory, entry.name);
        await (entry.isDirectory() ? this.deleteTree(path) : this.delete(path));
      }
      // If it fails, something has come meanwhile, or it is no directory.
      await this.#removeDirectory(directory).catch(() => this.disk.rm(directory, { recursive: true, force: true }));
    } catch (error) {
      if (!isMissing(error)) throw diskError(error, 'delete', directory);
    }
  }

  /** A hard link, because a file opened with O_EXCL would show before its contents do. */
  async #linkIfAbsent(path: string, source: string): Promise<boolean> {
    try {
      await this.disk.link(source, path);
      return true;
    } catch (error) {
      if (systemCode(error) === 'EEXIST') return false;
      if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(systemCode(error)))
        throw await explainedError(this.disk, error, 'create', path);
      const message = `Cannot create ${path}: its file system does not allow hard links, which a safe commit needs.`;
      const hint = 'Write to another disk, and copy the table from there.';
      throw new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, path, hint }, { cause: error });
    }
  }

  /** A directory keeps its size when it is emptied, and one that held 500,000 names takes 300 ms to remove. */
  async #removeDirectory(directory: string): Promise<void> {
    await (mayBeLarge(await this.disk.stat(directory)) ? pooledDisk : this.disk).rmdir(directory);
  }
}

async function writeInTurns(file: DiskFile, parts: readonly Uint8Array[]): Promise<void> {
  for (const part of parts) {
    for (let at = 0; at < part.length; at += WRITE_BYTES) {
      await yieldIfDue();
      await file.writeFile(part.subarray(at, at + WRITE_BYTES));
    }
  }
}

function draftBeside(path: string): string {
  return childPath(parentPath(path), `.${crypto.randomUUID()}`);
}
