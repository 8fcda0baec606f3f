import { copyInto, internalError } from '@coppice/core';
import type { ByteRange, Piece, ReadableFile } from '@coppice/storage';
import { endOf, fitting, missingFrom, overlapOf, rangeOf, requestsFor, totalLength } from './byte-ranges.ts';
import type { ReadTask, TaskFile } from './task.ts';
import { type Fetcher, remoteRange } from './task-file.ts';

interface Held extends ByteRange {
  readonly piece: Promise<Piece> | Piece;
  /** How many of the bytes that it was fetched for are still to be read. It is dropped when none are. */
  unread: number;
}

/** A remote file as one task sees it: the bytes that came with the task, and others as it asks for them. */
export class FetchedFile implements ReadableFile {
  readonly path: string;
  readonly size: number;
  readonly version: string;
  readonly #file: TaskFile;
  readonly #fetch: Fetcher;
  readonly #mostBytes: number;
  #held: Held[];

  constructor({ file, fetched = [], aheadBytes = 0 }: ReadTask, fetch: Fetcher) {
    ({ path: this.path, size: this.size, version: this.version } = file);
    this.#file = file;
    this.#fetch = fetch;
    this.#held = fetched.map((piece) => ({ ...rangeOf(piece), piece, unread: Infinity }));
    this.#mostBytes = totalLength(this.#held) + aheadBytes;
  }

  expect(ranges: readonly ByteRange[]): void {
    const room = this.#mostBytes - totalLength(this.#held);
    const missing = ranges.filter((range) => endOf(range) <= this.size).flatMap((range) => this.#missing(range));
    this.#request(fitting(missing, room), room);
  }

  async read(position: number, into: Uint8Array): Promise<void> {
    const wanted = { offset: position, length: into.length };
    if (endOf(wanted) > this.size) throw internalError(`${this.path} was read past its end.`);
    this.#request(this.#missing(wanted), 0);
    for (const held of this.#held) {
      const { offset, length } = overlapOf(held, wanted);
      if (length === 0) continue;
      const { bytes } = await held.piece;
      copyInto(into, bytes.subarray(offset - held.offset, offset - held.offset + length), offset - position);
      held.unread -= length;
    }
    this.#held = this.#held.filter(({ unread }) => unread > 0);
  }

  close(): void {
    this.#held = [];
  }

  #missing(range: ByteRange): ByteRange[] {
    return missingFrom(this.#held, range);
  }

  #request(ranges: readonly ByteRange[], mostBytes: number): void {
    for (const request of requestsFor(ranges, mostBytes)) {
      const piece = this.#fetch(remoteRange(this.#file, request));
      // Its failure is met when it is read, which may be never.
      piece.catch(() => undefined);
      this.#held.push({ ...request, piece, unread: totalLength(ranges.map((range) => overlapOf(range, request))) });
    }
  }
}
