import { compareValues, type Value, type ValueRange } from '@coppice/core';
import { type ColumnFacts, constantFacts } from '@coppice/scanner';
import type { Entry } from '../manifests/read-manifests.ts';
import { type ContentFile, type FieldSummary, type Manifest, metricOf } from '../manifests/records.ts';
import type { Leaf, Primitive } from '../metadata/schema.ts';
import { decodeValue } from '../metadata/values.ts';
import type { PartitionField } from '../partitioning/partitioning.ts';
import type { Transform } from '../partitioning/transforms.ts';

// Hidden partitioning is here: a partition value is a fact about its source column. `month(d) = 648` says that `d` is
// in January 2024, and the pruner needs to know nothing about transforms.

/** What a manifest list's summaries prove about a column in all the files of one manifest. */
export function manifestFacts(
  manifest: Manifest,
  fields: readonly PartitionField[],
  leaf: Leaf,
): ColumnFacts | undefined {
  let facts: ColumnFacts | undefined;
  for (const [position, { source, transform }] of fields.entries()) {
    const summary = manifest.partitions?.[position];
    if (source?.id !== leaf.id || !transform || !summary) continue;
    facts = both(facts, sourceFacts(transform, summaryFacts(summary, transform.resultType)));
  }
  return facts;
}

/** What a file's partition and its metrics prove about a column. */
export function fileFacts(entry: Entry, fields: readonly PartitionField[], leaf: Leaf, noNaN: boolean): ColumnFacts {
  let facts = metricFacts(entry.file, leaf, noNaN);
  for (const [position, { source, transform, spec }] of fields.entries()) {
    if (source?.id !== leaf.id || !transform) continue;
    const value = entry.partition[position];
    if (value === null || spec.transform === 'identity') return constantFacts(value);
    facts = both(facts, sourceFacts(transform, constantFacts(value)));
  }
  return facts;
}

export function metricFacts(file: ContentFile, { id, type, lineage }: Leaf, noNaN: boolean): ColumnFacts {
  const nulls = metricOf(file.null_value_counts, id);
  const range = rangeOf(type, metricOf(file.lower_bounds, id), metricOf(file.upper_bounds, id));
  const isBounded = range.min !== undefined || range.max !== undefined;
  if (nulls === file.record_count && !isBounded) return constantFacts(null);
  const nans = metricOf(file.nan_value_counts, id);
  return {
    ...range,
    // Writers differ on whether the field of a NULL struct counts as a NULL.
    mayBeNull: nulls !== 0 || lineage.slice(0, -1).some((struct) => !struct.required),
    mayHaveValue: true,
    mayBeNaN: nans === undefined ? !noNaN : nans > 0,
  };
}

function summaryFacts(summary: FieldSummary, type: Primitive): ColumnFacts {
  const { contains_null: mayBeNull, contains_nan: hasNaN, lower_bound: low, upper_bound: high } = summary;
  const mayBeNaN = (type === 'float' || type === 'double') && hasNaN !== false;
  // No bounds and no NULL is not a summary of anything, so it proves nothing.
  const mayHaveValue = Boolean(low || high) || mayBeNaN || !mayBeNull;
  return { ...rangeOf(type, low, high), mayBeNull, mayHaveValue, mayBeNaN };
}

function rangeOf(type: Primitive, low: Buffer | null | undefined, high: Buffer | null | undefined): ValueRange {
  // Java orders UUIDs as signed numbers, and other writers as bytes.
  if (type === 'uuid') return {};
  const [min, max] = [low, high].map((bytes) => (bytes ? decodeValue(type, bytes) : undefined));
  // Early writers let a NaN into their bounds, which then hold for nothing.
  if (Number.isNaN(min) || Number.isNaN(max)) return {};
  return min !== undefined && max !== undefined && compareValues(min, max) > 0 ? {} : { min, max };
}

/** From what is known of a transform's results to what is known of its source. */
function sourceFacts(transform: Transform, results: ColumnFacts): ColumnFacts {
  const { min, max, mayBeNull, mayHaveValue, mayBeNaN } = results;
  if (min === undefined || max === undefined) return { mayBeNull, mayHaveValue, mayBeNaN };
  const mayContain = (value: Value): boolean => {
    const result = transform.apply(value);
    return compareValues(min, result) <= 0 && compareValues(result, max) <= 0;
  };
  const probe = transform.probes ? mayContain : undefined;
  return { ...transform.sources(min, max), mayBeNull, mayHaveValue, mayBeNaN, mayContain: probe };
}

function both(a: ColumnFacts | undefined, b: ColumnFacts): ColumnFacts {
  if (a === undefined) return b;
  const tighter = (x: Value | undefined, y: Value | undefined, sign: number): Value | undefined =>
    x === undefined || (y !== undefined && sign * compareValues(y, x) > 0) ? y : x;
  const [first, second] = [a.mayContain, b.mayContain];
  return {
    min: tighter(a.min, b.min, 1),
    max: tighter(a.max, b.max, -1),
    mayBeNull: a.mayBeNull && b.mayBeNull,
    mayHaveValue: a.mayHaveValue && b.mayHaveValue,
    mayBeNaN: a.mayBeNaN && b.mayBeNaN,
    mayContain: first && second ? (value) => first(value) && second(value) : (first ?? second),
  };
}
