import { type Access, CoppiceError } from '@coppice/core';
import { boundaryOf, checkAllowed, confinedWrites } from './confinement.ts';
import { diskFor } from './local/disk.ts';
import { WritableLocalStorage } from './local/local-writes.ts';
import { schemeOf } from './paths.ts';
import { remoteAccessOf, s3Storage } from './remote/on-demand.ts';
import type { RequestScope, WritableStorage } from './storage.ts';

/** The storage that writes to a path or URL, as far as `access` lets it. */
export function writableStorageFor(
  location: string,
  access: Access | undefined,
  scope: RequestScope = {},
): WritableStorage {
  if (access?.readOnly) {
    const message = `Cannot change ${location}: the connection is read-only.`;
    throw new CoppiceError({ code: 'READ_ONLY', message, path: location, hint: 'Use a connection without readOnly.' });
  }
  const boundary = boundaryOf(access);
  boundary?.checkUrl(location);
  const storage = backendFor(location, access, scope);
  return boundary ? confinedWrites(storage, boundary) : storage;
}

/** Fails if nothing may be written there, before anything is read there or asked of a server. */
export async function checkWritable(location: string, access: Access | undefined): Promise<void> {
  writableStorageFor(location, access);
  await checkAllowed(location, access);
}

function backendFor(location: string, access: Access | undefined, scope: RequestScope): WritableStorage {
  const scheme = schemeOf(location);
  if (scheme === undefined || scheme === 'file') return new WritableLocalStorage(diskFor(access), scope.signal);
  if (scheme === 's3') return s3Storage(remoteAccessOf(access), scope);
  throw new CoppiceError({
    code: 'UNSUPPORTED_FEATURE',
    message: `coppice does not support writing to ${scheme}: URLs, such as ${location}.`,
    path: location,
    hint: 'Write to a local path, or to an s3: URL.',
  });
}
