import {
  compareValues,
  forEachInSteps,
  isFloating,
  nameKey,
  prefixOf,
  type Steps,
  successorOf,
  type Value,
} from '@coppice/core';
import type { WrittenFile } from '@coppice/writer';
import type { ContentFile, Metric } from '../manifests/records.ts';
import { type Leaf, leavesOf, namesOf } from '../metadata/schema.ts';
import { schemaWithId, type TableMetadata } from '../metadata/table-metadata.ts';
import { encodeValue } from '../metadata/values.ts';

/** Every query reads the bounds of every column, so long text is cut as other writers cut it. */
const DEFAULT_MODE = 'truncate(16)';

type Measured = WrittenFile['columns'][number] & { readonly leaf: Leaf };

/** Describes written files for a manifest, with the metrics that the table's properties ask for. */
export function fileDescriber(metadata: TableMetadata): (file: WrittenFile, location: string) => Steps<ContentFile> {
  const keyOf = (names: readonly string[]): string => nameKey(names.join('\0'));
  const leaves = new Map(leavesOf(schemaWithId(metadata)).map((leaf) => [keyOf(namesOf(leaf)), leaf]));
  const modeOf = (leaf: Leaf): string => {
    const setting = (key: string): string | undefined => metadata.properties[`write.metadata.metrics.${key}`];
    return (setting(`column.${namesOf(leaf).join('.')}`) ?? setting('default') ?? DEFAULT_MODE).toLowerCase();
  };

  return function* (file, location) {
    const measured: Measured[] = [];
    yield* forEachInSteps(file.columns, (column) => {
      const leaf = leaves.get(keyOf(column.path));
      if (leaf !== undefined && modeOf(leaf) !== 'none')
        measured.push({ ...column, ...boundsOf(column, modeOf(leaf)), leaf });
    });
    function* metric<T>(of: (column: Measured) => T | undefined): Steps<Metric<T>> {
      const entries: { key: number; value: T }[] = [];
      yield* forEachInSteps(measured, (column) => {
        const value = of(column);
        if (value !== undefined) entries.push({ key: column.leaf.id, value });
      });
      return entries;
    }
    // Iceberg orders -0.0 before 0.0.
    const bound = ({ type }: Leaf, value: Value | undefined, zero: number): Buffer | undefined =>
      value === undefined ? undefined : encodeValue(type, value === 0 ? zero : value);
    return {
      file_path: location,
      file_format: 'PARQUET',
      partition: {},
      record_count: file.rows,
      file_size_in_bytes: file.bytes,
      value_counts: yield* metric(() => file.rows),
      null_value_counts: yield* metric(({ nulls }) => nulls),
      nan_value_counts: yield* metric(({ type, mayBeNaN }) => (isFloating(type) && !mayBeNaN ? 0 : undefined)),
      lower_bounds: yield* metric(({ leaf, min }) => bound(leaf, min, -0)),
      upper_bounds: yield* metric(({ leaf, max }) => bound(leaf, max, 0)),
    };
  };
}

function boundsOf({ min, max }: { min?: Value; max?: Value }, mode: string): { min?: Value; max?: Value } {
  if (mode === 'counts') return { min: undefined, max: undefined };
  const length = Number(/^truncate\((\d+)\)$/.exec(mode)?.[1] ?? Infinity);
  const cutMax = (whole: Value): Value | undefined => {
    const cut = prefixOf(whole, length);
    return compareValues(cut, whole) === 0 ? whole : successorOf(cut);
  };
  return { min: min === undefined ? min : prefixOf(min, length), max: max === undefined ? max : cutMax(max) };
}
