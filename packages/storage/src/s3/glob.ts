import { relative, resolve, sep } from 'node:path';
import { callbackify } from 'node:util';
import type { FileSystemAdapter } from 'fast-glob';
import { REQUESTS_AT_ONCE } from '../concurrency.ts';
import { inFastGlobSyntax } from '../glob-syntax.ts';
import { listIfPresent } from '../journal/journal.ts';
import { childPath, hasGlobSyntax, parentPath } from '../paths.ts';
import type { EntryKind, Storage } from '../storage.ts';

/** Shows the store to fast-glob as a disk, so that a pattern means the same on both. */
export async function globIn(
  store: Pick<Storage, 'list' | 'stat'>,
  pattern: string,
  check: ((path: string) => void) | undefined,
): Promise<string[]> {
  const { default: fastGlob } = await import('fast-glob');
  let top = parentPath(pattern);
  while (hasGlobSyntax(top) && parentPath(top) !== top && !(await store.stat(top))) top = parentPath(top);
  const cwd = resolve('/');
  const located = (onDisk: string): string => {
    const below = relative(cwd, onDisk).replaceAll(sep, '/');
    const path = below === '' ? top : childPath(top, below);
    check?.(path);
    return path;
  };
  const readdir = callbackify(async (directory: string, _options: object) =>
    (await listIfPresent(store, located(directory))).map(({ name, kind }) => ({ name, ...typeTests(kind) })),
  );
  const lstat = callbackify(async (path: string) => {
    const found = await store.stat(located(path));
    if (found === undefined) throw Object.assign(new Error(), { code: 'ENOENT' });
    return typeTests(found.kind);
  });
  const fs = { readdir, lstat } as unknown as FileSystemAdapter;
  const rest = inFastGlobSyntax(pattern.slice(childPath(top, '').length));
  const matches = await fastGlob(rest, { cwd, fs, onlyFiles: false, dot: true, concurrency: REQUESTS_AT_ONCE });
  return matches.map((match) => childPath(top, match));
}

/** What fast-glob asks of a `Dirent` or of `Stats`. */
function typeTests(kind: EntryKind): Record<string, () => boolean> {
  const others = ['isSymbolicLink', 'isBlockDevice', 'isCharacterDevice', 'isFIFO', 'isSocket'];
  const never = Object.fromEntries(others.map((name) => [name, () => false]));
  return { ...never, isFile: () => kind === 'file', isDirectory: () => kind === 'directory' };
}
