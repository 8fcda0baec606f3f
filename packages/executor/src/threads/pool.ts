import { availableParallelism } from 'node:os';
import { CallingThread, type Thread, WorkerThread } from './thread.ts';

/** Starting workers and warming their code takes as long as reading many megabytes. */
const COLD_START_FACTOR = 8;
/** How many workers may be started besides those that a query asks for, to get around long steps. */
const MOST_SPARES = 4;
const CORES = availableParallelism();

/**
 * The process's threads, shared by every connection. Workers start on first need and never keep it alive.
 * Lanes on one worker take turns, but a heavy one has steps that cannot pause. Those are kept apart from the
 * others, on spare workers if need be, and the operating system then shares out the cores.
 */
class Pool {
  readonly calling: Thread = new CallingThread();
  #workers: WorkerThread[] = [];
  /** The most that a run has asked for since the pool was idle. Spares come on top, so a narrow run beside it finds one. */
  #mostThreads = 0;

  /** The bytes of work from which workers are quicker, given that `threshold` repays running ones. */
  breakEven(threshold: number): number {
    return this.#workers.length > 0 ? threshold : COLD_START_FACTOR * threshold;
  }

  /**
   * Up to `count` of the least busy workers for a run that may use `threads`, and already has lanes on `own`.
   * Heavy work is given ones that are idle.
   */
  workers(count: number, threads: number = count, heavy = false, own: readonly Thread[] = []): Thread[] {
    const suits = (worker: Thread): boolean =>
      own.includes(worker) || (worker.isInviting && !(heavy && worker.laneCount > 0));
    // However much heavy work there is, the last spare stays free for the rest.
    const most = this.#resize(threads) - (heavy ? 1 : 0);
    while (this.#workers.filter(suits).length < count && this.#workers.length < most)
      this.#workers.push(new WorkerThread());
    const usable = heavy ? this.#workers.slice(0, most) : forLightWork(this.#workers, suits, threads, own);
    // Failing an idle worker, heavy work waits behind its like rather than hold up light work.
    const rank = (worker: Thread): number => (suits(worker) ? 0 : worker.isHeavy ? 1 : 2);
    return usable.toSorted((a, b) => rank(a) - rank(b) || a.laneCount - b.laneCount).slice(0, count);
  }

  /** Forgets the workers that have ended, and gives how many there may be now that a run asks for `threads`. */
  #resize(threads: number): number {
    this.#workers = this.#workers.filter((worker) => worker.takesLanes);
    const isIdle = this.#workers.every((worker) => worker.laneCount === 0);
    this.#mostThreads = Math.max(isIdle ? 0 : this.#mostThreads, threads);
    return this.#mostThreads + MOST_SPARES;
  }
}

function forLightWork(
  workers: readonly Thread[],
  suits: (worker: Thread) => boolean,
  threads: number,
  own: readonly Thread[],
): Thread[] {
  // Outputs are read in order, so one task behind a long step would hold up all the others.
  const choices = [workers.filter(suits), workers.filter(({ isHeavy }) => !isHeavy)];
  const best = choices.find(({ length }) => length > 0) ?? workers;
  // Spread over more workers than cores, it would starve the calling thread, and with it the queries that need it most.
  return best.filter((worker, i) => i < Math.max(threads, CORES) || own.includes(worker));
}

export const pool: Pool = new Pool();
