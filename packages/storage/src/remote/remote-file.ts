import { CoppiceError } from '@coppice/core';
import { endedEarly } from '../local/errors.ts';
import type { FileState, Piece, ReadableFile } from '../storage.ts';
import type { HttpReply } from './exchange.ts';
import { Setback } from './retries.ts';

/** A GET of part of a file. */
export interface RangeRequest {
  readonly headers: Readonly<Record<string, string>>;
  readonly mostBytes: number;
}

export type GetRange = (request: RangeRequest) => Promise<HttpReply>;

/** The statuses that a `GetRange` hands on. The last two say that the file has changed, or is empty. */
export const RANGE_STATUSES: readonly number[] = [200, 206, 412, 416];

/** Footers and page indexes grow with their files. This much of the end holds them, as a rule. */
export const SHORTEST_TAIL = 64 << 10;
const LONGEST_TAIL = 1 << 20;
const TAIL_SHARE = 1 / 512;
/** From a server that ignores ranges. */
const LARGEST_WHOLE_FILE = 256 << 20;

/** A file behind range requests, all of which must find it in one state. Its end is fetched once, and kept. */
export class RemoteFile implements ReadableFile {
  readonly path: string;
  readonly size: number;
  readonly version: string;
  readonly #get: GetRange;
  tail: Piece | undefined;

  static async open(path: string, get: GetRange, known: FileState | undefined): Promise<RemoteFile> {
    if (known) return new RemoteFile(path, get, known);
    const reply = await get({ headers: { range: `bytes=-${SHORTEST_TAIL}` }, mostBytes: LARGEST_WHOLE_FILE });
    if (reply.isCutOff) throw needsRanges(path);
    const file = new RemoteFile(path, get, stateOf(reply) ?? { size: reply.body.length, version: versionOf(reply) });
    if (file.size > 0) file.tail = pieceOf(reply);
    return file;
  }

  private constructor(path: string, get: GetRange, { size, version }: FileState) {
    this.path = path;
    this.size = size;
    this.version = version;
    this.#get = get;
  }

  async read(position: number, into: Uint8Array): Promise<void> {
    const end = position + into.length;
    if (end > this.size) throw endedEarly(this.path, end);
    if (into.length === 0) return;
    const tailBytes = Math.min(LONGEST_TAIL, Math.max(SHORTEST_TAIL, Math.ceil(this.size * TAIL_SHARE)));
    // Only a footer is read up to the very end.
    if (end === this.size && into.length <= tailBytes) this.tail ??= await this.#fetch(`-${tailBytes}`, end);
    const { offset, bytes } =
      this.tail && position >= this.tail.offset ? this.tail : await this.#fetch(`${position}-${end - 1}`, end);
    if (offset > position || offset + bytes.length < end) throw needsRanges(this.path);
    into.set(bytes.subarray(position - offset, end - offset));
  }

  close(): void {}

  async #fetch(range: string, end: number): Promise<Piece> {
    const headers = { range: `bytes=${range}`, ...(isStrongTag(this.version) && { 'if-match': this.version }) };
    const reply = await this.#get({ headers, mostBytes: Math.min(end, LARGEST_WHOLE_FILE) });
    const isSame =
      reply.status < 300 &&
      (stateOf(reply)?.size ?? this.size) === this.size &&
      this.version.startsWith(validatorOf(reply));
    if (isSame) return pieceOf(reply);
    throw new CoppiceError({
      code: 'FAILED_READ_FILE.FILE_CHANGED',
      message: `${this.path} was replaced while it was being read.`,
      path: this.path,
      hint: 'Another program wrote to the table during the query. Run the query again.',
    });
  }
}

/** Absent if the reply does not tell the size. */
export function stateOf(reply: HttpReply): FileState | undefined {
  const { status, headers } = reply;
  const size = status === 416 ? 0 : Number(status === 206 ? rangeOf(reply)?.size : headers['content-length']);
  return Number.isSafeInteger(size) ? { size, version: versionOf(reply) } : undefined;
}

/** A body that ends where its connection does can be cut short with no other sign. */
export function checkComplete(reply: HttpReply): void {
  if (reply.status === 206 && rangeOf(reply)?.length !== reply.body.length)
    throw new Setback('the reply was not the range that it claimed to be', 'broken');
}

/** MinIO calls the end of an empty object `bytes 0--1/0`. */
function rangeOf({ headers }: HttpReply): { offset: number; length: number; size: number } | undefined {
  const [first, last, size] = /^bytes (\d+)-(\d+|-1)\/(\d+)$/.exec(headers['content-range'] ?? '')?.slice(1) ?? [];
  return size ? { offset: Number(first), length: Number(last) - Number(first) + 1, size: Number(size) } : undefined;
}

/** Status 200 means that the server has sent the file from its start. */
function pieceOf(reply: HttpReply): Piece {
  return { offset: reply.status === 206 ? (rangeOf(reply)?.offset ?? 0) : 0, bytes: reply.body };
}

function isStrongTag(text: string): boolean {
  return text.startsWith('"');
}

function validatorOf({ headers: { etag, 'last-modified': modified } }: HttpReply): string {
  return etag !== undefined && isStrongTag(etag) ? etag : `unsure ${etag} ${modified} `;
}

/** A time can stay the same through a change, so a version without a strong ETag never equals another. */
function versionOf(reply: HttpReply): string {
  const validator = validatorOf(reply);
  return isStrongTag(validator) ? validator : validator + crypto.randomUUID();
}

function needsRanges(path: string): CoppiceError {
  return new CoppiceError({
    code: 'IO_ERROR',
    message: `Cannot read ${path}: its server does not send the byte ranges that are asked for.`,
    path,
    hint: `Download the file. Without ranges, only one of up to ${LARGEST_WHOLE_FILE >> 20} MiB is read.`,
  });
}
