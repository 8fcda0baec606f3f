import { createHash } from 'node:crypto';
import { atOnce, inTurns } from '@coppice/core';
import { exchange, type HttpReply, type HttpRequest } from '../remote/exchange.ts';
import type { RemoteOptions, RequestOptions, S3Credentials } from '../remote/options.ts';
import { checkComplete } from '../remote/remote-file.ts';
import { DEFAULT_TIMEOUT_MILLISECONDS, type Errand, isPassingStatus, Setback, withRetries } from '../remote/retries.ts';
import type { RequestScope } from '../storage.ts';
import { objectName, REGION_NAME, type Service, serviceOf, urlOf } from './address.ts';
import { Credentials } from './credentials.ts';
import { type Fault, LAPSED_CODES, s3Error } from './errors.ts';
import { ObjectStore } from './object-store.ts';
import { signed } from './signer.ts';
import { Uploads } from './uploads.ts';
import { XmlElement } from './xml.ts';

export interface S3Request extends Errand, Omit<HttpRequest, 'url' | 'headers'> {
  /** The key to send it to, where that is not the one of `path`. */
  readonly key?: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: HttpRequest['headers'];
  /** The root element of a good reply. S3 can begin one with status 200, and fail after that. */
  readonly answer?: string;
  /** The statuses and error codes that the caller deals with. */
  readonly accepts?: readonly (number | string)[];
  /** Called after an attempt that failed, and may have had its effect all the same. */
  readonly onDoubt?: () => void;
}

export interface S3Reply extends HttpReply {
  readonly document?: XmlElement;
  /** Present for a failure that the request accepts. */
  readonly fault?: Fault;
}

const DEFAULT_REGION = 'us-east-1';
const PASSING_CODES: readonly string[] = [
  'InternalError',
  'ServiceUnavailable',
  'SlowDown',
  'RequestTimeout',
  'IncompleteBody',
  'BadDigest',
  'OperationAborted',
  'ConditionalRequestConflict',
];

/** A connection's requests to S3: signed, repeated while that may help, and explained when they fail. */
export class S3Client {
  readonly uploads: Uploads = new Uploads(this);
  readonly #service: Service;
  readonly #patience: RequestOptions;
  readonly #timeoutMs: number;
  readonly #credentials: Credentials | undefined;
  /** As the server has named them, by bucket. */
  readonly #regions = new Map<string, string>();

  constructor({ s3 = {}, requests = {} }: RemoteOptions) {
    this.#service = serviceOf(s3, process.env);
    this.#patience = requests;
    this.#timeoutMs = requests.timeoutMs ?? DEFAULT_TIMEOUT_MILLISECONDS;
    this.#credentials = s3.credentials === 'anonymous' ? undefined : new Credentials(s3.credentials, this.#timeoutMs);
  }

  within(scope: RequestScope): ObjectStore {
    return new ObjectStore(this, scope);
  }

  send(request: S3Request, scope: RequestScope): Promise<S3Reply> {
    const { path, body } = request;
    const { bucket, key } = objectName(path);
    // The signature does not cover the body, so this is what shows that it arrived intact.
    const digest = body && { 'content-md5': createHash('md5').update(body).digest('base64') };
    let renewed = false;
    const attempt = async (): Promise<S3Reply> => {
      const region = this.#service.region ?? this.#regions.get(bucket) ?? DEFAULT_REGION;
      const url = urlOf(this.#service, region, { bucket, key: request.key ?? key }, request.query);
      const keys = await this.#credentials?.get(scope.signal);
      const unsigned = { ...request, url, headers: { ...request.headers, ...digest } };
      const reply = await exchange(keys ? await signed(unsigned, keys, region) : unsigned, this.#timeoutMs, scope);
      // A reply that has come is read even after a cancel, since it may tell of a change.
      const document =
        request.answer &&
        reply.status === 200 &&
        (await inTurns(XmlElement.parse(reply.body, request.answer), undefined));
      if (document) return { ...reply, document };
      checkComplete(reply);
      if (reply.status < 300 && !request.answer) return reply;

      const fault = faultOf(reply, region, keys);
      if (fault.region && this.#service.region === undefined) {
        this.#regions.set(bucket, fault.region);
        throw new Setback(`the bucket is in the region ${fault.region}`, 'declined');
      }
      if (keys && !renewed && LAPSED_CODES.includes(fault.code)) {
        renewed = true;
        this.#credentials?.discard(keys);
        throw new Setback('the credentials have lapsed', 'declined');
      }
      return settle(request, reply, fault);
    };
    return withRetries(request, this.#patience, scope, () =>
      attempt().catch((error: unknown) => {
        if (error instanceof Setback && (error.kind === 'broken' || error.kind === 'silent')) request.onDoubt?.();
        throw error;
      }),
    );
  }
}

function settle(request: S3Request, reply: HttpReply, fault: Fault): S3Reply {
  const { status, code } = fault;
  if (request.accepts?.some((accepted) => accepted === status || accepted === code)) return { ...reply, fault };
  if (status < 300 && code === '') throw new Setback('the reply is not one of S3, or is cut short', 'broken');
  if (isPassingStatus(status) || PASSING_CODES.includes(code))
    throw new Setback(`the server answered ${status} ${code}`.trim(), 'broken');
  throw s3Error(fault, request);
}

function faultOf({ status, headers, body }: HttpReply, asked: string, keys: S3Credentials | undefined): Fault {
  const error = atOnce(XmlElement.parse(body, 'Error'));
  const secrets = [keys?.sessionToken, keys?.secretAccessKey, keys?.accessKeyId];
  const said = error?.text('Message') ?? '';
  const message = secrets.reduce((text: string, secret) => (secret ? text.replaceAll(secret, '***') : text), said);
  const named = String(headers['x-amz-bucket-region'] ?? error?.text('Region') ?? '');
  const isElsewhere = [301, 307, 400].includes(status) && named !== asked && REGION_NAME.test(named);
  return { status, code: error?.text('Code') ?? '', message, region: isElsewhere ? named : undefined };
}
