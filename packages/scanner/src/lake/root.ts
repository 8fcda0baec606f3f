import {
  atOnce,
  CoppiceError,
  compareCodeUnits,
  forEachInSteps,
  inTurns,
  mapInSteps,
  pauseOrStop,
  sortInSteps,
} from '@coppice/core';
import {
  ahead,
  baseName,
  beginsPattern,
  concurrencyOf,
  hasGlobSyntax,
  isDenied,
  isWebUrl,
  isWithin,
  parentPath,
  publicName,
  resolveLocation,
} from '@coppice/storage';
import { expand } from './expansion.ts';
import type { Folder } from './folders.ts';
import { type Head, NAMED, NOTHING, namesBelow, scopeOfHeads, WHOLE, wildcardScope } from './scope.ts';
import { parseSegment } from './segments.ts';
import type { LakeEnvironment, LakeLocation, LakeSource } from './types.ts';

type Surroundings = Pick<LakeEnvironment, 'storage' | 'signal'>;

export function locate(source: LakeSource): LakeLocation {
  const location = publicName(resolveLocation(source.path));
  const basePath = source.basePath === undefined ? undefined : resolveLocation(source.basePath);
  const parts = source.parts?.map((path) => locate({ path, basePath }));
  if (basePath === undefined) return { location, ...(parts && { parts }) };
  if (isWithin(location, basePath)) return { location, basePath, ...(parts && { parts }) };
  throw new CoppiceError({
    code: 'INVALID_BASE_PATH',
    message: `The basePath ${basePath} does not hold ${location}.`,
    path: basePath,
    hint: 'Give a directory above the path, with no wildcards.',
  });
}

/** The folder at which a walk of the table starts. It is found anew for each walk, so that new files show. */
export async function findRoot(
  { location, basePath, parts }: LakeLocation,
  environment: Surroundings,
): Promise<Folder> {
  if (parts && basePath !== undefined) return rootOfParts(location, parts, environment);
  if (parts) return aboveRoots(location, await rootsOf(parts, environment), environment);
  const { storage } = environment;
  const isPlain = basePath === undefined && !hasGlobSyntax(location);
  const found = await storage.stat(location, isPlain ? 'file' : undefined).catch((error: unknown) => {
    // Whoever may read what lies under a key need not be allowed the key itself. If neither is, the listing says so.
    if (!isPlain || !storage.remote || isWebUrl(location) || !isDenied(error)) throw error;
    return undefined;
  });
  if (found?.kind === 'file' && basePath === undefined) {
    return { path: parentPath(location), scope: WHOLE, onlyFile: baseName(location) };
  }
  if (found === undefined && hasGlobSyntax(location)) {
    const { prefix, heads } = await expandedPattern(location, environment);
    const path = basePath ?? prefix;
    return { path, scope: await inTurns(scopeOfHeads(path, heads), environment.signal) };
  }
  // Listing a path that is missing fails with the storage's own account of it.
  if (found === undefined || basePath === undefined) return { path: location, scope: WHOLE, onlyFolder: location };
  return {
    path: basePath,
    scope: atOnce(scopeOfHeads(basePath, [{ path: location, rest: NAMED }])),
    onlyFolder: location,
  };
}

/** The folders that a table's paths name, or from which they pick files. One may come twice. */
export async function rootFolders(table: LakeLocation, environment: Surroundings): Promise<string[]> {
  const pathsOf = ({ path, roots, onlyFolder = path }: Folder): string[] =>
    roots?.flatMap(pathsOf) ?? [path, onlyFolder];
  return pathsOf(await findRoot(table, environment));
}

export interface PartRoot {
  readonly part: LakeLocation;
  readonly root: Folder;
}

export async function rootsOf(parts: readonly LakeLocation[], environment: Surroundings): Promise<PartRoot[]> {
  const { storage, signal } = environment;
  const find = async (part: LakeLocation): Promise<PartRoot> => ({
    part,
    root: { ...(await findRoot(part, environment)), isOneOfSeveral: true },
  });
  const roots: PartRoot[] = [];
  for await (const root of ahead(parts, { width: concurrencyOf(storage) }, find)) {
    await pauseOrStop(signal);
    roots.push(root);
  }
  return roots;
}

/** Nothing that lies between the roots is listed, as it may be large or not allowed. Each is walked in full, even if they overlap. */
export async function aboveRoots(path: string, roots: readonly PartRoot[], { signal }: Surroundings): Promise<Folder> {
  const byLocation = (a: PartRoot, b: PartRoot): number => compareCodeUnits(a.part.location, b.part.location);
  const sorted = await inTurns(sortInSteps(roots, byLocation), signal);
  return { path, scope: NOTHING, roots: await inTurns(mapInSteps(sorted, inSpelledPartitions), signal) };
}

function inSpelledPartitions({ part: { spelled = [] }, root }: PartRoot): Folder {
  return spelled.reduceRight(
    (inner: Folder, path): Folder => ({ path, scope: NAMED, segment: parseSegment(baseName(path)), roots: [inner] }),
    root,
  );
}

async function rootOfParts(path: string, parts: readonly LakeLocation[], environment: Surroundings): Promise<Folder> {
  const { storage, signal } = environment;
  const heads: Head[] = [];
  const add = (head: Head): number => heads.push(head);
  const lookUp = async ({ location }: LakeLocation) => ({ location, found: await storage.stat(location) });
  for await (const { location, found } of ahead(parts, { width: concurrencyOf(storage) }, lookUp)) {
    await pauseOrStop(signal);
    if (found) add({ path: location, rest: NAMED });
    else if (hasGlobSyntax(location))
      await inTurns(forEachInSteps((await expandedPattern(location, environment)).heads, add), signal);
    // A part that is missing is its own root, whose listing fails.
    else return { path: location, scope: WHOLE };
  }
  return { path, scope: await inTurns(scopeOfHeads(path, heads), signal) };
}

/**
 * A pattern's `prefix` is the deepest directory that it names outright. The storage expands the pattern as far
 * as its last `?`, `[...]` or `{...}`. The rest has only stars, which the walk matches as it prunes.
 */
async function expandedPattern(pattern: string, environment: Surroundings): Promise<{ prefix: string; heads: Head[] }> {
  const { storage, signal } = environment;
  let prefix = parentPath(pattern);
  while (beginsPattern(prefix) && parentPath(prefix) !== prefix && (await storage.stat(prefix)) === undefined)
    prefix = parentPath(prefix);
  const names = namesBelow(prefix, pattern);
  const expanded = names.findLastIndex((name) => /[?\]}]/.test(name)) + 1;
  const paths = expanded === 0 ? [prefix] : await expand(prefix, names.slice(0, expanded).join('/'), environment);
  const rest = wildcardScope(names.slice(expanded));
  const headAt = (path: string): Head => ({ path, rest });
  return { prefix, heads: await inTurns(mapInSteps(paths, headAt), signal) };
}
