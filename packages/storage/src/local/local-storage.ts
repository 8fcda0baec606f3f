import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { inFastGlobSyntax } from '../glob-syntax.ts';
import { childPath, hasGlobSyntax, parentPath, resolveLocation } from '../paths.ts';
import type { Entry, EntryKind, ReadableFile, Stat, Storage } from '../storage.ts';
import { diskError, isMissing } from './errors.ts';
import { LocalFile } from './local-file.ts';

/**
 * The local disk. Its calls are synchronous inside, because a trip through Node's thread pool costs
 * several times what a cached read does. Callers keep the event loop alive with `yieldIfDue`.
 */
export const localStorage: Storage = { list, stat, open, readAll, glob };

async function list(directory: string): Promise<Entry[]> {
  try {
    const entries: Entry[] = [];
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const kind = entry.isDirectory() ? 'directory' : entry.isFile() ? 'file' : linkKind(directory, entry);
      if (kind !== undefined) entries.push({ name: entry.name, kind });
    }
    return entries;
  } catch (error) {
    throw diskError(error, 'list', directory);
  }
}

/** What a symbolic link leads to. Pipes, sockets and links back to a directory that we came through are left out. */
function linkKind(directory: string, entry: Dirent): EntryKind | undefined {
  if (!entry.isSymbolicLink()) return undefined;
  const path = childPath(directory, entry.name);
  // A broken link may stand for lost data. As a file it fails when it is opened, and only then.
  if (!existsSync(path) || !statSync(path).isDirectory()) return 'file';
  return leadsBack(path) ? undefined : 'directory';
}

function leadsBack(link: string): boolean {
  const target = realpathSync.native(link);
  for (let path = link; parentPath(path) !== path; path = parentPath(path)) {
    if (realpathSync.native(parentPath(path)) === target) return true;
  }
  return false;
}

async function stat(path: string): Promise<Stat | undefined> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return (
      stats &&
      (stats.isDirectory()
        ? { kind: 'directory', size: 0 }
        : { kind: 'file', size: stats.size, modified: stats.mtimeMs })
    );
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw diskError(error, 'read', path);
  }
}

async function open(path: string): Promise<ReadableFile> {
  return new LocalFile(path);
}

async function readAll(path: string): Promise<Uint8Array> {
  const file = new LocalFile(path);
  const bytes = new Uint8Array(file.size);
  await file.read(0, bytes).finally(() => file.close());
  return bytes;
}

async function glob(pattern: string, check?: (path: string) => void): Promise<string[]> {
  const { default: fastGlob } = await import('fast-glob');
  const cwd = literalPrefix(pattern);
  const rest = inFastGlobSyntax(pattern.slice(childPath(cwd, '').length));
  const checked = <Call extends object>(call: Call): Call =>
    new Proxy(call, {
      apply(target: Call & (() => unknown), self: unknown, args: [string]): unknown {
        check?.(resolveLocation(args[0]));
        return Reflect.apply(target, self, args);
      },
    });
  const fs = { readdirSync: checked(readdirSync), lstatSync: checked(lstatSync) };
  try {
    return fastGlob.sync(rest, { cwd, fs, onlyFiles: false, dot: true }).map((match) => childPath(cwd, match));
  } catch (error) {
    throw diskError(error, 'list', pattern);
  }
}

/** The deepest directory that a pattern names outright. One that exists is literal, whatever its name holds. */
function literalPrefix(pattern: string): string {
  let prefix = parentPath(pattern);
  while (hasGlobSyntax(prefix) && !existsSync(prefix)) prefix = parentPath(prefix);
  return prefix;
}
