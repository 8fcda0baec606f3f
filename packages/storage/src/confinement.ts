import { type Access, CoppiceError } from '@coppice/core';
import { realLocation } from './local/links.ts';
import { baseName, childPath, hasGlobSyntax, isWebUrl, parentPath, publicName, schemeOf } from './paths.ts';
import type { Storage, WritableStorage } from './storage.ts';

/** A server may decode a URL, or take `\` for `/`, before it looks for `..`. */
const CLIMBS_IN_URL = /(?:^|[/\\]|%2f|%5c)(?:\.|%2e){2}(?:$|[/\\?#]|%2f|%5c)/i;
const CLIMBS_IN_PATH = process.platform === 'win32' ? /[/\\]\.\.(?:$|[/\\])/ : /\/\.\.(?:$|\/)/;

/**
 * The folders, files and URL prefixes that a connection may touch. A path is inside only if both its name and
 * what its links lead to are, so a name outside is refused without a look at what is there.
 */
export class Boundary {
  readonly #access: Access;
  readonly #roots: readonly string[];
  /** What the links among them lead to, once a name has been met that is under none of them. */
  #realRoots: Promise<string[]> | undefined;

  constructor(allowedPaths: readonly string[], access: Access) {
    this.#access = access;
    this.#roots = allowedPaths.map(publicName);
  }

  async holds(path: string): Promise<boolean> {
    if ((await this.rootOf(path)) === undefined) return false;
    return (await this.rootOf(await realLocation(path, this.#access))) !== undefined;
  }

  async check(path: string): Promise<void> {
    if (!(await this.holds(path))) throw notAllowed(path, this.#roots);
  }

  /** A URL has no links, so it is refused at once, before a way to its server is sought. Other paths pass. */
  checkUrl(location: string): void {
    if (schemeOf(location) !== undefined && rootAmong(this.#roots, location) === undefined)
      throw notAllowed(location, this.#roots);
  }

  /** For an act on a name in its directory, which does not follow a link that has that name. */
  async checkEntry(path: string): Promise<void> {
    if ((await this.rootOf(path)) === undefined || !(await this.holds(parentPath(path)))) await this.check(path);
  }

  /** The allowed path that a name lies under, whatever is on the disk at that name. */
  async rootOf(location: string): Promise<string | undefined> {
    const root = rootAmong(this.#roots, location);
    if (root !== undefined) return root;
    this.#realRoots ??= Promise.all(this.#roots.map((each) => realLocation(each, this.#access)));
    return rootAmong(await this.#realRoots, location);
  }
}

function rootAmong(roots: readonly string[], location: string): string | undefined {
  const path = publicName(location);
  if ((schemeOf(path) === undefined ? CLIMBS_IN_PATH : CLIMBS_IN_URL).test(path)) return undefined;
  const [name, secrets] = nameAndSecrets(path);
  return roots.find((root) => {
    const [prefix, required = secrets] = nameAndSecrets(root);
    // A URL that is allowed without a password or a query may be read with any.
    return secrets === required && (name === prefix || name.startsWith(childPath(prefix, '')));
  });
}

function nameAndSecrets(path: string): string[] {
  return isWebUrl(path) ? path.split('#') : [path];
}

export function boundaryOf(access: Access | undefined): Boundary | undefined {
  return access?.allowedPaths && new Boundary(access.allowedPaths, access);
}

export async function isAllowed(location: string, access: Access | undefined): Promise<boolean> {
  return boundaryOf(access)?.holds(location) ?? true;
}

/** For a location that is taken on trust, with no call to storage that would check it. */
export async function checkAllowed(location: string, access: Access | undefined): Promise<void> {
  await boundaryOf(access)?.check(location);
}

/** Every call is checked, since listings, patterns, journals and the catalog all make paths that nobody wrote. */
export function confined(storage: Storage, boundary: Boundary): Storage {
  const inside = async <T>(path: string, act: () => Promise<T>): Promise<T> => {
    await boundary.check(path);
    try {
      return await act();
    } catch (error) {
      if (!(error instanceof CoppiceError) || error.code !== 'PATH_NOT_FOUND') throw error;
      // The hint offers the nearest name beside the missing one, and beside a root that is a name outside.
      const root = (await boundary.rootOf(path)) ?? path;
      if (storage.remote || (await storage.stat(root))) throw error;
      throw new CoppiceError({ ...error.details, hint: `The allowed path "${baseName(root)}" does not exist.` });
    }
  };
  const { scoped, listTree } = storage;
  return {
    remote: storage.remote,
    scoped: scoped && ((scope) => confined(scoped(scope), boundary)),
    listTree: listTree && ((directory, page) => inside(directory, () => listTree(directory, page))),
    list: (directory) => inside(directory, () => storage.list(directory)),
    stat: (path, only) => inside(path, () => storage.stat(path, only)),
    open: (path, known) => inside(path, () => storage.open(path, known)),
    readAll: (path) => inside(path, () => storage.readAll(path)),
    glob: (pattern) => inside(pattern, () => storage.glob(pattern, (path) => boundary.check(path))),
  };
}

export function confinedWrites(storage: WritableStorage, boundary: Boundary): WritableStorage {
  const following = async <T>(paths: readonly string[], act: () => Promise<T>): Promise<T> => {
    for (const path of paths) await boundary.check(path);
    return act();
  };
  const onEntries = async <T>(paths: readonly string[], act: () => Promise<T>): Promise<T> => {
    for (const path of paths) await boundary.checkEntry(path);
    return act();
  };
  return {
    ...confined(storage, boundary),
    smallestAppend: storage.smallestAppend,
    makeDirectory: (path) => following([path], () => storage.makeDirectory(path)),
    append: (path, parts) => following([path], () => storage.append(path, parts)),
    sync: (path) => following([path], () => storage.sync(path)),
    finish: (path, parts) => following([path], () => storage.finish(path, parts)),
    createIfAbsent: (path, bytes, copy) =>
      following([path, copy ?? path], () => storage.createIfAbsent(path, bytes, copy)),
    clear: (path) => onEntries([path], () => storage.clear(path)),
    isLink: (path) => onEntries([path], () => storage.isLink(path)),
    move: (from, to) => onEntries([from, to], () => storage.move(from, to)),
    delete: (path) => onEntries([path], () => storage.delete(path)),
    deleteIfEmpty: (directory) => onEntries([directory], () => storage.deleteIfEmpty(directory)),
    deleteTree: (directory) => onEntries([directory], () => storage.deleteTree(directory)),
  };
}

/** It is the same whether or not anything is there, and never says where a link leads. */
function notAllowed(path: string, roots: readonly string[]): CoppiceError {
  const pattern = rootAmong(roots, path) === undefined ? roots.find((root) => isPatternAround(root, path)) : undefined;
  return new CoppiceError({
    code: 'PATH_NOT_ALLOWED',
    message: `${path} is outside the paths that this connection may use.`,
    path,
    hint: pattern
      ? `allowedPaths takes no patterns, so "${pattern}" is read as a plain name. Allow the folder that holds its matches.`
      : 'Both a path and whatever its symbolic links lead to must be under one of the allowedPaths given to connect.',
  });
}

/** Only for a path in the folder where the pattern starts, so that a refusal tells of no other place. */
function isPatternAround(root: string, path: string): boolean {
  return hasGlobSyntax(root) && childPath(path, '').startsWith(root.replace(/[^/]*[*?[{].*/s, ''));
}
