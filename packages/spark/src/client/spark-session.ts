import type { CoppiceError } from '@coppice/core';
import type { Caller, Calls, Exception, Options, Streams } from '../protocol/messages.ts';
import type { Channel, Responses } from './channel.ts';
import type { Endpoint } from './endpoint.ts';
import { errorOf, Failure } from './failure.ts';

/** For a call that the outcome of a statement does not hang on. */
const COURTESY_MILLISECONDS = 5000;

/** A session on the server. It holds settings, which never change, and nothing else. */
export class SparkSession {
  readonly #channel: Channel;
  readonly #endpoint: Endpoint;
  readonly #settings: Options;
  #caller: Caller;
  /** Whether the server may have heard of it. */
  #isKnown = false;

  constructor(channel: Channel, endpoint: Endpoint, settings: Options) {
    this.#channel = channel;
    this.#endpoint = endpoint;
    this.#settings = settings;
    this.#caller = { sessionId: crypto.randomUUID(), user: { id: endpoint.user }, client: endpoint.agent };
  }

  async open(signal: AbortSignal): Promise<void> {
    if (this.#caller.serverSessionId !== undefined) return;
    const pairs = Object.entries(this.#settings).map(([key, value]) => ({ key, value }));
    const { serverSessionId } = await this.call('Config', { operation: { set: { pairs } } }, signal).catch((error) => {
      this.#isKnown ||= !(error instanceof Failure) || error.kind === 'failed' || signal.aborted;
      throw error;
    });
    this.#isKnown = true;
    this.#caller = { ...this.#caller, serverSessionId };
  }

  call<Name extends keyof Calls>(name: Name, request: Calls[Name][0], signal: AbortSignal): Promise<Calls[Name][1]> {
    return this.#channel.call(name, { ...this.#caller, ...request }, signal);
  }

  stream<Name extends keyof Streams>(name: Name, request: Streams[Name], signal: AbortSignal): Promise<Responses> {
    return this.#channel.stream(name, { ...this.#caller, ...request }, signal);
  }

  /** Gives `undefined` if it fails. The server clears up by itself in the end. */
  attempt<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1] | undefined> {
    return this.call(name, request, AbortSignal.timeout(COURTESY_MILLISECONDS)).catch(() => undefined);
  }

  async errorOf(failure: Failure): Promise<CoppiceError> {
    const details =
      failure.id === undefined ? undefined : await this.attempt('FetchErrorDetails', { errorId: failure.id });
    const chain = new Set<Exception>();
    for (let at = details?.root; details && at !== undefined && !chain.has(details.exceptions[at]); ) {
      chain.add(details.exceptions[at]);
      at = details.exceptions[at].cause;
    }
    return errorOf(failure, this.#endpoint, [...chain]);
  }

  /** It also stops whatever still runs in it. */
  async release(): Promise<void> {
    if (this.#isKnown) await this.attempt('ReleaseSession', {});
  }
}
