import { rowWeight, stepFactor } from '../pipeline/cost.ts';
import type { Pipeline, Task } from '../pipeline/pipeline.ts';
import { isOneStep, tableBytesOf } from '../pipeline/weights.ts';
import { HEAVY_BYTES, type Lane } from '../threads/lane.ts';
import { pool } from '../threads/pool.ts';
import type { Thread } from '../threads/thread.ts';
import type { ExecutionContext } from './context.ts';
import type { TaskQueue } from './task-queue.ts';

export interface PlacementOptions {
  /** All tasks go to one instance, in order. */
  readonly serial?: boolean;
  /** The first tasks may make the rest needless, so draw each only when a lane is free for it. */
  readonly lazy?: boolean;
}

const SMALL_WRITE_FACTOR = 8;
const BUNDLE_WEIGHT = 1 << 20;

/** Chooses the threads for one run of a pipeline, from the tasks that have been drawn so far. */
export class RunPlacement {
  readonly #queue: TaskQueue;
  readonly #options: PlacementOptions;
  readonly #mostThreads: number;
  readonly #threshold: number;
  readonly #isWrite: boolean;
  readonly #endsInOneStep: boolean;
  readonly #stepFactor: number;
  /** The weight of loading its tables or of computing one row, whatever its input. */
  readonly #plannedStep: number;
  readonly #mayNeverEnd: boolean;
  /** On a worker it would block while the calling thread makes the calls. */
  readonly #callsRegistered: boolean;
  readonly #staysHere: boolean;
  threads: readonly Thread[] = [pool.calling];
  /** Of the requests that are complete. */
  weightDone = 0;

  constructor(pipeline: Pipeline, queue: TaskQueue, options: PlacementOptions, context: ExecutionContext) {
    const { kind } = pipeline.sink;
    this.#queue = queue;
    this.#options = options;
    this.#mostThreads = context.threads;
    this.#threshold = context.settings.parallelThreshold;
    this.#isWrite = kind === 'write';
    this.#endsInOneStep = kind === 'sort' || kind === 'joinTable';
    this.#stepFactor = stepFactor(pipeline);
    this.#plannedStep = Math.max(tableBytesOf(pipeline), rowWeight(pipeline));
    this.#mayNeverEnd = pipeline.workload.mayNeverEnd;
    this.#callsRegistered = pipeline.workload.calls.length > 0;
    // Calls that come one by one would each have a worker wait for a turn of the event loop.
    this.#staysHere = pipeline.workload.callsSingly || (this.#callsRegistered && this.#plannedStep <= this.#threshold);
  }

  /** How much work to draw at the start, to learn whether it repays workers. */
  get weightToKnow(): number {
    if (this.#isWrite) return this.#threshold;
    return this.#endsInOneStep ? Math.max(HEAVY_BYTES, this.#threshold) : pool.breakEven(this.#threshold);
  }

  /** Small tasks share a message up to this weight. */
  get bundleWeight(): number {
    return this.#options.lazy ? 0 : Math.min(BUNDLE_WEIGHT, this.#threshold);
  }

  /** Below this, each thread's own row groups for every partition would cost more than sharing out the rows saves. */
  get smallWriteWeight(): number {
    return SMALL_WRITE_FACTOR * this.#threshold;
  }

  get isSmallWrite(): boolean {
    return this.#isWrite && this.#queue.weightSeen < this.smallWriteWeight;
  }

  /** A lazy run reads nothing ahead until it has needed a fair amount. */
  get isTentative(): boolean {
    return this.#options.lazy === true && this.weightDone <= this.#threshold;
  }

  get isHeavy(): boolean {
    return this.#longestStep >= HEAVY_BYTES;
  }

  /** Moves to workers, or to more of them, if that has become worth it. */
  reconsider(next: Task, lanes: ReadonlyMap<Thread, Lane>): void {
    const { lazy } = this.#options;
    const serial = this.#options.serial || this.#callsRegistered;
    if (this.#staysHere || (serial && lanes.size > 0)) return;
    // A lazy run gives its first task to the calling thread, since that may be all that it needs.
    if (lazy && lanes.size === 0 && !isOneStep(next) && !this.#startsSlowly) return;
    // A worker that has had no task yet may have been given heavy work since it was chosen.
    const isPlaced = this.threads.every(
      (thread) => thread !== pool.calling && thread.takesLanes && (lanes.has(thread) || thread.isInviting),
    );
    const isOneBundle = (this.#queue.totalWeight ?? Infinity) < this.bundleWeight;
    const count = serial || isOneBundle || this.isTentative || this.isSmallWrite ? 1 : this.#mostThreads;
    if (isPlaced && this.threads.length >= count) return;
    if (this.threads[0] === pool.calling && !this.#needsWorkers(lanes.get(pool.calling)?.state.bytes ?? 0)) return;
    const holdsWorker = this.isHeavy || this.#mayNeverEnd || this.#callsRegistered;
    this.threads = pool.workers(count, this.#mostThreads, holdsWorker, [...lanes.keys()]);
  }

  /** Work that cannot pause would hold the event loop, so it goes to the workers even if they must first be started. */
  #needsWorkers(heldBytes: number): boolean {
    const { weightSeen } = this.#queue;
    const step = this.#isWrite ? this.#stepFactor * weightSeen : this.#longestStep;
    if (Math.max(heldBytes, step) >= this.#threshold || this.#startsSlowly) return true;
    return this.#mostThreads > 1 && weightSeen >= pool.breakEven(this.#threshold);
  }

  /** The most work known so far that will be done without a pause, in bytes to sort. */
  get #longestStep(): number {
    return this.#stepFactor * (this.#endsInOneStep ? this.#queue.weightSeen : this.#queue.longestStep);
  }

  /** Whether loading its tables, or even a batch of one row, may outlast a turn. */
  get #startsSlowly(): boolean {
    return Math.max(this.#plannedStep, this.#queue.longestRow) >= this.#threshold;
  }
}
