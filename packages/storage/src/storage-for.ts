import { type Access, CoppiceError } from '@coppice/core';
import { boundaryOf, confined } from './confinement.ts';
import { localStorage } from './local/local-storage.ts';
import { schemeOf } from './paths.ts';
import type { Storage } from './storage.ts';

/** The storage that serves a path or URL, as far as `access` lets it. */
export function storageFor(location: string, access: Access | undefined): Storage {
  const boundary = boundaryOf(access);
  boundary?.check(location);
  const storage = backendFor(location);
  return boundary ? confined(storage, boundary) : storage;
}

function backendFor(location: string): Storage {
  const scheme = schemeOf(location);
  if (scheme === undefined || scheme === 'file') return localStorage;
  throw new CoppiceError({
    code: 'UNSUPPORTED_FEATURE',
    message: `coppice does not support ${scheme}: URLs, such as ${location}.`,
    path: location,
    hint: 'Copy or mount the data on a local disk, and give its path.',
  });
}
