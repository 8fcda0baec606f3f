import { CoppiceError, toCoppiceError } from '@coppice/core';
import { inParallel, REQUESTS_AT_ONCE } from '../concurrency.ts';
import { isDenied } from '../failures.ts';
import { globIn } from '../glob.ts';
import { childPath } from '../paths.ts';
import { RANGE_STATUSES, type RangeRequest, RemoteFile, stateOf } from '../remote/remote-file.ts';
import type { Entry, FileState, ReadableFile, RequestScope, Stat, TreePage } from '../storage.ts';
import { encodeKey, objectName } from './address.ts';
import type { S3Client, S3Reply, S3Request } from './client.ts';
import { noSuchPath } from './errors.ts';
import { checkReachable, entriesOf, type Key, type KeyPage, type KeyQuery, listKeys, prefixOf } from './listing.ts';
import { xmlBody } from './xml.ts';

/** Tells a call's own object from a rival's, which may have the same bytes. */
const CREATOR = 'x-amz-meta-coppice-creator';
/** XML drops or changes the others. */
const SAFE_IN_XML = /^[ -~\u00a0-\u2027\u202a-\ufffd]*$/;

/** The calls of `WritableStorage`, as requests to S3 in one scope. */
export class ObjectStore {
  readonly #client: S3Client;
  readonly #scope: RequestScope;

  constructor(client: S3Client, scope: RequestScope) {
    this.#client = client;
    this.#scope = scope;
  }

