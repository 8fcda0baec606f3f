import { CoppiceError, inTurns, noteGarbage, throwIfCancelled, yieldIfDue } from '@coppice/core';
import type { RemoteRange } from '@coppice/scanner';
import type { Piece } from '@coppice/storage';
import { MOST_PARTITIONS } from '../exchange/parcel.ts';
import type { Envelope } from '../memory/envelope.ts';
import { blocksIn, type Output, type Pipeline, type SinkState, type Task } from '../pipeline/pipeline.ts';
import { mergeQueryProfile } from '../pipeline/profile.ts';
import { holdsRows, tableBytesOf } from '../pipeline/weights.ts';
import { Lane } from '../threads/lane.ts';
import { LITTER_PER_ROW_GROUP } from '../threads/litter.ts';
import { pool } from '../threads/pool.ts';
import type { Thread } from '../threads/thread.ts';
import { Wakeup } from '../threads/wakeup.ts';
import type { ExecutionContext } from './context.ts';
import { RemoteReads } from './remote-reads.ts';
import { type PlacementOptions, RunPlacement } from './run-placement.ts';
import { type Bundle, TaskQueue } from './task-queue.ts';

export interface RunOptions extends PlacementOptions {
  /** Sees each sink's state as soon as it is reported. */
  readonly onState?: (state: SinkState) => void;
}

/** A worker has its next request at hand when it finishes one. */
const WORKER_BACKLOG = 2;
/** How many requests per lane may be sent before the oldest has been read. */
const UNREAD_REQUESTS = 4;
/** A partition of about this many groups is merged within the CPU's cache. */
const ROWS_PER_PARTITION = 65_536;

/** Feeds tasks to a pipeline on as many threads as repay it, and gives the outputs in the order of the tasks. */
export class PipelineRun {
  readonly #pipeline: Pipeline;
  readonly #queue: TaskQueue;
  readonly #options: RunOptions;
  readonly #context: ExecutionContext;
  readonly #placement: RunPlacement;
  readonly #lanes = new Map<Thread, Lane>();
  /** Requests whose replies have not all been read, oldest first. */
  readonly #unread: { readonly lane: Lane; readonly weight: number; readonly tasks: number }[] = [];
  readonly #wakeup = new Wakeup();
  #phase: 'feeding' | 'draining' | 'finishing' | 'finished' = 'feeding';
  #remoteReads: RemoteReads | undefined;

  constructor(pipeline: Pipeline, tasks: AsyncIterable<Task>, options: RunOptions, context: ExecutionContext) {
    this.#pipeline = pipeline;
    this.#queue = new TaskQueue(tasks, context.budget.vault);
    this.#options = options;
    this.#context = context;
    this.#placement = new RunPlacement(pipeline, this.#queue, options, context);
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
        if (reply?.kind === 'failure')
          throw new CoppiceError(reply.error, reply.cause === undefined ? undefined : { cause: reply.cause });
        if (reply?.kind === 'columns') continue;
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
    await this.#queue.lookAhead(watched ? Infinity : this.#placement.weightToKnow);
  }

  #backlogOf(thread: Thread): number {
    return this.#lanes.get(thread)?.backlog ?? 0;
  }

  #idlestThread(): Thread {
    return this.#placement.threads.reduce((best, thread) =>
      this.#backlogOf(thread) < this.#backlogOf(best) ? thread : best,
    );
  }

  #hasRoom(): boolean {
    const thread = this.#idlestThread();
    if (thread === pool.calling || this.#placement.isTentative) return this.#unread.length === 0;
    return (
      this.#backlogOf(thread) < WORKER_BACKLOG && this.#unread.length < UNREAD_REQUESTS * this.#placement.threads.length
    );
  }

  async #feed(): Promise<void> {
    const bundle = await this.#queue.take(this.#placement.bundleWeight);
    if (bundle === undefined) {
      this.#phase = 'draining';
      return;
    }
    throwIfCancelled(this.#context.signal);
    const { tasks, weight } = bundle;
    this.#placement.reconsider(tasks[0], this.#lanes);
    const lane = this.#laneOn(this.#idlestThread());
    if (this.#placement.isHeavy) lane.markHeavy();
    this.#context.litter.add(lane.thread, litterOf(bundle));
    await inTurns(lane.feed(tasks), this.#context.signal);
    this.#unread.push({ lane, weight, tasks: tasks.length });
    // While the encoder loads, this thread can learn whether the write stays small.
    if (this.#placement.isSmallWrite) await this.#queue.lookAhead(this.#placement.smallWriteWeight);
  }

  #finish(): void {
    this.#phase = 'finishing';
    if (this.#pipeline.sink.kind === 'collect') return;
    // With no task at all, an aggregate still has a row to give.
    if (this.#lanes.size === 0) this.#laneOn(pool.calling);
    const rows = Math.max(1, ...[...this.#lanes.values()].map((lane) => lane.state.rows));
    const partitions = Math.min(MOST_PARTITIONS, 2 ** Math.ceil(Math.log2(Math.ceil(rows / ROWS_PER_PARTITION))));
    const lanes = [...this.#lanes.values()];
    for (const lane of lanes) {
      lane.send({ kind: 'finish', partitions, isLast: lane === lanes.at(-1) });
      this.#unread.push({ lane, weight: 0, tasks: 0 });
    }
  }

  #laneOn(thread: Thread): Lane {
    return this.#lanes.get(thread) ?? this.#openLane(thread);
  }

  #openLane(thread: Thread): Lane {
    const { litter, profile } = this.#context;
    const fetch = (range: RemoteRange): Promise<Piece> => this.#fetch(range);
    const lane = new Lane(thread, this.#pipeline, fetch, (reply) => {
      if (reply.kind === 'output') this.#noteOutput(thread, reply.output, reply.bytes);
      if (reply.kind === 'report') {
        mergeQueryProfile(profile, reply.report.profile);
        this.#options.onState?.(reply.report.state);
      }
      this.#wakeup.notify();
    });
    litter.add(thread, tableBytesOf(this.#pipeline));
    this.#lanes.set(thread, lane);
    return lane;
  }

  #noteOutput(thread: Thread, output: Output | Envelope, bytes: number): void {
    const { litter, budget } = this.#context;
    if (this.#pipeline.isFrugal) noteGarbage(bytes);
    const blocks = output.kind === 'envelope' ? [] : blocksIn(output);
    litter.add(blocks.length > 0 ? thread : pool.calling, bytes);
    for (const block of blocks) {
      // As it arrives, since it may grow old before it is read.
      budget.vault.seal(block);
      litter.addShared(block.bytes);
    }
    // A worker that only hands batches on holds few at a time, and is worth more warm.
    if (output.kind === 'encoded') litter.add(thread, bytes);
  }

  #fetch(range: RemoteRange): Promise<Piece> {
    this.#remoteReads ??= new RemoteReads(this.#pipeline.source.id ?? 0, this.#context);
    return this.#remoteReads.fetch(range);
  }

  #completeRequest(): void {
    const { onProgress } = this.#context;
    const [{ weight, tasks }] = this.#unread.splice(0, 1);
    this.#placement.weightDone += weight;
    this.#queue.complete(tasks);
    if (this.#pipeline.source.kind === 'fileScan')
      onProgress?.({ done: this.#placement.weightDone, total: this.#queue.totalWeight });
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

function litterOf({ tasks, weight }: Bundle): number {
  if (holdsRows(tasks[0])) return weight;
  return tasks[0].kind === 'rowGroup' ? tasks.length * LITTER_PER_ROW_GROUP : 0;
}
