import { setImmediate } from 'node:timers/promises';
import { throwIfCancelled } from '@coppice/core';
import { type ExecuteResponse, INTERRUPT_BY_OPERATION, type SparkPlan } from '../protocol/messages.ts';
import type { Responses } from './channel.ts';
import { Failure } from './failure.ts';
import { Retry } from './retry.ts';
import type { SparkSession } from './spark-session.ts';

/** How long an operation that the server has begun is sought again after its connection broke. */
const REATTACH_MILLISECONDS = 30_000;
/** How long an interrupt waits for a job to stop. Spark reports its progress every two seconds by default. */
const JOB_START_MILLISECONDS = 5000;

/** One run of a plan. The server keeps it under our id, so it outlives a connection. */
export class Operation {
  /** Whether the server refused the plan itself, so that it cannot have run. */
  wasRefused = false;
  readonly #session: SparkSession;
  readonly #plan: SparkPlan;
  readonly #id = { operationId: crypto.randomUUID() };
  #responses: Responses | undefined;
  #lastResponseId: string | undefined;
  #isSent = false;
  /** Whether the server has said that it runs no more. */
  #hasEnded = false;
  /** Whether a job was running at the last report. */
  #hasJob = false;
  #released: Promise<void> | undefined;

  constructor(session: SparkSession, plan: SparkPlan) {
    this.#session = session;
    this.#plan = plan;
  }

  /** Each response once and in order, however often the connection breaks. */
  async *responses(signal: AbortSignal): AsyncGenerator<ExecuteResponse> {
    let retry = new Retry();
    while (!this.#hasEnded) {
      const response = await this.#next(signal).catch(async (error: unknown) => {
        throwIfCancelled(signal);
        this.#responses?.cancel();
        this.#responses = undefined;
        if (this.#mayBeSentAgain(error)) this.#isSent = false;
        else {
          this.#hasEnded = error instanceof Failure && error.kind !== 'lost';
          await retry.after(error, signal);
        }
      });
      if (!response) continue;
      retry = new Retry(REATTACH_MILLISECONDS);
      this.#note(response);
      yield response;
    }
  }

  /** Stops its jobs, and frees what the server keeps for it. */
  release(): Promise<void> {
    this.#released ??= this.#release();
    return this.#released;
  }

  /** Gives `undefined` where the server ended a stream early, as it does every two minutes. */
  async #next(signal: AbortSignal): Promise<ExecuteResponse | undefined> {
    const isFirst = !this.#isSent;
    this.#responses ??= await this.#attach(signal);
    const response = await this.#responses.next(signal).catch((error: unknown) => {
      this.wasRefused = isFirst && error instanceof Failure && error.endedSession;
      throw error;
    });
    if (!response) this.#responses = undefined;
    return response;
  }

  async #attach(signal: AbortSignal): Promise<Responses> {
    if (this.#isSent)
      return this.#session.stream('ReattachExecute', { ...this.#id, lastResponseId: this.#lastResponseId }, signal);
    const request = { ...this.#id, plan: this.#plan, options: [{ reattach: { reattachable: true } }] };
    const responses = await this.#session.stream('ExecutePlan', request, signal);
    this.#isSent = true;
    return responses;
  }

  /** A query that never arrived is. A write is not, since the first may still be on its way. */
  #mayBeSentAgain(error: unknown): boolean {
    const isUnknown = error instanceof Failure && error.condition === 'INVALID_HANDLE.OPERATION_NOT_FOUND';
    return isUnknown && this.#lastResponseId === undefined && 'root' in this.#plan;
  }

  #note({ responseId, complete, progress, batch }: ExecuteResponse): void {
    this.#lastResponseId = responseId;
    this.#hasEnded = complete !== undefined;
    if (progress || batch) this.#hasJob = progress?.stages.some(({ done }) => !done) ?? true;
  }

  async #release(): Promise<void> {
    // A plan that is being sent at this moment counts as sent after this.
    await setImmediate();
    if (!this.#isSent) return;
    const responses = this.#responses;
    if (responses) await this.#awaitJob(responses);
    if (!this.#hasEnded) await this.#session.attempt('Interrupt', { ...this.#id, by: INTERRUPT_BY_OPERATION });
    responses?.cancel();
    await this.#session.attempt('ReleaseExecute', { ...this.#id, all: {} });
  }

  /** An interrupt stops only the jobs that exist. One that another of Spark's threads is about to submit would run on. */
  async #awaitJob(responses: Responses): Promise<void> {
    const patience = AbortSignal.timeout(JOB_START_MILLISECONDS);
    while (!this.#hasJob && !this.#hasEnded) {
      const response = await responses.next(patience).catch(() => undefined);
      if (!response) return;
      this.#note(response);
    }
  }
}
