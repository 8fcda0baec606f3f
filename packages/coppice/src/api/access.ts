import type { Access } from '@coppice/core';
import { resolveLocation } from '@coppice/storage';
import { checkFlag, invalidArgument } from './arguments.ts';
import { locationOf } from './table-source.ts';

interface AccessOptions {
  readonly readOnly?: boolean;
  readonly allowedPaths?: readonly (string | URL)[];
  readonly asyncDisk?: boolean;
}

/** Paths are resolved now, so that they stay put if the process changes directory. */
export function accessOf({ readOnly = false, allowedPaths, asyncDisk = false }: AccessOptions): Access {
  checkFlag('readOnly', readOnly);
  checkFlag('asyncDisk', asyncDisk);
  if (allowedPaths === undefined) return { readOnly, asyncDisk };
  if (!Array.isArray(allowedPaths)) throw invalidArgument('allowedPaths', "an array such as ['./lake']", allowedPaths);
  const locations = Array.from(allowedPaths, (path, i) =>
    resolveLocation(locationOf(`allowedPaths[${i}]`, path, 'a folder, a file or a URL')),
  );
  return { readOnly, asyncDisk, allowedPaths: locations };
}
