import { CoppiceError, noteGarbage, throwIfCancelled, yieldIfDue } from '@coppice/core';
import type { RemoteRange } from '@coppice/scanner';
import type { Piece } from '@coppice/storage';
import { MOST_PARTITIONS } from '../exchange/parcel.ts';
import { inLongSteps, inShortSteps, rowWeight, stepFactor } from '../pipeline/cost.ts';
import type { Output, Pipeline, Request, SinkState, Task } from '../pipeline/pipeline.ts';
import { mergeQueryProfile } from '../pipeline/profile.ts';
import { isOneStep } from '../pipeline/weights.ts';
import { HEAVY_BYTES, Lane } from '../threads/lane.ts';
import { pool } from '../threads/pool.ts';
import type { Thread } from '../threads/thread.ts';
import { Wakeup } from '../threads/wakeup.ts';
import type { ExecutionContext } from './context.ts';
import { RemoteReads } from './remote-reads.ts';
import { TaskQueue } from './task-queue.ts';

export interface RunOptions {
  /** All tasks go to one instance, in order. */
  readonly serial?: boolean;
  /** The first tasks may make the rest needless, so draw each only when a lane is free for it. */
  readonly lazy?: boolean;
  /** It calls a registered function, which no worker has. */
  readonly staysHere?: boolean;
  /** Sees each sink's state as soon as it is reported. */
  readonly onState?: (state: SinkState) => void;
}

/** A worker has its next request at hand when it finishes one. */
const WORKER_BACKLOG = 2;
/** How many requests per lane may be sent before the oldest has been read. */
const UNREAD_REQUESTS = 4;
const SMALL_WRITE_FACTOR = 8;
const BUNDLE_WEIGHT = 1 << 20;
/** A partition of about this many groups is merged within the CPU's cache. */
const ROWS_PER_PARTITION = 65_536;

/** Feeds tasks to a pipeline on as many threads as repay it, and gives the outputs in the order of the tasks. */
export class PipelineRun {
  readonly #pipeline: Pipeline;
  readonly #queue: TaskQueue;
  readonly #options: RunOptions;
  readonly #context: ExecutionContext;
  readonly #stepFactor: number;
  readonly #rowWeight: number;
  readonly #lanes = new Map<Thread, Lane>();
  /** Requests whose replies have not all been read, oldest first. */
  readonly #unread: { readonly lane: Lane; readonly weight: number }[] = [];
  readonly #wakeup = new Wakeup();
  #threads: readonly Thread[] = [pool.calling];
  #phase: 'feeding' | 'draining' | 'finishing' | 'finished' = 'feeding';
  #weightDone = 0;
  #remoteReads: RemoteReads | undefined;

  constructor(pipeline: Pipeline, tasks: AsyncIterable<Task>, options: RunOptions, context: ExecutionContext) {
    this.#pipeline = pipeline;
    this.#queue = new TaskQueue(tasks);
    this.#options = options;
    this.#context = context;
    this.#stepFactor = stepFactor(pipeline);
    this.#rowWeight = rowWeight(pipeline);
  }

