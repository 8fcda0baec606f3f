import { type Access, CoppiceError } from '@coppice/core';
import { type Boundary, boundaryOf, confined } from './confinement.ts';
import { diskFor } from './local/disk.ts';
import { LocalStorage } from './local/local-storage.ts';
import { isWebUrl, schemeOf } from './paths.ts';
import { httpStorage, remoteAccessOf, s3Storage } from './remote/on-demand.ts';
import type { RequestScope, Storage } from './storage.ts';

/** The storage that serves a path or URL, as far as `access` lets it. On a disk, only its calls are checked. */
export function storageFor(location: string, access: Access | undefined, scope: RequestScope = {}): Storage {
  const boundary = boundaryOf(access);
  boundary?.checkUrl(location);
  const storage = backendFor(location, access, scope, boundary);
  return boundary ? confined(storage, boundary) : storage;
}

function backendFor(location: string, access: Access | undefined, scope: RequestScope, boundary?: Boundary): Storage {
  const scheme = schemeOf(location);
  if (scheme === undefined || scheme === 'file') return new LocalStorage(diskFor(access), scope.signal);
  if (scheme === 's3') return s3Storage(remoteAccessOf(access), scope);
  if (isWebUrl(location)) {
    const remote = remoteAccessOf(access);
    remote.remember(location);
    return httpStorage(remote, scope, (url) => boundary?.checkUrl(url));
  }
  throw new CoppiceError({
    code: 'UNSUPPORTED_FEATURE',
    message: `coppice does not support ${scheme}: URLs, such as ${location}.`,
    path: location,
    hint: 'Give a local path, or an s3:, s3a:, http: or https: URL.',
  });
}
