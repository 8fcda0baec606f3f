import { type Access, internalError } from '@coppice/core';
import type { RequestScope, Storage, WritableStorage } from '../storage.ts';
import type { RemoteAccess } from './remote-access.ts';

// Each of these loads its code at its first call, so a program that stays on its disk never does.

/** S3 takes no part under 5 MiB, except the last. */
const PART_BYTES = 8 << 20;

export function remoteAccessOf(access: Access | undefined): RemoteAccess {
  if (access?.remote && 'objectStore' in access.remote) return access.remote as RemoteAccess;
  throw internalError('A server was to be reached without its connection, or from a worker.');
}

export function s3Storage(remote: RemoteAccess, scope: RequestScope): WritableStorage {
  const store = (): ReturnType<RemoteAccess['objectStore']> => remote.objectStore(scope);
  // Objects have no links, are safe once written, and make up their directories by their names.
  const nothing = async (): Promise<undefined> => undefined;
  return {
    remote: true,
    smallestAppend: PART_BYTES,
    scoped: (other) => s3Storage(remote, other),
    list: async (directory) => (await store()).list(directory),
    listTree: async (directory, page) => (await store()).listTree(directory, page),
    stat: async (path, only) => (await store()).stat(path, only),
    open: async (path, known) => (await store()).open(path, known),
    readAll: async (path) => (await store()).readAll(path),
    glob: async (pattern, check) => (await store()).glob(pattern, check),
    append: async (path, parts) => (await store()).append(path, parts),
    finish: async (path, parts) => (await store()).finish(path, parts),
    createIfAbsent: async (path, bytes) => (await store()).createIfAbsent(path, bytes),
    clear: async (path) => (await store()).clear(path),
    move: async (from, to) => (await store()).move(from, to),
    delete: async (path) => (await store()).delete(path),
    deleteTree: async (directory) => (await store()).deleteTree(directory),
    isLink: async () => false,
    makeDirectory: nothing,
    sync: nothing,
    deleteIfEmpty: nothing,
  };
}

/** `check` sees each URL that a redirect leads to, and may throw. */
export function httpStorage(remote: RemoteAccess, scope: RequestScope, check: (url: string) => void): Storage {
  const files = async (): Promise<Omit<Storage, 'scoped'>> =>
    new (await import('./http-files.ts')).HttpFiles(remote, scope, check);
  return {
    remote: true,
    scoped: (other) => httpStorage(remote, other, check),
    list: async (directory) => (await files()).list(directory),
    stat: async (path) => (await files()).stat(path),
    open: async (path, known) => (await files()).open(path, known),
    readAll: async (path) => (await files()).readAll(path),
    glob: async (pattern) => (await files()).glob(pattern),
  };
}
