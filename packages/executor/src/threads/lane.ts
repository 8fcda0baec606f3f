import { AsyncResource } from 'node:async_hooks';
import { ELEMENTS_PER_TURN, type Steps, type Vector } from '@coppice/core';
import type { Fetcher } from '@coppice/scanner';
import { openEnvelope } from '../memory/envelope.ts';
import { inLongSteps, inShortSteps } from '../pipeline/batching.ts';
import type { Output, Pipeline, Request, SinkState, Task } from '../pipeline/pipeline.ts';
import { isWide } from '../pipeline/weights.ts';
import type { Workload } from '../pipeline/workload.ts';
import { Callees } from './call-backs.ts';
import { answer } from './fetches.ts';
import { fitsOneMessage, type Installment, installmentsOf } from './installments.ts';
import { LEAST_CLEARED_BYTES } from './litter.ts';
import { type Cargo, discard, type Reply } from './protocol.ts';
import { CallingThread, type Thread } from './thread.ts';

/** Saves a message for each small output. It must stay below what a lane may compute ahead, or the lane would stall. */
const LEAST_REFUND = 2 << 20;
/** Sorting, hashing or encoding this many bytes in one step takes tens of milliseconds. */
export const HEAVY_BYTES: number = 8 << 20;

/** A run is `left` when it fails, or when its reader has enough. */
export type Ending = 'finished' | 'left' | 'cancelled';

/** The coordinator's end of one pipeline on one thread. */
export class Lane {
  readonly thread: Thread;
  readonly #id: number;
  readonly #workload: Workload;
  readonly #callees: Callees | undefined;
  readonly #inbox: Reply[] = [];
  readonly #leadingColumns: Vector[] = [];
  #unsent: Iterable<Installment> = [];
  #consumedBytes = 0;
  #outputBytes = 0;
  #closed = false;
  /** Requests that the thread has not finished. */
  backlog = 0;
  state: SinkState = { rows: 0, bytes: 0 };

  constructor(thread: Thread, planned: Pipeline, fetch: Fetcher, onReply: (reply: Reply) => void) {
    const isHere = thread instanceof CallingThread;
    const pipeline = isHere ? inShortSteps(planned) : inLongSteps(planned);
    this.thread = thread;
    this.#workload = pipeline.workload;
    this.#callees = pipeline.callsBack ? new Callees(pipeline.workload.calls, pipeline.settings) : undefined;
    const receive = (reply: Reply): void => {
      if (reply.kind === 'fetch') return void answer(reply, fetch, (command) => this.#closed || thread.post(command));
      if (reply.kind === 'call') return void this.#callees?.answer(reply);
      if (reply.kind === 'report') {
        this.backlog--;
        this.state = reply.report.state;
        if (this.state.bytes >= HEAVY_BYTES) this.markHeavy();
      }
      if (reply.kind === 'output') this.#outputBytes += reply.bytes;
      this.#inbox.push(reply);
      onReply(reply);
    };
    // A registered function or a source of credentials must see the asynchronous context of its own query.
    this.#id = thread.addLane(AsyncResource.bind(receive));
    if (this.#workload.mayNeverEnd || pipeline.callsBack) thread.markSlow(this.#id);
    // The calling thread takes no copy.
    const isWhole = isHere || fitsOneMessage(pipeline);
    thread.post({ kind: 'open', lane: this.#id, pipeline: isWhole ? pipeline : {} });
    if (!isWhole) this.#unsent = installmentsOf(pipeline);
  }

  /** Sends a worker what it still lacks of the pipeline, and then the tasks. */
  *feed(tasks: readonly Task[]): Steps<void> {
    yield* this.#postEach('pipeline', this.#unsent);
    this.#unsent = [];
    const request = { kind: 'tasks', tasks } as const;
    if (this.thread instanceof CallingThread || !tasks.some(isWide)) return this.send(request);
    yield* this.#postEach('request', installmentsOf(request));
    this.backlog++;
    this.thread.post({ kind: 'assembled', lane: this.#id });
  }

  *#postEach(of: Cargo, installments: Iterable<Installment>): Steps<void> {
    for (const installment of installments) {
      this.thread.post({ kind: 'installment', lane: this.#id, of, installment });
      yield;
    }
  }

  send(request: Request): void {
    this.backlog++;
    this.thread.post({ kind: 'request', lane: this.#id, request });
  }

  markHeavy(): void {
    this.thread.markHeavy(this.#id);
  }

  /** The oldest unread reply, if there is one. */
  read(): Reply<Output> | undefined {
    const reply = this.#inbox.shift();
    if (reply?.kind === 'output') this.#consumedBytes += reply.bytes;
    if (this.#consumedBytes >= LEAST_REFUND) {
      this.thread.post({ kind: 'consumed', lane: this.#id, bytes: this.#consumedBytes });
      this.#consumedBytes = 0;
    }
    if (reply?.kind === 'failure') return { ...reply, cause: reply.cause ?? this.#callees?.causeOf(reply.error) };
    if (reply?.kind === 'columns') this.#leadingColumns.push(...openEnvelope(reply.output)[0].columns);
    if (reply?.kind !== 'output') return reply;
    const { output } = reply;
    if (output.kind !== 'envelope') return { ...reply, output };
    const [batch] = openEnvelope(output);
    const columns = [...this.#leadingColumns.splice(0), ...batch.columns];
    return { ...reply, output: { kind: 'batch', batch: { ...batch, columns } } };
  }

  #abandon(): void {
    if (this.#outputBytes >= LEAST_CLEARED_BYTES) this.thread.post({ kind: 'collect' });
    this.thread.abandon(this.#id);
  }

  close(ending: Ending): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#callees?.close();
    this.#inbox.splice(0).forEach(discard);
    this.#leadingColumns.length = 0;
    if (ending !== 'finished') this.#abandon();
    this.thread.removeLane(this.#id);
    if (this.backlog > 0 && (ending === 'cancelled' || this.#workload.mayNeverEnd)) this.#checkStopped();
    else this.thread.noteStopped(this.#id);
  }

  /** A query that joined a stuck worker would keep it from being ended. */
  #checkStopped(): void {
    if (this.#workload.elements > ELEMENTS_PER_TURN) this.thread.markSlow(this.#id);
    this.thread.checkStopped(this.#id);
  }
}
