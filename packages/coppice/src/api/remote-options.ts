import { CoppiceError } from '@coppice/core';
import type { RemoteOptions, RequestOptions, S3Options } from '@coppice/storage';
import { isRecord } from '../values/infer.ts';
import { checkFlag, checkOptions, checkString, invalidArgument } from './arguments.ts';

/** A timer takes no more. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export function remoteOptions(s3: S3Options = {}, requests: RequestOptions = {}): RemoteOptions {
  if (!isRecord(s3)) throw invalidSecret('s3', 'an object such as { endpoint, region, credentials }');
  checkOptions('s3', s3, ['endpoint', 'region', 'pathStyle', 'credentials']);
  const { region, pathStyle, credentials } = s3;
  if (region !== undefined) checkString('s3.region', region);
  if (pathStyle !== undefined) checkFlag('s3.pathStyle', pathStyle);
  const isSource = credentials === 'anonymous' || typeof credentials === 'function' || isRecord(credentials);
  if (credentials !== undefined && !isSource)
    throw invalidSecret(
      's3.credentials',
      "{ accessKeyId, secretAccessKey }, a function that gives one, or 'anonymous'",
    );

  checkOptions('requests', requests, ['timeoutMs', 'retries']);
  const { timeoutMs = 1, retries = 0 } = requests;
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > LONGEST_TIMEOUT)
    throw invalidArgument('requests.timeoutMs', 'a positive whole number of milliseconds', timeoutMs);
  if (!Number.isInteger(retries) || retries < 0) throw invalidArgument('requests.retries', '0 or more', retries);
  return { s3: { ...s3 }, requests: { ...requests } };
}

/** Unlike other arguments, it is not quoted. */
export function invalidSecret(name: string, expected: string): CoppiceError {
  return new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `${name} is not valid.`,
    hint: `It must be ${expected}.`,
  });
}
