import * as fs from 'node:fs';
import { type Access, yieldIfDue } from '@coppice/core';
import { isMissing } from './errors.ts';

type Answer<T> = T | Promise<T>;

export interface DiskFile {
  stat(): Answer<fs.Stats>;
  read(into: Uint8Array, offset: number, length: number, position: number): Answer<{ bytesRead: number }>;
  /** From where the last write ended. */
  writeFile(bytes: Uint8Array): Answer<void>;
  close(): Answer<void>;
}

export interface DiskListing {
  read(): Answer<fs.Dirent | null>;
  close(): Answer<void>;
}

/** The calls of `node:fs/promises` that a lake needs. `stat` and `lstat` give `undefined` where there is no such name. */
export interface Disk {
  stat(path: string): Answer<fs.Stats | undefined>;
  lstat(path: string): Answer<fs.Stats | undefined>;
  realpath(path: string): Answer<string>;
  readlink(path: string): Answer<string>;
  readdir(path: string, options: { withFileTypes: true }): Answer<fs.Dirent[]>;
  opendir(path: string, options: { bufferSize: number }): Answer<DiskListing>;
  open(path: string, flags: string | number): Answer<DiskFile>;
  mkdir(path: string, options: { recursive: true }): Answer<string | undefined>;
  link(source: string, path: string): Answer<void>;
  rename(from: string, to: string): Answer<void>;
  unlink(path: string): Answer<void>;
  rmdir(path: string): Answer<void>;
  rm(path: string, options: fs.RmOptions): Answer<void>;
}

/** It never holds this thread, but a trip through Node's thread pool costs several times what a cached read does. */
export const pooledDisk: Disk = {
  ...fs.promises,
  stat: (path) => fs.promises.stat(path).catch(unlessMissing),
  lstat: (path) => fs.promises.lstat(path).catch(unlessMissing),
};

/** Each call holds this thread until the disk answers. */
const blockingDisk: Disk = {
  stat: inTurn((path) => fs.statSync(path, { throwIfNoEntry: false })),
  lstat: inTurn((path) => fs.lstatSync(path, { throwIfNoEntry: false })),
  realpath: inTurn((path) => fs.realpathSync.native(path)),
  readlink: inTurn((path) => fs.readlinkSync(path)),
  readdir: inTurn((path, options) => fs.readdirSync(path, options)),
  opendir: inTurn((path, options) => blockingListing(fs.opendirSync(path, options))),
  open: inTurn((path, flags) => blockingFile(fs.openSync(path, flags))),
  mkdir: inTurn((path, options) => fs.mkdirSync(path, options)),
  link: inTurn((source, path) => fs.linkSync(source, path)),
  rename: inTurn((from, to) => fs.renameSync(from, to)),
  unlink: inTurn((path) => fs.unlinkSync(path)),
  rmdir: inTurn((path) => fs.rmdirSync(path)),
  rm: inTurn((path, options) => fs.rmSync(path, options)),
};

export function diskFor(access: Access | undefined): Disk {
  return access?.asyncDisk ? pooledDisk : blockingDisk;
}

function unlessMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

/** So that a run of calls that each take a few milliseconds does not add up to one long turn. */
function inTurn<Args extends unknown[], T>(call: (...args: Args) => T): (...args: Args) => Answer<T> {
  return (...args) => yieldIfDue()?.then(() => call(...args)) ?? call(...args);
}

function blockingListing(listing: fs.Dir): DiskListing {
  return { read: () => listing.readSync(), close: () => listing.closeSync() };
}

function blockingFile(descriptor: number): DiskFile {
  return {
    stat: () => fs.fstatSync(descriptor),
    read: (into, offset, length, at) => ({ bytesRead: fs.readSync(descriptor, into, offset, length, at) }),
    writeFile: (bytes) => fs.writeFileSync(descriptor, bytes),
    close: () => fs.closeSync(descriptor),
  };
}
