import { CoppiceError, nameKey, type Value } from '@coppice/core';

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

const indexes = new WeakMap<readonly FieldMapping[], ReadonlyMap<string, readonly FieldMapping[]>>();

/** Iceberg allows both `k` and `K`. Names here ignore letter case, so asking for either is an error. */
export function mappingNamed(mappings: readonly FieldMapping[] | undefined, name: string): FieldMapping | undefined {
  if (mappings === undefined) return undefined;
  const index = indexes.get(mappings) ?? indexOf(mappings);
  indexes.set(mappings, index);
  const [mapping, other] = index.get(nameKey(name)) ?? [];
  if (other === undefined) return mapping;
  throw new CoppiceError({
    code: 'AMBIGUOUS_REFERENCE',
    message: `The table has the fields "${mapping.name}" and "${other.name}", which differ at most in letter case.`,
    hint: 'Leave both out of the query, or rename one with another engine.',
  });
}

function indexOf(mappings: readonly FieldMapping[]): Map<string, FieldMapping[]> {
  const index = new Map<string, FieldMapping[]>();
  for (const each of mappings) index.set(nameKey(each.name), [...(index.get(nameKey(each.name)) ?? []), each]);
  return index;
}
