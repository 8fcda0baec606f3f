import {
  closeSync,
  type Dirent,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  promises,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { CoppiceError, yieldIfDue } from '@coppice/core';
import { childPath, parentPath, resolveLocation } from '../paths.ts';
import type { WritableStorage } from '../storage.ts';
import { mayBeLarge, readDirectory } from './directory.ts';
import { diskError, isMissing, systemCode } from './errors.ts';
import { type Disk, entryStats, localStorage } from './local-storage.ts';

export const writableLocalStorage: WritableStorage & Disk = {
  ...localStorage,
  smallestAppend: 8 << 10,
  isLink,
  makeDirectory,
  append,
  finish: append,
  sync,
  createIfAbsent,
  clear,
  move,
  delete: deleteFile,
  deleteIfEmpty,
  deleteTree,
};

async function isLink(path: string): Promise<boolean> {
  return entryStats(path)?.isSymbolicLink() ?? false;
}

/** Another writer may prune an empty parent between two steps of `mkdir -p`. */
const MKDIR_ATTEMPTS = 4;

async function makeDirectory(path: string): Promise<string | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      const outermost = mkdirSync(path, { recursive: true });
      // On Windows it is spelled in the system's way.
      return outermost && resolveLocation(outermost.replace(/^\\\\\?\\/, ''));
    } catch (error) {
      if (systemCode(error) !== 'ENOENT' || attempt === MKDIR_ATTEMPTS) throw diskError(error, 'create', path);
    }
  }
}

/** A small append is one write, and a large one pauses after each so many bytes. */
const WRITE_BYTES = 2 << 20;

async function append(path: string, parts: readonly Uint8Array[]): Promise<void> {
  try {
    const descriptor = openSync(path, 'a');
    try {
      const size = parts.reduce((sum, part) => sum + part.length, 0);
      if (size > WRITE_BYTES) await writeInTurns(descriptor, parts);
      else writeFileSync(descriptor, parts.length === 1 ? parts[0] : Buffer.concat(parts));
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw diskError(error, 'write', path);
  }
}

async function writeInTurns(descriptor: number, parts: readonly Uint8Array[]): Promise<void> {
  for (const part of parts) {
    for (let at = 0; at < part.length; at += WRITE_BYTES) {
      await yieldIfDue();
      writeFileSync(descriptor, part.subarray(at, at + WRITE_BYTES));
    }
  }
}

/** The one call that waits on the disk, so it runs off this thread and several can share a flush. */
async function sync(path: string): Promise<void> {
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

async function createIfAbsent(path: string, bytes: Uint8Array, copy?: string): Promise<boolean> {
  if (copy !== undefined) return linkIfAbsent(path, copy);
  const draft = draftBeside(path);
  try {
    await append(draft, [bytes]);
    await sync(draft);
    return linkIfAbsent(path, draft);
  } finally {
    // A draft that stays is in nobody's way.
    await deleteFile(draft).catch(() => undefined);
  }
}

async function clear(path: string): Promise<void> {
  const blank = draftBeside(path);
  await append(blank, []);
  await move(blank, path);
}

function draftBeside(path: string): string {
  return childPath(parentPath(path), `.${crypto.randomUUID()}`);
}

/** A hard link, because a file opened with O_EXCL would show before its contents do. */
function linkIfAbsent(path: string, source: string): boolean {
  try {
    linkSync(source, path);
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false;
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(systemCode(error))) throw diskError(error, 'create', path);
    const message = `Cannot create ${path}: its file system does not allow hard links, which a safe commit needs.`;
    const hint = 'Write to another disk, and copy the table from there.';
    throw new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, path, hint }, { cause: error });
  }
}

async function move(from: string, to: string): Promise<boolean> {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (isMissing(error)) return false;
    throw diskError(error, `move ${from} to`, to);
  }
}

/** Freeing the blocks of a larger file takes milliseconds, so that is done off this thread. */
const MOST_BYTES_FREED_AT_ONCE = 8 << 20;

async function deleteFile(path: string): Promise<void> {
  try {
    if (lstatSync(path).size > MOST_BYTES_FREED_AT_ONCE) await promises.unlink(path);
    else unlinkSync(path);
  } catch (error) {
    if (!isMissing(error)) throw diskError(error, 'delete', path);
  }
}

async function deleteIfEmpty(directory: string): Promise<void> {
  try {
    await removeDirectory(directory);
  } catch {
    // Whatever keeps it there, an empty directory does no harm.
  }
}

/** A directory keeps its size when it is emptied, and one that held 500,000 names takes 300 ms to remove. */
async function removeDirectory(directory: string): Promise<void> {
  if (mayBeLarge(directory)) await promises.rmdir(directory);
  else rmdirSync(directory);
}

/** One entry at a time, since either form of `rm` holds the event loop on a tree of thousands. */
async function deleteTree(directory: string): Promise<void> {
  try {
    const entries: Dirent[] = [];
    if (entryStats(directory)?.isDirectory()) await readDirectory(directory, (entry) => entries.push(entry), undefined);
    for (const entry of entries) {
      await yieldIfDue();
      await (entry.isDirectory() ? deleteTree : deleteFile)(childPath(directory, entry.name));
    }
    await removeDirectory(directory).catch(() => {
      // Something has come meanwhile, or it is no directory.
      rmSync(directory, { recursive: true, force: true });
    });
  } catch (error) {
    if (!isMissing(error)) throw diskError(error, 'delete', directory);
  }
}