  async list(directory: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    let [exists, hasDoubledSlash] = [prefixOf(directory) === '', false];
    for await (const keys of this.#pages(directory, { delimiter: '/' })) {
      entries.push(...entriesOf(keys));
      exists ||= keys.length > 0;
      hasDoubledSlash ||= keys.some(({ name }) => name === '/');
    }
    if (!exists) throw noSuchPath(directory);
    if (hasDoubledSlash)
      for await (const keys of this.#pages(directory, { start: '/' })) checkReachable(directory, keys);
    return entries;
  }

  async listTree(directory: string, page?: string): Promise<TreePage> {
    const { keys, next } = await this.#page(directory, { page });
    checkReachable(directory, keys);
    return { entries: entriesOf(keys), next };
  }

  /** A name can be that of an object and of a directory at once. An empty object is then only a marker. */
  async stat(path: string, only?: 'file'): Promise<Stat | undefined> {
    const isTop = prefixOf(path) === '';
    const reply = isTop
      ? undefined
      : await this.#head(path).catch((error: unknown) => {
          // A policy for `table/*` does not cover the key `table`.
          if (only || !isDenied(error)) throw error;
          return undefined;
        });
    const state = reply && stateOf(reply);
    const file = state && ({ kind: 'file', size: state.size, state } as const);
    if (file ? file.size > 0 : only) return file;
    for await (const keys of this.#pages(path, { most: 1 })) {
      if (keys.length > 0 || isTop) return { kind: 'directory', size: 0 };
    }
    return file;
  }

  open(path: string, known?: FileState): Promise<ReadableFile> {
    return RemoteFile.open(path, (request) => this.#getRange(path, request), known);
  }

  async readAll(path: string): Promise<Uint8Array> {
    return (await this.#send({ action: 'read', path, countsAs: 'get', method: 'GET' })).body;
  }

  glob(pattern: string, check?: (path: string) => Promise<void>): Promise<string[]> {
    const exists = async (path: string): Promise<boolean> => (await this.stat(path)) !== undefined;
    return globIn({ remote: true, list: (directory) => this.list(directory), exists }, pattern, check);
  }

  append(path: string, parts: readonly Uint8Array[]): Promise<void> {
    return this.#client.uploads.append(path, Buffer.concat(parts), this.#scope);
  }

  finish(path: string, parts: readonly Uint8Array[]): Promise<void> {
    return this.#client.uploads.finish(path, Buffer.concat(parts), this.#scope);
  }

  /** After a lost reply, the name may have been taken by this very call. */
  async createIfAbsent(path: string, body: Uint8Array): Promise<boolean> {
    const creator = crypto.randomUUID();
    const headers = { 'if-none-match': '*', [CREATOR]: creator };
    let inDoubt = false;
    const onDoubt = (): void => {
      inDoubt = true;
    };
    try {
      const { fault } = await this.#send({
        action: 'create',
        path,
        method: 'PUT',
        headers,
        body,
        accepts: [412],
        onDoubt,
      });
      if (!fault) return true;
      // A proxy may have repeated the request too, so this is asked even if no attempt was seen to fail.
      const found = (await this.#head(path))?.headers[CREATOR];
      if (found !== undefined || !inDoubt) return found === creator;
    } catch (error) {
      throw inDoubt ? undecided(path, toCoppiceError(error).details.message) : error;
    }
    throw undecided(path, 'A reply was lost, and the object has been replaced since.');
  }

  async clear(path: string): Promise<void> {
    const creator = (await this.#head(path))?.headers[CREATOR];
    const headers = creator === undefined ? undefined : { [CREATOR]: String(creator) };
    await this.#send({ action: 'write', path, method: 'PUT', headers, body: new Uint8Array() });
  }

  async move(from: string, to: string): Promise<boolean> {
    const { bucket, key } = objectName(from);
    const headers = { 'x-amz-copy-source': `/${bucket}/${encodeKey(key)}` };
    const copy = { method: 'PUT', headers, answer: 'CopyObjectResult', accepts: ['NoSuchKey'] } as const;
    if ((await this.#send({ action: `copy ${from} to`, path: to, ...copy })).fault) return false;
    await this.delete(from);
    return true;
  }

  async delete(path: string): Promise<void> {
    await this.#send({ action: 'delete', path, method: 'DELETE', accepts: ['NoSuchKey'] });
  }

  async deleteTree(directory: string): Promise<void> {
    await this.#client.uploads.abortUnder(directory);
    for await (const page of this.#pages(directory, {})) {
      const prefix = prefixOf(directory);
      const keys = page.map(({ name }) => prefix + name);
      const deleted = await this.#deleteAtOnce(
        directory,
        keys.filter((key) => SAFE_IN_XML.test(key)),
      );
      // By itself, a key that failed is retried, and its failure explained.
      const left = page.filter(({ name }) => !deleted.has(prefix + name));
      await inParallel(left, REQUESTS_AT_ONCE, ({ name }) => this.delete(childPath(directory, name)));
    }
  }

  /** Gives the keys that are gone. The request succeeds whatever becomes of each. */
  async #deleteAtOnce(path: string, keys: readonly string[]): Promise<Set<string | undefined>> {
    if (keys.length === 0) return new Set();
    const body = xmlBody({ Delete: { Object: keys.map((key) => ({ Key: key })) } });
    const batch = { method: 'POST', key: '', query: { delete: '' }, body, answer: 'DeleteResult' } as const;
    const { document } = await this.#send({ action: 'delete', path, ...batch });
    return new Set(document?.all('Deleted').map((each) => each.text('Key')));
  }

  /** A reply to HEAD has no body to say what is wrong, so a refusal is put to the server again as a GET. */
  async #head(path: string): Promise<S3Reply | undefined> {
    const accepts = [301, 307, 400, 401, 403, 404];
    let reply = await this.#send({ action: 'read', path, countsAs: 'head', method: 'HEAD', accepts });
    if (reply.fault && reply.status !== 404)
      reply = await this.#getRange(path, { headers: { range: 'bytes=0-0' }, mostBytes: 1 }, ['NoSuchKey']);
    return reply.status === 404 ? undefined : reply;
  }

  #getRange(path: string, request: RangeRequest, codes: readonly string[] = []): Promise<S3Reply> {
    const accepts = [...RANGE_STATUSES, ...codes];
    return this.#send({ action: 'read', path, countsAs: 'get', method: 'GET', ...request, accepts });
  }

  /** A page may be empty and yet not the last. */
  async *#pages(directory: string, query: KeyQuery): AsyncGenerator<readonly Key[]> {
    let page: string | undefined;
    do {
      const { keys, next }: KeyPage = await this.#page(directory, { ...query, page });
      yield keys;
      page = next;
    } while (page !== undefined);
  }

  #page(directory: string, query: KeyQuery): Promise<KeyPage> {
    return listKeys(this.#client, directory, query, this.#scope);
  }

  #send(request: S3Request): Promise<S3Reply> {
    return this.#client.send(request, this.#scope);
  }
}

function undecided(path: string, reason: string): CoppiceError {
  const message = `${path} may or may not have been created. ${reason}`;
  const hint = 'See whether the statement has had its effect before you repeat it.';
  return new CoppiceError({ code: 'COMMIT_STATE_UNKNOWN', message, path, hint });
}