  async *outputs(): AsyncGenerator<Output> {
    const { signal } = this.#context;
    const abandon = (): void => this.#closeLanes();
    signal?.addEventListener('abort', abandon);
    try {
      if (!this.#options.lazy) await this.#lookAhead();
      while (this.#phase !== 'finished') {
        const turn = yieldIfDue();
        if (turn) await turn;
        throwIfCancelled(signal);
        const reply = this.#unread.at(0)?.lane.read();
        if (reply?.kind === 'failure') throw new CoppiceError(reply.error, reply.cause && { cause: reply.cause });
        if (reply?.kind === 'output') yield reply.output;
        else if (reply) this.#completeRequest();
        else if (this.#phase === 'feeding' && this.#hasRoom()) await this.#feed();
        else if (this.#unread.length > 0) await this.#waitForReply();
        else if (this.#phase === 'draining') this.#finish();
        else this.#phase = 'finished';
      }
    } finally {
      signal?.removeEventListener('abort', abandon);
      this.#closeLanes();
      await this.#queue.close();
    }
  }

  /** Learns whether the work repays workers and, for someone watching a scan, how much of it there is. */
  async #lookAhead(): Promise<void> {
    const { onProgress } = this.#context;
    const watched = onProgress !== undefined && this.#pipeline.source.kind === 'fileScan';
    const { parallelThreshold } = this.#context.settings;
    const forSteps = this.#isWrite ? parallelThreshold : Math.max(HEAVY_BYTES, parallelThreshold);
    const enough = this.#isWrite || this.#endsInOneStep ? forSteps : pool.breakEven(parallelThreshold);
    await this.#queue.lookAhead(watched ? Infinity : enough);
  }

  get #endsInOneStep(): boolean {
    const { kind } = this.#pipeline.sink;
    return kind === 'sort' || kind === 'joinTable';
  }

  get #isWrite(): boolean {
    return this.#pipeline.sink.kind === 'write';
  }

  /** The most work known so far that will be done without a pause, in bytes to sort. */
  get #longestStep(): number {
    return this.#stepFactor * (this.#endsInOneStep ? this.#queue.weightSeen : this.#queue.longestStep);
  }

  /** Whether even a batch of one row may outlast a turn. */
  get #hasLongRows(): boolean {
    return Math.max(this.#rowWeight, this.#queue.longestRow) >= this.#context.settings.parallelThreshold;
  }

  /** Work that cannot pause would hold the event loop, so it goes to the workers even if they must first be started. */
  get #needsWorkers(): boolean {
    const { threads, settings } = this.#context;
    const { weightSeen } = this.#queue;
    const held = this.#lanes.get(pool.calling)?.state.bytes ?? 0;
    const step = this.#isWrite ? this.#stepFactor * weightSeen : this.#longestStep;
    if (Math.max(held, step) >= settings.parallelThreshold || this.#hasLongRows) return true;
    return threads > 1 && weightSeen >= pool.breakEven(settings.parallelThreshold);
  }

  #spreadIfWorthIt(): void {
    const { threads } = this.#context;
    const { serial, staysHere } = this.#options;
    if (staysHere || (serial && this.#lanes.size > 0)) return;
    // A worker that has had no task yet may have been given heavy work since it was chosen.
    const isPlaced = this.#threads.every(
      (thread) => thread !== pool.calling && thread.takesLanes && (this.#lanes.has(thread) || !thread.isHeavy),
    );
    const isOneBundle = (this.#queue.totalWeight ?? Infinity) < this.#bundleWeight;
    const count = serial || isOneBundle || this.#isTentative || this.#isSmallWrite ? 1 : threads;
    if (isPlaced && this.#threads.length >= count) return;
    if (this.#threads[0] === pool.calling && !this.#needsWorkers) return;
    this.#threads = pool.workers(count, threads, this.#longestStep >= HEAVY_BYTES, [...this.#lanes.keys()]);
  }

  /** Each thread makes its own row groups for every partition, which for few rows costs more than it shares out. */
  get #isSmallWrite(): boolean {
    return this.#isWrite && this.#queue.weightSeen < SMALL_WRITE_FACTOR * this.#context.settings.parallelThreshold;
  }

  /** A lazy run reads nothing ahead until it has needed a fair amount. */
  get #isTentative(): boolean {
    return this.#options.lazy === true && this.#weightDone <= this.#context.settings.parallelThreshold;
  }

  get #bundleWeight(): number {
    return this.#options.lazy ? 0 : Math.min(BUNDLE_WEIGHT, this.#context.settings.parallelThreshold);
  }

  #backlogOf(thread: Thread): number {
    return this.#lanes.get(thread)?.backlog ?? 0;
  }

