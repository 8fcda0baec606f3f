import { forEachRunInSteps, type Steps } from '@coppice/core';

export type EntryKind = 'file' | 'directory';

/** One state of a file. */
export interface FileState {
  readonly size: number;
  /** Changes whenever the contents do: size and modification time, or an ETag. */
  readonly version: string;
}

/** One name in a directory. */
export interface Entry {
  readonly name: string;
  readonly kind: EntryKind;
  /** Where a listing tells it at no further cost. */
  readonly state?: FileState;
  /** Likewise, in milliseconds since 1970. */
  readonly modified?: number;
}

/** For the entries of one directory, of which no two are equal. */
export function byName(a: Entry, b: Entry): number {
  return a.name < b.name ? -1 : 1;
}

/** Those of the names that are directories among the entries. */
export function* foldersAmong(entries: readonly Entry[], names: readonly string[]): Steps<string[]> {
  const found: string[] = [];
  yield* forEachRunInSteps(entries, (run) => {
    for (const { name, kind } of run) if (kind === 'directory' && names.includes(name)) found.push(name);
  });
  return found;
}

export interface Stat {
  readonly kind: EntryKind;
  /** In bytes, and 0 for a directory. */
  readonly size: number;
  /** Of a file on a disk, in milliseconds since 1970. */
  readonly modified?: number;
  /** Where it saves `open` a request. */
  readonly state?: FileState;
}

/** Some of what lies at any depth under a directory, named by relative paths. */
export interface TreePage {
  /** What one directory holds comes in one run, which may go on in the next page. */
  readonly entries: readonly Entry[];
  readonly next?: string;
}

/** A stretch of a file. */
export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

/** The contents of a stretch of a file. */
export interface Piece {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

export interface ReadableFile extends FileState {
  readonly path: string;
  /** The end of a remote file, once it has been fetched. */
  readonly tail?: Piece;
  /** Fills `into` with the bytes from `position` on, or fails. */
  read(position: number, into: Uint8Array): Promise<void>;
  /** Says what will be read soon, where it pays to fetch that now. */
  expect?(ranges: readonly ByteRange[]): void;
  /** Whether it was written to since it was opened. Absent where reads are tied to one version anyway. */
  hasChanged?(): Promise<boolean>;
  close(): void;
}

/** Each attempt counts, as it does on the bill. */
export interface RequestCounts {
  list: number;
  get: number;
  head: number;
  /** Those among them that repeated a failed one. */
  retries: number;
  /** In the bodies of the replies. */
  bytes: number;
}

/** On whose behalf requests are made. */
export interface RequestScope {
  /** Ends the requests under way, and refuses new ones. On a disk it ends only listings that take several turns. */
  readonly signal?: AbortSignal;
  readonly counts?: RequestCounts;
}

export function newRequestCounts(): RequestCounts {
  return { list: 0, get: 0, head: 0, retries: 0, bytes: 0 };
}

/**
 * All I/O goes through this, so that tests can count it. Paths are as `resolveLocation` gives them.
 * Every failure is a `CoppiceError` that names the path.
 */
export interface Storage {
  /** Whether a call waits on a network, so that it pays to start several at once. */
  readonly remote?: boolean;
  /** The same storage for another scope, where calls are requests. */
  scoped?(scope: RequestScope): Storage;
  /** What lies directly in a directory, in no particular order. `entersAll` says that all under it will be listed too. */
  list(directory: string, entersAll?: boolean): Promise<Entry[]>;
  /** Where that costs less than listing each directory. `page` is the `next` of the page before. */
  listTree?(directory: string, page?: string): Promise<TreePage>;
  /** Gives `undefined` where nothing exists. With `only`, it may for a directory too, which can save a request. */
  stat(path: string, only?: 'file'): Promise<Stat | undefined>;
  /** With `known`, a remote file is opened without a request, and a read fails unless it is still in that state. */
  open(path: string, known?: FileState): Promise<ReadableFile>;
  /** The whole of a file that describes a table. */
  readAll(path: string): Promise<Uint8Array>;
  /** The files and directories that match a pattern. `check` sees each path before it is looked at, and may throw. */
  glob(pattern: string, check?: (path: string) => Promise<void>): Promise<string[]>;
}

/** Storage that a table can be committed to. No call holds a file open. */
export interface WritableStorage extends Storage {
  /** The fewest bytes that `append` should be given. */
  readonly smallestAppend: number;
  /** Whether the last name in the path is a symbolic link. */
  isLink(path: string): Promise<boolean>;
  /** Creates its parents too, and accepts one that exists. Gives the outermost that it had to create. */
  makeDirectory(path: string): Promise<string | undefined>;
  /** Begins or continues a new file, in a directory that exists. It may not show until it is finished. */
  append(path: string, parts: readonly Uint8Array[]): Promise<void>;
  /** Gives a new file its last bytes, which may be its only ones. */
  finish(path: string, parts: readonly Uint8Array[]): Promise<void>;
  /** Makes the contents of a file, or the names in a directory, outlast a power cut. What is missing is passed over. */
  sync(path: string): Promise<void>;
  /**
   * Makes a small file appear whole, or gives false if the name is taken. It fails with `COMMIT_STATE_UNKNOWN` if it
   * cannot tell which. `copy` names a file that has these bytes already, so that a disk need not find room for them.
   */
  createIfAbsent(path: string, bytes: Uint8Array, copy?: string): Promise<boolean>;
  /** Empties a file that `createIfAbsent` made, in one step. Its name stays taken, and by the same call. */
  clear(path: string): Promise<void>;
  /**
   * Replaces what is at `to`, in one step, but `from` may go only after that.
   * Gives false if `from`, or the directory of `to`, is missing.
   */
  move(from: string, to: string): Promise<boolean>;
  /** Deletes a file, if it is there. */
  delete(path: string): Promise<void>;
  /** Deletes a directory only if it is empty. */
  deleteIfEmpty(directory: string): Promise<void>;
  /** Deletes a directory with all that it holds, unfinished files included, if it is there. Links are not followed. */
  deleteTree(directory: string): Promise<void>;
}
