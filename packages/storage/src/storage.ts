export type EntryKind = 'file' | 'directory';

/** One name in a directory. */
export interface Entry {
  readonly name: string;
  readonly kind: EntryKind;
}

export interface Stat {
  readonly kind: EntryKind;
  /** In bytes, and 0 for a directory. */
  readonly size: number;
}

export interface ReadableFile {
  readonly path: string;
  readonly size: number;
  /** Changes whenever the contents do: size and modification time, or an ETag. */
  readonly version: string;
  /** Fills `into` with the bytes from `position` on, or fails. */
  read(position: number, into: Uint8Array): Promise<void>;
  close(): void;
}

/**
 * All I/O goes through this, so that tests can count it. Paths are as `resolveLocation` gives them.
 * Every failure is a `CoppiceError` that names the path.
 */
export interface Storage {
  /** Whether a call waits on a network, so that it pays to start several at once. */
  readonly remote?: boolean;
  /** What lies directly in a directory, in no particular order. */
  list(directory: string): Promise<Entry[]>;
  /** Gives `undefined` where nothing exists. */
  stat(path: string): Promise<Stat | undefined>;
  open(path: string): Promise<ReadableFile>;
  /** The files and directories that match a pattern. `check` sees each path before it is looked at, and may throw. */
  glob(pattern: string, check?: (path: string) => void): Promise<string[]>;
}

/** Storage that a table can be committed to. Each call but `append` is atomic, and none holds a file open. */
export interface WritableStorage extends Storage {
  /** Whether the last name in the path is a symbolic link. */
  isLink(path: string): Promise<boolean>;
  /** Creates its parents too, and accepts one that exists. */
  makeDirectory(path: string): Promise<void>;
  /** Adds to the end of a file, which it creates in a directory that exists. */
  append(path: string, parts: readonly Uint8Array[]): Promise<void>;
  /** Makes the contents of a file, or the names in a directory, outlast a power cut. What is missing is passed over. */
  sync(path: string): Promise<void>;
  /** Makes `path` appear with all the contents of the file `source`. Gives false if the name is taken. */
  createIfAbsent(path: string, source: string): Promise<boolean>;
  /** Replaces what is at `to`. Gives false if `from`, or the directory of `to`, is missing. */
  move(from: string, to: string): Promise<boolean>;
  /** Deletes a file, if it is there. */
  delete(path: string): Promise<void>;
  /** Deletes a directory only if it is empty, and says whether it is gone. */
  deleteIfEmpty(directory: string): Promise<boolean>;
  /** Deletes a directory with all that it holds, if it is there. Links are not followed. */
  deleteTree(directory: string): Promise<void>;
}
