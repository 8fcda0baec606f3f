import { CoppiceError, type Span } from '@coppice/core';

export const NOT_REMOTE = 'UNSUPPORTED_FEATURE.REMOTE';

/** Refuses, by name, what only this process can do. `subject` begins the sentence. */
export function cannotRunRemotely(subject: string, hint: string, span?: Span): CoppiceError {
  return new CoppiceError({ code: NOT_REMOTE, message: `${subject} cannot run on a Spark cluster.`, span, hint });
}
