import { nameKey, type Value } from '@coppice/core';

/** Where files keep a column, or a part of one, whose name in the table may have changed since they were written. */
export interface FieldMapping {
  /** The table's. */
  readonly name: string;
  /** Decides, in a file whose fields have ids. */
  readonly id?: number;
  /** Tried in any other file. New files get the first. */
  readonly physicalNames: readonly string[];
  /** The value of a column in the files that lack it. */
  readonly fallback?: Value;
  /** Sixteen bytes are a UUID, even where the file does not say so. */
  readonly isUuid?: boolean;
  /** Of a struct's fields, of an array's element, or of a map's key and value. */
  readonly children?: readonly FieldMapping[];
}

const indexes = new WeakMap<readonly FieldMapping[], ReadonlyMap<string, FieldMapping>>();

export function mappingNamed(mappings: readonly FieldMapping[] | undefined, name: string): FieldMapping | undefined {
  if (mappings === undefined) return undefined;
  const index = indexes.get(mappings) ?? new Map(mappings.map((each) => [nameKey(each.name), each]));
  indexes.set(mappings, index);
  return index.get(nameKey(name));
}
