import { CoppiceError } from '@coppice/core';
import type { Errand } from '../remote/retries.ts';

/** What a server said was wrong. Its reply also echoes keys and tokens, so nothing else of it is kept. */
export interface Fault {
  readonly status: number;
  readonly code: string;
  readonly message: string;
  /** The bucket's, if the request was for another. */
  readonly region?: string;
}

export const LAPSED_CODES: readonly string[] = ['ExpiredToken', 'TokenRefreshRequired'];

const KEYS_HINT = 'Check s3.credentials, or else AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_PROFILE.';
const LAPSED = [
  'INVALID_CREDENTIALS',
  'the credentials have lapsed',
  'Give a provider function that renews them.',
] as const;

const DIAGNOSES: Readonly<Record<string, readonly [code: string, cause: string, hint: string] | undefined>> = {
  InvalidAccessKeyId: ['INVALID_CREDENTIALS', 'the server does not know the access key', KEYS_HINT],
  SignatureDoesNotMatch: ['INVALID_CREDENTIALS', 'the secret key does not fit the access key', KEYS_HINT],
  InvalidToken: ['INVALID_CREDENTIALS', 'the session token is not valid', KEYS_HINT],
  InvalidTokenId: ['INVALID_CREDENTIALS', 'the session token is not valid', KEYS_HINT],
  ExpiredToken: LAPSED,
  TokenRefreshRequired: LAPSED,
  RequestTimeTooSkewed: ['INVALID_CREDENTIALS', "this machine's clock is too far from the server's", 'Set the clock.'],
  NoSuchBucket: [
    'BUCKET_NOT_FOUND',
    'the bucket does not exist',
    'Check its name and the endpoint. coppice creates no bucket.',
  ],
  AccessDenied: [
    'PERMISSION_DENIED',
    'access is denied',
    'Reading needs s3:ListBucket and s3:GetObject. Writing also needs s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload.',
  ],
  InvalidObjectState: ['IO_ERROR', 'it is archived', 'Restore the object, or leave its partition out of the query.'],
  NotImplemented: ['UNSUPPORTED_FEATURE', 'the server lacks this request', 'A commit needs PUT with If-None-Match.'],
};

export function s3Error({ status, code, message, region }: Fault, { action, path }: Errand): CoppiceError {
  if (code === 'NoSuchKey') return noSuchPath(path);
  const said = [status, code, message && `(${message})`].filter(Boolean).join(' ');
  const [ours, cause, hint] = region
    ? [
        'WRONG_REGION',
        `the bucket is in the region ${region}`,
        `Set s3.region, --s3-region or AWS_REGION to ${region}.`,
      ]
    : (DIAGNOSES[code] ?? ['IO_ERROR', `the server answered ${said}`, 'Check that the endpoint is that of an S3 API.']);
  return new CoppiceError({ code: ours, message: `Cannot ${action} ${path}: ${cause}.`, path, hint });
}

export function noSuchPath(path: string): CoppiceError {
  const hint = 'No object has this key, or lies under it. Keys are case-sensitive.';
  return new CoppiceError({ code: 'PATH_NOT_FOUND', message: `Path does not exist: ${path}.`, path, hint });
}
