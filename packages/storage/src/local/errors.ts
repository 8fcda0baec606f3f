import { types } from 'node:util';
import { CoppiceError } from '@coppice/core';

interface Diagnosis {
  readonly code: string;
  readonly cause: string;
  readonly hint: string;
}

const DENIED: Diagnosis = {
  code: 'PERMISSION_DENIED',
  cause: 'permission denied',
  hint: 'Check the permissions of this path and of the directories above it.',
};

const OUT_OF_DESCRIPTORS: Diagnosis = {
  code: 'TOO_MANY_OPEN_FILES',
  cause: 'too many files are open',
  hint: 'Raise the limit with `ulimit -n`, or run fewer queries at once.',
};

const ROOM_HINT = 'Free some space. An overwrite needs room for the old files and the new ones at once.';

const DIAGNOSES: Readonly<Record<string, Diagnosis | undefined>> = {
  EACCES: DENIED,
  EPERM: DENIED,
  EMFILE: OUT_OF_DESCRIPTORS,
  ENFILE: OUT_OF_DESCRIPTORS,
  ENOSPC: { code: 'DISK_FULL', cause: 'the disk is full', hint: ROOM_HINT },
  EDQUOT: { code: 'DISK_FULL', cause: 'the disk quota is used up', hint: ROOM_HINT },
  EFBIG: { code: 'IO_ERROR', cause: 'the file is too large', hint: 'Lower coppice.write.targetFileBytes.' },
  EROFS: { code: 'PERMISSION_DENIED', cause: 'the file system is read-only', hint: 'Write to another location.' },
  EEXIST: { code: 'IO_ERROR', cause: 'a file is in its place', hint: 'Move that file away.' },
  ENAMETOOLONG: { code: 'INVALID_PATH', cause: 'the name is too long', hint: 'Use a shorter path.' },
  ELOOP: { code: 'IO_ERROR', cause: 'its symbolic links form a loop', hint: 'Remove or repair the link.' },
};

export function isMissing(error: unknown): boolean {
  const code = systemCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** Explains what the operating system said when we tried to `action` a path. */
export function diskError(error: unknown, action: string, path: string): CoppiceError {
  if (error instanceof CoppiceError) return error;
  if (isMissing(error)) return pathNotFound(path, error);
  const { code, cause, hint } = DIAGNOSES[systemCode(error)] ?? {
    code: 'IO_ERROR',
    cause: types.isNativeError(error) ? error.message : String(error),
    hint: 'Check the path and the disk that holds it.',
  };
  return new CoppiceError({ code, message: `Cannot ${action} ${path}: ${cause}.`, path, hint }, { cause: error });
}

export function notAFile(path: string): CoppiceError {
  const hint = 'Parquet is read from the end, so it must be in a regular file.';
  return new CoppiceError({ code: 'IO_ERROR', message: `Cannot open ${path}: it is not a regular file.`, path, hint });
}

export function endedEarly(path: string, wanted: number): CoppiceError {
  return new CoppiceError({
    code: 'FAILED_READ_FILE',
    message: `Cannot read ${path}: the file is shorter than the ${wanted} bytes expected.`,
    path,
    hint: 'It is truncated, or was rewritten during the query. If a writer is at work, run the query again.',
  });
}

function pathNotFound(path: string, cause: unknown): CoppiceError {
  const hint = 'Check its spelling.';
  return new CoppiceError({ code: 'PATH_NOT_FOUND', message: `Path does not exist: ${path}.`, path, hint }, { cause });
}

export function systemCode(error: unknown): string {
  // Under Jest, Node's errors come from another realm, and fail `instanceof Error`.
  return types.isNativeError(error) && 'code' in error ? String(error.code) : '';
}
