import {
  type CoppiceError,
  filterInSteps,
  forEachInSteps,
  mapInSteps,
  type Steps,
  splitInSteps,
  toCoppiceError,
} from '@coppice/core';
import { childPath, inParallel, isBeyondPath } from '@coppice/storage';
import { type Contents, type Folder, FolderReader } from './folders.ts';
import { asPlaced, layoutConflict, mayHaveStrays, roleOf } from './layout.ts';
import type { Layout } from './types.ts';

const FILES_PER_FOLDER = 256;

/** What a sample of a table's directories shows. */
export interface Sample {
  /** For each partition column, the directories seen that give it a value. */
  readonly partitions: readonly (readonly Folder[])[];
  /** Some of those of each directory seen. */
  readonly files: readonly string[];
  readonly estimatedFileCount: number;
}

interface Place {
  readonly folder: Folder;
  readonly level: number;
  /** How many folders it stands for, with those under the ones that were not listed. */
  readonly weight: number;
}

/**
 * Discovery's view of a table. It lists each folder at most once, and passes over what it cannot read,
 * because that must fail only the queries that need it.
 */
export class Survey extends FolderReader {
  /** The first failure passed over, which is the explanation if nothing else is found. */
  firstFailure: CoppiceError | undefined;
  #listings = new Map<Folder, Promise<Contents>>();

  /** One that starts elsewhere, and lists nothing that this has. */
  from(root: Folder): Survey {
    const survey = new Survey(root, this.environment, this.counters);
    survey.#listings = this.#listings;
    survey.firstFailure = this.firstFailure;
    return survey;
  }

  override async read(folder: Folder, prunesNothing = false): Promise<Contents> {
    const known = this.#listings.get(folder);
    if (known) {
      await this.pause();
      return known;
    }
    const contents = super.read(folder, prunesNothing).catch((error: unknown) => {
      if (this.isRoot(folder)) throw error;
      this.passOver(error);
      return { fileNames: [], folders: [] };
    });
    this.#listings.set(folder, contents);
    return contents;
  }

  /** Throws again a failure that says nothing about the path, and so would make the schema a matter of luck. */
  passOver(error: unknown): void {
    const failure = toCoppiceError(error);
    if (isBeyondPath(failure)) throw failure;
    this.firstFailure ??= failure;
  }

  /** The layout that the first data file has, where partition directories come before files that lie beside them. */
  async firstLayout(root: Folder = this.root): Promise<Layout | undefined> {
    const trail = await this.#trailToData(root);
    if (trail === undefined) return undefined;
    const partitionColumns = trail.flatMap(({ segment }) => segment?.key ?? []);
    const first = trail.findIndex(({ segment }) => segment !== undefined);
    if (first < 0) return { partitionColumns };
    const passages = new Set(trail.slice(1, first).map(({ path }) => path));
    return { partitionColumns, partitionRoot: trail[first - 1].path, passages };
  }

  async #trailToData(folder: Folder): Promise<Folder[] | undefined> {
    const { fileNames, folders } = await this.read(folder);
    for (const wantsPartition of [true, false]) {
      const isWanted = ({ segment }: Folder): boolean => (segment !== undefined) === wantsPartition;
      for (const child of await this.inTurns(filterInSteps(folders, isWanted))) {
        const trail = await this.#trailToData(child);
        if (trail !== undefined) return [folder, ...trail];
      }
      if (fileNames.length > 0) return [folder];
    }
    return undefined;
  }

  /**
   * Lists the folders that paths spell out and up to `breadth` others at each depth,
   * and fails on a conflict among the names that they hold.
   */
  async sample(layout: Layout, breadth: number): Promise<Sample> {
    const partitions = layout.partitionColumns.map((): Folder[] => []);
    const files: string[] = [];
    let estimatedFileCount = 0;
    for (let places: Place[] = [{ folder: this.root, level: 0, weight: 1 }]; places.length > 0; ) {
      const chosen = await this.inTurns(chosenAmong(places, breadth));
      places = [];
      await inParallel(chosen, this.concurrency, ({ folder }) => this.read(folder));
      for (const { folder, level, weight } of chosen) {
        const { fileNames, folders } = await this.read(folder);
        if (level === partitions.length) {
          for (const name of evenlySpread(fileNames, FILES_PER_FOLDER)) files.push(childPath(folder.path, name));
          estimatedFileCount += fileNames.length * weight;
        } else if (fileNames.length > 0 && !(await this.inTurns(mayHaveStrays(folder, folders, this.root)))) {
          throw layoutConflict(childPath(folder.path, fileNames[0]), folder, this.root, layout);
        }
        const conflicts: Folder[] = [];
        const sortOut = (listed: Folder): void => {
          const child = asPlaced(listed, layout);
          const role = roleOf(child, level, layout);
          if (role === 'partition') partitions[level].push(child);
          if (role === 'conflict') conflicts.push(child);
          else if (role !== 'outside')
            places.push({ folder: child, level: role === 'partition' ? level + 1 : level, weight });
        };
        await this.inTurns(forEachInSteps(folders, sortOut));
        for (const child of conflicts) await this.#refuseData(child, layout);
      }
    }
    return { partitions, files, estimatedFileCount };
  }

  async #refuseData(folder: Folder, layout: Layout): Promise<void> {
    const file = await this.anyFileUnder(folder);
    if (file !== undefined) throw layoutConflict(file, folder, this.root, layout);
  }

  /** The table's data files, lazily, from either end. */
  async *files(layout: Layout, from: 'first' | 'last', folder: Folder = this.root, level = 0): AsyncGenerator<string> {
    const { fileNames, folders } = await this.read(folder);
    if (level === layout.partitionColumns.length)
      for (const name of from === 'first' ? fileNames : fileNames.toReversed()) yield childPath(folder.path, name);
    for (const listed of from === 'first' ? folders : folders.toReversed()) {
      await this.pause();
      const child = asPlaced(listed, layout);
      const role = roleOf(child, level, layout);
      if (role === 'partition') yield* this.files(layout, from, child, level + 1);
      else if (role === 'passage') yield* this.files(layout, from, child, level);
    }
  }
}

function* chosenAmong(places: readonly Place[], breadth: number): Steps<Place[]> {
  const [spelled, others] = yield* splitInSteps(places, ({ folder }) =>
    Boolean(folder.isOneOfSeveral || folder.scope.isSpelled),
  );
  const drawn = evenlySpread(others, breadth);
  const share = others.length / drawn.length;
  return [...spelled, ...(yield* mapInSteps(drawn, (place) => ({ ...place, weight: place.weight * share })))];
}

/** At most `count` of the items, the first and the last among them. */
export function evenlySpread<T>(items: readonly T[], count: number): readonly T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, i) => items[Math.round((i * (items.length - 1)) / (count - 1))]);
}
