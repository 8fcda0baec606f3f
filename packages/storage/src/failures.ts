import { CoppiceError } from '@coppice/core';

const BEYOND_PATH: readonly string[] = [
  'OPERATION_CANCELED',
  'TOO_MANY_OPEN_FILES',
  'STORAGE_UNAVAILABLE',
  'MISSING_CREDENTIALS',
  'INVALID_CREDENTIALS',
  'BUCKET_NOT_FOUND',
  'WRONG_REGION',
];

/** Whether a failure says nothing about the file or directory at which it was met. */
export function isBeyondPath({ code }: CoppiceError): boolean {
  return BEYOND_PATH.includes(code);
}

export function isNotFound(error: unknown): boolean {
  return error instanceof CoppiceError && error.code === 'PATH_NOT_FOUND';
}

export function isDenied(error: unknown): boolean {
  return error instanceof CoppiceError && error.code === 'PERMISSION_DENIED';
}

/** Whether a file may have been created, or may yet be, by a call that failed. */
export function isUndecided(error: unknown): boolean {
  return error instanceof CoppiceError && error.code === 'COMMIT_STATE_UNKNOWN';
}
