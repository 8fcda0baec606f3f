import { compareValues, forEachInSteps, type Steps, valueKey } from '@coppice/core';
import type { Entry } from '../manifests/read-manifests.ts';
import { EQUALITY_DELETES, metricOf } from '../manifests/records.ts';
import type { Locations } from '../metadata/locations.ts';
import type { Partitioning } from '../partitioning/partitioning.ts';
import { metricFacts } from './facts.ts';

/** The reserved ids of a position delete's columns. */
export const [FILE_PATH_ID, POSITION_ID]: readonly [number, number] = [2147483546, 2147483545];
const EVERYWHERE = '';

export function partitionKey({ specId, partition }: Pick<Entry, 'specId' | 'partition'>): string {
  return `${specId}${valueKey(partition)}`;
}

/** Finds the delete files that may take rows from a data file. */
export class DeleteIndex {
  readonly #partitioning: Partitioning;
  readonly #locations: Locations;
  readonly #byScope = new Map<string, Entry[]>();

  constructor(partitioning: Partitioning, locations: Locations) {
    this.#partitioning = partitioning;
    this.#locations = locations;
  }

  add(deletes: readonly Entry[]): Steps<void> {
    return forEachInSteps(deletes, (entry) => {
      const scope = this.scopeOf(entry);
      const listed = this.#byScope.get(scope);
      if (listed) listed.push(entry);
      else this.#byScope.set(scope, [entry]);
    });
  }

  get isEmpty(): boolean {
    return this.#byScope.size === 0;
  }

  /** A delete file is about the whole table, one partition or one data file. */
  scopeOf(entry: Entry): string {
    const { file, specId } = entry;
    if (file.content === EQUALITY_DELETES)
      return this.#partitioning.isUnpartitioned(specId) ? EVERYWHERE : partitionKey(entry);
    const [first, last] = [file.lower_bounds, file.upper_bounds].map((bounds) => metricOf(bounds, FILE_PATH_ID));
    const only = file.referenced_data_file ?? (first && last?.equals(first) ? first.toString() : undefined);
    return only === undefined ? partitionKey(entry) : this.#locations.find(only);
  }

  /** Positions also count against a file of their own commit. An equality delete is only about older rows. */
  deletesOf(data: Entry, path: string): Entry[] {
    const applies = (entry: Entry): boolean =>
      entry.file.content === EQUALITY_DELETES
        ? entry.sequence > data.sequence && this.#mayShareKey(entry, data)
        : entry.sequence >= data.sequence;
    return [EVERYWHERE, partitionKey(data), path].flatMap((scope) => this.#byScope.get(scope)?.filter(applies) ?? []);
  }

  #mayShareKey(deletes: Entry, data: Entry): boolean {
    return (deletes.file.equality_ids ?? []).every((id) => {
      const leaf = this.#partitioning.leaves.get(id);
      if (leaf === undefined || leaf.type === 'float' || leaf.type === 'double') return true;
      const [a, b] = [deletes, data].map(({ file }) => metricFacts(file, leaf, false));
      const isBelow = ({ max }: typeof a, { min }: typeof a): boolean =>
        max !== undefined && min !== undefined && compareValues(max, min) < 0;
      return (a.mayBeNull && b.mayBeNull) || (a.mayHaveValue && b.mayHaveValue && !isBelow(a, b) && !isBelow(b, a));
    });
  }
}
