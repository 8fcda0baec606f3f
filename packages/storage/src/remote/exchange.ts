import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import { throwIfCancelled } from '@coppice/core';
import { REQUESTS_AT_ONCE } from '../concurrency.ts';
import { systemCode } from '../local/errors.ts';
import type { RequestScope } from '../storage.ts';
import { Setback } from './retries.ts';

export interface HttpRequest {
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
  /** A body of status 200 is cut off after this many bytes, for a server that ignores a range. */
  readonly mostBytes?: number;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
  readonly isCutOff: boolean;
}

const CONNECT_MILLISECONDS = 2500;
/** No page of an error says anything of use after this. */
const MOST_ERROR_BYTES = 64 << 10;
/** An idle socket is closed before its server would close it, and never keeps the process alive. */
const POOL = { keepAlive: true, maxSockets: 2 * REQUESTS_AT_ONCE, timeout: 5000 };
const agents = new Map<string, http.Agent>();
/** One listener on a signal serves all of its requests, of which there may be hundreds. */
const underWay = new WeakMap<AbortSignal, Set<http.ClientRequest>>();

/** One request and all of its reply, so that no caller can leave a body unread. A broken exchange is a `Setback`. */
export function exchange(
  request: HttpRequest,
  timeoutMs: number,
  { signal, counts }: RequestScope,
): Promise<HttpReply> {
  throwIfCancelled(signal);
  const { method, url, headers, body } = request;
  const transport = url.protocol === 'https:' ? https : http;
  const agent = agents.get(url.protocol) ?? new transport.Agent(POOL);
  agents.set(url.protocol, agent);

  return new Promise((resolve, reject) => {
    const outgoing = transport.request(url, { method, headers, agent });
    let connected = false;
    const fail = (error: Error): void => reject(setbackOf(error, url, connected));
    const giveUp = (): void => {
      const silence = connected ? `it was silent for ${timeoutMs} ms` : 'it did not accept a connection in time';
      reject(new Setback(`${url.host} did not answer: ${silence}`, connected ? 'silent' : 'unreachable'));
      outgoing.destroy();
    };
    outgoing.on('socket', (socket) => {
      const onConnect = (): void => {
        connected = true;
        socket.setTimeout(timeoutMs);
      };
      socket.on('timeout', giveUp);
      outgoing.on('close', () => socket.off('timeout', giveUp));
      if (!socket.connecting) return onConnect();
      socket.setTimeout(Math.min(timeoutMs, CONNECT_MILLISECONDS));
      socket.once(transport === https ? 'secureConnect' : 'connect', onConnect);
    });
    outgoing.on('error', fail).on('response', (incoming) => {
      const status = incoming.statusCode ?? 0;
      const mostBytes = status >= 300 ? MOST_ERROR_BYTES : status === 200 ? request.mostBytes : undefined;
      const chunks: Buffer[] = [];
      let length = 0;
      const end = (isCutOff: boolean): void =>
        resolve({ status, headers: incoming.headers, body: Buffer.concat(chunks), isCutOff });
      incoming.on('error', fail).on('end', () => end(false));
      incoming.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        length += chunk.length;
        if (counts) counts.bytes += chunk.length;
        if (length <= (mostBytes ?? Infinity)) return;
        end(true);
        outgoing.destroy();
      });
    });
    if (signal) endOnAbort(outgoing, signal, reject);
    outgoing.end(body);
  });
}

function endOnAbort(outgoing: http.ClientRequest, signal: AbortSignal, reject: (error: Error) => void): void {
  const requests = underWay.get(signal) ?? new Set();
  if (!underWay.has(signal)) {
    underWay.set(signal, requests);
    const cancelAll = (): void => {
      for (const request of requests) request.emit('cancel');
    };
    // Node never collects a signal of `AbortSignal.any` that still has a listener.
    signal.addEventListener('abort', cancelAll, { once: true });
  }
  requests.add(outgoing);
  outgoing.on('close', () => requests.delete(outgoing));
  // A request that still waits for a socket would report its end only when it got one.
  outgoing.on('cancel', () => {
    reject(new Setback('it was cancelled', 'broken'));
    outgoing.destroy();
  });
}

/** Only the error's code is kept, since the error itself can hold the whole request. */
function setbackOf(error: Error, { host }: URL, connected: boolean): Setback {
  const code = systemCode(error) || error.name;
  return connected || code === 'ECONNRESET'
    ? new Setback(`the connection to ${host} broke (${code})`, 'broken')
    : new Setback(`${host} cannot be reached (${code})`, 'unreachable');
}
