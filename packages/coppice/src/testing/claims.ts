import { CoppiceError, dottedPath, nameKey, suggestName } from '@coppice/core';
import { nameParts } from '../dataframe/plans/syntax.ts';
import { listed } from './describe-scan.ts';
import { type JudgedScan, prunedBy } from './scans.ts';

/** Something that can be said of a scan. With several columns, it may be neither true nor false but half of each. */
export interface Claim {
  /** Follows "to" or "not to". */
  readonly phrase: string;
  readonly isAboutPruning?: boolean;
  holds(scan: JudgedScan): boolean;
  isDenied(scan: JudgedScan): boolean;
}

interface Use {
  /** For no column in particular, and before a list of them. */
  readonly phrases: readonly [any: string, named: string];
  readonly isAboutPruning?: boolean;
  paths(scan: JudgedScan): readonly string[];
  /** Whether it is used at all, where that can be so with no path. */
  isUsed?(scan: JudgedScan): boolean;
}

export const USES = {
  prune: { phrases: ['prune', 'prune by'], isAboutPruning: true, paths: prunedBy },
  pruneStatically: {
    phrases: ['prune statically', 'prune statically by'],
    isAboutPruning: true,
    paths: (scan) => scan.prunedStatically,
  },
  pruneDynamically: {
    phrases: ['prune dynamically', 'prune dynamically by'],
    isAboutPruning: true,
    paths: (scan) => scan.prunedDynamically,
  },
  push: { phrases: ['push a filter', 'push a filter on'], paths: (scan) => scan.pushed },
  derive: { phrases: ['derive a filter', 'derive a filter on'], paths: (scan) => scan.derived },
  leaveResidual: {
    phrases: ['leave a residual filter', 'leave a residual filter on'],
    paths: (scan) => scan.residual ?? untold(),
    // A filter such as rand() < 0.1 has no column.
    isUsed: (scan) => scan.report.residualFilters.length > 0,
  },
  read: { phrases: ['read a column from files', 'read'], paths: (scan) => scan.read },
} as const satisfies Record<string, Use>;

/** An empty list would make every denial true. */
function untold(): never {
  const message = "A Spark cluster's plan does not say which filters are residual.";
  throw new CoppiceError({ code: 'UNSUPPORTED_FEATURE.REMOTE', message, hint: 'Use toPush, or plan without remote.' });
}

/** It holds if each of the columns is so used, and is denied if none is. With no columns named, any will do. */
export function usesColumns({ phrases, isAboutPruning, paths, isUsed }: Use, columns: readonly string[]): Claim {
  const findings = (scan: JudgedScan): boolean[] => {
    const used = paths(scan);
    return columns.length > 0 ? columns.map(overlapping(used)) : [used.length > 0 || isUsed?.(scan) === true];
  };
  return {
    phrase: columns.length > 0 ? `${phrases[1]} ${listed(columns)}` : phrases[0],
    isAboutPruning,
    holds: (scan) => findings(scan).every(Boolean),
    isDenied: (scan) => !findings(scan).some(Boolean),
  };
}

export function readsOnly(columns: readonly string[]): Claim {
  const allowed = new Set(columns.map(nameKey));
  const holds = ({ read }: JudgedScan): boolean => read.every((path) => lineage(path).some((key) => allowed.has(key)));
  const phrase = columns.length > 0 ? `read only ${listed(columns)}` : 'read no column from files';
  return { phrase, holds, isDenied: (scan) => !holds(scan) };
}

/**
 * The paths that names stand for. A name that the table lacks would make every denial true.
 * One with a dot needs its backquotes only where a struct's field is spelled the same.
 */
export function resolveColumns({ columns, report }: JudgedScan, names: readonly string[]): string[] {
  const known = new Set(columns.flatMap(lineage));
  return names.map((name) => {
    if (known.has(nameKey(name))) return name;
    const alike = [...known].filter((key) => partsOf(key).join('.') === nameKey(name));
    if (alike.length > 1) {
      const message = `"${name}" could be ${alike.join(' or ')}.`;
      throw new CoppiceError({ code: 'AMBIGUOUS_REFERENCE', message, hint: 'Write it with its backquotes.' });
    }
    const path = alike[0] ?? dottedPath(...partsOf(name));
    if (known.has(nameKey(path))) return path;
    throw new CoppiceError({
      code: 'UNRESOLVED_COLUMN',
      message: `The table "${report.table}" has no column named "${name}".`,
      hint: suggestName(name, columns, 'Its columns'),
    });
  });
}

/** Tests whether a path is one of these, lies inside one, or holds one. */
function overlapping(paths: readonly string[]): (path: string) => boolean {
  const [exact, holders] = [new Set(paths.map(nameKey)), new Set(paths.flatMap(lineage))];
  return (path) => holders.has(nameKey(path)) || lineage(path).some((key) => exact.has(key));
}

/** For `a.b`, the keys of `a` and `a.b`. */
function lineage(path: string): string[] {
  const parts = partsOf(nameKey(path));
  return parts.map((_, i) => dottedPath(...parts.slice(0, i + 1)));
}

function partsOf(path: string): string[] {
  return nameParts(path).map(({ text }) => text);
}
