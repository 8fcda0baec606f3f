import { CoppiceError, cancelled, toCoppiceError } from '@coppice/core';
import type { Fetcher, RemoteRange } from '@coppice/scanner';
import type { Piece } from '@coppice/storage';
import type { Command, Fetched, FetchRequest, Post } from './protocol.ts';

// Only the calling thread talks to servers, so credentials, sockets, counts and cancellation all stay with it.

/** A lane's requests for remote bytes, until they are answered. */
export class Fetches {
  readonly #lane: number;
  readonly #post: Post<FetchRequest>;
  readonly #waiting = new Map<number, { resolve(piece: Piece): void; reject(error: Error): void }>();
  #next = 0;
  #closed = false;

  constructor(lane: number, post: Post<FetchRequest>) {
    this.#lane = lane;
    this.#post = post;
  }

  ask(range: RemoteRange): Promise<Piece> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw cancelled(undefined);
      this.#waiting.set(this.#next, { resolve, reject });
      this.#post({ kind: 'fetch', lane: this.#lane, id: this.#next++, range });
    });
  }

  settle({ id, outcome }: Fetched): void {
    if ('bytes' in outcome) this.#waiting.get(id)?.resolve(outcome);
    else this.#waiting.get(id)?.reject(new CoppiceError(outcome));
    this.#waiting.delete(id);
  }

  close(): void {
    this.#closed = true;
    for (const { reject } of this.#waiting.values()) reject(cancelled(undefined));
    this.#waiting.clear();
  }
}

export async function answer({ lane, id, range }: FetchRequest, fetch: Fetcher, post: Post<Command>): Promise<void> {
  const outcome = await fetch(range).catch((error: unknown) => toCoppiceError(error).details);
  post({ kind: 'fetched', lane, id, outcome });
}
