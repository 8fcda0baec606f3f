import type { Settings } from '@coppice/core';
import type { DirectoryProfile, ScanProfile } from '@coppice/planner';
import { parentPath } from '@coppice/storage';
import { segmentsFor } from '../lake/partition-names.ts';
import type { DataFile, LakeTable } from '../lake/types.ts';
import { markDirectory } from '../scan/profile.ts';

const ROOT = '/';

/**
 * Records the partitions of a table in a format as if they were directories, since its files may lie anywhere.
 * There is a level for each partition column, and below those one for each hidden term.
 */
export class PartitionMap {
  readonly #table: LakeTable;
  readonly #settings: Settings;
  readonly #profile: ScanProfile;

  /** There is none for a plain lake, or unless a map was asked for. */
  static of(table: LakeTable, settings: Settings, profile: ScanProfile): PartitionMap | undefined {
    return table.snapshot && profile.directories && new PartitionMap(table, settings, profile);
  }

  private constructor(table: LakeTable, settings: Settings, profile: ScanProfile) {
    this.#table = table;
    this.#settings = settings;
    this.#profile = profile;
  }

  /** That of the file's partition or, with `levels`, of all that share so many of its values. */
  directoryOf(file: DataFile, levels?: number): string {
    const segments = segmentsFor(this.#table.partitionFields.slice(0, levels), file.partitionValues, this.#settings);
    const hidden = levels === undefined ? (file.hiddenSegments?.() ?? []) : [];
    return ROOT + [...segments, ...hidden].join('/');
  }

  /** Marks that directory, and those above it as entered. */
  mark(state: DirectoryProfile['state'], file: DataFile, levels?: number): void {
    let path = this.directoryOf(file, levels);
    markDirectory(this.#profile, path, state);
    while (path !== ROOT) {
      path = parentPath(path);
      markDirectory(this.#profile, path, 'listed');
    }
  }
}
