import { CoppiceError } from '@coppice/core';

export function damaged(path: string, problem: string, cause?: unknown): CoppiceError {
  const message = `Cannot read ${path}: ${problem}.`;
  const hint = 'Restore the file, or read the table from an earlier metadata file.';
  return new CoppiceError({ code: 'INVALID_ICEBERG_METADATA', message, path, hint }, cause ? { cause } : undefined);
}

/** Refuses a part of the format by name. */
export function lacking(feature: string, path: string, hint = 'Use an engine that has this feature.'): CoppiceError {
  const message = `coppice does not support ${feature}, which ${path} needs.`;
  return new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, path, hint });
}

/** Libraries and codecs throw plain errors on bytes that are wrong. */
export function decodingFailure(path: string, error: unknown): CoppiceError {
  if (error instanceof CoppiceError) return error;
  return damaged(path, error instanceof Error ? error.message : String(error), error);
}
