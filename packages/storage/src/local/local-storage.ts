import { lstatSync, type Stats, statSync } from 'node:fs';
import { yieldIfDue } from '@coppice/core';
import { globIn } from '../glob.ts';
import type { Entry, ReadableFile, Stat, Storage } from '../storage.ts';
import { listDirectory } from './directory.ts';
import { diskError, isMissing } from './errors.ts';
import { LocalFile } from './local-file.ts';

/** Its two calls that may take many turns can be given a signal. */
export interface Disk extends Storage {
  list(directory: string, entersAll?: boolean, signal?: AbortSignal): Promise<Entry[]>;
  glob(pattern: string, check?: (path: string) => void, signal?: AbortSignal): Promise<string[]>;
}

/**
 * The local disk. Its calls are synchronous inside, because a trip through Node's thread pool costs
 * several times what a cached read does. Callers keep the event loop alive with `yieldIfDue`.
 */
export const localStorage: Disk = { list, stat, open, readAll, glob };

/** The same disk, on which the signal ends a long listing. */
export function stoppedBy<Kind extends Disk>(disk: Kind, signal: AbortSignal | undefined): Kind {
  if (signal === undefined) return disk;
  const stoppable: Pick<Storage, 'list' | 'glob'> = {
    list: (directory, entersAll) => disk.list(directory, entersAll, signal),
    glob: (pattern, check) => disk.glob(pattern, check, signal),
  };
  return Object.assign(Object.create(disk), stoppable);
}

function list(directory: string, _entersAll?: boolean, signal?: AbortSignal): Promise<Entry[]> {
  return listDirectory(directory, signal);
}

async function stat(path: string): Promise<Stat | undefined> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return (
      stats &&
      (stats.isDirectory()
        ? { kind: 'directory', size: 0 }
        : { kind: 'file', size: stats.size, modified: stats.mtimeMs })
    );
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw diskError(error, 'read', path);
  }
}

async function open(path: string): Promise<ReadableFile> {
  return new LocalFile(path);
}

/** Reading pauses after each so many bytes. */
const READ_BYTES = 2 << 20;

async function readAll(path: string): Promise<Uint8Array> {
  const file = new LocalFile(path);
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

function glob(pattern: string, check?: (path: string) => void, signal?: AbortSignal): Promise<string[]> {
  return globIn({ list: (directory) => listDirectory(directory, signal), exists }, pattern, check, signal);
}

/** A broken link does, since it may stand for lost data. */
async function exists(path: string): Promise<boolean> {
  return entryStats(path) !== undefined;
}

/** Of a link itself, and not of what it leads to. */
export function entryStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw diskError(error, 'read', path);
  }
}
