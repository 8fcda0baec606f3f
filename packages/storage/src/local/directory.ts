import { type Dir, type Dirent, existsSync, opendirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { inTurns, type Steps } from '@coppice/core';
import { childPath, parentPath } from '../paths.ts';
import type { Entry, EntryKind } from '../storage.ts';
import { diskError } from './errors.ts';

const MOST_NAMES_READ_AT_ONCE = 4096;
const BLOCK_BYTES = 4096;
const LEAST_BYTES_PER_NAME = 16;
const NAMES_PER_READ = 256;

export async function listDirectory(directory: string, signal: AbortSignal | undefined): Promise<Entry[]> {
  const entries: Entry[] = [];
  const add = (entry: Dirent): void => {
    const kind = entry.isDirectory() ? 'directory' : entry.isFile() ? 'file' : linkKind(directory, entry);
    if (kind !== undefined) entries.push({ name: entry.name, kind });
  };
  try {
    const reading = readDirectory(directory, add, signal);
    if (reading) await reading;
    return entries;
  } catch (error) {
    throw diskError(error, 'list', directory);
  }
}

/**
 * Visits what a directory holds, in no particular order. It gives a promise only if that may take several turns.
 * Reading in pieces costs a small directory three times as much, so its size decides.
 */
export function readDirectory(
  directory: string,
  visit: (entry: Dirent) => void,
  signal: AbortSignal | undefined,
): Promise<void> | undefined {
  if (mayBeLarge(directory)) return readInTurns(directory, visit, signal);
  for (const entry of readdirSync(directory, { withFileTypes: true })) visit(entry);
  return undefined;
}

/** A size in whole blocks counts bytes, and another may count names. A size of 0 tells nothing. */
export function mayBeLarge(directory: string): boolean {
  const { size } = statSync(directory);
  const mostNames = size % BLOCK_BYTES === 0 ? size / LEAST_BYTES_PER_NAME : size;
  return size === 0 || mostNames > MOST_NAMES_READ_AT_ONCE;
}

async function readInTurns(
  directory: string,
  visit: (entry: Dirent) => void,
  signal: AbortSignal | undefined,
): Promise<void> {
  const listing = opendirSync(directory, { bufferSize: NAMES_PER_READ });
  await inTurns(visitEach(listing, visit), signal).finally(() => listing.closeSync());
}

function* visitEach(listing: Dir, visit: (entry: Dirent) => void): Steps<void> {
  for (let entry = listing.readSync(), count = 1; entry; entry = listing.readSync(), count++) {
    visit(entry);
    if (count % NAMES_PER_READ === 0) yield;
  }
}

/** What a symbolic link leads to. Pipes, sockets and links back to a directory that we came through are left out. */
function linkKind(directory: string, entry: Dirent): EntryKind | undefined {
  if (!entry.isSymbolicLink()) return undefined;
  const path = childPath(directory, entry.name);
  // A broken link may stand for lost data. As a file it fails when it is opened, and only then.
  if (!existsSync(path) || !statSync(path).isDirectory()) return 'file';
  return leadsBack(path) ? undefined : 'directory';
}

function leadsBack(link: string): boolean {
  const target = realpathSync.native(link);
  for (let path = link; parentPath(path) !== path; path = parentPath(path)) {
    if (realpathSync.native(parentPath(path)) === target) return true;
  }
  return false;
}
