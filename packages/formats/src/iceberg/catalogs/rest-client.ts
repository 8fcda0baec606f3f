import { setTimeout as sleep } from 'node:timers/promises';
import { CoppiceError, inTurns, throwIfCancelled } from '@coppice/core';
import * as v from 'valibot';
import type { CatalogAccess } from '../../table-catalog.ts';
import { formatJson, maybe, PROPERTIES, readJson } from '../metadata/json.ts';

export interface Reply {
  readonly status: number;
  readonly json: unknown;
  /** The server's own words on a failure, without any secret that it echoed. */
  readonly complaint: string;
}

interface Request {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Whether repeating it does no harm. */
  readonly repeatable: boolean;
}

interface Token {
  readonly value: string;
  readonly expires: number;
}

const CONFIG = v.object({ defaults: maybe(PROPERTIES), overrides: maybe(PROPERTIES) });
const GRANT = v.object({ access_token: v.pipe(v.string(), v.regex(/^[!-~]+$/)), expires_in: maybe(v.number()) });
const FAILURE = v.object({ error: v.object({ message: v.string() }) });
const [TIMEOUT_MS, RETRIES, FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [20_000, 3, 100, 2000];
/** A token is renewed when this share of its life is over. */
const USABLE_LIFE = 0.9;
const LONGEST_COMPLAINT = 500;
/** Stands for the status of a request that got no reply. */
const NO_REPLY = 0;

/** Speaks HTTP to one REST catalog. Its secrets are private fields, and go to no other server but the token's. */
export class RestClient {
  readonly name: string;
  readonly #access: CatalogAccess;
  readonly #base: string;
  #token: Token | undefined;
  #config: Readonly<Record<string, string>> | undefined;

  constructor(name: string, access: CatalogAccess) {
    this.name = name;
    this.#access = access;
    this.#base = `${access.url.replace(/\/+$/, '')}/v1`;
    this.#token = access.token === undefined ? undefined : { value: access.token, expires: Infinity };
  }

  /** A namespace as one segment of a path, or one value in a query. */
  async namespaceText(levels: readonly string[], signal?: AbortSignal): Promise<string> {
    const { 'namespace-separator': separator = '%1F' } = await this.#configuration(signal);
    return levels.map(segment).join(separator);
  }

  /** `path` is under the catalog's prefix, and already escaped. */
  async call(method: Request['method'], path: string, body: object | undefined, signal?: AbortSignal): Promise<Reply> {
    const { prefix = '' } = await this.#configuration(signal);
    const url = [this.#base, prefix.replace(/^\/+|\/+$/g, ''), path].filter(Boolean).join('/');
    return this.#authorized(method, url, body, signal);
  }

  /** What a reply that the caller did not expect means. */
  failure(action: string, { status, complaint }: Reply): CoppiceError {
    const answer =
      status === NO_REPLY ? `did not answer (${complaint})` : `answered ${status}${complaint && `: ${complaint}`}`;
    const message = `Cannot ${action}: the catalog "${this.name}" ${answer}`.replace(/\.?$/, '.');
    if (status === 401 || status === 419)
      return new CoppiceError({
        code: 'INVALID_CREDENTIALS',
        message,
        hint: "Check the catalog's token or oauth option.",
      });
    if (status === 403)
      return new CoppiceError({ code: 'PERMISSION_DENIED', message, hint: "Ask the catalog's owner for access." });
    const code = isInDoubt(status) ? 'CATALOG_UNAVAILABLE' : 'CATALOG_REQUEST_FAILED';
    return new CoppiceError({ code, message, hint: "Check the catalog's url and warehouse, and that it is running." });
  }

  async #configuration(signal: AbortSignal | undefined): Promise<Readonly<Record<string, string>>> {
    if (this.#config) return this.#config;
    const { warehouse } = this.#access;
    const query = warehouse === undefined ? '' : `?${new URLSearchParams({ warehouse })}`;
    const reply = await this.#authorized('GET', `${this.#base}/config${query}`, undefined, signal);
    if (reply.status !== 200 || !v.is(CONFIG, reply.json)) throw this.failure('read its configuration', reply);
    const { defaults, overrides } = v.parse(CONFIG, reply.json);
    this.#config = { ...defaults, ...overrides };
    return this.#config;
  }

  async #authorized(
    method: Request['method'],
    url: string,
    json: object | undefined,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const send = async (): Promise<Reply> => {
      if (this.#access.oauth && Date.now() >= (this.#token?.expires ?? 0)) this.#token = await this.#signIn(signal);
      const headers = {
        ...(json && { 'content-type': 'application/json' }),
        ...(this.#token && { authorization: `Bearer ${this.#token.value}` }),
      };
      return this.#send({ method, url, headers, body: json && formatJson(json), repeatable: method === 'GET' }, signal);
    };
    const reply = await send();
    if (!this.#access.oauth || (reply.status !== 401 && reply.status !== 419)) return reply;
    // A server may end a token before its time.
    this.#token = undefined;
    return send();
  }

  async #signIn(signal: AbortSignal | undefined): Promise<Token> {
    const { clientId = '', clientSecret = '', scope = 'catalog', tokenUrl } = this.#access.oauth ?? {};
    const form = { grant_type: 'client_credentials', client_id: clientId, client_secret: clientSecret, scope };
    const request: Request = {
      method: 'POST',
      url: tokenUrl ?? `${this.#base}/oauth/tokens`,
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: new URLSearchParams(form).toString(),
      repeatable: true,
    };
    const reply = await this.#send(request, signal);
    const grant = v.safeParse(GRANT, reply.json);
    // OAuth answers 400 to a wrong secret.
    if (!grant.success) throw this.failure('sign in', reply.status === 400 ? { ...reply, status: 401 } : reply);
    const { access_token: value, expires_in: seconds = Infinity } = grant.output;
    return { value, expires: Date.now() + 1000 * USABLE_LIFE * seconds };
  }

  async #send(request: Request, signal: AbortSignal | undefined): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      const reply = await this.#exchange(request, signal);
      const mayRepeat = reply.status === 429 || (request.repeatable && isInDoubt(reply.status));
      if (!mayRepeat || attempt > (this.#access.requests?.retries ?? RETRIES)) return reply;
      const pause = Math.random() * Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** attempt);
      await sleep(pause, undefined, { signal }).catch(() => throwIfCancelled(signal));
    }
  }

  async #exchange({ url, method, headers, body }: Request, signal: AbortSignal | undefined): Promise<Reply> {
    throwIfCancelled(signal);
    // `AbortSignal.timeout` would bound the whole reply, and Node may collect it unfired inside `AbortSignal.any`.
    const patience = new AbortController();
    const giveUp = (): void => patience.abort(new DOMException('The server is silent.', 'TimeoutError'));
    const silence = setTimeout(giveUp, this.#access.requests?.timeoutMs ?? TIMEOUT_MS);
    const limit = AbortSignal.any([patience.signal, signal ?? []].flat());
    let status = NO_REPLY;
    try {
      // A redirect could take the secrets elsewhere.
      const response = await fetch(url, { method, headers, body, redirect: 'manual', signal: limit });
      const bytes = await bodyOf(response, silence);
      status = response.status;
      const json = bytes.length === 0 ? undefined : await inTurns(readJson(bytes, url), signal);
      return { status, json, complaint: v.is(FAILURE, json) ? this.#withoutSecrets(json.error.message, headers) : '' };
    } catch (error) {
      throwIfCancelled(signal);
      return { status, json: undefined, complaint: status === NO_REPLY ? reasonOf(error) : 'its reply is not JSON' };
    } finally {
      clearTimeout(silence);
    }
  }

  /** The token that was sent may no longer be the current one. */
  #withoutSecrets(text: string, { authorization }: Request['headers']): string {
    const secrets = [authorization?.replace('Bearer ', ''), this.#access.oauth?.clientSecret].flatMap((secret) =>
      secret ? [secret, new URLSearchParams({ '': secret }).toString().slice(1)] : [],
    );
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text).slice(0, LONGEST_COMPLAINT);
  }
}

/** Whether the request may or may not have been carried out. */
export function isInDoubt(status: number): boolean {
  return status === NO_REPLY || status === 408 || status >= 500;
}

/** A name as part of a URL. No escape keeps a URL from taking dots for a step up. */
export function segment(name: string): string {
  if (!/^\.{0,2}$/.test(name) && !/\p{Cc}|\p{Cs}/u.test(name)) return encodeURIComponent(name);
  const message = `${JSON.stringify(name)} cannot name a table or a namespace of a catalog.`;
  throw new CoppiceError({ code: 'INVALID_SCHEMA_OR_RELATION_NAME', message, hint: 'Choose another name.' });
}

/** Each sign of life starts the timer anew. */
async function bodyOf({ body }: Response, silence: NodeJS.Timeout): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  silence.refresh();
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    silence.refresh();
  }
  return Buffer.concat(chunks);
}

/** Only a code is kept, since the error itself can hold the whole request. */
function reasonOf(error: unknown): string {
  if (v.is(v.object({ cause: v.object({ code: v.string() }) }), error)) return error.cause.code;
  return error instanceof Error ? error.name : 'no reason given';
}
