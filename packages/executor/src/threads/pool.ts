import { CallingThread, type Thread, WorkerThread } from './thread.ts';

/** Starting workers and warming their code takes as long as reading many megabytes. */
const COLD_START_FACTOR = 8;
/** How many workers may be started besides those that a query asks for, to get around long steps. */
const MOST_SPARES = 4;

/**
 * The process's threads, shared by every connection. Workers start on first need and never keep it alive.
 * Lanes on one worker take turns, but a heavy one has steps that cannot pause. Those are kept apart from the
 * others, on spare workers if need be, and the operating system then shares out the cores.
 */
class Pool {
  readonly calling: Thread = new CallingThread();
  #workers: WorkerThread[] = [];

  /** The bytes of work from which workers are quicker, given that `threshold` repays running ones. */
  breakEven(threshold: number): number {
    return this.#workers.length > 0 ? threshold : COLD_START_FACTOR * threshold;
  }

  /**
   * The `count` least busy workers for a run that may use `threads`, and already has lanes on `own`.
   * Heavy work is given ones that are idle.
   */
  workers(count: number, threads: number = count, heavy = false, own: readonly Thread[] = []): Thread[] {
    const suits = (worker: Thread): boolean =>
      own.includes(worker) || (heavy ? worker.laneCount === 0 : !worker.isHeavy);
    const workers = this.#workers.filter((worker) => worker.takesLanes);
    this.#workers = workers;
    while (workers.filter(suits).length < count && workers.length < threads + MOST_SPARES)
      workers.push(new WorkerThread());
    return workers.toSorted((a, b) => +suits(b) - +suits(a) || a.laneCount - b.laneCount).slice(0, count);
  }
}

export const pool: Pool = new Pool();
