import querystring from 'node:querystring';
import { CoppiceError } from '@coppice/core';
import { checkLiesOn, publicName } from '../paths.ts';
import type { FileState, ReadableFile, RequestScope, Stat } from '../storage.ts';
import { exchange, type HttpReply } from './exchange.ts';
import type { RemoteAccess } from './remote-access.ts';
import { checkComplete, RANGE_STATUSES, type RangeRequest, RemoteFile, stateOf } from './remote-file.ts';
import { DEFAULT_TIMEOUT_MILLISECONDS, isPassingStatus, Setback, withRetries } from './retries.ts';

const REDIRECTS: readonly number[] = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** Single files on a web server. It sends only GET, which is all that a signed URL allows. */
export class HttpFiles {
  readonly #remote: RemoteAccess;
  readonly #scope: RequestScope;
  readonly #check: (url: string) => void;

  constructor(remote: RemoteAccess, scope: RequestScope, check: (url: string) => void) {
    this.#remote = remote;
    this.#scope = scope;
    this.#check = check;
  }

  /** A missing file fails here, since there is no listing that could explain it later. */
  async stat(path: string): Promise<Stat> {
    const state = stateOf(await this.#get(path, { headers: { range: 'bytes=0-0' }, mostBytes: 1 }));
    return { kind: 'file', size: state?.size ?? 0, state };
  }

  open(path: string, known?: FileState): Promise<ReadableFile> {
    // Some servers that have ranges lack those counted from the end.
    const fromStart = (range: string): string =>
      range.replace(/=-(\d+)$/, (suffix, length: string) =>
        known ? `=${Math.max(0, known.size - Number(length))}-${known.size - 1}` : suffix,
      );
    const get = ({ headers, mostBytes }: RangeRequest): Promise<HttpReply> =>
      this.#get(path, { headers: { ...headers, range: fromStart(headers.range) }, mostBytes });
    return RemoteFile.open(publicName(path), get, known);
  }

  async readAll(path: string): Promise<Uint8Array> {
    return (await this.#get(path, { headers: {}, mostBytes: Infinity })).body;
  }

  async list(directory: string): Promise<never> {
    throw new CoppiceError({
      code: 'UNSUPPORTED_FEATURE',
      message: `coppice does not support listing ${directory}: a web server has no directories.`,
      path: directory,
      hint: 'Give the URL of one Parquet file, or reach a bucket by its s3:// URL.',
    });
  }

  glob(pattern: string): Promise<never> {
    return this.list(pattern);
  }

  async #get(name: string, request: RangeRequest): Promise<HttpReply> {
    checkLiesOn('a web server', name);
    const path = publicName(name);
    let url = this.#remote.urlOf(name);
    for (let redirects = 0; ; redirects++) {
      const reply = await this.#send(path, url, request);
      const { status, headers } = reply;
      if (RANGE_STATUSES.includes(status)) return reply;
      if (!REDIRECTS.includes(status) || headers.location === undefined) throw refusal(path, status);
      if (redirects === MOST_REDIRECTS) throw badRedirect(path, `more than ${MOST_REDIRECTS} times`);
      // As in a browser, a user and password go on only to a relative URL.
      const location = escapedBytes(headers.location);
      const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      if (next === undefined || ![url.protocol, 'https:'].includes(next.protocol))
        throw badRedirect(path, 'to a URL that is invalid or less secure');
      this.#check(next.href);
      url = next;
    }
  }

  #send(path: string, url: URL, { headers, mostBytes }: RangeRequest): Promise<HttpReply> {
    const { requests } = this.#remote;
    const request = {
      method: 'GET',
      url: withEscapedLogin(url),
      headers: { ...headers, 'accept-encoding': 'identity' },
      mostBytes,
    } as const;
    return withRetries({ action: 'read', path, countsAs: 'get' }, requests, this.#scope, async () => {
      const reply = await exchange(request, requests.timeoutMs ?? DEFAULT_TIMEOUT_MILLISECONDS, this.#scope);
      if (isPassingStatus(reply.status)) throw new Setback(`the server answered ${reply.status}`, 'broken');
      checkComplete(reply);
      return reply;
    });
  }
}

/** Node gives a header one character for each byte, which a URL would encode as UTF-8 a second time. */
function escapedBytes(header: string): string {
  return header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** A URL keeps a stray `%` in its user or password, on which Node's client throws. */
function withEscapedLogin(url: URL): URL {
  const [username, password] = [url.username, url.password].map((text) =>
    encodeURIComponent(querystring.unescape(text)),
  );
  return Object.assign(new URL(url), { username, password });
}

function refusal(path: string, status: number): CoppiceError {
  const message = `Cannot read ${path}: the server answered ${status}.`;
  if (status === 404 || status === 410) {
    const hint = 'Over HTTP a table is one file: there are no folders or patterns.';
    return new CoppiceError({ code: 'PATH_NOT_FOUND', message: `Path does not exist: ${path}.`, path, hint });
  }
  if (status === 401 || status === 403) {
    const hint = "Check the URL's user and password, or whether its signature has lapsed.";
    return new CoppiceError({ code: 'PERMISSION_DENIED', message, path, hint });
  }
  return new CoppiceError({ code: 'IO_ERROR', message, path, hint: 'Check that the URL downloads the file.' });
}

function badRedirect(path: string, how: string): CoppiceError {
  const message = `Cannot read ${path}: it redirects ${how}.`;
  return new CoppiceError({ code: 'IO_ERROR', message, path, hint: 'Give the URL of the file itself.' });
}
