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

/** Selects `rest` below each of `paths`, which are lists of literal names. */
export function literalScope(paths: readonly (readonly string[])[], rest: Scope | 'whole'): Scope | 'whole' {
  if (paths.some((names) => names.length === 0)) return rest;
  const below = new Map<string, (readonly string[])[]>();
  for (const [first, ...others] of paths) {
    const group = below.get(first) ?? [];
    group.push(others);
    below.set(first, group);
  }
  const enter = (name: string): Scope | 'whole' | undefined => {
    const group = below.get(name);
    return group && literalScope(group, rest);
  };
  return { enter, admits: (name) => enter(name) === 'whole' };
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
