import { CoppiceError } from '@coppice/core';
import { checkLiesOn } from '../paths.ts';
import type { S3Options } from '../remote/options.ts';

export interface ObjectName {
  readonly bucket: string;
  /** Raw text, and empty for the top of the bucket. */
  readonly key: string;
}

/** What the options and the environment say about where requests go. */
export interface Service {
  readonly endpoint?: URL;
  readonly region?: string;
  readonly pathStyle?: boolean;
}

export const REGION_NAME = /^[\w-]{1,64}$/;
/** As wide as the oldest buckets need. */
const BUCKET_NAME = /^[a-z\d][\w.-]{1,254}$/i;
/** A dot in a host name would not match the certificate. */
const HOST_LABEL = /^[a-z\d][a-z\d-]{1,61}[a-z\d]$/;
const LONGEST_KEY_BYTES = 1024;

export function serviceOf(options: S3Options, env: NodeJS.ProcessEnv): Service {
  const text = String(options.endpoint ?? (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || ''));
  const endpoint = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain =
    endpoint && /^https?:$/.test(endpoint.protocol) && endpoint.href === endpoint.origin + endpoint.pathname;
  if (!isPlain && (text !== '' || options.endpoint !== undefined))
    throw invalidSetting('endpoint', 'a URL such as http://localhost:9000, with no user, password or query');
  const region = options.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined);
  if (region !== undefined && !REGION_NAME.test(region)) throw invalidSetting('region', 'a name such as eu-west-1');
  return { endpoint, region, pathStyle: options.pathStyle };
}

export function objectName(path: string): ObjectName {
  checkLiesOn('S3', path);
  const [bucket, ...names] = path.slice('s3://'.length).split('/');
  const key = names.join('/');
  if (!BUCKET_NAME.test(bucket)) throw invalidName(path, `"${bucket}" is not the name of a bucket`);
  // A URL cannot hold them: on its way they would be resolved, to another key.
  if (names.some((name) => name === '.' || name === '..')) throw invalidName(path, 'it has a . or .. among its names');
  if (/\p{Surrogate}/u.test(key)) throw invalidName(path, 'it is not valid Unicode');
  if (Buffer.byteLength(key) > LONGEST_KEY_BYTES) throw invalidName(path, `its key is over ${LONGEST_KEY_BYTES} bytes`);
  return { bucket, key };
}

export function urlOf(
  { endpoint, pathStyle }: Service,
  region: string,
  { bucket, key }: ObjectName,
  query: Readonly<Record<string, string | undefined>> = {},
): URL {
  const base = endpoint ?? new URL(`https://s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`);
  const inPath = (pathStyle ?? endpoint !== undefined) || !HOST_LABEL.test(bucket) || /^[\d.]+$|:/.test(base.hostname);
  const top = `${base.protocol}//${inPath ? '' : `${bucket}.`}${base.host}${base.pathname.replace(/\/$/, '')}`;
  const path = inPath ? `${bucket}${key && '/'}${encodeKey(key)}` : encodeKey(key);
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encode(value)}`,
  );
  return new URL(`${top}/${path}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`);
}

export function encodeKey(key: string): string {
  return key.split('/').map(encode).join('/');
}

/** As a signature spells it, so that what is sent is what is signed. */
function encode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The value is not shown, since it may hold a password. */
function invalidSetting(name: string, expected: string): CoppiceError {
  const hint = `It comes from s3.${name}, --s3-${name} or the AWS_ environment variables.`;
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message: `The S3 ${name} must be ${expected}.`, hint });
}

function invalidName(path: string, reason: string): CoppiceError {
  const hint = 'Give a URL such as s3://bucket/lake/orders.';
  return new CoppiceError({ code: 'INVALID_PATH', message: `Cannot use ${path}: ${reason}.`, path, hint });
}
