import { publicName } from '../paths.ts';
import type { S3Client } from '../s3/client.ts';
import type { ObjectStore } from '../s3/object-store.ts';
import type { RequestScope } from '../storage.ts';
import type { RemoteOptions, RequestOptions } from './options.ts';

/**
 * A connection's way to servers, with its secrets. All of its state is private, so that a copy of it in a log, in JSON
 * or on a worker is empty. Only the calling thread makes requests.
 */
export class RemoteAccess {
  readonly #options: RemoteOptions;
  /** URLs as they were given, by their public names. */
  readonly #urls = new Map<string, string>();
  #s3: Promise<S3Client> | undefined;

  constructor(options: RemoteOptions = {}) {
    this.#options = options;
  }

  get requests(): RequestOptions {
    return this.#options.requests ?? {};
  }

  remember(url: string): void {
    const name = publicName(url);
    if (name !== url) this.#urls.set(name, url);
  }

  urlOf(name: string): URL {
    return new URL(this.#urls.get(name) ?? name);
  }

  async objectStore(scope: RequestScope): Promise<ObjectStore> {
    this.#s3 ??= import('../s3/client.ts').then(({ S3Client }) => new S3Client(this.#options));
    return (await this.#s3).within(scope);
  }
}
