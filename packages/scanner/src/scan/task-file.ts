import { CoppiceError, internalError } from '@coppice/core';
import {
  type ByteRange,
  type FileState,
  isNotFound,
  type Piece,
  type ReadableFile,
  type Storage,
} from '@coppice/storage';
import type { TaskFile } from './task.ts';

const HINT = 'Another program wrote to the table during the query. Run the query again.';

/** Part of a file in one state, as plain data that a worker can ask for. */
export interface RemoteRange extends ByteRange, FileState {
  readonly path: string;
}

export type Fetcher = (range: RemoteRange) => Promise<Piece>;

export function remoteRange({ path, size, version }: TaskFile, { offset, length }: ByteRange): RemoteRange {
  return { path, size, version, offset, length };
}

export async function fetchRange(range: RemoteRange, storage: Storage): Promise<Piece> {
  const { path, offset, length } = range;
  const bytes = new Uint8Array(length);
  const file = await storage.open(path, range);
  await file
    .read(offset, bytes)
    .catch((error: unknown) => explainLoss(error, path))
    .finally(() => file.close());
  return { offset, bytes };
}

export function explainLoss(error: unknown, path: string): never {
  if (!isNotFound(error)) throw error;
  const message = `${path} was listed, but no longer exists.`;
  throw new CoppiceError({ code: 'FAILED_READ_FILE.FILE_NOT_EXIST', message, path, hint: HINT }, { cause: error });
}

/** Opens a task's file again. The offsets in its footer hold only for the version that it was read from. */
export async function reopen({ path, version }: TaskFile, storage: Storage): Promise<ReadableFile> {
  const file = await storage.open(path).catch((error: unknown) => explainLoss(error, path));
  if (file.version === version) return file;
  file.close();
  throw fileChanged(path);
}

/** What was read from a file that was written to meanwhile may be a mix, or may only seem damaged. */
export async function checkUnchanged(file: ReadableFile): Promise<void> {
  if (await file.hasChanged?.()) throw fileChanged(file.path);
}

function fileChanged(path: string): CoppiceError {
  const message = `${path} changed after its footer was read.`;
  return new CoppiceError({ code: 'FAILED_READ_FILE.FILE_CHANGED', message, path, hint: HINT });
}

/** Stands in for the file of a task that needs none of its columns. */
export function unopened({ path, version }: TaskFile): ReadableFile {
  const read = (): Promise<void> => Promise.reject(internalError(`${path} was read by a task without columns.`));
  return { path, version, size: 0, read, close: () => undefined };
}
