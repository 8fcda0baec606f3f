import { compareCodeUnits, countWhile, mapInSteps, type Steps, sortInSteps } from '@coppice/core';

/**
 * The part of a directory tree that a glob, or a path below `basePath`, selects.
 * It is matched a name at a time during the walk, so that a pattern costs no pruning.
 */
export interface Scope {
  /** What is selected inside a subdirectory: `whole` for everything in it, and `NOTHING` for none of it. */
  enter(name: string): Scope | 'whole';
  admits(fileName: string): boolean;
  /** Whether every subdirectory, at any depth, is entered. */
  readonly entersAll?: boolean;
}

export const NOTHING: Scope = { enter: () => NOTHING, admits: () => false };

/**
 * Selects `rest` below each of `paths`, which lie in `root` and are literal. A path takes the place of those that go on
 * from it. They are searched in order, since a `Map` of a million grows in steps that take ever longer.
 */
export function* literalScope(root: string, paths: readonly string[], rest: Scope | 'whole'): Steps<Scope | 'whole'> {
  const trailOf = (path: string): string => [...namesBelow(root, path), ''].join('/');
  const trails = yield* sortInSteps(yield* mapInSteps(paths, trailOf), compareCodeUnits);
  const scopeAt = (trail: string): Scope | 'whole' => {
    const enter = (name: string): Scope | 'whole' => {
      const inner = `${trail}${name}/`;
      const nearest = trails.at(countWhile(trails.length, (i) => trails[i] < inner));
      return nearest === inner ? rest : nearest?.startsWith(inner) ? scopeAt(inner) : NOTHING;
    };
    return { enter, admits: (name) => enter(name) === 'whole' };
  };
  return trails[0] === '' ? rest : scopeAt('');
}

/** Selects what any of them does. */
export function unitedScope(scopes: readonly (Scope | 'whole')[]): Scope | 'whole' {
  if (scopes.includes('whole')) return 'whole';
  const open = scopes.filter((scope): scope is Scope => scope !== NOTHING);
  if (open.length <= 1) return open.at(0) ?? NOTHING;
  return {
    entersAll: open.some(({ entersAll }) => entersAll),
    enter: (name) => unitedScope(open.map((scope) => scope.enter(name))),
    admits: (name) => open.some((scope) => scope.admits(name)),
  };
}

export function namesBelow(directory: string, path: string): string[] {
  return path
    .slice(directory.length)
    .split('/')
    .filter((name) => name !== '');
}

const ANY_DEPTH = '**';

/** Selects what matches a list of names in which `*` is any text, and `**` any number of directories. */
export function wildcardScope(pattern: readonly string[]): Scope | 'whole' {
  const names = pattern.at(-1) === ANY_DEPTH ? [...pattern, '*'] : pattern;
  const pieces = names.map((name) => name.split('*'));
  const reachable = (at: number): number[] => (names[at] === ANY_DEPTH ? [at, ...reachable(at + 1)] : [at]);

  const scopeAt = (positions: readonly number[]): Scope | 'whole' => {
    const open = positions.filter((at) => at < names.length);
    if (open.length === 0) return 'whole';
    const after = (name: string): number[] =>
      open.filter((at) => matches(name, pieces[at])).flatMap((at) => reachable(names[at] === ANY_DEPTH ? at : at + 1));
    return {
      entersAll: open.some((at) => names[at] === ANY_DEPTH),
      enter(name) {
        const next = after(name);
        return next.length === 0 ? NOTHING : scopeAt([...new Set(next)]);
      },
      admits: (name) => positions.includes(names.length) || after(name).includes(names.length),
    };
  };
  return scopeAt(reachable(0));
}

/** Whether `name` consists of the pieces in order, with any text between them. */
function matches(name: string, pieces: readonly string[]): boolean {
  if (pieces.length === 1) return name === pieces[0];
  if (!name.startsWith(pieces[0])) return false;
  let at = pieces[0].length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.slice(at).endsWith(pieces[pieces.length - 1]);
}
