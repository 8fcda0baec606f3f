import { CoppiceError, closestName } from '@coppice/core';
import { baseName, childPath, parentPath, resolveLocation } from '../paths.ts';
import { readInPieces } from './directory.ts';
import type { Disk } from './disk.ts';
import { diskError, isMissing } from './errors.ts';
import { targetStats } from './links.ts';

/** Asking whether a table has a journal or a log also comes here, so a vast directory is not searched. */
const MOST_SIBLINGS = 2000;

/** `diskError`, which for a missing path offers the nearest name on the disk. */
export async function explainedError(disk: Disk, error: unknown, action: string, path: string): Promise<CoppiceError> {
  const failure = diskError(error, action, path);
  if (!isMissing(error)) return failure;
  const hint = await nearestPathHint(disk, resolveLocation(path));
  return new CoppiceError({ ...failure.details, hint }, { cause: error });
}

/** Finds the first name of the path that is missing, and offers the sibling that is most like it. */
async function nearestPathHint(disk: Disk, path: string): Promise<string> {
  let missing = path;
  while (parentPath(missing) !== missing && !(await targetStats(disk, parentPath(missing))))
    missing = parentPath(missing);
  const [parent, name] = [parentPath(missing), baseName(missing)];
  const nearest = closestName(name, (await namesIn(disk, parent)).sort());
  if (nearest === undefined) return `There is no "${name}" in ${parent}.`;
  // Node lists such a name with U+FFFD in place of its stray bytes, and cannot then open it.
  if (nearest === name && name.includes('\uFFFD')) return `The name of ${missing} is not UTF-8. Rename it.`;
  if (nearest === name) return `${missing} is a broken symbolic link, or not a directory.`;
  return `Did you mean ${childPath(parent, nearest)}${path.slice(missing.length)}?`;
}

async function namesIn(disk: Disk, directory: string): Promise<string[]> {
  const names: string[] = [];
  // One that cannot be listed offers none.
  await readInPieces(disk, directory, ({ name }) => names.push(name) > MOST_SIBLINGS).catch(() => undefined);
  return names.length > MOST_SIBLINGS ? [] : names;
}
