import { throwIfCancelled } from '@coppice/core';
import {
  type ExecuteResponse,
  type Options,
  type Relation,
  SPARK_EXPLAIN_MODES,
  type SparkPlan,
} from '../protocol/messages.ts';
import { Channel } from './channel.ts';
import type { Endpoint } from './endpoint.ts';
import { Failure } from './failure.ts';
import { Operation } from './operation.ts';
import { Retry } from './retry.ts';
import { SparkSession } from './spark-session.ts';

/** Sessions that nothing runs in are kept up to this many, for settings that come back. */
const MOST_SESSIONS = 4;

/** On whose behalf a request is made. */
export interface Asker {
  readonly settings: Options;
  readonly signal: AbortSignal;
}

interface Lease {
  readonly key: string;
  readonly session: SparkSession;
  users: number;
}

/**
 * One connection's dealings with a cluster. Each set of settings has a session of its own, so no statement sees a
 * later SET, and a session that the server has dropped is simply replaced.
 */
export class SparkClient {
  readonly #endpoint: Endpoint;
  readonly #channel: Channel;
  /** By their settings, the least recently used first. */
  readonly #leases = new Map<string, Lease>();
  readonly #clearing = new Set<Promise<void>>();
  #wasReached = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#channel = new Channel(endpoint);
  }

  async explain(root: Relation, mode: keyof typeof SPARK_EXPLAIN_MODES, asker: Asker): Promise<string> {
    const request = { explain: { plan: { root }, mode: SPARK_EXPLAIN_MODES[mode] } };
    for (let isRepeat = false; ; isRepeat = true) {
      const lease = await this.#lease(asker);
      try {
        const call = () => lease.session.call('AnalyzePlan', request, asker.signal);
        return (await retried(call, asker.signal)).explain.text;
      } catch (error) {
        await this.#failed(lease, error, !isRepeat, asker.signal);
      } finally {
        this.#return(lease);
      }
    }
  }

  /** Leaving the loop stops the plan on the cluster, and so does the signal, even while nobody reads. */
  async *execute(plan: SparkPlan, asker: Asker): AsyncGenerator<ExecuteResponse> {
    const { signal } = asker;
    for (let isRepeat = false; ; isRepeat = true) {
      const lease = await this.#lease(asker);
      const operation = new Operation(lease.session, plan);
      const release = (): void => this.#clear(operation.release());
      signal.addEventListener('abort', release);
      try {
        return yield* operation.responses(signal);
      } catch (error) {
        await this.#failed(lease, error, !isRepeat && operation.wasRefused, signal);
      } finally {
        signal.removeEventListener('abort', release);
        release();
        // What a write has staged is about to be deleted, so it must have stopped.
        if ('command' in plan) await operation.release();
        this.#return(lease);
      }
    }
  }

  /** To be called once every statement has been cancelled. */
  async close(): Promise<void> {
    await Promise.all(this.#clearing);
    for (const lease of this.#leases.values()) this.#retire(lease);
    await Promise.all(this.#clearing);
    this.#channel.disconnect();
  }

  async #lease({ settings, signal }: Asker): Promise<Lease> {
    throwIfCancelled(signal);
    const key = JSON.stringify(settings);
    const lease = this.#leases.get(key) ?? {
      key,
      session: new SparkSession(this.#channel, this.#endpoint, settings),
      users: 0,
    };
    this.#leases.delete(key);
    this.#leases.set(key, lease);
    lease.users++;
    const open = (): Promise<void> => lease.session.open(signal);
    // A server that was never reached is not waited for.
    await (this.#wasReached ? retried(open, signal) : open()).catch((error: unknown) => {
      this.#return(lease);
      return this.#failed(lease, error, false, signal);
    });
    this.#wasReached = true;
    return lease;
  }

  #return(lease: Lease): void {
    lease.users--;
    for (const each of this.#leases.values())
      if (each.users === 0 && this.#leases.size > MOST_SESSIONS) this.#retire(each);
  }

  #retire(lease: Lease): void {
    if (this.#leases.get(lease.key) !== lease) return;
    this.#leases.delete(lease.key);
    this.#clear(lease.session.release());
  }

  /** Throws, unless the request may be made again and only needs a new session. */
  async #failed(lease: Lease, error: unknown, mayRepeat: boolean, signal: AbortSignal): Promise<void> {
    throwIfCancelled(signal);
    if (!(error instanceof Failure)) throw error;
    if (error.endedSession) this.#retire(lease);
    if (!error.endedSession || !mayRepeat) throw await lease.session.errorOf(error);
  }

  #clear(work: Promise<void>): void {
    this.#clearing.add(work);
    void work.then(() => this.#clearing.delete(work));
  }
}

async function retried<T>(call: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const retry = new Retry();
  for (;;) {
    try {
      return await call();
    } catch (error) {
      await retry.after(error, signal);
    }
  }
}
