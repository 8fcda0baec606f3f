import type { Dirent } from 'node:fs';
import { pauseOrStop } from '@coppice/core';
import { childPath } from '../paths.ts';
import type { Entry, EntryKind } from '../storage.ts';
import type { Disk } from './disk.ts';
import { leadsBack, targetStats } from './links.ts';

const MOST_NAMES_READ_AT_ONCE = 4096;
const BLOCK_BYTES = 4096;
const LEAST_BYTES_PER_NAME = 16;
const NAMES_PER_READ = 256;

export async function listDirectory(disk: Disk, directory: string, signal: AbortSignal | undefined): Promise<Entry[]> {
  const entries: Entry[] = [];
  const links: string[] = [];
  const add = (entry: Dirent): void => {
    // Pipes and sockets are left out.
    if (entry.isDirectory()) entries.push({ name: entry.name, kind: 'directory' });
    else if (entry.isFile()) entries.push({ name: entry.name, kind: 'file' });
    else if (entry.isSymbolicLink()) links.push(entry.name);
  };
  await readDirectory(disk, directory, add, signal);
  for (const name of links) {
    await pauseOrStop(signal);
    const kind = await linkKind(disk, childPath(directory, name));
    if (kind !== undefined) entries.push({ name, kind });
  }
  return entries;
}

/**
 * Visits what a directory holds, in no particular order.
 * Reading in pieces costs a small directory three times as much, so its size decides.
 */
export async function readDirectory(
  disk: Disk,
  directory: string,
  visit: (entry: Dirent) => void,
  signal?: AbortSignal,
): Promise<void> {
  if (mayBeLarge(await disk.stat(directory))) await readInPieces(disk, directory, visit, signal);
  else for (const entry of await disk.readdir(directory, { withFileTypes: true })) visit(entry);
}

/** A size in whole blocks counts bytes, and another may count names. A size of 0 tells nothing. */
export function mayBeLarge(directory: { readonly size: number } | undefined): boolean {
  if (directory === undefined) return false;
  const { size } = directory;
  const mostNames = size % BLOCK_BYTES === 0 ? size / LEAST_BYTES_PER_NAME : size;
  return size === 0 || mostNames > MOST_NAMES_READ_AT_ONCE;
}

/** `visit` may end the reading by giving true. */
export async function readInPieces(
  disk: Disk,
  directory: string,
  visit: (entry: Dirent) => unknown,
  signal?: AbortSignal,
): Promise<void> {
  const listing = await disk.opendir(directory, { bufferSize: NAMES_PER_READ });
  try {
    for (let count = 1; ; count++) {
      const entry = await listing.read();
      if (entry === null || visit(entry) === true) return;
      if (count % NAMES_PER_READ === 0) await pauseOrStop(signal);
    }
  } finally {
    await listing.close();
  }
}

/** What a symbolic link leads to. One that leads back to a directory that we came through is left out. */
async function linkKind(disk: Disk, link: string): Promise<EntryKind | undefined> {
  // A broken link may stand for lost data. As a file it fails when it is opened, and only then.
  if (!(await targetStats(disk, link))?.isDirectory()) return 'file';
  return (await leadsBack(disk, link)) ? undefined : 'directory';
}
