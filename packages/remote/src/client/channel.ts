import { once } from 'node:events';
import { throwIfCancelled } from '@coppice/core';
import { Client, connectivityState, credentials, Metadata, type StatusObject, status } from '@grpc/grpc-js';
import { decoder, encoder } from '../protocol/codec.ts';
import type { Caller, Calls, ExecuteResponse, Streams } from '../protocol/messages.ts';
import type { Endpoint } from './endpoint.ts';
import { Failure } from './failure.ts';

const SERVICE = '/spark.connect.SparkConnectService';
const CONNECT_MILLISECONDS = 5000;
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

  async call<Name extends keyof Calls>(
    name: Name,
    request: Caller & Calls[Name][0],
    signal: AbortSignal,
  ): Promise<Calls[Name][1]> {
    const client = await this.#connected(signal);
    const [encode, decode] = [encoder(`${name}Request`), decoder<Calls[Name][1]>(`${name}Response`)];
    return new Promise((resolve, reject) => {
      const call = client.makeUnaryRequest(
        `${SERVICE}/${name}`,
        encode,
        decode,
        request,
        this.#headers(),
        (error, response) => {
          signal.removeEventListener('abort', cancel);
          if (response) resolve(response);
          else reject(error && this.#failure(client, error));
        },
      );
      const cancel = (): void => call.cancel();
      signal.addEventListener('abort', cancel);
    });
  }

  async stream<Name extends keyof Streams>(
    name: Name,
    request: Caller & Streams[Name],
    signal: AbortSignal,
  ): Promise<Responses> {
    const client = await this.#connected(signal);
    const [encode, decode] = [encoder(`${name}Request`), decoder<ExecuteResponse>('ExecutePlanResponse')];
    const call = client.makeServerStreamRequest(`${SERVICE}/${name}`, encode, decode, request, this.#headers());
    let ending: StatusObject | undefined;
    // The status tells of an error too, and what arrived before it is still to be read.
    call.on('error', () => {});
    call.on('status', (final) => {
      ending = final;
      call.emit('readable');
    });
    const next = async (signal: AbortSignal): Promise<ExecuteResponse | undefined> => {
      for (;;) {
        const response: ExecuteResponse | null = call.read();
        if (response) return response;
        if (ending?.code === status.OK) return undefined;
        if (ending) throw this.#failure(client, ending);
        await once(call, 'readable', { signal }).catch(() => throwIfCancelled(signal));
      }
    };
    return { next, cancel: () => call.cancel() };
  }

  /** The next call makes a new connection. Those under way go on. */
  disconnect(): void {
    this.#client?.close();
    this.#client = undefined;
  }

  /** A connection that failed at once is handed out too, since only a call on it tells why. */
  async #connected(signal: AbortSignal): Promise<Client> {
    const deadline = Date.now() + CONNECT_MILLISECONDS;
    for (;;) {
      throwIfCancelled(signal);
      this.#client ??= this.#newClient();
      const client = this.#client;
      const state = client.getChannel().getConnectivityState(true);
      if (state === connectivityState.READY || state === connectivityState.TRANSIENT_FAILURE) return client;
      if (Date.now() >= deadline) {
        this.disconnect();
        throw new Failure('lost', `it gave no answer within ${CONNECT_MILLISECONDS / 1000} seconds.`);
      }
      // A wait cannot be cut short, so each is brief.
      await new Promise((resolve) => client.getChannel().watchConnectivityState(state, Date.now() + 100, resolve));
    }
  }

  #newClient(): Client {
    const { address, tls } = this.#endpoint;
    return new Client(`dns:${address}`, tls ? credentials.createSsl() : credentials.createInsecure(), {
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
    const metadata = new Metadata();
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
    if (code !== status.CANCELLED && client === this.#client) this.disconnect();
    return new Failure('lost', details);
  }
}
