import { setTimeout as sleep } from 'node:timers/promises';
import { throwIfCancelled } from '@coppice/core';
import { Failure } from './failure.ts';

const PATIENCE_MILLISECONDS = 5000;
const [FIRST_PAUSE, LONGEST_PAUSE] = [50, 1000];

/** Paces the attempts to get over a lost connection. */
export class Retry {
  readonly #patience: number;
  #since: number | undefined;
  #pause = FIRST_PAUSE;

  constructor(milliseconds: number = PATIENCE_MILLISECONDS) {
    this.#patience = milliseconds;
  }

  /** Waits until the next attempt, or throws the error if there is to be none. */
  async after(error: unknown, signal: AbortSignal): Promise<void> {
    throwIfCancelled(signal);
    this.#since ??= Date.now();
    const isLost = error instanceof Failure && error.kind === 'lost';
    if (!isLost || Date.now() - this.#since >= this.#patience) throw error;
    await sleep(this.#pause, undefined, { signal }).catch(() => throwIfCancelled(signal));
    this.#pause = Math.min(LONGEST_PAUSE, 2 * this.#pause);
  }
}
