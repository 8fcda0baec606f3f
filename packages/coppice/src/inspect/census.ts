import { type Settings, type Value, valueKey, valueToString } from '@coppice/core';
import { type DataFile, formatSegment, type LakeTable, listFiles, newScanProfile } from '@coppice/scanner';
import type { Storage } from '@coppice/storage';
import type { Partitioning, SizeBand, SizeRule } from './report.ts';
import { groupedBy, sum } from './sample.ts';
import type { Visit } from './visit.ts';

export interface SizedFile extends DataFile {
  readonly size: number;
}

export interface Partition {
  readonly values: readonly Value[];
  readonly files: number;
  readonly bytes: number;
}

/** All that a table's listing tells. No file is opened for it. */
export interface Census {
  /** Those that hold something. */
  readonly files: readonly SizedFile[];
  readonly emptyFiles: readonly string[];
  readonly bytes: number;
  readonly partitions: readonly Partition[];
  readonly warnings: readonly string[];
}

export async function takeCensus(visit: Visit): Promise<Census> {
  const { table, environment } = visit;
  const profile = newScanProfile();
  const listed: DataFile[] = [];
  for await (const file of listFiles(table, { filters: [], skipFilters: [] }, environment, profile)) listed.push(file);
  const sized = await visit.readEach(
    listed,
    ({ path }) => path,
    async ({ path, partitionValues }) => ({ path, partitionValues, size: await sizeOf(path, environment.storage) }),
  );
  const files = sized.filter(({ size }) => size > 0);
  const each = files.map(({ partitionValues, size }) => ({ values: partitionValues, files: 1, bytes: size }));
  return {
    files,
    emptyFiles: sized.filter(({ size }) => size === 0).map(({ path }) => path),
    bytes: sum(files, ({ size }) => size),
    partitions: rolledUp(each, [...table.partitionColumns.keys()]),
    warnings: [...table.warnings, ...profile.warnings],
  };
}

/** A name that leads nowhere is opened, for the storage's own account of why. */
async function sizeOf(path: string, storage: Storage): Promise<number> {
  const found = await storage.stat(path);
  if (found) return found.size;
  const file = await storage.open(path);
  file.close();
  return file.size;
}

/** The partitions that there would be with only the partition columns at these levels. */
export function rolledUp(partitions: readonly Partition[], levels: readonly number[]): Partition[] {
  const valuesOf = ({ values }: Partition): Value[] => levels.map((level) => values[level]);
  return groupedBy(partitions, (partition) => valueKey(valuesOf(partition))).map((group) => ({
    values: valuesOf(group[0]),
    files: sum(group, ({ files }) => files),
    bytes: sum(group, ({ bytes }) => bytes),
  }));
}

export function describePartitioning(table: LakeTable, census: Census, settings: Settings): Partitioning | undefined {
  const { partitionFields } = table;
  if (partitionFields.length === 0 || census.partitions.length === 0) return undefined;
  const bySize = census.partitions.toSorted((a, b) => a.bytes - b.bytes);
  const largest = bySize[bySize.length - 1];
  const medianBytes = medianOf(bySize.map(({ bytes }) => bytes));
  const segments = partitionFields.map(({ name, type }, level) => {
    const value = largest.values[level];
    return formatSegment(name, value === null ? null : valueToString(value, type, settings));
  });
  return {
    columns: partitionFields.map(({ name }, level) => ({
      name,
      values: new Set(census.partitions.map(({ values }) => valueKey(values[level]))).size,
    })),
    partitions: bySize.length,
    smallestBytes: bySize[0].bytes,
    medianBytes,
    largestBytes: largest.bytes,
    largest: segments.join('/'),
    skew: largest.bytes / medianBytes,
  };
}

/** The lower one of an even number, so that one of two can stand out. */
export function medianOf(sizes: readonly number[]): number {
  return Float64Array.from(sizes).sort()[(sizes.length - 1) >> 1];
}

export function sizeBands(files: readonly SizedFile[], { minFileBytes, maxFileBytes }: SizeRule): SizeBand[] {
  const edges = [0, ...[100, 10, 1].map((divisor) => Math.ceil(minFileBytes / divisor)), maxFileBytes + 1];
  return edges.map((fromBytes, i) => {
    const toBytes = edges.at(i + 1);
    const inBand = files.filter(({ size }) => size >= fromBytes && size < (toBytes ?? Infinity));
    const withinRule = i === edges.length - 2;
    return { fromBytes, toBytes, withinRule, files: inBand.length, bytes: sum(inBand, ({ size }) => size) };
  });
}
