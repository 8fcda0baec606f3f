import { type DirectoryMap, FATES } from '../map-format.ts';

/** Directories from `start` up to `end`, in the map's order. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A map's directories, each known by its position. */
export class Tree {
  readonly map: DirectoryMap;
  /** The directories at each depth below the table's own. */
  readonly levels: readonly (readonly number[])[];
  readonly #parents: Int32Array;
  /** Where what lies under each directory ends. */
  readonly #ends: Int32Array;

  constructor(map: DirectoryMap) {
    const { length } = map.depth;
    const levels: number[][] = [];
    const trail: number[] = [];
    this.#parents = new Int32Array(length);
    this.#ends = new Int32Array(length).fill(length);
    for (const [at, depth] of map.depth.entries()) {
      for (const finished of trail.splice(depth)) this.#ends[finished] = at;
      this.#parents[at] = trail.at(-1) ?? -1;
      trail.push(at);
      levels[depth] ??= [];
      levels[depth].push(at);
    }
    this.map = map;
    this.levels = levels.slice(1);
  }

  nameOf(at: number): string {
    return this.map.names[this.map.name[at]];
  }

  /** From the table's folder. */
  pathOf(at: number): string {
    return this.map.depth[at] > 1 ? `${this.pathOf(this.#parents[at])}/${this.nameOf(at)}` : this.nameOf(at);
  }

  labelOf(run: readonly number[]): string {
    const [first, last] = [run[0], run[run.length - 1]];
    return first === last ? this.pathOf(first) : `${this.pathOf(first)} to ${this.pathOf(last)}`;
  }

  /** A run of directories at one depth, with all that lies under them. */
  spanOf(run: readonly number[]): Span {
    return { start: run[0], end: this.#ends[run[run.length - 1]] };
  }

  /** How many of the directories each parent has, if that is the same for all of several. Otherwise 1. */
  siblingsAmong(directories: readonly number[]): number {
    const parentOf = (i: number): number => this.#parents[directories[i]];
    const count = directories.findIndex((_, i) => parentOf(i) !== parentOf(0));
    const isRegular = (_: number, i: number): boolean => (parentOf(i) !== parentOf(i - 1)) === (i % count === 0);
    return count > 0 && directories.every(isRegular) ? count : 1;
  }

  /** How many of the directories met each fate. */
  tally(directories: readonly number[]): number[] {
    const counts = FATES.map(() => 0);
    for (const at of directories) counts[this.map.fate[at]]++;
    return counts;
  }

  /** Says whether a directory's path holds the text, or that of one under it does. */
  search(text: string): (at: number) => boolean {
    const wanted = text.trim().toLowerCase();
    if (wanted === '') return () => true;
    const found = new Uint8Array(this.#parents.length);
    for (let at = found.length - 1; at > 0; at--) {
      if (found[at] || this.pathOf(at).toLowerCase().includes(wanted)) found[at] = found[this.#parents[at]] = 1;
    }
    return (at) => found[at] === 1;
  }
}
