import { CoppiceError } from '@coppice/core';
import { inParallel, REQUESTS_AT_ONCE } from '../concurrency.ts';
import { childPath } from '../paths.ts';
import type { RequestScope } from '../storage.ts';
import { objectName } from './address.ts';
import type { S3Client } from './client.ts';
import { s3Error } from './errors.ts';
import { xmlBody } from './xml.ts';

interface Upload {
  readonly id: string;
  /** The ETag of each part. */
  readonly parts: Promise<string | undefined>[];
  bytes: number;
  /** That of a part, which ends the write at its next call. */
  failure?: unknown;
}

/** They go up while the next are encoded. */
const PARTS_AT_ONCE = 4;
/** A commit copies each file into place, and one request copies no more than this. */
const LARGEST_OBJECT = 5 * 2 ** 30;

/** A connection's unfinished files. One that is written in several calls is a multipart upload. */
export class Uploads {
  readonly #client: S3Client;
  readonly #open = new Map<string, Upload>();
  /** By scope, so that one write never waits for another. None of these fails. */
  readonly #sending = new WeakMap<RequestScope, Set<Promise<unknown>>>();

  constructor(client: S3Client) {
    this.#client = client;
  }

  async append(path: string, body: Uint8Array, scope: RequestScope): Promise<void> {
    const upload = this.#open.get(path) ?? (await this.#begin(path));
    upload.bytes += body.length;
    if (upload.bytes > LARGEST_OBJECT) {
      const message = `Cannot write ${path}: a file on S3 may have at most 5 GiB.`;
      throw new CoppiceError({ code: 'IO_ERROR', message, path, hint: 'Lower coppice.write.targetFileBytes.' });
    }
    const sending = this.#sending.get(scope) ?? new Set();
    this.#sending.set(scope, sending);
    while (sending.size >= PARTS_AT_ONCE) await Promise.race(sending);
    if (upload.failure) throw upload.failure;
    const query = { partNumber: String(upload.parts.length + 1), uploadId: upload.id };
    const sent = this.#client.send({ action: 'write', path, method: 'PUT', query, body }, scope);
    const part = sent.then(({ headers }) => headers.etag);
    const noteFailure = (error: unknown): void => {
      upload.failure ??= error;
    };
    const ended: Promise<unknown> = part.catch(noteFailure).then(() => sending.delete(ended));
    sending.add(ended);
    upload.parts.push(part);
  }

  async finish(path: string, body: Uint8Array, scope: RequestScope): Promise<void> {
    const errand = { action: 'write', path };
    const upload = this.#open.get(path);
    if (upload === undefined) return void (await this.#client.send({ ...errand, method: 'PUT', body }, scope));
    if (body.length > 0) await this.append(path, body, scope);
    const parts = (await Promise.all(upload.parts)).map((tag, i) => ({ PartNumber: i + 1, ETag: tag }));
    const completion = { query: { uploadId: upload.id }, body: xmlBody({ CompleteMultipartUpload: { Part: parts } }) };
    const outcome = { answer: 'CompleteMultipartUploadResult', accepts: ['NoSuchUpload'] };
    const { fault } = await this.#client.send({ ...errand, method: 'POST', ...completion, ...outcome }, scope);
    // An attempt whose reply was lost may have completed it.
    if (fault && (await this.#client.within(scope).stat(path, 'file'))?.size !== upload.bytes)
      throw s3Error(fault, errand);
    this.#open.delete(path);
  }

  /** The parts of an upload are kept, and billed, until it is aborted. */
  async abortUnder(directory: string): Promise<void> {
    const doomed = [...this.#open].filter(([path]) => path.startsWith(childPath(directory, '')));
    for (const [path] of doomed) this.#open.delete(path);
    await inParallel(doomed, REQUESTS_AT_ONCE, async ([path, { id, parts }]) => {
      // A part that arrived later would stay.
      await Promise.allSettled(parts);
      await this.#abort(path, id);
    });
  }

  /** It is never cancelled, since an upload whose id was not heard could not be aborted. */
  async #begin(path: string): Promise<Upload> {
    let mayHaveTwins = false;
    const onDoubt = (): void => {
      mayHaveTwins = true;
    };
    const start = { method: 'POST', query: { uploads: '' }, answer: 'InitiateMultipartUploadResult' } as const;
    const { document } = await this.#client.send({ action: 'write', path, ...start, onDoubt }, {});
    const upload: Upload = { id: document?.text('UploadId') ?? '', parts: [], bytes: 0 };
    this.#open.set(path, upload);
    // They hold no data, so a write does not fail for lack of the right to list them.
    if (mayHaveTwins) await this.#abortOthers(path, upload.id).catch(() => undefined);
    return upload;
  }

  async #abortOthers(path: string, id: string): Promise<void> {
    const { key } = objectName(path);
    const listing = { key: '', query: { uploads: '', prefix: key }, answer: 'ListMultipartUploadsResult' };
    const { document } = await this.#client.send({ action: 'list', path, method: 'GET', ...listing }, {});
    for (const other of document?.all('Upload') ?? []) {
      const otherId = other.text('UploadId');
      if (other.text('Key') === key && otherId && otherId !== id) await this.#abort(path, otherId);
    }
  }

  async #abort(path: string, uploadId: string): Promise<void> {
    const request = { method: 'DELETE', query: { uploadId }, accepts: ['NoSuchUpload'] } as const;
    await this.#client.send({ action: 'abort the upload of', path, ...request }, {});
  }
}
