import { type Value, valueKey } from '@coppice/core';
import { type DataFile, listFiles, newScanProfile, partitionNameOf, segmentsIn } from '@coppice/scanner';
import type { Storage } from '@coppice/storage';
import type { Partitioning, SizeBand, SizeRule } from './report.ts';
import { groupedBy, sum } from './sample.ts';
import type { Visit } from './visit.ts';

export interface SizedFile {
  readonly listed: DataFile;
  readonly path: string;
  readonly size: number;
  /** Its partition as SHOW PARTITIONS would name it, with one spelling for each value. */
  readonly partition: string;
}

export interface Partition {
  readonly values: readonly Value[];
  readonly files: number;
  readonly bytes: number;
}

export interface NamedPartition extends Partition {
  readonly name: string;
}

/** All that a table's listing tells. No file is opened for it. */
export interface Census {
  /** Those that hold something. */
  readonly files: readonly SizedFile[];
  readonly emptyFiles: readonly string[];
  readonly bytes: number;
  /** Under hidden partitioning, several have the same values of the partition columns. */
  readonly partitions: readonly NamedPartition[];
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
    async (file): Promise<SizedFile> => ({
      listed: file,
      path: file.path,
      size: file.size ?? (await sizeOf(file.path, environment.storage)),
      partition: partitionNameOf(file, table, environment.settings),
    }),
  );
  // A format's records list no file that a scan may pass over.
  const isEmpty = ({ size }: SizedFile): boolean => size === 0 && !table.snapshot;
  const files = sized.filter((file) => !isEmpty(file));
  return {
    files,
    emptyFiles: sized.filter(isEmpty).map(({ path }) => path),
    bytes: sum(files, ({ size }) => size),
    partitions: groupedBy(files, ({ partition }) => partition).map((group) => ({
      name: group[0].partition,
      values: group[0].listed.partitionValues,
      files: group.length,
      bytes: sum(group, ({ size }) => size),
    })),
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

export function describePartitioning({ partitions }: Census): Partitioning | undefined {
  // Only its name tells the values of a hidden partition.
  const segments = partitions.flatMap(({ name }) => segmentsIn(name));
  if (segments.length === 0) return undefined;
  const bySize = partitions.toSorted((a, b) => a.bytes - b.bytes);
  const largest = bySize[bySize.length - 1];
  const medianBytes = medianOf(bySize.map(({ bytes }) => bytes));
  return {
    columns: groupedBy(segments, ({ key }) => key).map((group) => ({
      name: group[0].key,
      values: new Set(group.map(({ spelling }) => spelling)).size,
    })),
    partitions: bySize.length,
    smallestBytes: bySize[0].bytes,
    medianBytes,
    largestBytes: largest.bytes,
    largest: largest.name || 'the unpartitioned data',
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
