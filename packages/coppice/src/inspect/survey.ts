import { dottedPath, isNested } from '@coppice/core';
import { type Census, medianOf, type Partition, rolledUp } from './census.ts';
import type { FooterSample } from './footers.ts';
import type { Layout, SizeRule } from './report.ts';
import { sum } from './sample.ts';
import type { Visit } from './visit.ts';

/** All that has been learned of a table, which advice is drawn from. */
export interface Survey {
  readonly visit: Visit;
  readonly census: Census;
  readonly footers: FooterSample;
  readonly rule: SizeRule;
}

type Sizes = readonly Pick<Partition, 'bytes'>[];

/** Fewer small partitions than this cost too little to be worth a rewrite. */
const FEW_PARTITIONS = 8;
const SKEW = 10;

/** Whether partitions are, on average, too small to hold half of one proper file. */
export function isTooFine(partitions: Sizes, { minFileBytes }: SizeRule): boolean {
  return partitions.length >= FEW_PARTITIONS && meanBytes(partitions) < minFileBytes / 2;
}

export function isSkewed(partitions: Sizes, { minFileBytes }: SizeRule): boolean {
  const limit = Math.max(minFileBytes, SKEW * medianOf(partitions.map(({ bytes }) => bytes)));
  return partitions.some(({ bytes }) => bytes >= limit);
}

export function needsOtherPartitions({ census, rule }: Survey): boolean {
  return isTooFine(census.partitions, rule) || isSkewed(census.partitions, rule);
}

/** Stricter than what is tolerated, so that advice which is followed is not given again. */
export function isAdvisable(partitions: readonly Partition[], rule: SizeRule): boolean {
  return partitions.length > 1 && meanBytes(partitions) >= rule.minFileBytes && !isSkewed(partitions, rule);
}

function meanBytes(partitions: Sizes): number {
  return sum(partitions, ({ bytes }) => bytes) / partitions.length;
}

/** The partitions after a rewrite by some of today's partition columns. Footers are left out, since they merge. */
export function partitionsBy(names: readonly string[], { visit, census, footers }: Survey): Partition[] {
  const dataShare = sum(footers.columnBytes, (bytes) => bytes) / census.bytes;
  const levels = names.map((name) => visit.table.partitionColumns.indexOf(name));
  return rolledUp(census.partitions, levels).map((partition) => ({ ...partition, bytes: partition.bytes * dataShare }));
}

/** Keeps as many outer partition columns as are sound. The others, and hidden ones, become the sort order, and so still skip. */
export function soundLayout(survey: Survey): Layout {
  const { columns, partitionColumns, snapshot } = survey.visit.table;
  const hidden = columns.filter(({ name }) =>
    snapshot?.hiddenPartitions?.some(({ path }) => `${path}.`.startsWith(`${dottedPath(name)}.`)),
  );
  const isSound = (depth: number): boolean =>
    depth === partitionColumns.length + hidden.length
      ? !needsOtherPartitions(survey)
      : isAdvisable(partitionsBy(partitionColumns.slice(0, depth), survey), survey.rule);
  let depth = partitionColumns.length;
  while (depth > 0 && !isSound(depth)) depth--;
  const others = [
    ...partitionColumns.slice(depth),
    ...hidden.flatMap(({ name, type }) => (isNested(type) ? [] : name)),
  ];
  return { partitionBy: partitionColumns.slice(0, depth), sortBy: others };
}