  #idlestThread(): Thread {
    return this.#threads.reduce((best, thread) => (this.#backlogOf(thread) < this.#backlogOf(best) ? thread : best));
  }

  #hasRoom(): boolean {
    const thread = this.#idlestThread();
    if (thread === pool.calling || this.#isTentative) return this.#unread.length === 0;
    return this.#backlogOf(thread) < WORKER_BACKLOG && this.#unread.length < UNREAD_REQUESTS * this.#threads.length;
  }

  async #feed(): Promise<void> {
    const bundle = await this.#queue.take(this.#bundleWeight);
    if (bundle === undefined) {
      this.#phase = 'draining';
      return;
    }
    throwIfCancelled(this.#context.signal);
    const { tasks, weight } = bundle;
    // A lazy run gives its first task to the calling thread, since that may be all that it needs.
    if (this.#lanes.size > 0 || !this.#options.lazy || isOneStep(tasks[0]) || this.#hasLongRows)
      this.#spreadIfWorthIt();
    const lane = this.#laneOn(this.#idlestThread());
    if (this.#longestStep >= HEAVY_BYTES) lane.markHeavy();
    if (tasks[0].kind !== 'rowGroup' && tasks[0].kind !== 'stretch') this.#context.litter.add(lane.thread, weight);
    this.#send(lane, { kind: 'tasks', tasks }, weight);
    // While the encoder loads, this thread can learn whether the write stays small.
    if (this.#isSmallWrite) await this.#queue.lookAhead(SMALL_WRITE_FACTOR * this.#context.settings.parallelThreshold);
  }

  #finish(): void {
    this.#phase = 'finishing';
    if (this.#pipeline.sink.kind === 'collect') return;
    // With no task at all, an aggregate still has a row to give.
    if (this.#lanes.size === 0) this.#laneOn(pool.calling);
    const rows = Math.max(1, ...[...this.#lanes.values()].map((lane) => lane.state.rows));
    const partitions = Math.min(MOST_PARTITIONS, 2 ** Math.ceil(Math.log2(Math.ceil(rows / ROWS_PER_PARTITION))));
    const lanes = [...this.#lanes.values()];
    for (const lane of lanes) this.#send(lane, { kind: 'finish', partitions, isLast: lane === lanes.at(-1) }, 0);
  }

  #send(lane: Lane, request: Request, weight: number): void {
    lane.send(request);
    this.#unread.push({ lane, weight });
  }

  #laneOn(thread: Thread): Lane {
    const fetch = (range: RemoteRange): Promise<Piece> => this.#fetch(range);
    const adapted = thread === pool.calling ? inShortSteps : inLongSteps;
    const lane =
      this.#lanes.get(thread) ??
      new Lane(thread, adapted(this.#pipeline), fetch, (reply) => {
        if (reply.kind === 'output') this.#noteOutput(thread, reply.output, reply.bytes);
        if (reply.kind === 'report') {
          mergeQueryProfile(this.#context.profile, reply.report.profile);
          this.#options.onState?.(reply.report.state);
        }
        this.#wakeup.notify();
      });
    this.#lanes.set(thread, lane);
    return lane;
  }

  #noteOutput(thread: Thread, output: Output, bytes: number): void {
    const { litter } = this.#context;
    if (this.#pipeline.isFrugal) noteGarbage(bytes);
    litter.add(pool.calling, bytes);
    // A worker that only hands batches on holds few at a time, and is worth more warm.
    if (output.kind !== 'batch') litter.add(thread, bytes);
  }

  #fetch(range: RemoteRange): Promise<Piece> {
    this.#remoteReads ??= new RemoteReads(this.#pipeline.source.id ?? 0, this.#context);
    return this.#remoteReads.fetch(range);
  }

  #completeRequest(): void {
    const { onProgress } = this.#context;
    this.#weightDone += this.#unread.shift()?.weight ?? 0;
    if (this.#pipeline.source.kind === 'fileScan')
      onProgress?.({ done: this.#weightDone, total: this.#queue.totalWeight });
  }

  async #waitForReply(): Promise<void> {
    const { thread } = this.#unread[0].lane;
    thread.hold();
    await this.#wakeup.wait();
    thread.release();
  }

  #closeLanes(): void {
    this.#remoteReads?.close();
    const ending = this.#phase === 'finished' ? 'finished' : this.#context.signal?.aborted ? 'cancelled' : 'left';
    for (const lane of this.#lanes.values()) lane.close(ending);
    this.#wakeup.notify();
  }
}
