import { setMaxListeners } from 'node:events';
import { type Batch, throwIfCancelled, yieldIfDue } from '@coppice/core';

/** By the caller's signal, the statements that it cancels. They share a listener, since Node warns from the eleventh. */
const followers = new WeakMap<AbortSignal, Set<RunningStatement>>();

function cancelFollowers(this: AbortSignal): void {
  for (const statement of followers.get(this) ?? []) statement.cancel(this.reason);
}

/** For readers that were dropped without being closed. */
const dropped = new FinalizationRegistry<RunningStatement>((statement) => statement.cancel(undefined));

/** A statement from its start to its end, and the ways to cancel it. */
export class RunningStatement {
  readonly #controller = new AbortController();
  readonly #running: Set<RunningStatement>;
  readonly #callerSignal: AbortSignal | undefined;

  /** It stays in `running` until it ends. */
  constructor(running: Set<RunningStatement>, callerSignal: AbortSignal | undefined) {
    // Each operator that holds memory listens, and a plan may have hundreds.
    setMaxListeners(0, this.signal);
    this.#running = running.add(this);
    this.#callerSignal = callerSignal;
    if (!callerSignal) return;
    followers.set(callerSignal, (followers.get(callerSignal) ?? new Set()).add(this));
    callerSignal.addEventListener('abort', cancelFollowers);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  cancel(reason: unknown): void {
    this.#controller.abort(reason);
    this.end();
  }

  end(): void {
    dropped.unregister(this);
    this.#running.delete(this);
    const signal = this.#callerSignal;
    const others = signal && followers.get(signal);
    if (others?.delete(this) && others.size === 0) signal?.removeEventListener('abort', cancelFollowers);
  }

  /** The statement ends with the batches, or is cancelled once what this returns is garbage. */
  reader(batches: AsyncIterable<Batch> | Iterable<Batch>, explain: (error: unknown) => Error): AsyncGenerator<Batch> {
    const reader = this.#read(paced(batches), explain);
    dropped.register(reader, this, this);
    return reader;
  }

  async *#read(batches: AsyncGenerator<Batch>, explain: (error: unknown) => Error): AsyncGenerator<Batch> {
    const { signal } = this;
    // Nobody may be reading a cancelled stream, so its operators are unwound from here. The reader gets the cancellation.
    signal.addEventListener('abort', () => void batches.return(undefined).catch(() => undefined));
    try {
      for await (const batch of batches) {
        throwIfCancelled(signal);
        yield batch;
        throwIfCancelled(signal);
      }
    } catch (error) {
      throw explain(error);
    } finally {
      this.end();
    }
  }
}

/** Rows that are already in memory come with no pause of their own. */
async function* paced(batches: AsyncIterable<Batch> | Iterable<Batch>): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    await yieldIfDue();
    yield batch;
  }
}
