import { setTimeout as sleep } from 'node:timers/promises';
import { throwIfCancelled } from '@coppice/core';
import { type ExecuteResponse, INTERRUPT_BY_OPERATION, type SparkPlan } from '../protocol/messages.ts';
import type { Responses } from './channel.ts';
import { Failure } from './failure.ts';
import { Retry } from './retry.ts';
import type { SparkSession } from './spark-session.ts';

/** How long an operation that the server has begun is sought again after its connection broke. */
const REATTACH_MILLISECONDS = 30_000;
/** A connection can die without a sign. One that is quiet for this long is replaced, which costs a live one nothing. */
const SILENCE_MILLISECONDS = 30_000;
const [INTERRUPT_ATTEMPTS, INTERRUPT_PAUSE] = [5, 200];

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
        this.#responses = undefined;
        if (this.#mayBeSentAgain(error)) this.#isSent = false;
        else {
          this.#hasEnded = error instanceof Failure && error.kind !== 'lost';
          await retry.after(error, signal);
        }
      });
      if (!response) continue;
      retry = new Retry(REATTACH_MILLISECONDS);
      this.#lastResponseId = response.responseId;
      this.#hasEnded = response.complete !== undefined;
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
    const silence = new AbortController();
    const end = (): void => silence.abort();
    const timer = setTimeout(end, SILENCE_MILLISECONDS);
    signal.addEventListener('abort', end);
    try {
      throwIfCancelled(signal);
      const response = await this.#responses.next(silence.signal);
      if (!response) this.#responses = undefined;
      return response;
    } catch (error) {
      throwIfCancelled(signal);
      this.wasRefused = isFirst && error instanceof Failure && error.endedSession;
      if (error instanceof Failure) throw error;
      this.#session.channel.disconnect();
      this.#responses?.cancel();
      this.#responses = undefined;
      return undefined;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
    }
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

  async #release(): Promise<void> {
    const responses = this.#responses;
    if (this.#isSent && !this.#hasEnded) await this.#interrupt();
    responses?.cancel();
    if (this.#isSent) await this.#session.attempt('ReleaseExecute', { ...this.#id, all: {} });
  }

  /** The interrupt may overtake a plan that has had no response yet. */
  async #interrupt(): Promise<void> {
    for (let attempt = 0; attempt < INTERRUPT_ATTEMPTS; attempt++) {
      const answer = await this.#session.attempt('Interrupt', { ...this.#id, by: INTERRUPT_BY_OPERATION });
      if (!answer || answer.interrupted.length > 0 || this.#lastResponseId !== undefined) return;
      await sleep(INTERRUPT_PAUSE);
    }
  }
}
