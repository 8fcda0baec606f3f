import {
  allOf,
  anyOf,
  CoppiceError,
  columnRef,
  compare,
  compareValues,
  type Expr,
  literal,
  nameKey,
  type Settings,
  type Value,
  valueKey,
} from '@coppice/core';
import { type ColumnFacts, compilePruner, constantFacts, type Pruner } from '@coppice/scanner';
import type { FormatChange } from '@coppice/writer';
import type { Entry } from '../manifests/read-manifests.ts';
import { DATA } from '../manifests/records.ts';
import type { Locations } from '../metadata/locations.ts';
import { sqlTypeOf } from '../metadata/schema.ts';
import type { Partitioning, WritableField } from '../partitioning/partitioning.ts';
import { termOf } from '../partitioning/terms.ts';
import { fileFacts } from '../reading/facts.ts';

/** Says whether a write replaces a data or delete file. */
export type Removal = (entry: Entry) => boolean;

export interface RemovalContext {
  /** Those of the spec that the write uses. */
  readonly fields: readonly WritableField[];
  readonly partitioning: Partitioning;
  readonly locations: Locations;
  readonly settings: Settings;
}

export function removalOf({ overwrite, files }: FormatChange, context: RemovalContext): Removal | undefined {
  const { fields, locations } = context;
  switch (overwrite?.kind) {
    case undefined:
      return undefined;
    case 'files': {
      const paths = new Set(overwrite.paths);
      return ({ file }) => paths.has(locations.find(file.file_path));
    }
    case 'dynamic':
      return inPartitions(
        fields,
        files.map(({ partition }) => partition),
        context,
      );
    case 'static': {
      const named = overwrite.partition.flatMap(([name]) =>
        fields.filter((field) => nameKey(termOf(field) ?? '') === nameKey(name)),
      );
      return inPartitions(named, [overwrite.partition.map(([, value]) => value)], context);
    }
  }
}

/** A file of an earlier spec is in no partition of this one, so what is known of its rows must settle the matter. */
function inPartitions(
  fields: readonly WritableField[],
  partitions: readonly (readonly Value[])[],
  { partitioning, locations, settings }: RemovalContext,
): Removal {
  const keys = new Set(partitions.map(valueKey));
  let pruner: Pruner | undefined;
  const compile = (): Pruner => {
    const columns = fields.map(({ type, spec }, id) => columnRef(id, spec.name, sqlTypeOf(type, locations.root)));
    const matches = (partition: readonly Value[]): Expr =>
      allOf(columns.map((column, i) => compare('<=>', column, literal(partition[i], column.type))));
    return compilePruner(
      anyOf([...new Map(partitions.map((each) => [valueKey(each), each])).values()].map(matches)),
      settings,
    );
  };

  return (entry) => {
    const own = partitioning.fieldsOf(entry.specId);
    const levels = fields.map(({ spec }) =>
      own.findIndex((each) => each.spec['source-id'] === spec['source-id'] && each.spec.transform === spec.transform),
    );
    if (!levels.includes(-1)) return keys.has(valueKey(levels.map((level) => entry.partition[level])));
    // Deletes that stay do no harm, since they never apply to later files.
    if ((entry.file.content ?? DATA) !== DATA) return false;
    pruner ??= compile();
    const verdict = pruner(({ id }) =>
      levels[id] < 0
        ? resultFacts(fields[id], fileFacts(entry, own, fields[id].source, false))
        : constantFacts(entry.partition[levels[id]]),
    );
    if (verdict !== 'some') return verdict === 'all';
    const path = locations.find(entry.file.file_path);
    throw new CoppiceError({
      code: 'CANNOT_OVERWRITE_PART_OF_FILE',
      message: `${path} is from an earlier partitioning, and only some of its rows may be in the partitions to replace. Nothing was changed.`,
      path,
      hint: 'Overwrite the whole table once with its own rows, which moves them into the present partitions.',
    });
  };
}

/** A transform keeps the order of its source, except for `bucket`, and for `truncate` where the least integers wrap. */
function resultFacts({ transform, spec }: WritableField, source: ColumnFacts): ColumnFacts {
  // This is `void`, which gives NULL for every row.
  if (transform === undefined) return constantFacts(null);
  const { min, max, mayBeNull, mayHaveValue, mayBeNaN } = source;
  const unbounded = { mayBeNull, mayHaveValue, mayBeNaN };
  if (min === undefined || max === undefined) return unbounded;
  const [low, high] = [transform.apply(min), transform.apply(max)];
  const wraps = spec.transform.startsWith('truncate') && compareValues(low, min) > 0;
  const losesOrder = wraps || spec.transform.startsWith('bucket') || compareValues(low, high) > 0;
  return losesOrder && compareValues(min, max) !== 0 ? unbounded : { ...unbounded, min: low, max: high };
}
