import { CoppiceError } from '@coppice/core';
import type { Entry, FileState, RequestScope } from '../storage.ts';
import { objectName } from './address.ts';
import type { S3Client } from './client.ts';
import type { XmlElement } from './xml.ts';

/** An object, or with `/` at its end the common prefix of some. */
export interface Key {
  /** Relative to the directory that was listed. */
  readonly name: string;
  readonly state?: FileState;
  readonly modified?: number;
}

export interface KeyPage {
  readonly keys: readonly Key[];
  readonly next?: string;
}

export interface KeyQuery {
  readonly delimiter?: '/';
  /** Only the keys that go on with this. */
  readonly start?: string;
  readonly most?: number;
  readonly page?: string;
}

/** With its `/`, or `day=1` would take in `day=10`. */
export function prefixOf(directory: string): string {
  const { key } = objectName(directory);
  return key === '' ? '' : `${key}/`;
}

export async function listKeys(
  client: S3Client,
  directory: string,
  { delimiter, start = '', most, page }: KeyQuery,
  scope: RequestScope,
): Promise<KeyPage> {
  const prefix = prefixOf(directory);
  // XML cannot carry every character that a key can hold.
  const form = { 'list-type': '2', 'encoding-type': 'url' };
  const query = {
    ...form,
    prefix: prefix + start,
    delimiter,
    'max-keys': most?.toString(),
    'continuation-token': page,
  };
  const errand = { action: 'list', path: directory, countsAs: 'list' } as const;
  const { document } = await client.send(
    { ...errand, method: 'GET', key: '', query, answer: 'ListBucketResult' },
    scope,
  );

  const isEncoded = document?.text('EncodingType') === 'url';
  const nameOf = (text = ''): string => {
    const key = isEncoded ? decoded(text) : text;
    if (!key?.startsWith(prefix)) throw badListing(directory, 'it holds a key that is garbled or lies elsewhere');
    return key.slice(prefix.length);
  };
  const keys = [
    ...(document?.all('Contents') ?? []).map((each) => ({
      name: nameOf(each.text('Key')),
      state: stateOf(each),
      modified: Date.parse(each.text('LastModified') ?? '') || undefined,
    })),
    ...(document?.all('CommonPrefixes') ?? []).map((each) => ({ name: nameOf(each.text('Prefix')) })),
  ];
  if (document?.text('IsTruncated') === 'false') return { keys };
  const next = document?.text('NextContinuationToken');
  if (!next || next === page) throw badListing(directory, 'it is incomplete, and does not say where to go on');
  return { keys, next };
}

export function entriesOf(keys: readonly Key[]): Entry[] {
  return keys.flatMap((key) => entryOf(key) ?? []);
}

/** What a key is to a table. Markers that tools leave for directories are no files, and `a//b` has no path. */
function entryOf({ name, state, modified }: Key): Entry | undefined {
  const path = name.replace(/\/$/, '');
  if (path.endsWith('_$folder$') || path.split('/').some((each) => /^\.{0,2}$/.test(each))) return undefined;
  return path === name ? { name, kind: 'file', state, modified } : { name: path, kind: 'directory' };
}

/** No path leads to `a//b`, and to pass over it would lose its rows in silence. What is hidden is no data. */
export function checkReachable(directory: string, keys: readonly Key[]): void {
  const lost = keys.find(({ name, state }) => state?.size && /^\/|\/\//.test(name) && !/(?:^|\/)[._]/.test(name));
  if (lost === undefined) return;
  const path = `${directory}/${lost.name}`;
  const message = `Cannot read ${path}: its key has a doubled slash.`;
  throw new CoppiceError({ code: 'INVALID_PATH', message, path, hint: 'Move it to a key without one, or delete it.' });
}

function stateOf(object: XmlElement): FileState | undefined {
  const [size, tag] = [Number(object.text('Size')), object.text('ETag')];
  if (!Number.isSafeInteger(size) || !tag) return undefined;
  return { size, version: tag.startsWith('"') ? tag : `"${tag}"` };
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text.replaceAll('+', ' '));
  } catch {
    return undefined;
  }
}

function badListing(path: string, reason: string): CoppiceError {
  const hint = 'The server, or a proxy before it, does not implement ListObjectsV2 correctly.';
  const message = `The listing of ${path} cannot be used: ${reason}.`;
  return new CoppiceError({ code: 'STORAGE_UNAVAILABLE', message, path, hint });
}
