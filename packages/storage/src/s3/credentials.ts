import { CoppiceError, cancelled } from '@coppice/core';
import type { S3Credentials, S3Options } from '../remote/options.ts';

const RENEWAL_MARGIN_MILLISECONDS = 5 * 60_000;
/** They travel in headers. */
const PRINTABLE = /^[ -~]+$/;

/** The keys that requests are signed with. One call of the provider serves all who are waiting. */
export class Credentials {
  readonly #provide: () => Promise<unknown>;
  readonly #timeoutMs: number;
  #current: S3Credentials | undefined;
  #renewAt = 0;
  #renewal: Promise<S3Credentials> | undefined;

  constructor(source: Exclude<S3Options['credentials'], 'anonymous'>, timeoutMs: number) {
    this.#provide = source === undefined ? fromChain : () => fromOption(source);
    this.#timeoutMs = timeoutMs;
  }

  async get(signal: AbortSignal | undefined): Promise<S3Credentials> {
    if (this.#current && Date.now() < this.#renewAt) return this.#current;
    this.#renewal ??= this.#renew().finally(() => {
      this.#renewal = undefined;
    });
    const renewal = this.#renewal;
    return new Promise((resolve, reject) => {
      const own = signal && AbortSignal.any([signal]);
      const cancel = (): void => reject(cancelled(signal?.reason));
      own?.addEventListener('abort', cancel);
      renewal.then(resolve, reject).finally(() => own?.removeEventListener('abort', cancel));
    });
  }

  /** For keys that the server says have lapsed. */
  discard(lapsed: S3Credentials): void {
    if (this.#current === lapsed) this.#current = undefined;
  }

  async #renew(): Promise<S3Credentials> {
    const keys = await this.#provideInTime().catch((error: unknown) => {
      // Keys that are merely due still work, and the provider gets another chance before they lapse.
      if (this.#current && lifeOf(this.#current) > 0) return this.#current;
      throw error;
    });
    const life = lifeOf(keys);
    this.#current = keys;
    this.#renewAt = Date.now() + Math.max(life / 2, life - RENEWAL_MARGIN_MILLISECONDS);
    return keys;
  }

  #provideInTime(): Promise<S3Credentials> {
    return new Promise((resolve, reject) => {
      const late = (): void => reject(noCredentials(`their provider did not answer in ${this.#timeoutMs} ms`));
      const timer = setTimeout(late, this.#timeoutMs);
      this.#provide()
        .then(checked)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }
}

function lifeOf({ expiration }: S3Credentials): number {
  return expiration ? expiration.getTime() - Date.now() : Infinity;
}

async function fromOption(source: S3Credentials | (() => S3Credentials | Promise<S3Credentials>)): Promise<unknown> {
  try {
    return typeof source === 'function' ? await source() : source;
  } catch (error) {
    // What it says may quote a secret.
    throw noCredentials(
      `the function given as s3.credentials threw ${error instanceof Error ? error.name : 'a value'}`,
    );
  }
}

async function fromChain(): Promise<unknown> {
  const { defaultProvider } = await import('./aws-chain.ts');
  return defaultProvider()().catch((error: unknown) => {
    const said = error instanceof Error ? error.message.split('\n')[0].replace(/\.$/, '') : '';
    // The failure of a credential_process quotes its command line.
    throw noCredentials(said.startsWith('Command failed') ? "the profile's credential_process failed" : said);
  });
}

/** A copy, so that a provider which returns one object each time cannot change keys that are in use. */
function checked(given: unknown): S3Credentials {
  const fields: Readonly<Record<string, unknown>> = typeof given === 'object' ? { ...given } : {};
  const text = (name: string): string => {
    const value = fields[name];
    if (typeof value === 'string' && PRINTABLE.test(value.trim())) return value.trim();
    throw noCredentials(`their ${name} is missing, or is not one line of ASCII text`);
  };
  const { sessionToken, expiration } = fields;
  const lapse = expiration instanceof Date || typeof expiration === 'number' ? expiration : String(expiration);
  if (expiration && Number.isNaN(new Date(lapse).getTime())) throw noCredentials('their expiration is not a date');
  return {
    accessKeyId: text('accessKeyId'),
    secretAccessKey: text('secretAccessKey'),
    sessionToken: sessionToken ? text('sessionToken') : undefined,
    expiration: expiration ? new Date(lapse) : undefined,
  };
}

function noCredentials(reason: string): CoppiceError {
  return new CoppiceError({
    code: 'MISSING_CREDENTIALS',
    message: `There are no credentials for S3: ${reason}.`,
    hint: "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give s3.credentials. For a public bucket, give 'anonymous' or --s3-anonymous.",
  });
}
