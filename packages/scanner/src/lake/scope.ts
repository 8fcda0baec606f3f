import { forEachInSteps, type Steps } from '@coppice/core';

/**
 * The part of a directory tree that a glob, or a path below `basePath`, selects.
 * It is matched a name at a time during the walk, so that a pattern costs no pruning.
 */
export interface Scope {
  /** What is selected inside a subdirectory: `whole` for everything in it, and `undefined` for nothing. */
  enter(name: string): Scope | 'whole' | undefined;
  admits(fileName: string): boolean;
  /** Whether every subdirectory, at any depth, is entered. */
  readonly entersAll?: boolean;
}

/** Names, each with what follows it, or with `null` where a path ends. */
type Names = Map<string, Names | null>;

/** Selects `rest` below each of `paths`, which lie in `root` and are literal. */
export function* literalScope(root: string, paths: readonly string[], rest: Scope | 'whole'): Steps<Scope | 'whole'> {
  const top: Names = new Map();
  yield* forEachInSteps(paths, (path) => addPath(top, [root, ...namesBelow(root, path)]));
  const scopeOf = (names: Names | null): Scope | 'whole' => {
    if (names === null) return rest;
    const enter = (name: string): Scope | 'whole' | undefined => {
      const inner = names.get(name);
      return inner === undefined ? undefined : scopeOf(inner);
    };
    return { enter, admits: (name) => enter(name) === 'whole' };
  };
  const [names = new Map()] = top.values();
  return scopeOf(names);
}

/** A path that ends takes the place of those that go on from it. */
function addPath(names: Names, [first, ...others]: readonly string[]): void {
  const known = names.get(first);
  if (known === null) return;
  const inner = others.length === 0 ? null : (known ?? new Map());
  names.set(first, inner);
  if (inner) addPath(inner, others);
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
        return next.length === 0 ? undefined : scopeAt([...new Set(next)]);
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
