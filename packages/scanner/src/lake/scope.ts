import { compareCodeUnits, countWhile, mapInSteps, type Steps, sortInSteps } from '@coppice/core';
import { isHiddenName, isStagingName } from './segments.ts';

/**
 * The part of a directory tree that a glob, or a path below `basePath`, selects.
 * It is matched a name at a time during the walk, so that a pattern costs no pruning.
 */
export interface Scope {
  /** Whether the directory is selected as a table's root is, with its files and the folders that the layout takes. */
  readonly isWhole?: boolean;
  /** Whether a path spells the directory out, or one below it. */
  readonly isSpelled?: boolean;
  /** Whether every subdirectory, at any depth, is entered. */
  readonly entersAll?: boolean;
  /** What is selected inside a subdirectory by name or by pattern, whether or not this one is whole. */
  enter(name: string): Scope;
  admits(fileName: string): boolean;
}

export const NOTHING: Scope = { enter: () => NOTHING, admits: () => false };
export const WHOLE: Scope = { isWhole: true, entersAll: true, enter: () => NOTHING, admits: () => true };
/** That of a directory which is named outright. */
export const NAMED: Scope = { ...WHOLE, isSpelled: true };

/** A literal path, and what is selected below it. */
export interface Head {
  readonly path: string;
  readonly rest: Scope;
}

/**
 * Selects what any of the heads does, all of which lie in `root`. They are searched in order, since a union would ask each
 * about every name, and a `Map` of a million grows in steps that take ever longer.
 */
export function* scopeOfHeads(root: string, heads: readonly Head[]): Steps<Scope> {
  const withTrail = ({ path, rest }: Head) => ({ trail: [...namesBelow(root, path), ''].join('/'), rest });
  const sorted = yield* sortInSteps(yield* mapInSteps(heads, withTrail), (a, b) => compareCodeUnits(a.trail, b.trail));
  const scopeAt = (trail: string): Scope => {
    const next = countWhile(sorted.length, (i) => sorted[i].trail <= trail);
    const here: Scope[] = [];
    for (let i = next - 1; sorted[i]?.trail === trail; i--) here.push(sorted[i].rest);
    if (!sorted.at(next)?.trail.startsWith(trail)) return unitedScope(here);
    const enter = (name: string): Scope => scopeAt(`${trail}${name}/`);
    return unitedScope([...here, { isSpelled: true, enter, admits: (name) => enter(name).isWhole === true }]);
  };
  return scopeAt('');
}

/** Selects what any of them does. */
export function unitedScope(scopes: readonly Scope[]): Scope {
  const open = scopes.filter((scope) => scope !== NOTHING);
  if (open.length <= 1) return open.at(0) ?? NOTHING;
  return {
    isWhole: open.some(({ isWhole }) => isWhole),
    isSpelled: open.some(({ isSpelled }) => isSpelled),
    entersAll: open.some(({ entersAll }) => entersAll),
    enter: (name) => unitedScope(open.map((scope) => scope.enter(name))),
    admits: (name) => open.some((scope) => scope.admits(name)),
  };
}

/** As in a shell, a wildcard cannot stand for what hides a name, so the text before it must. None finds an unfinished write. */
function isOutOfSight(name: string, start: string): boolean {
  return isHiddenName(name) && (!isHiddenName(start) || isStagingName(name));
}

export function namesBelow(directory: string, path: string): string[] {
  return path
    .slice(directory.length)
    .split('/')
    .filter((name) => name !== '');
}

const ANY_DEPTH = '**';

/** Selects what matches a list of names in which `*` is any text, and `**` any number of directories. */
export function wildcardScope(pattern: readonly string[]): Scope {
  const names = pattern.at(-1) === ANY_DEPTH ? [...pattern, '*'] : pattern;
  const pieces = names.map((name) => name.split('*'));
  const reachable = (at: number): number[] => (names[at] === ANY_DEPTH ? [at, ...reachable(at + 1)] : [at]);

  const scopeAt = (positions: readonly number[]): Scope => {
    const open = positions.filter((at) => at < names.length);
    if (open.length === 0) return WHOLE;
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
  if (!name.startsWith(pieces[0]) || isOutOfSight(name, pieces[0])) return false;
  let at = pieces[0].length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.slice(at).endsWith(pieces[pieces.length - 1]);
}
