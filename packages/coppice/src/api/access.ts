import type { Access } from '@coppice/core';
import { resolveLocation } from '@coppice/storage';
import { checkFlag, invalidArgument } from './arguments.ts';
import { locationOf } from './table-source.ts';

/** Paths are resolved now, so that they stay put if the process changes directory. */
export function accessOf(readOnly = false, allowedPaths?: readonly (string | URL)[]): Access | undefined {
  checkFlag('readOnly', readOnly);
  if (allowedPaths === undefined) return readOnly ? { readOnly } : undefined;
  if (!Array.isArray(allowedPaths)) throw invalidArgument('allowedPaths', "an array such as ['./lake']", allowedPaths);
  const locations = Array.from(allowedPaths, (path, i) => resolveLocation(locationOf(`allowedPaths[${i}]`, path)));
  return { readOnly, allowedPaths: locations };
}
