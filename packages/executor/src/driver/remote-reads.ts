import { fetchRange, type RemoteRange, storageOfScan } from '@coppice/scanner';
import { type Piece, type Storage, storageFor } from '@coppice/storage';
import { scanProfileOf } from '../pipeline/profile.ts';
import type { ExecutionContext } from './context.ts';

/** Fetches what the lanes of one scan ask for, on its account, until they are closed. */
export class RemoteReads {
  readonly #scan: number;
  readonly #context: ExecutionContext;
  readonly #ended = new AbortController();
  #storage: Storage | undefined;

  constructor(scan: number, context: ExecutionContext) {
    this.#scan = scan;
    this.#context = context;
  }

  async fetch(range: RemoteRange): Promise<Piece> {
    const { settings, signal, profile } = this.#context;
    this.#storage ??= storageOfScan(
      { storage: storageFor(range.path, settings.access), signal },
      scanProfileOf(profile, this.#scan),
      this.#ended,
    );
    return fetchRange(range, this.#storage);
  }

  close(): void {
    this.#ended.abort();
  }
}
