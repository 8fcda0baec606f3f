import { EventEmitter, once } from 'node:events';
import { createSecureContext } from 'node:tls';
import { throwIfCancelled } from '@coppice/core';
import type { Client, ClientUnaryCall, Metadata, StatusObject } from '@grpc/grpc-js';
import { decoder, encoder } from '../protocol/codec.ts';
import { grpc } from '../protocol/grpc-libraries.ts';
import type { Caller, Calls, ExecuteResponse, Streams } from '../protocol/messages.ts';
import type { Endpoint } from './endpoint.ts';
import { Failure } from './failure.ts';

const { connectivityState, credentials, status } = grpc;

const SERVICE = '/spark.connect.SparkConnectService';
/** Any reply to it is a sign of life, even that the server has no such method. */
const HEALTH_CHECK = '/grpc.health.v1.Health/Check';
const ANSWER_MILLISECONDS = 5000;
/** Enough to fill a long link, and less than the 10 MB of sent responses that Spark keeps for a reattach. */
const WINDOW_BYTES = 2 << 20;

/** The responses of one call. They are fetched only a few ahead of `next`. */
export interface Responses {
  /** Gives `undefined` at their end. */
  next(signal: AbortSignal): Promise<ExecuteResponse | undefined>;
  cancel(): void;
}

/** The calls of the protocol. None is ever repeated here. This is the only module that knows gRPC. */
export class Channel {
  readonly #endpoint: Endpoint;
  #client: Client | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  call<Name extends keyof Calls>(
    name: Name,
    request: Caller & Calls[Name][0],
    signal: AbortSignal,
  ): Promise<Calls[Name][1]> {
    const [encode, decode] = [encoder(`${name}Request`), decoder<Calls[Name][1]>(`${name}Response`)];
    return this.#onceConnected(signal, async (client) => {
      const ended = new EventEmitter();
      const call = client.makeUnaryRequest(
        `${SERVICE}/${name}`,
        encode,
        decode,
        request,
        this.#headers(),
        (...outcome) => ended.emit('end', ...outcome),
      );
      const [error, response] = await this.#awaited(ended, 'end', client, signal).catch((reason: unknown) => {
        call.cancel();
        throw reason;
      });
      if (error) throw this.#failure(client, error as StatusObject);
      return response as Calls[Name][1];
    });
  }

  stream<Name extends keyof Streams>(
    name: Name,
    request: Caller & Streams[Name],
    signal: AbortSignal,
  ): Promise<Responses> {
    const [encode, decode] = [encoder(`${name}Request`), decoder<ExecuteResponse>('ExecutePlanResponse')];
    return this.#onceConnected(signal, async (client) => {
      const call = client.makeServerStreamRequest(`${SERVICE}/${name}`, encode, decode, request, this.#headers());
      const changes = new EventEmitter();
      let ending: StatusObject | undefined;
      // The status tells of an error too, and what arrived before it is still to be read.
      call.on('error', () => {});
      call.on('readable', () => changes.emit('change'));
      call.on('status', (final) => {
        ending = final;
        changes.emit('change');
      });
      const next = async (signal: AbortSignal): Promise<ExecuteResponse | undefined> => {
        for (;;) {
          throwIfCancelled(signal);
          const response: ExecuteResponse | null = call.read();
          if (response) return response;
          if (ending?.code === status.OK) return undefined;
          if (ending) throw this.#failure(client, ending);
          await this.#awaited(changes, 'change', client, signal);
        }
      };
      return { next, cancel: () => call.cancel() };
    });
  }

  /** The next call makes a new connection. Those under way go on. */
  disconnect(client: Client | undefined = this.#client): void {
    if (client === this.#client) this.#client = undefined;
    client?.close();
  }

  /** A connection that failed at once is used too, since only a call on it tells why. */
  async #onceConnected<T>(signal: AbortSignal, use: (client: Client) => Promise<T>): Promise<T> {
    const deadline = Date.now() + ANSWER_MILLISECONDS;
    for (;;) {
      throwIfCancelled(signal);
      this.#client ??= this.#newClient();
      const client = this.#client;
      const state = client.getChannel().getConnectivityState(true);
      if (state === connectivityState.READY || state === connectivityState.TRANSIENT_FAILURE) return use(client);
      if (Date.now() >= deadline) throw this.#silent(client);
      // A wait cannot be cut short, so each is brief.
      await new Promise((resolve) => client.getChannel().watchConnectivityState(state, Date.now() + 100, resolve));
    }
  }

  /** Waits for as long as the connection shows life. One can die without a sign, and Spark forbids frequent pings. */
  async #awaited(emitter: EventEmitter, event: string, client: Client, signal: AbortSignal): Promise<unknown[]> {
    const givenUp = new AbortController();
    const giveUp = (): void => givenUp.abort();
    let hasAnswered = true;
    let asking: ClientUnaryCall | undefined;
    const timer = setInterval(() => {
      if (!hasAnswered) return giveUp();
      hasAnswered = false;
      // Once another call has given it up, nothing more can be asked on it.
      if (client !== this.#client) return;
      asking = client.makeUnaryRequest(HEALTH_CHECK, encoder('Empty'), String, {}, this.#headers(), () => {
        hasAnswered = true;
      });
    }, ANSWER_MILLISECONDS);
    signal.addEventListener('abort', giveUp);
    try {
      return await once(emitter, event, { signal: givenUp.signal });
    } catch {
      throwIfCancelled(signal);
      throw this.#silent(client);
    } finally {
      clearInterval(timer);
      asking?.cancel();
      signal.removeEventListener('abort', giveUp);
    }
  }

  #silent(client: Client): Failure {
    this.disconnect(client);
    return new Failure('lost', `it gave no answer within ${ANSWER_MILLISECONDS / 1000} seconds.`);
  }

  #newClient(): Client {
    const { address, tls } = this.#endpoint;
    // Node's own context, so that a server is trusted as by every other request of the process.
    const security = tls ? credentials.createFromSecureContext(createSecureContext()) : credentials.createInsecure();
    return new grpc.Client(`dns:${address}`, security, {
      'grpc.enable_retries': 0,
      'grpc.enable_channelz': 0,
      'grpc.service_config_disable_resolution': 1,
      // A proxy would see a token that is meant for the loopback interface.
      'grpc.enable_http_proxy': Number(tls),
      'grpc.use_local_subchannel_pool': 1,
      'grpc.max_receive_message_length': -1,
      'grpc-node.flow_control_window': WINDOW_BYTES,
    });
  }

  #headers(): Metadata {
    const metadata = new grpc.Metadata();
    for (const [name, value] of Object.entries(this.#endpoint.headers)) metadata.set(name, value);
    return metadata;
  }

  #failure(client: Client, { code, details, metadata }: StatusObject): Failure {
    const [described] = metadata.get('grpc-status-details-bin');
    if (described instanceof Uint8Array) {
      const decode = decoder<{ details: { info?: { metadata: Record<string, string> } }[] }>('Status');
      return new Failure('failed', details, decode(described).details[0]?.info?.metadata);
    }
    if (code === status.UNAUTHENTICATED || code === status.PERMISSION_DENIED) return new Failure('denied', details);
    const isReset = code === status.INTERNAL && /RST_STREAM|ECONNRESET|disconnect/i.test(details);
    if (code !== status.UNAVAILABLE && code !== status.CANCELLED && !isReset) return new Failure('failed', details);
    // gRPC would wait ever longer before it tried this connection again.
    this.disconnect(client);
    return new Failure('lost', details);
  }
}
