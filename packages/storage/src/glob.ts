import { posix, relative, resolve, sep } from 'node:path';
import { compareCodeUnits, inTurns, pauseOrStop, sortDistinctInSteps } from '@coppice/core';
import type FastGlob from 'fast-glob';
import { ahead, concurrencyOf, inParallel } from './concurrency.ts';
import { listIfPresent } from './journal/journal.ts';
import { beginsPattern, childPath, parentPath } from './paths.ts';
import type { Entry, Storage } from './storage.ts';

/** What a pattern is expanded in. */
export interface Searched extends Pick<Storage, 'list' | 'remote'> {
  exists(path: string): Promise<boolean>;
}

/** An entry, and its directory relative to where the search began. */
interface Found extends Entry {
  readonly directory: string;
}

const OPTIONS = { onlyFiles: false, dot: true };
const NAMES_AT_ONCE = 1024;
/** fast-glob matches UTF-16 units, of which an emoji has two. */
const ONE_CHARACTER = '[^/\udc00-\udfff]*([\udc00-\udfff])';

/** The paths that match a pattern, which means the same on every storage. */
export async function globIn(
  store: Searched,
  pattern: string,
  check: ((path: string) => Promise<void>) | undefined,
  signal?: AbortSignal,
): Promise<string[]> {
  const { default: fastGlob } = await import('fast-glob');
  // A directory that exists is literal, whatever its name holds.
  let top = parentPath(pattern);
  while (beginsPattern(top) && parentPath(top) !== top && !(await store.exists(top))) top = parentPath(top);
  const width = concurrencyOf(store);
  const matches: string[] = [];
  const visit = async (below: string): Promise<string> => {
    const path = below === '.' ? top : childPath(top, below);
    await pauseOrStop(signal);
    await check?.(path);
    return path;
  };
  const lookUp = async (below: string): Promise<void> => {
    const path = await visit(below);
    if (await store.exists(path)) matches.push(path);
  };
  const search = async (task: FastGlob.Task): Promise<void> => {
    const list = async (directory: string): Promise<[string, Entry[]]> => [
      directory,
      await listIfPresent(store, await visit(posix.join(task.base, directory))),
    ];
    const [found, entered]: [Found[], string[]] = [[], ['']];
    const judge = (): void => {
      for (const match of matchAmong(fastGlob, task, found.splice(0), entered)) matches.push(childPath(top, match));
    };
    while (entered.length > 0) {
      for await (const [directory, entries] of ahead(entered.splice(0), { width }, list)) {
        for (const { name, kind } of entries) {
          if (found.push({ name, kind, directory }) < NAMES_AT_ONCE) continue;
          await pauseOrStop(signal);
          judge();
        }
      }
      judge();
    }
  };
  const tasks = fastGlob.generateTasks(inFastGlobSyntax(pattern.slice(childPath(top, '').length)), OPTIONS);
  await inParallel(tasks, width, (task) => (task.dynamic ? search(task) : inParallel(task.positive, width, lookUp)));
  return inTurns(sortDistinctInSteps(matches, compareCodeUnits), signal);
}

/**
 * fast-glob cannot pause within a directory, so it is shown a disk that holds only these entries, all of one depth, and
 * the directories above them. Those among the entries that it asks to list are added to `entered`.
 */
function matchAmong(
  fastGlob: typeof FastGlob,
  { base, positive }: FastGlob.Task,
  found: readonly Found[],
  entered: string[],
): string[] {
  const shown = new Map<string, ShownEntry[]>([['', []]]);
  const listingOf = (directory: string): ShownEntry[] => {
    let listing = shown.get(directory);
    if (listing === undefined) {
      const { dir, base: name } = posix.parse(directory);
      listingOf(dir).push(new ShownEntry(name, true));
      listing = [];
      shown.set(directory, listing);
    }
    return listing;
  };
  const enterable = new Set<string>();
  for (const { directory, name, kind } of found) {
    listingOf(directory).push(new ShownEntry(name, kind === 'directory'));
    if (kind === 'directory') enterable.add(posix.join(directory, name));
  }

  const cwd = resolve('/');
  const start = resolve(cwd, base);
  const readdirSync = (path: string): ShownEntry[] => {
    const directory = relative(start, path).replaceAll(sep, '/');
    if (enterable.has(directory)) entered.push(directory);
    return shown.get(directory) ?? [];
  };
  const fs = { readdirSync, lstatSync: findNothing } as unknown as FastGlob.FileSystemAdapter;
  return fastGlob.sync(positive, { ...OPTIONS, cwd, fs });
}

function findNothing(): never {
  throw Object.assign(new Error(), { code: 'ENOENT' });
}

/** What fast-glob asks of a `Dirent`. */
class ShownEntry {
  readonly name: string;
  readonly #isDirectory: boolean;

  constructor(name: string, isDirectory: boolean) {
    this.name = name;
    this.#isDirectory = isDirectory;
  }

  isDirectory(): boolean {
    return this.#isDirectory;
  }

  isFile(): boolean {
    return !this.#isDirectory;
  }

  isSymbolicLink(): boolean {
    return false;
  }
}

/**
 * Parentheses, quotes, `|`, `+` and `!` are plain text in Spark and syntax to fast-glob, which also overlooks a bare `?`
 * in a directory's name. Written as classes of characters, they all mean what they should. It also takes a list of one
 * value for plain text.
 */
function inFastGlobSyntax(pattern: string): string {
  return pattern
    .replace(/=\{(?![^}]*\.\.)([^{},]+)\}/g, '=$1')
    .replace(/\[[^\]]+\]|\?|\\([!-.0-~])|([()"'`|+!])/g, (token, escaped?: string, mark?: string) => {
      const plain = escaped ?? mark;
      if (plain !== undefined) return `[\\x${plain.charCodeAt(0).toString(16)}]`;
      return token === '?' ? ONE_CHARACTER : token;
    });
}
