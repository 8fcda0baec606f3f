import { setTimeout as sleep } from 'node:timers/promises';
import { CoppiceError, throwIfCancelled } from '@coppice/core';
import type { RequestScope } from '../storage.ts';
import type { RequestOptions } from './options.ts';

/** Only a request that was `unreachable` or `declined` is known to have had no effect. */
type SetbackKind = 'unreachable' | 'silent' | 'broken' | 'declined';

/** A failed attempt that the next may not repeat. */
export class Setback extends Error {
  readonly kind: SetbackKind;

  constructor(reason: string, kind: SetbackKind) {
    super(reason);
    this.kind = kind;
  }
}

export const DEFAULT_TIMEOUT_MILLISECONDS = 20_000;
const DEFAULT_RETRIES = 8;
/** A server that is not there, or says nothing, is seldom about to recover, and the user should hear of it soon. */
const RETRIES_WITHOUT_ANSWER = 2;
/** Learning a bucket's region and renewing keys are no failures, so they work without retries too. */
const FREE_CORRECTIONS = 2;
const FIRST_PAUSE_MILLISECONDS = 25;
const LONGEST_PAUSE_MILLISECONDS = 5000;

export function isPassingStatus(status: number): boolean {
  return [408, 429, 500, 502, 503, 504].includes(status);
}

export interface Errand {
  /** As in "Cannot list". */
  readonly action: string;
  readonly path: string;
  readonly countsAs?: 'list' | 'get' | 'head';
}

/** Repeats an attempt after each `Setback`, with pauses that double and are random, so that clients fall out of step. */
export async function withRetries<T>(
  { action, path, countsAs }: Errand,
  { retries = DEFAULT_RETRIES }: RequestOptions,
  { signal, counts }: RequestScope,
  attempt: () => Promise<T>,
): Promise<T> {
  for (let failed = 0, unanswered = 0, corrected = 0; ; failed++) {
    throwIfCancelled(signal);
    if (counts && countsAs) counts[countsAs]++;
    if (counts && failed > 0) counts.retries++;
    try {
      return await attempt();
    } catch (error) {
      throwIfCancelled(signal);
      if (!(error instanceof Setback)) throw error;
      if (error.kind === 'unreachable' || error.kind === 'silent') unanswered++;
      if (error.kind === 'declined' && corrected < FREE_CORRECTIONS) corrected++;
      if (failed >= retries + corrected || unanswered > RETRIES_WITHOUT_ANSWER)
        throw unavailable(action, path, error, failed + 1);
    }
    const longest = Math.min(LONGEST_PAUSE_MILLISECONDS, FIRST_PAUSE_MILLISECONDS * 2 ** failed);
    // A signal of its own, so that many pauses do not pile listeners on the scope's.
    const options = { signal: signal && AbortSignal.any([signal]) };
    await sleep((longest * (1 + Math.random())) / 2, undefined, options).catch(() => undefined);
  }
}

function unavailable(action: string, path: string, { message, kind }: Setback, attempts: number): CoppiceError {
  return new CoppiceError({
    code: 'STORAGE_UNAVAILABLE',
    message: `Cannot ${action} ${path}: ${message}, after ${attempts} ${attempts === 1 ? 'attempt' : 'attempts'}.`,
    path,
    hint:
      kind === 'unreachable'
        ? 'Check the endpoint or URL, with its http: or https:, and that the server is running and trusted.'
        : 'Try again later, or raise requests.retries or requests.timeoutMs.',
  });
}
