// How a scan's directories travel from the command to the page's script.

/** What became of a directory, from the most work to the least. */
export const FATES = ['read', 'footers', 'skipped', 'listed', 'pruned', 'unreached'] as const;
export type Fate = (typeof FATES)[number];

/**
 * The directories that a scan met, as columns. The table's own comes first, and each is followed by those under it.
 * Fates and counts take in everything under a directory.
 */
export interface DirectoryMap {
  /** Each different name once, since inner levels repeat theirs. */
  readonly names: readonly string[];
  /** Positions in `names`. */
  readonly name: readonly number[];
  readonly depth: readonly number[];
  /** Positions in `FATES`. */
  readonly fate: readonly number[];
  readonly files: readonly number[];
  readonly bytes: readonly number[];
  readonly rows: readonly number[];
}
